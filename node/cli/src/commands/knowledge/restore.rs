use agents_api::{
    Result,
    knowledge::{Retire, Status},
};

use super::retire::retire;
use crate::shell::Shell;

/// Serve notes again that were deprecated, superseded or archived
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The notes, each by the start of its id, its label or its title
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (ids, status) = (self.ids, Status::Active);
        retire(shell, "Restored", &Retire { ids, status, into: Vec::new(), reason: None })
    }
}
