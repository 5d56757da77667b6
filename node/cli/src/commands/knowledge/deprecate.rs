use agents_api::{
    Result,
    knowledge::{Retire, Status},
};

use super::retire::retire;
use crate::shell::Shell;

/// Stop serving notes that no longer hold
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The notes, each by the start of its id, its label or its title
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { ids, reason } = self;
        let status = Status::Deprecated;
        retire(shell, "Deprecated", &Retire { ids, status, into: Vec::new(), reason })
    }
}
