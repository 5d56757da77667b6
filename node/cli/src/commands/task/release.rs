use agents_api::{Result, task::Release};

use crate::{commands::record::headline, shell::Shell};

/// Give a claim up, so that the task is ready again
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
    /// Who claimed it on this machine
    #[arg(long = "as", value_name = "NAME", required_unless_present = "force")]
    by: Option<String>,
    /// End the claim whoever holds it
    #[arg(long, conflicts_with = "by")]
    force: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let task = shell.call(&Release {
            id: self.id,
            by: self.by.unwrap_or("anyone".into()),
            force: self.force,
        })?;
        shell.print(&task, || headline("Released", task.id, &task.title))
    }
}
