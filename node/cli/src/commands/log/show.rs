use agents_api::{
    Result,
    log::{Follow, Line, Show},
};
use agents_shared::text;

use crate::{shell::Shell, show};

/// Show who changed what on which machine, in the order in which this machine heard of it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this task or job
    id: Option<String>,
    /// Only the latest so many entries
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Show the latest entry, and then each new one as it arrives
    #[arg(long, short, conflicts_with = "id")]
    follow: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let limit = if self.follow { self.limit.max(Some(1)) } else { self.limit };
        let mut lines = shell.call_long("Reading", &Show { id: self.id, limit })?;
        if !self.follow {
            let heading = ["ENTRY", "TIME", "BY", "ABOUT", "WHAT"];
            return shell
                .print(&lines, || show::table(heading, lines.iter().map(row), "No entries."));
        }
        loop {
            lines
                .iter()
                .try_for_each(|line| shell.print(line, || text::line(&row(line).join("  "))))?;
            lines = shell
                .call(&Follow { after: lines.last().map(|line| line.id).unwrap_or_default() })?;
        }
    }
}

fn row(line: &Line) -> [String; 5] {
    let about = format!("{} {:.8}", line.kind, line.subject.as_deref().unwrap_or_default());
    [
        line.id.short(),
        show::optional(line.at.map(show::time)),
        line.node.clone(),
        about,
        line.summary.clone(),
    ]
}
