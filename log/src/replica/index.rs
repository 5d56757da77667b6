//! All that a replica knows without reading the disk, and the rules by which an entry gets in.
//!
//! The rules look only at an entry and what it descends from. Replicas therefore never disagree on
//! one, and whatever an honest replica holds, every other will take.

use std::collections::BTreeSet;

use agents_shared::SpaceId;
use serde::{Deserialize, Serialize};

use super::{LogError, Versions};
use crate::{
    BlobRef, Entry, Graph, Position,
    store::Offset,
    trust::{Control, Custody, Roster, Stated, TrustError},
};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index {
    pub(super) space: SpaceId,
    pub(super) graph: Graph,
    pub(super) offsets: Vec<Offset>,
    /// The clear entries, from which `roster` and `custody` are rebuilt.
    pub(super) controls: Vec<Position>,
    pub(super) must_understand: Vec<Position>,
    pub(super) blobs: Vec<(Position, BlobRef)>,
    /// The entries without a body, and those among them that are not erased.
    pub(super) hollow: BTreeSet<Position>,
    pub(super) missing: BTreeSet<Position>,
    /// The erasures have changed since the disk was last checked against them.
    pub(super) unpurged: bool,
    pub(super) versions: Versions,
    #[serde(skip)]
    pub(super) roster: Roster,
    #[serde(skip)]
    pub(super) custody: Custody,
}

/// What a valid entry would change.
pub(super) enum Admission {
    Known(Position),
    Body(Position),
    New { parents: Vec<Position>, content: Content },
}

pub(super) enum Content {
    Statement(Box<Stated>),
    /// Anything that a node writes: clear or, if absent, sealed.
    Chained(Option<Box<Control>>),
}

impl Admission {
    pub(super) fn is_news(&self) -> bool {
        !matches!(self, Self::Known(_))
    }
}

impl Index {
    pub(super) fn erases(&self, entry: &Entry) -> bool {
        entry.header().is_marked_by(self.roster.standing().erasures())
    }

    pub(super) fn check(&self, entry: &Entry) -> Result<Admission, LogError> {
        if let Some(at) = self.graph.position(&entry.id()) {
            let brings_body = entry.body().is_some() && self.hollow.contains(&at);
            return Ok(if brings_body { Admission::Body(at) } else { Admission::Known(at) });
        }
        let place = &entry.header().place;
        if place.space.unwrap_or(SpaceId(entry.id().0)) != self.space {
            return Err(LogError::WrongSpace);
        }
        let parents =
            place.parents().map(|id| self.graph.position(id).ok_or(LogError::MissingParent(*id)));
        let parents = parents.collect::<Result<Vec<_>, _>>()?;
        let content = self.content(entry)?;
        if matches!(content, Content::Chained(_)) {
            let admitted = match &place.previous {
                Some(previous) => {
                    *self.graph.author(parents[0]) == place.author
                        && !self.roster.contains(previous)
                }
                None => place.seen.iter().any(|id| self.roster.admits(id, &place.author)),
            };
            if !admitted {
                return Err(TrustError::NotAdmitted.into());
            }
        }
        Ok(Admission::New { parents, content })
    }

    pub(super) fn content(&self, entry: &Entry) -> Result<Content, TrustError> {
        Ok(match Control::of(entry)? {
            Some(Control::Statement(statement)) => {
                Content::Statement(Box::new(self.roster.authorize(entry, statement)?))
            }
            other => Content::Chained(other.map(Box::new)),
        })
    }

    pub(super) fn apply(
        &mut self,
        entry: &Entry,
        admission: Admission,
        offset: Offset,
    ) -> Position {
        let (parents, content) = match admission {
            Admission::Known(at) => return at,
            Admission::Body(at) => {
                self.offsets[at as usize] = offset;
                self.hollow.remove(&at);
                self.missing.remove(&at);
                self.versions.revision += 1;
                return at;
            }
            Admission::New { parents, content } => (parents, content),
        };
        let header = entry.header();
        let chained = matches!(content, Content::Chained(_));
        let chain = chained.then(|| header.place.previous.map(|_| parents[0]));
        let at = self.graph.push(entry.id(), entry.author(), &parents, chain);
        self.offsets.push(offset);
        self.blobs.extend(header.blobs().iter().map(|blob| (at, *blob)));
        if header.must_understand {
            self.must_understand.push(at);
        }
        if entry.body().is_none() {
            self.hollow.insert(at);
            if !self.erases(entry) {
                self.missing.insert(at);
            }
        }
        if !matches!(content, Content::Chained(None)) {
            self.controls.push(at);
            self.versions.revision += 1;
        }

        if chained {
            self.trust(entry, content);
            if self.roster.standing().is_node(entry.author()) && self.graph.anchor(at) {
                self.versions.revision += 1;
            }
        } else {
            let erasures = self.roster.standing().erasures().clone();
            self.trust(entry, content);
            let standing = self.roster.standing();
            let erased = *standing.erasures() != erasures;
            let retracted = self.graph.recount(|key| standing.is_node(key), standing.effective());
            self.unpurged |= erased;
            self.versions.retractions += u32::from(retracted || erased);
        }
        at
    }

    /// Adds a clear entry to the roster or the custody.
    pub(super) fn trust(&mut self, entry: &Entry, content: Content) {
        match content {
            Content::Statement(stated) => self.roster.insert(*stated),
            Content::Chained(control) => match control.map(|control| *control) {
                Some(Control::Grant(grant)) => self.custody.grants.push((*entry.author(), grant)),
                Some(Control::Lacking(key)) => {
                    _ = self.custody.lacking.insert((key, *entry.author()))
                }
                Some(Control::Statement(_)) | None => {}
            },
        }
    }
}
