use agents_api::{
    Result,
    knowledge::{Retire, Status},
};

use super::retire::retire;
use crate::shell::Shell;

/// Put notes away, usually because another now says what they did
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The notes, each by the start of its id, its label or its title
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// The note that replaces them; may be repeated
    #[arg(long, value_name = "ID")]
    into: Vec<String>,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { ids, into, reason } = self;
        retire(shell, "Archived", &Retire { ids, status: Status::Archived, into, reason })
    }
}
