use agents_api::{Result, roster::FindSubject};
use agents_log::trust::Action;
use agents_shared::text;

use crate::{shell::Shell, show};

/// Remove a task, a note, a message or a job, with its whole history, from every machine and relay
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The task, note, message or job, by any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (subject, locked) = (shell.call(&FindSubject { id: self.id })?, shell.approver()?);
        let (kind, id) = (&subject.kind, &subject.id);
        shell.confirm(&format!(
            "Erase the {kind} \"{}\" everywhere? This cannot be undone.",
            text::line(&show::excerpt(&subject.title))
        ))?;
        let key = shell.unlock(&locked)?;
        for secret in &subject.secrets {
            shell.state(&key, Action::Erase(*secret))?;
        }
        drop(key);
        shell.spread();
        shell.print(&serde_json::json!({ "id": id, "kind": kind, "erased": true }), || {
    format!("Erased the {kind} {id:.8}. Other machines follow when they sync; backups and exported files keep their copy.")
})
    }
}
