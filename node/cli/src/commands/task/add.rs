use agents_api::{
    Result,
    task::{Add, Change, Due},
};

use crate::{parse, shell::Shell};

/// Add a task
#[derive(clap::Args)]
pub(crate) struct Args {
    /// One line, or `-` for standard input
    title: String,
    /// Its description in Markdown, or `-` for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Give it a label; may be repeated
    #[arg(long)]
    label: Vec<String>,
    /// The day on which it is due: YYYY-MM-DD, `today` or `tomorrow`
    #[arg(long, value_name = "DATE", value_parser = parse::due)]
    due: Option<Due>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (title, body) =
            (Some(parse::text(self.title)?), self.body.map(parse::text).transpose()?);
        let task = shell.call(&Add(Change {
            title,
            body,
            due: self.due,
            label: self.label,
            ..Change::default()
        }))?;
        shell.print(&task, || super::show::headline("Added", &task))
    }
}
