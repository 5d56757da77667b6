use std::path::PathBuf;

use agents_api::{
    Result,
    record::Target,
    task::{Attach, Change, Edit},
};

use crate::{commands::record::headline, shell::Shell};

/// Attach a link or a path to a task, or a copy of a file that every machine can fetch
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
    /// A URL or a path, which is kept as text
    #[arg(group = "what")]
    target: Option<String>,
    /// What the link or path is
    #[arg(long, value_name = "TEXT", conflicts_with = "file")]
    caption: Option<String>,
    /// A file whose content is stored
    #[arg(long, group = "what")]
    file: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let task = match self.file {
            Some(file) => shell
                .call_long("Storing", &Attach { id: self.id, file: std::path::absolute(file)? })?,
            None => {
                let attach = Vec::from_iter(self.target);
                let change = Change { attach, caption: self.caption, ..Change::default() };
                shell.call(&Edit { target: Target::new(self.id), change })?.task
            }
        };
        shell.print(&task, || headline("Attached to", task.id, &task.title))
    }
}
