//! A server of the registry as it is run on this machine, and the files that belong to it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::Duration,
};

use agents_api::{Failure, Home, Result};
use agents_profiles::{Setup, Transport as Written};
use agents_shared::RecordId;
use serde::{Deserialize, Serialize};

use super::message::raw;

/// What to run, and for whom. Its secrets are still named, so it can be hashed and passed around.
#[derive(Clone, Serialize, Deserialize)]
pub struct Definition {
    pub(super) name: String,
    pub(super) profile: String,
    pub(super) project: Option<String>,
    pub(super) transport: Transport,
    pub(super) secrets: Vec<String>,
    pub(super) deny: BTreeSet<String>,
    pub(super) is_shared: bool,
    /// A session's own server has none: it may hold state, such as an open browser.
    pub(super) idle: Option<Duration>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Transport {
    Process(Program),
    Remote(Endpoint),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Program {
    pub(super) command: String,
    pub(super) args: Vec<String>,
    pub(super) env: BTreeMap<String, String>,
    pub(super) cwd: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Endpoint {
    pub(super) url: String,
    pub(super) headers: BTreeMap<String, String>,
}

impl Definition {
    /// The server `name` of a setup, for a session in the current folder.
    pub fn of(setup: &Setup, name: &str) -> Result<Self> {
        let server = setup.servers.get(name).ok_or_else(|| {
            Failure::new(
                format!("the profile `{}` has no server `{name}`", setup.profile),
                "`agents mcp check` lists the servers; if it was removed, launch the agent again",
            )
        })?;
        let mut is_shared = server.gateway;
        let transport = match server.transport.clone() {
            Written::Http { url, headers } => Transport::Remote(Endpoint { url, headers }),
            Written::Stdio { command, args, env, cwd } => {
                // A shared server must not depend on where its first session happened to be.
                let cwd = expanded(cwd.as_deref().unwrap_or(if is_shared { "~" } else { "." }))?;
                is_shared &= Path::new(&cwd).is_absolute();
                let args = args.iter().map(|arg| expanded(arg)).collect::<Result<_>>()?;
                let (command, cwd) = (expanded(&command)?, std::path::absolute(cwd)?);
                if cwd.to_str().is_none() {
                    let message = format!("the name of {} is not UTF-8", cwd.display());
                    return Err(Failure::new(message, "give the server another `cwd`"));
                }
                Transport::Process(Program { command, args, env, cwd })
            }
        };
        Ok(Self {
            name: name.into(),
            profile: setup.profile.clone(),
            project: setup.project.clone(),
            transport,
            secrets: server.secrets(),
            deny: server.deny.iter().cloned().collect(),
            is_shared,
            idle: is_shared.then_some(server.idle),
        })
    }

    /// Where its host listens. For a server that is not shared, this is new each time.
    pub(super) fn socket(&self, home: &Home) -> PathBuf {
        let random = || RecordId::random(&mut rand::rng()).to_string();
        let name = if self.is_shared { self.key() } else { random() };
        home.gateway().join(name).with_extension("sock")
    }

    pub(super) fn cache(&self, home: &Home) -> PathBuf {
        home.gateway().join(self.key()).with_extension("json")
    }

    pub(super) fn log(&self, home: &Home) -> PathBuf {
        home.gateway().join("logs").join(&self.profile).join(format!("{}.log", self.name))
    }

    /// Equal exactly where one process can serve both. A project counts only by what it changes.
    fn key(&self) -> String {
        let identity = raw((env!("CARGO_PKG_VERSION"), Self { project: None, ..self.clone() }));
        blake3::hash(identity.get().as_bytes()).to_hex()[..32].into()
    }
}

/// With the user's home for a leading `~`.
fn expanded(word: &str) -> Result<String> {
    match word.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        None => Ok(word.into()),
        Some(rest) => std::env::home_dir()
            .map(|home| format!("{}{rest}", home.display()))
            .ok_or_else(|| Failure::new("there is no home folder", "set HOME")),
    }
}
