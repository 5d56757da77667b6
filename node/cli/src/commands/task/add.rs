use agents_api::{
    Result,
    task::{Add, Change},
};

use super::fields::Fields;
use crate::{commands::record::headline, parse, shell::Shell};

/// Add a task
#[derive(clap::Args)]
pub(crate) struct Args {
    /// One line, or `-` for standard input
    title: String,
    #[command(flatten)]
    fields: Fields,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let title = Some(parse::text(self.title)?);
        let task = shell.call(&Add(Change { title, ..self.fields.change()? }))?;
        shell.print(&task, || headline("Added", task.id, &task.title) + &super::show::when(&task))
    }
}
