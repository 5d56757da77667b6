//! Why no snapshot is due on a machine, and what its owner can do.

use agents_api::{Failure, config::State};
use agents_crdt::Unusable;
use agents_shared::{Digest, EntryId};

pub(crate) enum Hindrance {
    /// This entry might be a later snapshot.
    Unreadable(EntryId, Unusable),
    /// The pairing ticket named this snapshot.
    Missing(Digest),
    /// None of these supersedes the others.
    Fork(Vec<Digest>),
    /// This one was applied and no longer counts, and all that do are older.
    Revoked(Digest),
}

impl Hindrance {
    pub(crate) fn state(&self) -> State {
        match self {
            Self::Unreadable(..) | Self::Missing(_) => State::Waiting,
            Self::Fork(_) => State::Forked,
            Self::Revoked(_) => State::Revoked,
        }
    }
}

impl From<Hindrance> for Failure {
    fn from(hindrance: Hindrance) -> Self {
        match hindrance {
            Hindrance::Unreadable(entry, why) => Self::new(
                format!("entry {entry:?} might be a later config, and {why}"),
                "sync; then upgrade this machine, or revoke the one that `agents log show` names",
            ),
            Hindrance::Missing(id) => Self::new(
                format!("snapshot {id:?}, which the pairing ticket names, has not arrived"),
                "run `agents sync` on the machine that invited this one, then here",
            ),
            Hindrance::Fork(heads) => Self::new(
                format!(
                    "the config has forked: {} were published apart, and no machine moves on until that is settled",
                    Vec::from_iter(heads.iter().map(Digest::short)).join(" and ")
                ),
                "compare them with `agents config diff ID ID`; then, on a machine that approves, keep one with \
                 `agents config rollback ID`, or merge them in its folder and run `agents config publish --settle`",
            ),
            Hindrance::Revoked(id) => Self::new(
                format!(
                    "the config folder has snapshot {id:?}, which no longer counts: its approver was revoked, or its entry is lost"
                ),
                "on a machine that approves, sign the folder anew with `agents config publish`, \
                 or an earlier snapshot with `agents config rollback ID`",
            ),
        }
    }
}
