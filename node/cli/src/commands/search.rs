use agents_api::{
    Result,
    record::{Kind, Page},
    search::{Hit, Search},
};
use agents_shared::text;

use crate::{parse, shell::Shell, show::STRONG};

/// Find tasks and notes by their words, best first
///
/// Case and accents do not matter. If nothing has all the words, it finds what has any. Words in
/// double quotes must stand together.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only records of this kind
    #[arg(long, short, value_parser = parse::word::<Kind>())]
    kind: Option<Kind>,
    #[command(flatten)]
    sought: Sought,
}

#[derive(clap::Args)]
pub(super) struct Sought {
    /// The words, or `-` for standard input
    #[arg(required = true)]
    query: Vec<String>,
    /// Only those of this project: a name, `.` for this folder's, or `none`
    #[arg(long, short, value_name = "NAME")]
    project: Option<String>,
    /// Include notes that are deprecated, superseded or archived
    #[arg(long, short)]
    all: bool,
    /// At most this many
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        self.sought.find(self.kind, shell)
    }
}

impl Sought {
    pub(super) fn find(self, kind: Option<Kind>, shell: &mut Shell) -> Result<()> {
        let Self { query, project, all, limit } = self;
        let (query, page) = (parse::text(query.join(" "))?, Page { limit, ..Page::default() });
        let hits = shell.call_long("Searching", &Search { query, kind, project, all, page })?;
        shell.print(&hits, || match &hits[..] {
            [] => "Nothing has any of those words.".into(),
            hits => hits.iter().map(entry).collect(),
        })
    }
}

fn entry(hit: &Hit) -> String {
    let Hit { id, kind, title, status, snippet, matches } = hit;
    let mut entry = format!("{}  {kind:9}  {status:10}  {}\n", id.short(), text::line(title));
    if !snippet.is_empty() {
        entry += "    ";
        let mut shown = 0;
        for found in matches {
            let [before, word] =
                [shown..found.start, found.clone()].map(|it| text::line(&snippet[it]));
            entry += &format!("{before}{STRONG}{word}{STRONG:#}");
            shown = found.end;
        }
        entry += &(text::line(&snippet[shown..]) + "\n");
    }
    entry
}
