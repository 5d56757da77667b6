//! What happened: line by line for a failure, and counted to show that the faults do occur.

use std::{collections::BTreeMap, fmt, ops::AddAssign};

/// How often each kind of thing happened.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Tally(BTreeMap<&'static str, u64>);

impl Tally {
    /// The count of one kind.
    pub fn of(&self, kind: &str) -> u64 {
        self.0.get(kind).copied().unwrap_or(0)
    }

    pub(crate) fn add(&mut self, kind: &'static str, count: u64) {
        *self.0.entry(kind).or_default() += count;
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        other.0.into_iter().for_each(|(kind, count)| self.add(kind, count));
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(kind, count)| writeln!(f, "{count:>12}  {kind}"))
    }
}

#[derive(Default)]
pub(crate) struct Journal {
    pub(crate) trace: Vec<String>,
    pub(crate) tally: Tally,
}

impl Journal {
    pub(crate) fn note(
        &mut self,
        who: impl fmt::Display,
        kind: &'static str,
        what: impl fmt::Display,
    ) {
        self.tally.add(kind, 1);
        self.trace.push(format!("{who:<7} {kind} {what}"));
    }
}
