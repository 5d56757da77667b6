//! Knowledge: notes that agents should have in mind, each saying where it applies and whose belief it is.

mod change;
mod confirmation;
mod context;
mod finding;
mod paths;
mod quote;
mod retire;

use agents_shared::{Millis, RecordId};
use roaring::RoaringBitmap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{
    change::Change,
    confirmation::{Confirmation, Wording},
    context::{Context, Request},
    retire::Retire,
};
use crate::{
    Error, Invalid, Reader, Span, Window,
    conflict::{self, Conflict},
    links::{Detail, TITLE},
    record::{Content, Kind},
    view::{Facet, Filed},
};

const TYPE: &str = "type";
const SCOPE: &str = "scope";
const AUTHORITY: &str = "authority";
const SOURCE: &str = "source";
const RECALL: &str = "recall";
const STATUS: &str = "status";
const REASON: &str = "reason";
const SEVERITY: &str = "severity";
const STATE: &str = "state";
pub(crate) const FINDING: &str = "finding";
pub(crate) const CONFIRMATION: &str = "confirmation";

const PATH: &str = "path";
pub(crate) const REPLACED_BY: &str = "replaced_by";

/// Characters of a body that a list has.
const PREVIEW: usize = 200;

words! {
    /// What sort of thing a note says.
    #[derive(Default)]
    pub enum Type { Rule, Preference, Convention, Constraint, Decision, Spec, Review, #[default] Memory, Observation }
}

words! {
    /// Where a note applies: everywhere, in its project, or outside all projects.
    #[derive(Default)]
    pub enum Scope { Global, Project, #[default] Default }
}

words! {
    /// Whether its writer says that the user holds it, or worked it out. Only a confirmation proves anything.
    #[derive(Default)]
    pub enum Authority { User, #[default] Inferred }
}

words! {
    /// When a note is put in an agent's context.
    #[derive(Default)]
    pub enum Recall { Always, #[default] Relevant }
}

words! {
    /// Only an active note is served. The others no longer hold, were wrong, or were merged into another.
    #[derive(Default)]
    #[schemars(rename = "KnowledgeStatus")]
    pub enum Status { #[default] Active, Deprecated, Superseded, Archived }
}

words! {
    /// How bad a review's finding is.
    pub enum Severity { Critical, High, Medium, Low }
}

words! {
    /// What became of a finding.
    #[derive(Default)]
    pub enum State { #[default] Open, Fixed, Wontfix }
}

impl Status {
    pub(crate) fn of(content: &Content) -> Self {
        content.field(STATUS).unwrap_or_default()
    }

    fn must_be_active(self, what: &str) -> Result<(), Invalid> {
        match self {
            Self::Active => Ok(()),
            status => Err(Invalid::Closed(what.into(), status.to_string())),
        }
    }
}

impl Scope {
    pub(crate) fn of(content: &Content) -> Self {
        content.field(SCOPE).unwrap_or_default()
    }
}

/// A note as people see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Knowledge {
    /// Its id.
    pub id: RecordId,
    /// One line.
    pub title: String,
    /// Markdown, which may have `[[links]]`.
    pub body: String,
    /// What sort of thing it says.
    pub r#type: Type,
    /// Where it applies.
    pub scope: Scope,
    /// The project that it is in, or that it was promoted from.
    pub project: Option<String>,
    /// Whose belief it is said to be.
    pub authority: Authority,
    /// Who or what holds that belief.
    pub source: Option<String>,
    /// Whether an approver of this machine's owner has signed this very revision.
    pub confirmed: bool,
    /// When it is put in an agent's context.
    pub recall: Recall,
    /// In alphabetical order.
    pub tags: Vec<String>,
    /// Globs for the files that it is about, from the top of the project.
    pub paths: Vec<String>,
    /// Whether it is served.
    pub status: Status,
    /// Why it has that status or state.
    pub reason: Option<String>,
    /// The notes that took its place.
    pub replaced_by: Vec<RecordId>,
    /// A finding's label, such as `H2`.
    pub finding: Option<String>,
    /// A finding's severity.
    pub severity: Option<Severity>,
    /// A finding's state.
    pub state: Option<State>,
    /// What was set to different values on machines that had not seen each other's.
    pub conflicts: Vec<Conflict>,
    /// Names this state of it.
    pub revision: String,
    /// Where it was last changed.
    pub machine: String,
    /// When it was added.
    pub created: Millis,
    /// When it was last changed.
    pub updated: Millis,
}

/// Which notes to list. A note must meet all of it.
#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "KnowledgeFilter")]
#[serde(default)]
#[allow(
    missing_docs,
    reason = "agents pay for each word here, so only what a name leaves open is said"
)]
pub struct Filter {
    /// Also retired notes
    pub all: bool,
    pub r#type: Option<Type>,
    pub scope: Option<Scope>,
    /// A name, or . for this one
    pub project: Option<String>,
    pub tags: Vec<String>,
    pub severity: Option<Severity>,
    pub state: Option<State>,
}

impl<'a> Reader<'a> {
    /// The note that `name` stands for.
    pub fn note(&self, name: &str) -> Result<Knowledge, Error> {
        self.to_note(self.find(Kind::Knowledge, name)?)
    }

    /// The same with its relations, now or at an earlier revision.
    pub fn note_detail(
        &self,
        name: &str,
        revision: Option<&str>,
    ) -> Result<Detail<Knowledge>, Error> {
        let filed = self.find_at(Kind::Knowledge, name, revision)?;
        Ok(self.detail(Kind::Knowledge, &filed)?.of(self.to_note(filed)?))
    }

    /// Notes, oldest first.
    pub fn notes(
        &self,
        filter: &Filter,
    ) -> Result<impl Iterator<Item = Result<Knowledge, Error>> + use<'a>, Error> {
        let (reader, found) = (*self, self.matching_notes(filter)?);
        Ok(self.view.records(Kind::Knowledge, found).map(move |filed| reader.to_note(filed?)))
    }

    /// Some notes of a list, each with only the start of its body.
    pub fn note_window(&self, filter: &Filter, span: Span) -> Result<Window<Knowledge>, Error> {
        self.window(Kind::Knowledge, &[self.matching_notes(filter)?], span, |filed| {
            let note = self.to_note(filed)?;
            Ok(Knowledge { body: note.body.chars().take(PREVIEW).collect(), ..note })
        })
    }

    fn matching_notes(&self, filter: &Filter) -> Result<RoaringBitmap, Error> {
        let facets = [
            (!filter.all).then_some(Facet::Open),
            filter.r#type.map(Facet::Type),
            filter.scope.map(Facet::Scope),
            filter.severity.map(Facet::Severity),
            filter.state.map(Facet::State),
        ];
        let tags = filter.tags.iter().map(|tag| Facet::text(Facet::Label, tag));
        let mut found =
            self.view.shelf(Kind::Knowledge).with_all(facets.into_iter().flatten().chain(tags));
        if let Some(project) = &filter.project {
            found &= self.in_project(Kind::Knowledge, project)?;
        }
        Ok(found)
    }

    fn to_note(self, filed: Filed) -> Result<Knowledge, Error> {
        let (content, graph) = (&filed.record.content, self.replica.graph());
        let finding =
            content.text(FINDING).map(|label| self.distinct(Kind::Knowledge, &filed, label));
        let last_edit = filed.record.heads.iter().max_by_key(|&&head| graph.id(head));
        Ok(Knowledge {
            id: filed.id,
            title: content.field(TITLE).unwrap_or_default(),
            r#type: content.field(TYPE).unwrap_or_default(),
            scope: Scope::of(content),
            project: self.project_name(content)?,
            authority: content.field(AUTHORITY).unwrap_or_default(),
            source: content.field(SOURCE),
            confirmed: self.is_confirmed(&filed),
            recall: content.field(RECALL).unwrap_or_default(),
            tags: content.labels().map(str::to_owned).collect(),
            paths: content.members(PATH),
            status: Status::of(content),
            reason: content.field(REASON),
            replaced_by: content.ids(REPLACED_BY),
            finding: finding.transpose()?,
            severity: content.field(SEVERITY),
            state: state(content),
            conflicts: conflict::of(content),
            revision: content.revision.to_string(),
            machine: last_edit.map(|&at| self.view.name_of(graph.author(at))).unwrap_or_default(),
            created: content.created,
            updated: content.updated,
            body: filed.record.content.body,
        })
    }
}

pub(crate) fn facets(content: &Content) -> Vec<Facet> {
    let facets = [
        (Status::of(content) == Status::Active).then_some(Facet::Open),
        Some(Facet::Type(content.field(TYPE).unwrap_or_default())),
        Some(Facet::Scope(Scope::of(content))),
        (content.field(RECALL) == Some(Recall::Always)).then_some(Facet::Always),
        content.text(TITLE).map(|title| Facet::text(Facet::Title, title)),
        content.field(SEVERITY).map(Facet::Severity),
        state(content).map(Facet::State),
        content.text(FINDING).map(Facet::name),
        content.text(FINDING).and_then(|label| label.chars().next()).map(Facet::Series),
    ];
    let paths = content.members(PATH).into_iter().map(Facet::Path);
    let replacements = content.ids(REPLACED_BY).into_iter().map(Facet::ReplacedBy);
    facets.into_iter().flatten().chain(paths).chain(replacements).collect()
}

fn state(content: &Content) -> Option<State> {
    content.text(FINDING).map(|_| content.field(STATE).unwrap_or_default())
}
