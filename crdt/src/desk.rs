//! Where a command drafts its events. It sees the view as it was before the first of them.

use std::ops::Deref;

use agents_log::ErasureSecret;
use agents_shared::{RecordId, codec};
use rand::CryptoRng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Event, Invalid, Reader, patch::Patch, record::Kind, view::Filed};

/// Made by [`crate::Ledger::perform`]. Events are written in the order of their drafting, so a command
/// drafts first whatever a crash must not leave out.
pub struct Desk<'a> {
    reader: Reader<'a>,
    rng: &'a mut dyn CryptoRng,
    events: Vec<Event>,
}

/// The record to edit, and changes to a part of its body.
#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    /// Id prefix, ref or label
    pub id: String,
    /// The one you read; needed with body
    pub revision: Option<String>,
    /// Text that is in the body once
    pub find: Option<String>,
    /// Its replacement
    pub replace: Option<String>,
    /// Text to add to the body
    pub append: Option<String>,
}

impl Target {
    /// A record as it is now.
    pub fn new(id: impl ToString) -> Self {
        Self { id: id.to_string(), ..Self::default() }
    }
}

impl<'a> Desk<'a> {
    pub(crate) fn new(reader: Reader<'a>, rng: &'a mut dyn CryptoRng) -> Self {
        Self { reader, rng, events: Vec::new() }
    }

    pub(crate) fn into_events(self) -> Vec<Event> {
        self.events
    }

    pub(crate) fn random_id(&mut self) -> RecordId {
        RecordId::random(&mut self.rng)
    }

    /// Whether a record can be created under a derived id: there is none, and none was erased.
    pub(crate) fn is_free(&self, kind: Kind, id: RecordId) -> Result<bool, Error> {
        let erased = self.replica.roster().standing().erasures();
        Ok(self.view.number(kind, id)?.is_none() && !erased.contains(&ErasureSecret::of(&id.0)))
    }

    /// An unused id that every machine derives alike from `cause`.
    pub(crate) fn derive_id(&self, kind: Kind, cause: &str) -> Result<RecordId, Error> {
        let mut attempt = 0_u32;
        loop {
            let cause = codec::encode(&(kind.noun(), cause, attempt));
            let id = self.writer.derive_id(self.replica, &cause).ok_or(Invalid::NoKey)?;
            if self.is_free(kind, id)? {
                return Ok(id);
            }
            attempt += 1;
        }
    }

    /// Adds an event that is no edit to what will be written.
    pub(crate) fn announce(&mut self, event: Event) {
        self.events.push(event);
    }

    /// Starts an edit of the record that `name` stands for.
    pub(crate) fn open(&self, kind: Kind, name: &str) -> Result<Patch, Error> {
        Ok(self.patch(kind, self.find(kind, name)?))
    }

    pub(crate) fn patch(&self, kind: Kind, Filed { id, record, .. }: Filed) -> Patch {
        let previous = record.previous(self.replica);
        Patch::new(kind, id, record.content, previous)
    }

    /// Starts an edit from the revision that `target` names, with `body` and the target's changes to it.
    pub(crate) fn revise(
        &self,
        kind: Kind,
        target: &Target,
        body: &Option<String>,
    ) -> Result<Patch, Error> {
        let Filed { id, record: latest, .. } = self.find(kind, &target.id)?;
        let seen = self.earlier(&latest, target.revision.as_deref())?;
        let previous = seen.as_ref().unwrap_or(&latest).previous(self.replica);
        let mut patch = Patch::new(kind, id, latest.content, previous);
        patch.stale = seen.map(|seen| seen.content);

        patch.set_body(body.as_ref());
        match (&target.find, &target.replace) {
            (None, None) => {}
            (Some(find), Some(replacement)) if !find.is_empty() => {
                match patch.body().matches(find).count() {
                    1 => patch.set_body(Some(patch.body().replacen(find, replacement, 1))),
                    count => return Err(Invalid::Matches(count).into()),
                }
            }
            _ => {
                return Err(Invalid::Needs("a text to find and its replacement go together").into());
            }
        }
        if let Some(more) = &target.append {
            let gap =
                if patch.body().is_empty() || patch.body().ends_with('\n') { "" } else { "\n" };
            // Lines that two machines append must not run into each other.
            let end = if more.ends_with('\n') { "" } else { "\n" };
            patch.set_body(Some([patch.body(), gap, more, end].concat()));
        }
        Ok(patch)
    }

    /// Adds a finished edit to what will be written.
    pub(crate) fn draft(&mut self, patch: Patch) -> Result<RecordId, Error> {
        let id = patch.id;
        self.events.extend(patch.finish()?);
        Ok(id)
    }
}

impl<'a> Deref for Desk<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}
