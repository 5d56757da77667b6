use agents_api::{Result, task::Filter};

use super::list::{self, Narrowing};
use crate::shell::Shell;

/// List the tasks that wait for nothing and that nobody is at, by priority
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    narrowing: Narrowing,
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let filter = Filter { ready: true, ..self.narrowing.filter() };
        list::print(
            shell,
            filter,
            self.limit,
            "No task is ready. See the others with `agents task list`.",
        )
    }
}
