use agents_api::{Result, record::Kind};

use crate::{commands::search::Sought, shell::Shell};

/// Find notes by their words, best first, as `agents search` does
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    sought: Sought,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        self.sought.find(Some(Kind::Knowledge), shell)
    }
}
