use agents_api::{
    Result,
    log::{Line, Show},
};

use crate::{shell::Shell, show};

/// Show who changed what on which machine, in the order in which this machine heard of it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this task or job
    id: Option<String>,
    /// Only the latest so many entries
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let lines = shell.call_long("Reading", &Show { id: self.id, limit: self.limit })?;
        let row = |line: &Line| {
            let about = format!("{} {:.8}", line.kind, line.subject.as_deref().unwrap_or_default());
            [
                line.id.short(),
                show::optional(line.at.map(show::time)),
                line.node.clone(),
                about,
                line.summary.clone(),
            ]
        };
        shell.print(&lines, || {
            show::table(
                ["ENTRY", "TIME", "BY", "ABOUT", "WHAT"],
                lines.iter().map(row),
                "No entries.",
            )
        })
    }
}
