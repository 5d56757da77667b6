use std::io::{self, IsTerminal};

use agents_api::{
    Hint, Result,
    delivery::{self, Begin, Bundle, Collect, Mode, Session},
    knowledge::Context,
    message::{Acknowledge, Prompted},
    team::{ActAs, Identity},
};
use agents_providers::{
    Vendor,
    hook::{self, Hook, Input, Prompter},
};
use agents_shared::text;
use serde_json::Value;

use super::connect::vendor;
use crate::shell::Shell;

/// Answer a hook that `connect` registered: its JSON comes on standard input
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The moment in the session: session-start, user-prompt-submit or stop
    hook: Hook,
    /// The agent that asks
    #[arg(value_parser = vendor(), default_value = "claude")]
    agent: Vendor,
}

impl Args {
    /// Succeeds whatever goes wrong, because a session must go on without us.
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let stdin = Some(io::stdin()).filter(|stdin| !stdin.is_terminal());
        let input = stdin.and_then(|stdin| serde_json::from_reader(stdin.lock()).ok());
        self.answer(shell, &input.unwrap_or_default()).or_else(|failure| {
            let hint = failure.hint.map(|hint| format!("; {hint}")).unwrap_or_default();
            let complaint = text::line(&format!("agents: {}{hint}", failure.message));
            reply(shell, &hook::tell_person(&complaint))
        })
    }

    fn answer(&self, shell: &mut Shell, input: &Input) -> Result<()> {
        if is_in_job() || self.hook != Hook::SessionStart && !shell.home.seats().exists() {
            return Ok(());
        }
        // The session's folder decides the project.
        if let Some(folder) = &input.cwd {
            std::env::set_current_dir(folder)
                .explain(folder.display(), "start the session in a folder that exists")?;
        }
        let session = Session { agent: self.agent.to_string(), conversation: input.conversation() };
        match (self.hook, input.prompter()) {
            (Hook::SessionStart, _) => self.greet(shell, session),
            (Hook::UserPromptSubmit, Prompter::Person) => shell.call(&Prompted {}),
            (Hook::UserPromptSubmit, Prompter::Bell) => {
                let request = Collect { session, route: Mode::Monitor, prolonged: false };
                if !self.hand_over(shell, &request)? && input.is_only_bell() {
                    reply(shell, &hook::block("agents: those messages have been read already"))?;
                }
                Ok(())
            }
            (Hook::Stop, _) if input.can_go_on() => {
                let prolonged = input.is_prolonged();
                self.hand_over(shell, &Collect { session, route: Mode::Turn, prolonged }).map(drop)
            }
            (Hook::UserPromptSubmit | Hook::Stop, _) => Ok(()),
        }
    }

    /// Tells a new session who it is, and the project's context.
    fn greet(&self, shell: &mut Shell, session: Session) -> Result<()> {
        // An agent that another has started inherits a role that it cannot have, and still needs context.
        let refusal = delivery::role()?.and_then(|role| shell.call(&ActAs(role)).err());
        let refusal =
            refusal.map(|it| format!("No role was taken: {}.\n", text::line(&it.message)));
        let identities = shell.call(&Begin(session))?;
        // Grok heeds no reply here, and has its context from the MCP server.
        if self.agent == Vendor::Grok {
            return Ok(());
        }
        let line = |it: &Identity| {
            let (name, team) = (text::line(&it.member.name), text::line(&it.team));
            format!("For messages, you are {name} in the team {team}.\n")
        };
        let names: String = refusal.into_iter().chain(identities.iter().map(line)).collect();
        let room = hook::room(self.agent).map(|room| room.saturating_sub(names.len()));
        let text = names + &context(shell, room)?;
        reply(shell, &self.hook.tell_model(self.agent, &text))
    }

    /// Gives the agent the messages that wait for it, and returns whether there were any.
    fn hand_over(&self, shell: &mut Shell, request: &Collect) -> Result<bool> {
        let messages = shell.call(request)?;
        if messages.is_empty() {
            return Ok(false);
        }
        let Bundle { text, ids } = Bundle::of(&messages, hook::MESSAGE_ROOM);
        reply(shell, &self.hook.tell_model(self.agent, &[hook::HEADING, &text].concat()))?;
        // A complaint would spoil the reply. Without their receipt, the messages come again.
        let _ = shell.call(&Acknowledge { ids });
        Ok(true)
    }
}

/// A job is no member of a team, and has its context from its runner.
pub(super) fn is_in_job() -> bool {
    std::env::var_os("AGENTS_JOB").is_some()
}

fn reply(shell: &Shell, reply: &Value) -> Result<()> {
    shell.print(reply, || reply.to_string())
}

/// The context within the configured budget, or within `room` if that is less.
fn context(shell: &mut Shell, room: Option<usize>) -> Result<String> {
    let mut request = Context::default();
    loop {
        let text = shell.call(&request)?.text;
        let length = text.encode_utf16().count();
        let Some(room) = room.filter(|room| length > *room) else { return Ok(text) };
        // A budget counts characters, and some take two units.
        let characters = request.budget.unwrap_or_else(|| text.chars().count());
        request.budget = Some(characters * room / length);
    }
}
