use agents_api::{Failure, Hint, Home, Result};
use agents_providers::{
    Vendor,
    connect::{Change, Connector, Error, State},
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use strum::{VariantArray, VariantNames};

use crate::{shell::Shell, show};

/// Give a coding agent your tasks and knowledge, in every session from now on
///
/// Registers the MCP server in the agent's own settings, lets its tools run unasked, adds a few lines
/// on when to use them and a skill on messages, and installs the hooks that give the project's context
/// at the start of a session and deliver messages.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The agent; without one, list the agents and whether they are connected
    #[arg(value_parser = vendor())]
    agent: Option<Vendor>,
}

#[derive(Serialize)]
pub(super) struct Outcome {
    pub(super) agent: Vendor,
    pub(super) connected: bool,
    pub(super) changes: Vec<Change>,
}

#[derive(Serialize)]
struct Listed {
    agent: Vendor,
    installed: bool,
    connected: bool,
    problem: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let connector = connector(&shell.home)?;
        let Some(agent) = self.agent else { return list(shell, &connector) };
        let changes = connector.connect(agent).map_err(failure)?;
        if !is_installed(agent) {
            shell.warn(format_args!(
                "`{agent}` is not on your PATH; it is connected once it is installed"
            ));
        }
        if !shell.home.identity().exists() {
            shell.warn("this machine is not set up; run `agents node enable --name NAME`");
        }
        Outcome { agent, connected: true, changes }.print(shell)
    }
}

impl Outcome {
    pub(super) fn print(&self, shell: &Shell) -> Result<()> {
        shell.print(self, || {
            let agent = self.agent;
            let summary = match (self.connected, self.changes.is_empty()) {
                (true, true) => format!("{agent} is connected already."),
                (true, false) => format!("{agent} is connected, from its next session on."),
                (false, true) => format!("{agent} was not connected."),
                (false, false) => format!("{agent} is disconnected, from its next session on."),
            };
            let row = |change: &Change| {
                [
                    change.file.display().to_string(),
                    change.action.to_string(),
                    change.parts.join(", "),
                ]
            };
            show::table(["FILE", "WAS", "FOR"], self.changes.iter().map(row), "") + &summary
        })
    }
}

pub(super) fn vendor() -> impl TypedValueParser<Value = Vendor> {
    PossibleValuesParser::new(<Vendor as VariantNames>::VARIANTS)
        .try_map(|name| name.parse::<Vendor>())
}

pub(super) fn connector(home: &Home) -> Result<Connector> {
    let this = std::env::current_exe()?;
    // A package manager's link outlasts an upgrade, and the file behind it does not.
    let linked = which::which("agents").ok().filter(|link| {
        link.is_absolute() && link.canonicalize().is_ok_and(|target| target == this)
    });
    let mut env = Vec::new();
    if std::env::var_os(Home::VARIABLE).is_some_and(|home| !home.is_empty()) {
        env.push((Home::VARIABLE, literal(&home.data)?));
    }
    Ok(Connector {
        program: literal(&linked.unwrap_or(this))?,
        env,
        user_home: std::env::home_dir()
            .ok_or(std::io::Error::other("you have no home folder"))
            .hint("set HOME")?,
        memos: home.data.join("connections.json"),
    })
}

pub(super) fn failure(error: Error) -> Failure {
    Failure::new(&error, error.cause.hint())
}

fn list(shell: &Shell, connector: &Connector) -> Result<()> {
    let look_at = |&agent: &Vendor| {
        let state = connector.state(agent);
        let problem = match &state {
            Ok(State::Outdated) => Some(format!("outdated; run `agents connect {agent}`")),
            Ok(State::Connected | State::Disconnected) => None,
            Err(error) => Some(error.to_string()),
        };
        let connected = matches!(state, Ok(State::Connected));
        Listed { agent, installed: is_installed(agent), connected, problem }
    };
    let agents: Vec<_> = <Vendor as VariantArray>::VARIANTS.iter().map(look_at).collect();
    let word = |yes: bool| if yes { "yes" } else { "no" }.to_owned();
    let row = |listed: &Listed| {
        let connected = listed.problem.clone().unwrap_or_else(|| word(listed.connected));
        [listed.agent.to_string(), word(listed.installed), connected]
    };
    shell.print(&agents, || {
        show::table(["AGENT", "INSTALLED", "CONNECTED"], agents.iter().map(row), "")
    })
}

fn is_installed(agent: Vendor) -> bool {
    which::which(agent.to_string()).is_ok()
}

/// Agents take a `$` in their settings for a variable, and have no escape for it in common.
fn literal(path: &std::path::Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains('$'));
    text.map(String::from).ok_or_else(|| {
        Failure::new(
            format!("{} cannot be written into an agent's settings", path.display()),
            "move it to a path that is UTF-8 and has no `$`",
        )
    })
}
