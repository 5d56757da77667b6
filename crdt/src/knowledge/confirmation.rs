//! An approver's signature that makes one revision of a note the owner's word.
//!
//! It covers the number of edits that the note has had, so any later edit voids it, and no node can
//! bring it back by restoring the old text.

use agents_shared::{Domain, PublicKey, RecordId, Signature, SigningKey, SpaceId, codec};
use data_encoding::BASE64_NOPAD;
use serde::{Deserialize, Serialize};

use super::{
    AUTHORITY, Authority, CONFIRMATION, FINDING, PATH, RECALL, Recall, Scope, Status, TYPE, Type,
};
use crate::{
    Desk, Error, Invalid, Reader, conflict, links::TITLE, project::PROJECT, record::Kind,
    view::Filed,
};

/// What is signed: all that decides what an agent is told, and where.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wording {
    /// The space.
    pub space: SpaceId,
    /// The note.
    pub id: RecordId,
    /// How many edits it had before its confirmation.
    pub edits: u64,
    /// Its title.
    pub title: String,
    /// Its body.
    pub body: String,
    /// Its type.
    pub r#type: Type,
    /// Its scope.
    pub scope: Scope,
    /// Its project.
    pub project: Option<RecordId>,
    /// When it is recalled.
    pub recall: Recall,
    /// Its label, if it is a finding.
    pub finding: Option<String>,
    /// Its globs.
    pub paths: Vec<String>,
}

/// A signature over a [`Wording`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confirmation {
    approver: PublicKey,
    signature: Signature,
}

impl Confirmation {
    /// Signs `wording`.
    pub fn sign(key: &SigningKey, wording: &Wording) -> Self {
        let signature = key.sign(Domain::Confirmation, &codec::encode(wording));
        Self { approver: key.public(), signature }
    }
}

impl Reader<'_> {
    /// What a confirmation of the note would sign.
    pub fn wording(&self, name: &str) -> Result<Wording, Error> {
        let note = self.find(Kind::Knowledge, name)?;
        Status::of(&note.record.content).must_be_active("the note")?;
        if conflict::has_any(&note.record.content) {
            return Err(Invalid::Needs(
                "the note has a conflict, which `agents conflicts` settles",
            )
            .into());
        }
        Ok(self.word(&note, note.record.history.len()))
    }

    pub(super) fn is_confirmed(&self, note: &Filed) -> bool {
        let content = &note.record.content;
        let stored = content.text(CONFIRMATION).filter(|_| Status::of(content) == Status::Active);
        let decode = |text: &str| codec::decode(&BASE64_NOPAD.decode(text.as_bytes()).ok()?).ok();
        stored.and_then(decode).is_some_and(|confirmation| {
            self.holds(&confirmation, &self.word(note, note.record.history.len() - 1))
        })
    }

    /// A machine takes only its own person's word, and only from an approver that is one still.
    fn holds(
        &self,
        Confirmation { approver, signature }: &Confirmation,
        wording: &Wording,
    ) -> bool {
        let (me, mut people) = (self.writer.key(), self.replica.roster().standing().people());
        people.any(|(_, own)| own.nodes.contains_key(&me) && own.approvers.contains_key(approver))
            && approver.verify(Domain::Confirmation, &codec::encode(wording), signature).is_ok()
    }

    fn word(&self, note: &Filed, edits: usize) -> Wording {
        let content = &note.record.content;
        Wording {
            space: self.replica.space(),
            id: note.id,
            edits: edits as u64,
            title: content.field(TITLE).unwrap_or_default(),
            body: content.body.clone(),
            r#type: content.field(TYPE).unwrap_or_default(),
            scope: Scope::of(content),
            project: content.field(PROJECT),
            recall: content.field(RECALL).unwrap_or_default(),
            finding: content.field(FINDING),
            paths: content.members(PATH),
        }
    }
}

impl Desk<'_> {
    /// Stores a confirmation, if it is of the note as it is now.
    pub fn confirm_note(
        &mut self,
        id: RecordId,
        confirmation: &Confirmation,
    ) -> Result<RecordId, Error> {
        if !self.holds(confirmation, &self.wording(&id.to_string())?) {
            return Err(Invalid::NotConfirmed.into());
        }
        let mut patch = self.open(Kind::Knowledge, &id.to_string())?;
        patch.set(CONFIRMATION, Some(BASE64_NOPAD.encode(&codec::encode(confirmation))));
        patch.set(AUTHORITY, Some(Authority::User));
        self.draft(patch)
    }
}
