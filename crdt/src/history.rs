//! A record's edits in words: who changed what, and the revision that each one made.

use agents_shared::{Millis, RecordId, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Reader, knowledge,
    links::TITLE,
    patch::ON,
    record::{Edit, Kind, Logged, Op, Register, Revision},
    task, team,
};

/// Characters of a value that a summary shows.
const EXCERPT: usize = 80;

/// One edit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Version {
    /// What shows the record as this edit left it.
    pub revision: String,
    /// When, by its writer's clock.
    pub at: Millis,
    /// Where.
    pub machine: String,
    /// What it did.
    pub summary: String,
}

impl Reader<'_> {
    /// A record's edits, each after those that it builds on.
    pub fn history(&self, kind: Kind, name: &str) -> Result<Vec<Version>, Error> {
        let version = |position| {
            let logged = Logged::load(self.replica, self.writer, position)?;
            Ok(Version {
                revision: Revision::of([logged.id]).to_string(),
                at: logged.at,
                machine: self.view.name_of(self.replica.graph().author(position)),
                summary: logged.edit.describe(),
            })
        };
        self.find(kind, name)?.record.history.into_iter().map(version).collect()
    }
}

impl Edit {
    /// What it does, on one line.
    pub fn describe(&self) -> String {
        let mut changes: Vec<_> = self.ops.iter().filter_map(describe).collect();
        changes.dedup();
        changes.sort_by_key(|change| !change.starts_with(TITLE));
        format!(
            "{} {}",
            if self.previous.is_empty() { "added" } else { "changed" },
            changes.join(", ")
        )
    }
}

fn describe(op: &Op) -> Option<String> {
    let Op::Set(register, value) = op else { return Some("body".into()) };
    let sign = if value.is_some() { '+' } else { '-' };
    Some(match (register, value.as_deref()) {
        (Register::Field(name), _) if [task::CLOSED, task::MONTH_DAY].contains(&&**name) => {
            return None;
        }
        (Register::Field(name), _) if name == knowledge::CONFIRMATION => name.clone(),
        (Register::Field(name), Some(value)) => format!("{name}: {}", short(value)),
        (Register::Field(name), None) => format!("no {name}"),
        (Register::Label(label), _) => format!("{sign}{label}"),
        (Register::File(_), name) => format!("{sign}file {}", short(name.unwrap_or_default())),
        (Register::Item(list, key), value) => match (list.as_str(), value) {
            (task::CLAIM, _) => format!("claim by {}", key.split_once(' ')?.1),
            (task::LOG | task::DECISION, Some(dated)) => {
                format!("{list}: {}", short(dated.split_once(' ')?.1))
            }
            (team::AGENT | team::MACHINE, _) => return None,
            (team::MEMBER, Some(name)) => format!("+member {}", short(name)),
            (task::STEP, Some(text)) => format!("+step {}", short(text)),
            (_, Some(ON) | None) => format!("{sign}{list} {}", short(key)),
            (_, Some(value)) => format!("+{list} {}: {}", short(key), short(value)),
        },
    })
}

fn short(value: &str) -> String {
    value.parse().map_or_else(|_| text::excerpt(value, EXCERPT), |id: RecordId| id.short())
}
