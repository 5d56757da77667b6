//! How each agent is started for a job: with the user's own login and endpoint, but in a configuration
//! folder of the job's, set to ask before it acts and to call nobody but its model.
//!
//! A key in the daemon's own environment is never used: which shell happened to start the daemon must
//! not decide who pays for a job.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod grok;
mod opencode;
mod user_files;

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

use serde::Deserialize;

use crate::{Prices, Protocol};

/// The agents that a job can name without a `[providers.NAME]` table.
pub const NAMES: [&str; 6] = ["claude", "codex", "gemini", "grok", "opencode", "copilot"];
/// In the order of [`NAMES`].
const KNOWN: [&Known; 6] = [
    &claude::AGENT,
    &codex::AGENT,
    &gemini::AGENT,
    &grok::AGENT,
    &opencode::AGENT,
    &copilot::AGENT,
];
/// Any other, for which the settings say everything.
const OTHER: Known = Known {
    protocol: Protocol::Acp,
    home_variable: "AGENTS_PROVIDER_HOME",
    folder: |user_home, moved| moved.unwrap_or_else(|| user_home.to_owned()),
    login: &[],
    asks_about: "what it chooses",
    prepare: |_, _| Ok(()),
};

/// A `[providers.NAME]` table of the node's configuration. Without one, the user's own install and login are used.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The program, if it is not on the user's `PATH` under the provider's name.
    pub command: Option<PathBuf>,
    /// More arguments. For an agent that is not built in, those that make it speak ACP.
    pub args: Vec<String>,
    /// What the vendor's variable for its configuration folder would say.
    pub home: Option<PathBuf>,
    /// That variable, for an agent that is not built in.
    pub home_variable: Option<String>,
    /// The file below `home` that such an agent logs in with.
    pub login_file: Option<PathBuf>,
    /// The arguments that make it sign in.
    pub login_args: Vec<String>,
    /// Variables for the agent, such as an API key and a base URL.
    pub env: BTreeMap<String, String>,
    /// More that its model needs, each as `host` or `host:port`.
    pub hosts: Vec<String>,
    /// What tokens cost, in place of what the agent reports.
    pub prices: Option<Prices>,
}

/// How to start an agent.
#[derive(Debug, Clone)]
pub struct Launch {
    /// What a job calls it.
    pub name: String,
    /// What it speaks.
    pub protocol: Protocol,
    /// The program, with symbolic links resolved.
    pub program: PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
    /// What to add to its environment.
    pub env: BTreeMap<String, String>,
    /// The variable that tells it where its configuration folder is.
    pub home_variable: String,
    /// The file in the user's own configuration folder that it logs in with, and gets on [`Loan`](crate::Loan).
    pub login_file: Option<PathBuf>,
    /// The one field of that file that is its own login, if others are not the job's to have.
    pub login_field: Option<&'static str>,
    /// Where the login file belongs, below the folder that `home_variable` names.
    pub login_folder: PathBuf,
    /// The hosts and ports that its model and the refreshing of its login need.
    pub hosts: Vec<(String, u16)>,
    /// Settings files and their text, by their path below the folder that `home_variable` names.
    /// The conversation writes them itself, from inside the sandbox.
    pub files: Vec<(&'static str, String)>,
    /// A file of the repository's that the agent reads only if it is linked into that folder.
    pub instructions: Option<&'static str>,
    /// The model, if it is still to be chosen through the protocol.
    pub model: Option<String>,
    /// What its tokens cost, if the settings say.
    pub prices: Option<Prices>,
}

/// Why an agent cannot run on this machine.
#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    /// No adapter has the name.
    #[error(
        "there is no provider `{0}` on this machine; for an agent that speaks ACP, set `providers.{0}.command` in config.toml"
    )]
    Unknown(String),
    /// The program was not found.
    #[error(
        "`{0}` is not installed on this machine, or not on the PATH of its user's shell; install it, or set `providers.{0}.command` in config.toml"
    )]
    NotInstalled(String),
    /// No login was found.
    #[error(
        "`{0}` is not logged in on this machine; run `agents login {0}` there, or put a key in `providers.{0}.env` in config.toml"
    )]
    LoggedOut(String),
    /// Its endpoint takes a key from a variable that only the user's shell may have.
    #[error(
        "`{0}` is not logged in on this machine, where its settings take a key from {1}; set that in `providers.{0}.env` in config.toml"
    )]
    NoKey(String, String),
    /// One of its own files may name another endpoint or account. The cause may quote a key, so it is left out.
    #[error("{} cannot be read on this machine; correct it", .0.display())]
    Unreadable(PathBuf),
    /// An address cannot be understood.
    #[error("`providers.{0}.hosts` in config.toml takes `host` or `host:port`, not `{1}`")]
    BadHost(String, String),
}

/// An agent's program on this machine, logged in or not.
pub struct Installed<'a> {
    name: &'a str,
    known: &'static Known,
    settings: &'a Settings,
    user_home: &'a Path,
    /// The program, with symbolic links resolved.
    pub program: PathBuf,
}

/// What is particular to one agent.
struct Known {
    protocol: Protocol,
    home_variable: &'static str,
    /// Its configuration folder, given the user's home and the value of that variable.
    folder: fn(&Path, Option<PathBuf>) -> PathBuf,
    /// The arguments that make it sign in without a browser.
    login: &'static [&'static str],
    asks_about: &'static str,
    /// Completes a launch that has only what the settings say.
    prepare: fn(&mut Launch, &Installed) -> Result<(), Unavailable>,
}

impl<'a> Installed<'a> {
    /// Looks for the provider `name`.
    pub fn find(
        name: &'a str,
        settings: &'a Settings,
        user_home: &'a Path,
        search_path: &OsStr,
    ) -> Result<Self, Unavailable> {
        if !NAMES.contains(&name) && settings.command.is_none() {
            return Err(Unavailable::Unknown(name.into()));
        }
        let command = settings.command.as_deref().unwrap_or(Path::new(name));
        let command = in_home(command, user_home);
        let program = which::which_in(command, Some(search_path), user_home).ok();
        let program = program.and_then(|program| program.canonicalize().ok());
        let program = program.ok_or_else(|| Unavailable::NotInstalled(name.into()))?;
        Ok(Self { name, known: known(name), settings, user_home, program })
    }

    /// How to start it for a job.
    pub fn launch(&self, model: Option<&str>) -> Result<Launch, Unavailable> {
        let mut launch = Launch {
            name: self.name.into(),
            protocol: self.known.protocol,
            program: self.program.clone(),
            args: Vec::new(),
            env: self.settings.env.clone(),
            home_variable: self.home_variable().into(),
            login_file: None,
            login_field: None,
            login_folder: PathBuf::new(),
            hosts: Vec::new(),
            files: Vec::new(),
            instructions: None,
            model: model.map(String::from),
            prices: self.settings.prices,
        };
        if let Some(file) = &self.settings.login_file {
            launch.log_in_with(self.folder().join(file))?;
            launch.login_folder =
                file.parent().filter(|it| it.is_relative()).unwrap_or(Path::new("")).into();
        }
        (self.known.prepare)(&mut launch, self)?;
        launch.args.extend(self.settings.args.iter().cloned());
        for host in &self.settings.hosts {
            let bad = || Unavailable::BadHost(self.name.into(), host.clone());
            let plain = Some(host).filter(|host| !host.contains(['/', '*']));
            let found = plain.and_then(|host| endpoint(&format!("https://{host}")));
            launch.hosts.push(found.ok_or_else(bad)?);
        }
        let endpoints = launch.env.iter().filter(|(name, _)| name.ends_with("_BASE_URL"));
        launch.hosts.extend(endpoints.filter_map(|(_, url)| endpoint(url)));
        launch.hosts.sort();
        launch.hosts.dedup();
        Ok(launch)
    }

    /// The vendor's own sign-in, which needs no browser on this machine. It leaves the login where
    /// [`Self::launch`] looks.
    pub fn login(&self) -> Command {
        let mut command = Command::new(&self.program);
        match self.settings.login_args.as_slice() {
            [] => command.args(self.known.login),
            own => command.args(own),
        };
        command.env("NO_BROWSER", "true").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        // A job cannot reach a keyring.
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command.envs(self.moved().map(|home| (self.home_variable(), home)));
        command
    }

    fn home_variable(&self) -> &str {
        self.settings.home_variable.as_deref().unwrap_or(self.known.home_variable)
    }

    fn moved(&self) -> Option<PathBuf> {
        let inherited = || std::env::var_os(self.home_variable()).filter(|it| !it.is_empty());
        let moved = self.settings.home.clone().or_else(|| inherited().map(PathBuf::from))?;
        Some(self.user_home.join(in_home(&moved, self.user_home)))
    }

    fn folder(&self) -> PathBuf {
        (self.known.folder)(self.user_home, self.moved())
    }
}

impl Protocol {
    /// What the provider `name` speaks.
    pub fn of(name: &str) -> Self {
        known(name).protocol
    }
}

impl Launch {
    /// Whether its cost will be known while it runs.
    pub fn has_cost(&self) -> bool {
        self.protocol.reports_cost() || self.prices.is_some()
    }

    fn add_args(&mut self, args: &[&str]) {
        self.args.extend(args.iter().map(|arg| arg.to_string()));
    }

    /// Passes the model as an argument.
    fn add_model(&mut self) {
        self.args.extend(self.model.take().map(|model| format!("--model={model}")));
    }

    /// Sets the variables that the settings have not.
    fn add_env<S: Into<String>>(&mut self, env: impl IntoIterator<Item = (S, S)>) {
        for (name, value) in env {
            self.env.entry(name.into()).or_insert(value.into());
        }
    }

    fn has_any(&self, variables: &[&str]) -> bool {
        variables.iter().any(|name| self.env.get(*name).is_some_and(|value| !value.is_empty()))
    }

    fn reach(&mut self, hosts: &[&str]) {
        self.hosts.extend(hosts.iter().map(|host| (host.to_string(), 443)));
    }

    fn reach_url(&mut self, url: Option<&str>) {
        self.hosts.extend(url.and_then(endpoint));
    }

    fn log_in_with(&mut self, file: PathBuf) -> Result<(), Unavailable> {
        let has_content = file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        self.login_file = Some(has_content.then_some(file).ok_or_else(|| self.logged_out())?);
        Ok(())
    }

    fn logged_out(&self) -> Unavailable {
        Unavailable::LoggedOut(self.name.clone())
    }
}

/// Which uses of its tools the provider `name` can be made to ask about, in words.
pub fn asks_about(name: &str) -> &'static str {
    known(name).asks_about
}

fn known(name: &str) -> &'static Known {
    NAMES.iter().position(|known| *known == name).map_or(&OTHER, |index| KNOWN[index])
}

/// Expands a leading `~`.
fn in_home(path: &Path, user_home: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| user_home.join(rest))
}

fn endpoint(url: &str) -> Option<(String, u16)> {
    let url = url::Url::parse(url).ok()?;
    Some((url.host_str()?.trim_matches(['[', ']']).into(), url.port_or_known_default()?))
}
