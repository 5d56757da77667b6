use agents_api::{
    Result,
    knowledge::{Amend, Change, Scope},
    record::Target,
};

use super::show::headline;
use crate::{parse, shell::Shell};

/// Make a note apply everywhere, or in another scope
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The note, by the start of its id, its label or its title
    id: String,
    /// Where it is to apply
    #[arg(long, value_name = "SCOPE", default_value = "global", value_parser = parse::word::<Scope>())]
    to: Scope,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let change = Change { scope: Some(self.to), ..Change::default() };
        let note = super::amend::apply(shell, &Amend { target: Target::new(self.id), change })?;
        shell.print(&note, || headline("Promoted", &note))
    }
}
