use agents_api::{
    Result,
    form::Form,
    knowledge::{Confirm, Confirmation, ReadWording},
    project,
};

use super::show::headline;
use crate::{secrets::Signer, shell::Shell};

/// Show a note and sign it, so that agents take it as your word until it is next changed
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The note, by the start of its id, its label or its title
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (wording, signer) = (shell.call(&ReadWording { id: self.id })?, Signer::new(shell)?);
        // A project that was erased has no name, and its id is shown alone.
        let named =
            |id: agents_shared::RecordId| shell.call(&project::Show { name: id.to_string() }).ok();
        let project = wording.project.and_then(named).map(|project| project.name);
        shell.show(&Form::of_wording(&wording, &project.unwrap_or_default()));
        let confirmation =
            Confirmation::sign(signer.consent(shell, "Confirm this note?")?, &wording);
        let note = shell.call(&Confirm { id: wording.id, confirmation })?;
        shell.print(&note, || headline("Confirmed", &note))
    }
}
