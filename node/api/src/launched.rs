//! What `agents launch` did to a session's variables. A process that outlives the session, or serves
//! others too, is started without that: it must not have one profile's login and secrets.

use std::{collections::BTreeMap, ffi::OsString, process::Command};

use serde::{Deserialize, Serialize};

/// Variables that hold no secret, and that a process would miss if a layer has replaced them.
const PLAIN: [&str; 15] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "HOME",
    "LANG",
    "LC_ALL",
    "LOGNAME",
    "PATH",
    "SHELL",
    "SSH_AUTH_SOCK",
    "TMPDIR",
    "TZ",
    "USER",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
];

/// The record of a launch, which the session carries in [`Self::VARIABLE`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Launched {
    /// The project layer that the session was given.
    pub layer: Option<String>,
    /// Each variable that was set, with its earlier value if that is known to be no secret.
    set: BTreeMap<String, Option<OsString>>,
}

impl Launched {
    /// The variable that holds the record.
    pub const VARIABLE: &str = "AGENTS_LAUNCH";

    /// The launch that this process descends from.
    pub fn here() -> Option<Self> {
        serde_json::from_str(&std::env::var(Self::VARIABLE).ok()?).ok()
    }

    /// Gives `command` the record of all that is set on it by now. `homes` are the variables that
    /// move the vendors' folders.
    pub fn record(command: &mut Command, layer: Option<String>, homes: &[&str]) {
        // Within a session, the user's own values are those from before the first launch.
        let mut set = Self::here().unwrap_or_default().set;
        for (name, _) in command.get_envs().filter(|(_, value)| value.is_some()) {
            let name = name.to_string_lossy();
            let is_plain = PLAIN.iter().chain(homes).any(|plain| *plain == name);
            let earlier = std::env::var_os(&*name).filter(|_| is_plain);
            set.entry(name.into()).or_insert(earlier);
        }
        command.env(Self::VARIABLE, serde_json::json!(Self { layer, set }).to_string());
    }

    /// The changes that undo this process's launch, if any: a value to restore, or none to remove.
    pub fn reversal() -> BTreeMap<String, Option<OsString>> {
        let mut changes = Self::here().unwrap_or_default().set;
        changes.insert(Self::VARIABLE.into(), None);
        changes
    }

    /// Has `command` start without what this process's launch set.
    pub fn undo(command: &mut Command) {
        for (name, earlier) in Self::reversal() {
            match earlier {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }
}
