//! What records can be found by without being read.

use agents_shared::RecordId;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{
    conflict, knowledge, links, message, project,
    record::{Content, Kind},
    task, team,
};

/// Something that is true of a record. Texts are [`folded`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Facet {
    /// A task that is neither done nor dropped, or knowledge that is active.
    Open,
    Conflicted,
    Label(String),
    Project(RecordId),

    Status(task::Status),
    Priority(task::Priority),
    Owner(String),
    Stage(String),
    Due(Date),
    Reminds,
    /// It waits for an open task. This alone depends on other records, so the fold sets it.
    Blocked,
    /// It has a claim that was not released, but that may have run out.
    Claimed,
    /// Several have, and some of them may not know that they lost.
    Contested,

    Type(knowledge::Type),
    Scope(knowledge::Scope),
    Always,
    /// A glob, as it was typed.
    Path(String),
    Severity(knowledge::Severity),
    State(knowledge::State),
    /// The letter of a finding's label.
    Series(char),

    /// A message's team, its sender or one of its recipients.
    Party(RecordId),
    /// No machine on which this recipient has joined has said that it has the message.
    Undelivered(RecordId),
    Unread(RecordId),

    /// A task's ref, a finding's label or a project's name.
    Name(String),
    Title(String),
    /// What a link in it says: a title or an id.
    Link(String),
    /// A task's parent, or the first message of a thread.
    Parent(RecordId),
    ReplacedBy(RecordId),
    /// A project's remote or first commit.
    Mark(String),
}

impl Facet {
    pub(crate) fn name(name: &str) -> Self {
        Self::Name(folded(name))
    }

    /// A text that a record is filtered by, in the form that ignores how it was typed.
    pub(crate) fn text(facet: fn(String) -> Self, text: &str) -> Self {
        facet(folded(text))
    }

    /// Whether there may be as many different ones as there are records.
    pub(super) fn is_rare(&self) -> bool {
        use Facet::{Link, Mark, Name, Parent, ReplacedBy, Title};
        matches!(self, Name(_) | Title(_) | Link(_) | Parent(_) | ReplacedBy(_) | Mark(_))
    }
}

/// Text without its case, its padding, or the way in which its accents were composed.
fn folded(text: &str) -> String {
    text.trim().to_lowercase().nfc().collect()
}

pub(super) fn of(kind: Kind, content: &Content) -> Vec<Facet> {
    let mut facets = match kind {
        Kind::Task => task::facets(content),
        Kind::Knowledge => knowledge::facets(content),
        Kind::Project => project::facets(content),
        Kind::Team => team::facets(content),
        Kind::Message => return message::facets(content),
    };
    facets.extend(conflict::has_any(content).then_some(Facet::Conflicted));
    facets.extend(content.labels().map(|label| Facet::text(Facet::Label, label)));
    facets.extend(content.field(project::PROJECT).map(Facet::Project));
    facets.extend(links::targets(content).iter().map(|target| Facet::text(Facet::Link, target)));
    facets
}
