use std::io;

use agents_api::Result;
use agents_profiles::Guard;
use agents_runner::review::any_simple_command;
use serde_json::Value;

use crate::shell::Shell;

/// With this status, every vendor refuses the tool and shows its model the standard error.
const REFUSE: i32 = 2;

/// Answer the hook that runs before an agent's shell command: its JSON comes on standard input
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to refuse: commit, push, publish or release
    guards: Vec<Guard>,
}

impl Args {
    pub(crate) fn run(self, _: &mut Shell) -> Result<()> {
        let input = serde_json::from_reader(io::stdin().lock()).unwrap_or_default();
        let refusal = match command_line(&input) {
            None => Some("The user's guards cannot read this command. Make it shorter.".into()),
            Some(line) => {
                let refuses = |guard: &&Guard| any_simple_command(line, |it| guard.refuses(it));
                self.guards.iter().find(refuses).map(|guard| guard.refusal())
            }
        };
        let Some(refusal) = refusal else { return Ok(()) };
        eprintln!("{refusal}");
        std::process::exit(REFUSE)
    }
}

/// Empty for a tool that runs none. Grok has its own spelling, and cuts a long input short.
fn command_line(input: &Value) -> Option<&str> {
    let tool_input = input.get("tool_input").or(input.get("toolInput"))?.as_object()?;
    let line = tool_input.get("command").map_or(Some(""), Value::as_str);
    line.filter(|_| input["toolInputTruncated"] != true)
}
