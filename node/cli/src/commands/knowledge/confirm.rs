use agents_api::{
    Result,
    knowledge::{Confirm, Confirmation, ReadWording, Scope, Wording},
    project,
};
use agents_shared::text;

use super::show::headline;
use crate::{
    shell::Shell,
    show::{self, STRONG},
};

/// Show a note and sign it, so that agents take it as your word until it is next changed
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The note, by the start of its id, its label or its title
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (wording, locked) = (shell.call(&ReadWording { id: self.id })?, shell.approver()?);
        // A project that was erased has no name, and its id is shown alone.
        let named =
            |id: agents_shared::RecordId| shell.call(&project::Show { name: id.to_string() }).ok();
        let project = wording.project.and_then(named).map(|project| project.name);
        shell.note(describe(&wording, &project.unwrap_or_default()));
        shell.confirm_signature("Confirm this note?")?;
        let confirmation = Confirmation::sign(&shell.unlock(&locked)?, &wording);
        let note = shell.call(&Confirm { id: wording.id, confirmation })?;
        shell.print(&note, || headline("Confirmed", &note))
    }
}

/// Every field of the wording. The pattern has no `..`, so a new field cannot be signed unseen.
fn describe(wording: &Wording, project_name: &str) -> String {
    let Wording {
        space: _,
        id,
        edits,
        title,
        body,
        r#type,
        scope,
        project,
        recall,
        finding,
        paths,
    } = wording;
    // The margin keeps the text from passing as part of the form, and the form comes last so that a
    // long text cannot push it off the screen.
    let quoted = |text: &str| -> String {
        text::exact(text).lines().map(|line| format!("  | {line}\n")).collect()
    };
    let lines = show::count(body.lines().count(), "line", "lines");
    let scope = match scope {
        Scope::Global => "global: in every project, and outside them",
        Scope::Project => "project",
        Scope::Default => "default: outside all projects",
    };
    let fields = [
        ("Title", title.clone()),
        ("Note", format!("{id}, after {}", show::count(*edits as usize, "edit", "edits"))),
        ("Type", r#type.to_string()),
        ("Finding", show::optional(finding.as_ref())),
        ("Scope", scope.into()),
        ("Project", show::optional(project.map(|id| format!("{project_name} ({})", id.short())))),
        ("Recall", recall.to_string()),
    ];
    let paths = paths.iter().map(|path| ("Path", path.clone()));
    let size = ("Body", format!("{lines}, {} bytes, shown above", body.len()));
    let fields = fields.into_iter().chain(paths).chain([size]);
    let form = show::fields(fields.map(|(name, value)| (name, text::exact(&value))));
    format!("{STRONG}Body{STRONG:#}\n{}\n{form}", quoted(body))
}
