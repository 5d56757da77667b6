//! How messages reach an agent that has not asked for them.

use agents_shared::{Millis, RecordId};
use serde::{Deserialize, Serialize};

use crate::{
    message::Message,
    team::{Identity, Who},
};

crate::operations! {
    "delivery.choose": Choose => Vec<Setting>, for Cli;
    "delivery.list": List => Vec<Setting>, for Cli;
    "delivery.begin": Begin => Vec<Identity>, for Cli;
    "delivery.collect": Collect => Vec<Message>, for Cli;
    "delivery.watch": Watch => Option<Alert>, for Mcp;
}

/// The variable that gives a session its role, as `TEAM/NAME`.
pub const ROLE: &str = "AGENTS_ROLE";
/// How many messages to take for one [`Bundle`].
pub const BATCH: usize = 32;
/// Bytes that a [`Bundle`] keeps free for saying how to read on.
const POSTSCRIPT: usize = 200;

/// When an agent is given its messages.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// It is woken for them.
    Monitor,
    /// At the end of a turn.
    Turn,
    /// Whichever comes first.
    Both,
    /// Only when it asks.
    Off,
}

/// Sets the mode in the caller's project, on this machine.
#[derive(Debug, Serialize, Deserialize)]
pub struct Choose {
    /// The mode.
    pub mode: Mode,
    /// For this kind of agent. By default the caller's own, or else each that has joined here.
    pub agent: Option<String>,
}

/// Lists the mode of each kind of agent in the caller's project.
#[derive(Debug, Serialize, Deserialize)]
pub struct List {}

/// The mode of one kind of agent.
#[derive(Debug, Serialize, Deserialize)]
pub struct Setting {
    /// The kind.
    pub agent: String,
    /// Its mode.
    pub mode: Mode,
}

/// The session that a hook speaks for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Session {
    /// The agent that the hook was registered with. Grok also runs those of Claude Code.
    pub agent: String,
    /// The vendor's id of its conversation.
    pub conversation: Option<String>,
}

/// Notes a session's conversation, and says who it is.
#[derive(Debug, Serialize, Deserialize)]
pub struct Begin(pub Session);

/// Does as [`Begin`], and takes the session's messages if its mode includes this route.
#[derive(Debug, Serialize, Deserialize)]
pub struct Collect {
    /// Whose.
    pub session: Session,
    /// [`Mode::Monitor`] or [`Mode::Turn`].
    pub route: Mode,
    /// Whether a hook has already kept this turn from ending.
    pub prolonged: bool,
}

/// Waits until the caller's agent should be woken, and takes nothing. There is no alert for an agent
/// that cannot be.
#[derive(Debug, Serialize, Deserialize)]
pub struct Watch {
    /// The alert that has been acted on.
    pub after: Option<Alert>,
    /// How long until that one is given again, if it still stands.
    pub patience: Millis,
}

/// A reason to wake an agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alert {
    /// The kind of agent.
    pub agent: String,
    /// Its process.
    pub pid: i32,
    /// Its conversation, if a hook has named it.
    pub conversation: Option<String>,
    /// The first message that waits for it.
    pub oldest: RecordId,
}

/// Messages as one text for an agent.
#[derive(Debug, Default)]
pub struct Bundle {
    /// Each of them quoted, and how to read what did not fit.
    pub text: String,
    /// Those that are in it.
    pub ids: Vec<RecordId>,
}

impl Mode {
    /// Whether it delivers in every way that `other` does.
    pub fn includes(self, other: Self) -> bool {
        self == other || self == Self::Both || other == Self::Off
    }
}

impl Bundle {
    /// The first of `messages` that fit in `room` bytes. One that is too long by itself is cut.
    pub fn of(messages: &[Message], room: usize) -> Self {
        let (mut bundle, room) = (Self::default(), room.saturating_sub(POSTSCRIPT));
        for message in messages {
            if !bundle.ids.is_empty() && bundle.text.len() + message.quoted().len() > room {
                break;
            }
            bundle.text += &abridged(message, room);
            bundle.ids.push(message.id);
        }
        if bundle.ids.len() < messages.len() || messages.len() == BATCH {
            bundle.text += "[more may be waiting: call msg_inbox]\n";
        }
        bundle
    }
}

/// A message quoted, or else `room` bytes of that and a line on how to read the rest.
pub fn abridged(message: &Message, room: usize) -> String {
    let quoted = message.quoted();
    if quoted.len() <= room {
        return quoted;
    }
    let (start, id) = (&quoted[..quoted.floor_char_boundary(room)], message.id.short());
    let offset = start.chars().count();
    format!("{start}\n[cut short: call msg_history with id {id} and offset {offset}]\n")
}

/// The role that [`ROLE`] names.
pub fn role() -> crate::Result<Option<Who>> {
    let Some(role) = std::env::var(ROLE).ok().filter(|role| !role.is_empty()) else {
        return Ok(None);
    };
    let (team, name) = role.split_once('/').ok_or_else(|| {
        crate::Failure::new(format!("{ROLE} is `{role}`"), "write it as TEAM/NAME")
    })?;
    Ok(Some(Who { team: Some(team.into()), name: Some(name.into()) }))
}
