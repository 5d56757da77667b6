//! Taking notes out of service, and putting them back.

use agents_shared::{RecordId, limits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{REASON, REPLACED_BY, STATUS, Status};
use crate::{
    Desk, Error, Invalid,
    patch::Patch,
    record::{Kind, Register},
    view::Relation,
};

/// Takes notes out of service, or puts them back. Their history stays.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[allow(
    missing_docs,
    reason = "agents pay for each word here, so only what a name leaves open is said"
)]
pub struct Retire {
    pub ids: Vec<String>,
    pub status: Status,
    /// The notes that replace them
    #[serde(default)]
    pub into: Vec<String>,
    pub reason: Option<String>,
}

impl Desk<'_> {
    /// Gives notes another status, and returns their ids.
    pub fn retire_notes(&mut self, retire: &Retire) -> Result<Vec<RecordId>, Error> {
        let mut replacements = Vec::new();
        for name in &retire.into {
            let replacement = self.find(Kind::Knowledge, name)?;
            Status::of(&replacement.record.content)
                .must_be_active(&format!("the replacement {name}"))?;
            replacements.push(replacement.id);
        }
        match (retire.status, retire.ids.is_empty(), replacements.is_empty()) {
            (_, true, _) => Err(Invalid::Empty("list of notes").into()),
            (Status::Superseded, _, true) => {
                Err(Invalid::Needs("a note can only be superseded by another").into())
            }
            (Status::Active, _, false) => {
                Err(Invalid::Needs("an active note has no replacement").into())
            }
            _ => self.retire(&retire.ids, retire.status, &replacements, &retire.reason),
        }
    }

    pub(super) fn retire(
        &mut self,
        names: &[String],
        status: Status,
        replacements: &[RecordId],
        reason: &Option<String>,
    ) -> Result<Vec<RecordId>, Error> {
        let mut retired = Vec::new();
        for name in names {
            let mut patch = self.open(Kind::Knowledge, name)?;
            let web = self.view.web(Relation::ReplacedBy);
            if let Some(id) = replacements.iter().find(|id| web.would_loop(patch.id, **id)) {
                return Err(Invalid::Loop(Relation::ReplacedBy, id.short()).into());
            }
            let former =
                if status == Status::Active { patch.latest.ids(REPLACED_BY) } else { Vec::new() };
            let item = |id: &RecordId| Register::item(REPLACED_BY, id);
            patch.toggle(replacements.iter().map(item), former.iter().map(item))?;
            // Restoring a note that was never retired must not cost it its confirmation.
            if status != Status::Active || !has_only_active_status(&patch) {
                patch.set(STATUS, Some(status));
                patch.text(REASON, &Some(reason.clone().unwrap_or_default()), limits::TITLE)?;
            }
            if !retired.contains(&patch.id) {
                retired.push(self.draft(patch)?);
            }
        }
        Ok(retired)
    }
}

fn has_only_active_status(patch: &Patch) -> bool {
    let values = patch.latest.registers.get(&Register::field(STATUS));
    values.is_none_or(|values| *values == [Some(Status::Active.to_string())])
}
