//! What a record says, and typed ways to read it. A value that does not parse reads as absent, so
//! that nothing a member writes can stop a query.

use std::{collections::BTreeMap, str::FromStr};

use agents_shared::{Millis, RecordId};
use serde::{Deserialize, Serialize};

use super::{Clash, Register, Revision};

/// The same on every node that has the same edits.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    /// Each register's distinct values, the winner first.
    pub registers: BTreeMap<Register, Vec<Option<String>>>,
    /// The text.
    pub body: String,
    /// Where in it two branches replaced the same words.
    pub clashes: Vec<Clash>,
    /// The earliest creation, by its writer's clock.
    pub created: Millis,
    /// The latest edit, by its writer's clock.
    pub updated: Millis,
    /// Names this state of it.
    pub revision: Revision,
}

impl Content {
    /// The registers whose winner is a value, with that value.
    pub(crate) fn values(&self) -> impl Iterator<Item = (&Register, &str)> {
        let registers = self.registers.iter();
        registers.filter_map(|(register, values)| Some((register, values.first()?.as_deref()?)))
    }

    pub(crate) fn get(&self, register: &Register) -> Option<&str> {
        self.registers.get(register)?.first()?.as_deref()
    }

    pub(crate) fn text(&self, field: &str) -> Option<&str> {
        // Fields sort first and are few, so this is quicker than allocating a key to look up.
        let mut fields = self.registers.iter().map_while(|(register, values)| match register {
            Register::Field(name) => Some((name, values)),
            _ => None,
        });
        fields.find(|(name, _)| *name == field)?.1.first()?.as_deref()
    }

    pub(crate) fn field<T: FromStr>(&self, field: &str) -> Option<T> {
        self.text(field)?.parse().ok()
    }

    /// The labels that are on, in alphabetical order.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.values().filter_map(|(register, _)| match register {
            Register::Label(label) => Some(label.as_str()),
            _ => None,
        })
    }

    /// A list's keys and values, in the order of the keys.
    pub(crate) fn items<'a>(&'a self, list: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.values().filter_map(move |(register, value)| match register {
            Register::Item(name, key) if name == list => Some((key.as_str(), value)),
            _ => None,
        })
    }

    /// The keys of a list that is a set.
    pub(crate) fn members(&self, list: &str) -> Vec<String> {
        self.items(list).map(|(key, _)| key.to_owned()).collect()
    }

    /// The keys of a list that is a set of records.
    pub(crate) fn ids(&self, list: &str) -> Vec<RecordId> {
        self.items(list).filter_map(|(key, _)| key.parse().ok()).collect()
    }
}
