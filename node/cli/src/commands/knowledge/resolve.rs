use agents_api::{
    Result,
    knowledge::{Amend, Change, State},
    record::Target,
};

use super::show::headline;
use crate::{parse, shell::Shell};

/// Say what became of a review's finding; only an open one is served
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The finding, by its label, the start of its id or its title
    id: String,
    /// What became of it
    #[arg(default_value = "fixed", value_parser = parse::word::<State>())]
    state: State,
    /// Why, or how
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let change = Change { state: Some(self.state), reason: self.reason, ..Change::default() };
        let note = super::amend::apply(shell, &Amend { target: Target::new(self.id), change })?;
        let verb = match self.state {
            State::Open => "Reopened",
            State::Fixed => "Fixed",
            State::Wontfix => "Will not fix",
        };
        shell.print(&note, || headline(verb, &note))
    }
}
