use std::io::{self, IsTerminal};

use agents_api::{Hint, Result, knowledge::Context};
use agents_providers::{
    Vendor,
    hook::{self, Hook, Input},
};
use agents_shared::text;

use super::connect::vendor;
use crate::shell::Shell;

/// Answer a hook that `connect` registered: its JSON comes on standard input
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The moment in the session: session-start
    hook: Hook,
    /// The agent that asks
    #[arg(value_parser = vendor(), default_value = "claude")]
    agent: Vendor,
}

impl Args {
    /// Succeeds whatever goes wrong, because a session must go on without us.
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let told = enter_session().and_then(|()| match self.hook {
            Hook::SessionStart => context(shell, hook::room(self.agent)),
        });
        let reply = match told {
            Ok(text) => self.hook.tell_model(&text),
            Err(failure) => {
                let hint = failure.hint.map(|hint| format!("; {hint}")).unwrap_or_default();
                hook::tell_person(&text::line(&format!("agents: {}{hint}", failure.message)))
            }
        };
        shell.print(&reply, || reply.to_string())
    }
}

/// Goes to the session's folder, which decides the project.
fn enter_session() -> Result<()> {
    let stdin = Some(io::stdin()).filter(|stdin| !stdin.is_terminal());
    let input: Input =
        stdin.and_then(|stdin| serde_json::from_reader(stdin).ok()).unwrap_or_default();
    let Some(folder) = input.cwd else { return Ok(()) };
    std::env::set_current_dir(&folder)
        .explain(folder.display(), "start the session in a folder that exists")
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
