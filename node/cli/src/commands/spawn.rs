//! The caller's own process starts a peer, so it needs no signature and gains no privilege.

mod environment;
pub(super) mod launch;
pub(super) mod peer;
mod program;
pub(super) mod remote;
mod tmux;
mod window;

use std::time::{Duration, Instant};

use agents_api::{
    Failure, Hint, Result,
    team::{Attendance, Identity, Join, List, Roll, WhoAmI},
};
use agents_daemon::config::Config;
use agents_providers::{Vendor, session::Store};
use agents_shared::{Millis, RecordId, text};
use serde_json::json;

use self::{launch::Launch, peer::Folder, program::Program, window::Window};
use super::connect;
use crate::{parse, shell::Shell};

/// Linux takes 128 KiB in one argument, and the introduction needs some of that.
const PROMPT_LIMIT: usize = 100_000;

/// Open another agent as a member of your team, in a tmux pane or a terminal
///
/// Returns once messages reach it. It goes on with the last conversation of that member.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The kind of agent
    #[arg(value_parser = connect::vendor())]
    provider: Vendor,
    /// Its name in the team
    name: String,
    /// What it should do first; `-` reads standard input
    prompt: Option<String>,
    /// The team, which is made if there is none [default: yours]
    #[arg(long)]
    team: Option<String>,
    /// Start a new conversation
    #[arg(long)]
    fresh: bool,
    /// How long to wait for it to listen
    #[arg(long, value_name = "TIME", value_parser = parse::duration, default_value = "60s")]
    timeout: Millis,
    #[command(flatten, next_help_heading = "On another machine")]
    elsewhere: remote::Elsewhere,
}

impl Args {
    pub(crate) fn run(mut self, shell: &mut Shell) -> Result<()> {
        self.prompt = parse::optional_text(self.prompt.take())?;
        if let Some(node) = self.elsewhere.node.take() {
            return self.run_on(node, shell);
        }
        self.check_prompt()?;
        let (vendor, config) = (self.provider, Config::load(&shell.home)?.spawn);
        let program = Program::ready(shell, vendor)?;
        let window = Window::choose(config.terminal)?;
        let (rolls, me) = (shell.call(&List::default())?, shell.call(&WhoAmI {})?);
        let team = self.team(&rolls, &me)?;
        remote::earlier_jobs(shell, &rolls, &team, &self.name)?;
        self.check_vacant(&rolls, &team)?;

        let (name, agent) = (self.name.clone(), Some(vendor.to_string()));
        let role = shell.call(&Join { team, name, agent, reserved: true })?;
        let folder = Folder::claim(&shell.home, &role)?;
        let resumed = self.conversation(shell, &role)?;
        let spawner = me.iter().find(|me| me.team_id == role.team_id);
        let prompt = (self.takes_prompt(shell, resumed.is_some())?)
            .then(|| first_prompt(&role, spawner, self.prompt.as_deref()));
        let flags = config.args.get(&vendor).map_or(&[][..], Vec::as_slice);
        Launch::new(&role, vendor, program, resumed.as_deref(), flags, prompt.as_deref())?
            .save(&folder)?;

        let mut opened = window.open(&folder, &role.member.name)?;
        let (presence, peer) = self.await_peer(shell, &role, &folder, &mut opened)?;
        let value = json!({
            "team": role.team, "name": role.member.name, "provider": vendor, "presence": presence,
            "resumed": resumed, "pid": peer.process.pid, "attach": opened.attach,
            "pane": peer.pane.as_ref().map(|pane| &pane.id),
        });
        shell.print(&value, || {
            let conversation = if resumed.is_some() { "its last" } else { "a new" };
            let said = format!(
                "{} ({vendor}) is listening in team {}, with {conversation} conversation. To see it, {}.",
                role.member.name, role.team, opened.directions
            );
            text::line(&said).to_string()
        })
    }

    fn check_prompt(&self) -> Result<()> {
        match &self.prompt {
            Some(prompt) if prompt.len() > PROMPT_LIMIT || prompt.contains('\0') => {
                Err(Failure::new(
                    format!("a first prompt is text of at most {PROMPT_LIMIT} bytes, with no NUL"),
                    "put it in a file, and name that in the prompt",
                ))
            }
            _ => Ok(()),
        }
    }

    /// The one that is named, or else the caller's, or else the only one.
    fn team(&self, rolls: &[Roll], me: &[Identity]) -> Result<String> {
        let choices: Vec<_> = match (&self.team, me) {
            (Some(team), _) => vec![team.as_str()],
            (None, []) => rolls.iter().map(|roll| roll.name.as_str()).collect(),
            (None, _) => me.iter().map(|me| me.team.as_str()).collect(),
        };
        match choices[..] {
            [] => Err(Failure::new(
                "there is no team yet",
                "run `agents team join TEAM YOUR_NAME`, so that it can answer you",
            )),
            [first, ..] if choices.iter().all(|other| *other == first) => Ok(first.into()),
            _ => Err(Failure::new(
                format!("the team could be any of: {}", choices.join(", ")),
                "name one with --team",
            )),
        }
    }

    fn check_vacant(&self, rolls: &[Roll], team: &str) -> Result<()> {
        let members = rolls.iter().filter(|it| is_same(&it.name, team)).flat_map(|it| &it.members);
        let name = &self.name;
        match members.into_iter().find(|it| is_same(&it.member.name, name)) {
            Some(it) if it.member.agent.is_none() => {
                Err(Failure::new(format!("{name} is a person in {team}"), "take another name"))
            }
            Some(it) if it.presence >= Attendance::Active => Err(peer::already_live(name)),
            _ => Ok(()),
        }
    }

    /// The conversation to resume.
    fn conversation(&self, shell: &Shell, role: &Identity) -> Result<Option<String>> {
        let Some(id) = role.conversation.clone().filter(|_| !self.fresh) else { return Ok(None) };
        let found = Store::of_user(self.provider)?.read(&id);
        if found.explain("its last conversation cannot be read", "pass --fresh")?.is_none() {
            shell.warn(format_args!(
                "the last conversation of {} is gone: {} has no session {id}; starting a new one",
                self.name, self.provider
            ));
            return Ok(None);
        }
        Ok(Some(id))
    }

    /// Gemini CLI sends a first prompt before it has loaded the conversation, and then forgets that turn.
    fn takes_prompt(&self, shell: &Shell, resumes: bool) -> Result<bool> {
        if self.provider != Vendor::Gemini || !resumes {
            return Ok(true);
        }
        let cause = "gemini cannot resume a conversation with a first prompt";
        if self.prompt.is_some() {
            return Err(Failure::new(
                cause,
                "pass --fresh, or leave the prompt out and type it there",
            ));
        }
        shell.warn(format_args!("{cause}; it does nothing until you type to it"));
        Ok(false)
    }

    /// A session that holds the role gets each message when its turn ends, if not before.
    fn await_peer(
        &self,
        shell: &mut Shell,
        role: &Identity,
        folder: &Folder,
        opened: &mut window::Opened,
    ) -> Result<(Attendance, peer::Peer)> {
        let (_progress, began) = (shell.progress("Waiting for it to listen"), Instant::now());
        let (name, vendor) = (&role.member.name, self.provider);
        loop {
            std::thread::sleep(Duration::from_millis(100));
            opened.check()?;
            let presence = live_presence(shell, role.member.id)?;
            let is_late = began.elapsed() >= Duration::from_millis(self.timeout);
            match (folder.peer()?, presence) {
                (Some(peer), _) if !peer.is_alive() => {
                    let message = format!("{vendor} ended before it listened{}", peer.last_lines());
                    peer.clear()?;
                    let hint = format!(
                        "try --fresh or `{vendor}` by itself, and check [spawn] in config.toml"
                    );
                    return Err(Failure::new(message, hint));
                }
                (Some(peer), Some(presence)) => return Ok((presence, peer)),
                (Some(peer), _) if is_late => {
                    return Err(Failure::new(
                        format!("{name} is open, but not listening yet{}", peer.last_lines()),
                        format!(
                            "it may be asking you to log in or to trust the folder: {} and answer, or run `agents despawn {name}`",
                            opened.directions
                        ),
                    ));
                }
                (None, _) if is_late => {
                    return Err(Failure::new(
                        format!("the terminal did not start {vendor} in time"),
                        "check `terminal` under [spawn] in config.toml, or run this inside tmux",
                    ));
                }
                _ => {}
            }
        }
    }
}

/// How a member is present, if a session holds its role or listens for it.
pub(super) fn live_presence(shell: &mut Shell, member: RecordId) -> Result<Option<Attendance>> {
    let mut members = shell.call(&List::default())?.into_iter().flat_map(|roll| roll.members);
    let presence = members.find(|it| it.member.id == member).map(|it| it.presence);
    Ok(presence.filter(|presence| *presence >= Attendance::Active))
}

/// Names of teams and members ignore case.
pub(super) fn is_same(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

/// It opens with our own words, so that no agent takes it for an option or a slash command.
fn first_prompt(role: &Identity, spawner: Option<&Identity>, task: Option<&str>) -> String {
    let spawner = match spawner.map(|it| &it.member) {
        Some(it) => format!("{} ({})", it.name, it.agent.as_deref().unwrap_or("a person")),
        None => "someone who is not in the team".into(),
    };
    let task = match task.filter(|task| !task.trim().is_empty()) {
        Some(task) => format!("They ask:\n\n{task}"),
        None => "There is nothing to do until a message comes.".into(),
    };
    format!(
        "You are {} in the team {}. Messages reach you by themselves, so end your turn to wait for one. \
         Members do not see this terminal: answer them with the msg_send tool of the agents server. \
         You were spawned by {spawner}. {task}",
        role.member.name, role.team
    )
}
