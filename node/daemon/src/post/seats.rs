//! The members that have joined on this machine. Only these are ever woken here.

use std::{ffi::OsString, path::PathBuf};

use agents_api::Home;
use agents_shared::RecordId;
use serde::{Deserialize, Serialize};

use super::Process;
use crate::stored::Stored;

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seats(pub(crate) Vec<Seat>);

/// One member, in one place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub(crate) team: RecordId,
    pub(crate) member: RecordId,
    /// The kind of agent, unless it is a person.
    pub(crate) agent: Option<String>,
    pub(crate) place: Place,
    /// The session that last took it as its role. It holds it for as long as it lives.
    pub(crate) holder: Option<Process>,
    /// That agent's id of the member's latest conversation.
    pub(crate) conversation: Option<String>,
    /// Whether it is only for a session that takes the role, as a spawned member's is.
    pub(crate) reserved: bool,
}

/// Where a member joined.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Place {
    Project(RecordId),
    /// A folder that is in no project.
    Folder(OsString),
}

impl Seat {
    pub(crate) fn live_holder(&self) -> Option<Process> {
        self.holder.filter(Process::is_alive)
    }
}

impl Seats {
    /// The member's latest conversation with this kind of agent.
    pub(crate) fn conversation(&self, member: RecordId, agent: Option<&str>) -> Option<String> {
        let fits = |seat: &&Seat| seat.member == member && seat.agent.as_deref() == agent;
        self.0.iter().filter(fits).find_map(|seat| seat.conversation.clone())
    }

    /// The live session that is this member here.
    pub(crate) fn holder(&self, member: RecordId) -> Option<Process> {
        self.0.iter().filter(|seat| seat.member == member).find_map(Seat::live_holder)
    }
}

impl Stored for Seats {
    const KIND: &'static str = "seats";
    const REMEDY: &'static str =
        "join your teams again with `agents team join`; no message is lost";

    fn path(home: &Home) -> PathBuf {
        home.seats()
    }
}
