//! Adding and amending notes.

use agents_shared::{RecordId, limits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AUTHORITY, Authority, PATH, REASON, RECALL, Recall, SCOPE, SEVERITY, SOURCE, Scope, Severity,
    State, Status, TYPE, Type, paths::matcher,
};
use crate::{
    Desk, Error, Invalid, Target,
    links::TITLE,
    patch::{Patch, means_none},
    project::PROJECT,
    record::{Kind, Register},
};

/// What to set on a note. Whatever is left out stays as it is.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "KnowledgeChange")]
#[serde(default)]
#[allow(
    missing_docs,
    reason = "agents pay for each word here, so only what a name leaves open is said"
)]
pub struct Change {
    pub title: Option<String>,
    /// Markdown; [[title]] links to a note
    pub body: Option<String>,
    pub r#type: Option<Type>,
    /// default means outside any project
    pub scope: Option<Scope>,
    pub project: Option<String>,
    /// user only if the user said so
    pub authority: Option<Authority>,
    /// Who or what holds this belief
    pub source: Option<String>,
    pub recall: Option<Recall>,
    pub tag: Vec<String>,
    pub untag: Vec<String>,
    /// Globs it is about
    pub paths: Vec<String>,
    pub remove_paths: Vec<String>,
    /// Makes it a review finding
    pub severity: Option<Severity>,
    pub state: Option<State>,
    pub reason: Option<String>,
    /// Ids of notes that this corrects
    pub supersedes: Vec<String>,
}

impl Desk<'_> {
    /// Adds a note. Unless it says otherwise, it applies where the note that it corrects did, or else
    /// in the folder's project.
    pub fn add_note(&mut self, change: &Change) -> Result<RecordId, Error> {
        let mut patch = Patch::creating(Kind::Knowledge, self.random_id());
        patch.set_body(change.body.as_ref());
        if let Some(corrected) = change.supersedes.first() {
            for (register, value) in self.find(Kind::Knowledge, corrected)?.record.content.values()
            {
                let is_inherited = match register {
                    Register::Field(name) if name == SEVERITY => {
                        change.r#type.is_none_or(|new| new == Type::Review)
                    }
                    Register::Field(name) => [TYPE, SCOPE, PROJECT, RECALL].contains(&&**name),
                    Register::Item(list, _) => list == PATH,
                    Register::Label(_) => true,
                    Register::File(_) => false,
                };
                patch.write(register.clone(), is_inherited.then_some(value));
            }
        } else if change.scope.is_none() && change.project.is_none() {
            let project = self.adopt_project()?;
            patch.set(SCOPE, project.map(|_| Scope::Project));
            patch.set(PROJECT, project);
        }
        self.change_note(patch, change)
    }

    /// Changes a note.
    pub fn amend_note(&mut self, target: &Target, change: &Change) -> Result<RecordId, Error> {
        let patch = self.revise(Kind::Knowledge, target, &change.body)?;
        self.change_note(patch, change)
    }

    fn change_note(&mut self, mut patch: Patch, change: &Change) -> Result<RecordId, Error> {
        patch.required(TITLE, &change.title, limits::TITLE)?;
        patch.set(TYPE, change.r#type.or(change.severity.map(|_| Type::Review)));
        patch.set(AUTHORITY, change.authority);
        patch.text(SOURCE, &change.source, limits::TITLE)?;
        patch.set(RECALL, change.recall);
        patch.toggle_labels(&change.tag, &change.untag)?;
        patch.toggle_texts(PATH, &change.paths, &change.remove_paths)?;
        if let Some(path) = change.paths.iter().find(|path| matcher(path.trim()).is_none()) {
            let expected = "a glob from the top of the project, such as `src/**/*.rs`";
            return Err(Invalid::Malformed { what: "path", value: path.clone(), expected }.into());
        }
        if !change.supersedes.is_empty() {
            Status::of(&patch.latest).must_be_active("the correction")?;
        } else if change.reason.is_some() {
            patch.text(REASON, &change.reason, limits::TITLE)?;
        } else if change.state.is_some() {
            patch.clear(REASON);
        }
        self.place(&mut patch, change)?;
        self.set_finding(&mut patch, change)?;

        // The correction goes first, so that a crash cannot leave neither.
        let id = self.draft(patch)?;
        self.retire(&change.supersedes, Status::Superseded, &[id], &change.reason)?;
        Ok(id)
    }

    /// A note that is promoted keeps its project, as the record of where it came from.
    fn place(&mut self, patch: &mut Patch, change: &Change) -> Result<(), Error> {
        patch.typed(PROJECT, &change.project, |name| self.choose_project(name))?;
        let by_project =
            |name: &str| if means_none(name) { Scope::Default } else { Scope::Project };
        let scope = change.scope.or(change.project.as_deref().map(by_project));
        patch.set(SCOPE, scope);
        if scope == Some(Scope::Project) && patch.value(PROJECT).is_none() {
            patch.set(PROJECT, Some(self.choose_project(".")?));
        }
        Ok(())
    }
}
