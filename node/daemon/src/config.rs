//! `config.toml`: the settings that a user edits. `config.example/config.toml` explains each.

use std::{collections::BTreeMap, net::SocketAddr};

use agents_api::{Failure, Hint, Home, Result};
use agents_log::files;
use agents_runner::Policy;
use jiff::civil::Time;
use serde::{Deserialize, Deserializer, de::Error as _};
use toml_edit::{DocumentMut, table, value};

/// All settings. An unknown key is an error, so that a mistyped restriction is not passed over.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Read when the daemon starts.
    pub network: Network,
    /// Read whenever a job is about to start.
    pub jobs: Policy,
    /// Read whenever a job is about to start.
    pub review: agents_runner::review::Settings,
    /// Read whenever a job is about to start.
    pub providers: BTreeMap<String, agents_providers::Settings>,
    /// Read whenever context is asked for.
    pub context: Context,
    /// Read whenever an agent sends or waits for a message.
    pub messages: Messages,
    /// Read by `agents spawn`.
    pub spawn: Spawn,
    /// Read when the daemon starts.
    pub reminders: Reminders,
}

/// How peers are opened on this machine.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spawn {
    /// A program and its first arguments, in place of the desktop's terminal.
    pub terminal: Vec<String>,
    /// More arguments for each agent's terminal interface.
    pub args: BTreeMap<agents_providers::Vendor, Vec<String>>,
}

/// Messages between agents.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Messages {
    /// How many times agents may answer each other, with no person in between, and still wake one.
    pub budget: u32,
}

/// Notifications on the desktop.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reminders {
    /// Whether there are any.
    pub enabled: bool,
    /// The times of day at which the brief is shown.
    #[serde(deserialize_with = "times_of_day")]
    pub briefs: Vec<Time>,
    /// A program and its first arguments, in place of `notify-send`.
    pub command: Vec<String>,
}

/// What an agent is told about a project.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Context {
    /// The most characters, unless the request says otherwise.
    #[serde(deserialize_with = "budget")]
    pub budget: usize,
}

/// How this node meets others without a relay.
#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    /// The UDP address to use. With port 0 one is chosen once and kept.
    pub listen: Option<SocketAddr>,
    /// Accepts no connection.
    pub outbound_only: bool,
    /// Announces itself, and looks for the others, by mDNS.
    pub lan: bool,
}

impl Config {
    /// Reads the file. Without one, everything has its default.
    pub fn load(home: &Home) -> Result<Self> {
        let (path, hint) = (
            home.config_file(),
            "correct the file; config.example/config.toml lists every setting",
        );
        let config: Self = toml::from_str(&read(home)?).explain(path.display(), hint)?;
        let is_undefined = |(name, settings): &(&String, &agents_providers::Settings)| {
            settings.command.is_none() && !agents_providers::NAMES.contains(&name.as_str())
        };
        match config.providers.iter().find(is_undefined) {
            Some((name, _)) => Err(Failure::new(
                format!("{}: there is no provider `{name}`", path.display()),
                "correct the name, or for another agent that speaks ACP give its `command`",
            )),
            None => Ok(config),
        }
    }
}

impl Default for Context {
    fn default() -> Self {
        Self { budget: 16_000 }
    }
}

impl Default for Messages {
    fn default() -> Self {
        Self { budget: 20 }
    }
}

impl Default for Reminders {
    fn default() -> Self {
        Self { enabled: true, briefs: vec![Time::constant(8, 30, 0, 0)], command: Vec::new() }
    }
}

impl Network {
    /// The socket for an endpoint that only dials: any port, but on the chosen interface.
    pub fn dialing_socket(&self) -> Option<SocketAddr> {
        self.listen.map(|listen| SocketAddr::new(listen.ip(), 0))
    }

    /// These settings, with those of `other` where these have their default.
    pub fn or(self, other: Self) -> Self {
        Self {
            listen: self.listen.or(other.listen),
            outbound_only: self.outbound_only || other.outbound_only,
            lan: self.lan || other.lan,
        }
    }

    /// Writes the settings that differ from their default, and leaves the rest of the file as it is.
    pub(crate) fn save(&self, home: &Home) -> Result<()> {
        let listen = self.listen.map(|listen| ("listen", value(listen.to_string())));
        let switches = [("outbound_only", self.outbound_only), ("lan", self.lan)]
            .into_iter()
            .filter(|(_, on)| *on);
        let settings: Vec<_> =
            listen.into_iter().chain(switches.map(|(key, on)| (key, value(on)))).collect();
        if settings.is_empty() {
            return Ok(());
        }
        let mut document: DocumentMut = read(home)?.parse()?;
        for (key, setting) in settings {
            document.entry("network").or_insert(table())[key] = setting;
        }
        files::create_dir(&home.config)?;
        Ok(files::write(&home.config_file(), document.to_string().as_bytes())?)
    }
}

fn budget<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<usize, D::Error> {
    match usize::deserialize(from)? {
        budget @ 1000..=100_000 => Ok(budget),
        _ => Err(D::Error::custom("the budget is from 1000 to 100000 characters")),
    }
}

fn times_of_day<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Vec<Time>, D::Error> {
    let time = |text| Time::strptime("%H:%M", text);
    let times: std::result::Result<_, _> =
        Vec::<String>::deserialize(from)?.into_iter().map(time).collect();
    times.map_err(|_| D::Error::custom("give times on the 24-hour clock, such as \"08:30\""))
}

fn read(home: &Home) -> Result<String> {
    let text = files::absent_is_fine(fs_err::read_to_string(home.config_file()))
        .hint("make it readable, and save it as UTF-8")?;
    Ok(text.unwrap_or_default())
}
