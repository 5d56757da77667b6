//! What machines that were apart did differently, and how it is settled.

use std::collections::BTreeMap;

use agents_shared::RecordId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{
    Desk, Error, Invalid, Reader, Target, knowledge,
    links::{Mention, TITLE},
    record::{Clash, Content, Kind, Register},
    task, team,
    view::{Facet, Relation},
};

/// What a [`Clash`] is listed under.
const BODY: &str = "body";

/// Concurrent values of one field, or of one place in the body. Setting it again settles it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    /// A field's name, or a list's name and a key, such as `label:urgent`.
    pub field: String,
    /// The values, starting with the one that is shown.
    pub values: Vec<Option<String>>,
}

/// Something for a person to settle.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Dispute {
    /// The record, or one of those concerned.
    #[serde(flatten)]
    pub record: Mention,
    /// What is the matter.
    pub problem: Problem,
    /// For [`Problem::Values`] the values, and otherwise the ids of all the records concerned.
    #[serde(flatten)]
    pub conflict: Conflict,
}

words! {
    /// A field has several values, records point at each other in a cycle, or several have one name.
    pub enum Problem { Values, Cycle, Duplicate }
}

impl Reader<'_> {
    /// Everything that is unsettled.
    pub fn disputes(&self) -> Result<Vec<Dispute>, Error> {
        let mut disputes = Vec::new();
        for &kind in Kind::VARIANTS {
            let conflicted = self.view.shelf(kind).with(&Facet::Conflicted).into_owned();
            for filed in self.read(kind, conflicted)? {
                let (record, problem) = (Mention::of(kind, &filed), Problem::Values);
                let dispute = |conflict| Dispute { record: record.clone(), problem, conflict };
                disputes.extend(of(&filed.record.content).into_iter().map(dispute));
            }
        }
        for relation in Relation::ALL {
            let mut loops = BTreeMap::<_, Vec<_>>::new();
            for (member, name) in self.view.web(relation).loops() {
                loops.entry(name).or_default().push(*member);
            }
            for ids in loops.values() {
                disputes.push(self.among(relation.kind(), ids, Problem::Cycle, relation)?);
            }
        }
        // A finding's label is never changed, so two with one label just keep their suffixes.
        for (kind, field) in [(Kind::Task, task::REF), (Kind::Project, TITLE), (Kind::Team, TITLE)]
        {
            for filed in self.read(kind, self.view.shelf(kind).sharing())? {
                let Some(name) = filed.record.content.text(field) else { continue };
                let twins = self.twins(kind, &filed.record.content, name)?;
                if twins.len() > 1
                    && !(kind == Kind::Project && self.is_one_project(name))
                    && twins.min() == Some(filed.number)
                {
                    let ids: Vec<_> = self.read(kind, twins)?.iter().map(|twin| twin.id).collect();
                    disputes.push(self.among(kind, &ids, Problem::Duplicate, field)?);
                }
            }
        }
        Ok(disputes)
    }

    fn among(
        &self,
        kind: Kind,
        ids: &[RecordId],
        problem: Problem,
        field: impl ToString,
    ) -> Result<Dispute, Error> {
        let values = ids.iter().map(|id| Some(id.to_string())).collect();
        let conflict = Conflict { field: field.to_string(), values };
        Ok(Dispute { record: self.mention(kind, &ids[0].to_string())?, problem, conflict })
    }
}

impl Desk<'_> {
    /// Keeps one of a field's concurrent values. It is named, and not numbered, since more may have
    /// arrived after the caller looked.
    pub fn settle(
        &mut self,
        kind: Kind,
        name: &str,
        field: &str,
        value: &Option<String>,
    ) -> Result<RecordId, Error> {
        let mut patch = self.open(kind, name)?;
        let is_meant = |clash: &&Clash| {
            field == BODY && [&clash.0, &clash.1].map(Some).contains(&value.as_ref())
        };
        if let (Some(clash), Some(kept)) = (patch.latest.clashes.iter().find(is_meant), value) {
            let (find, replace) = (Some(clash.fused()), Some(kept.clone()));
            return self.draft(self.revise(
                kind,
                &Target { find, replace, ..Target::new(patch.id) },
                &None,
            )?);
        }
        let register = within(&patch.latest)
            .find(|(register, values)| register.to_string() == field && values.contains(value))
            .map(|(register, _)| register.clone())
            .ok_or_else(|| Invalid::Lacks("such conflict in", field.into()))?;
        patch.write(register, value.as_ref());
        self.draft(patch)
    }
}

pub(crate) fn of(content: &Content) -> Vec<Conflict> {
    let conflict = |(register, values): (&Register, &Vec<_>)| Conflict {
        field: register.to_string(),
        values: values.clone(),
    };
    let of_body = content.clashes.iter().map(|Clash(one, other)| Conflict {
        field: BODY.into(),
        values: vec![Some(one.clone()), Some(other.clone())],
    });
    within(content).map(conflict).chain(of_body).collect()
}

pub(crate) fn has_any(content: &Content) -> bool {
    !content.clashes.is_empty() || within(content).next().is_some()
}

/// The registers with several values, but for those that no person sets or needs to settle.
fn within(content: &Content) -> impl Iterator<Item = (&Register, &Vec<Option<String>>)> {
    content.registers.iter().filter(|(register, values)| {
        values.len() > 1
            && match register {
                Register::Field(name) => {
                    ![task::CLOSED, task::MONTH_DAY, knowledge::CONFIRMATION].contains(&&**name)
                }
                Register::Item(list, _) => {
                    ![task::CLAIM, team::AGENT, team::MACHINE].contains(&&**list)
                }
                Register::Label(_) | Register::File(_) => true,
            }
    })
}
