use std::io::{self, IsTerminal};

use agents_api::{
    Failure, Result,
    job::{self, ListWaiting, Waiting},
    request::{Request, Scope},
};
use agents_shared::SigningKey;
use serde_json::json;

use super::job::{Proposal, Shown, deny, withdraw};
use crate::{secrets::Signer, shell::Shell, show};

/// Go through every proposal and request that waits for you, with one passphrase
///
/// With --yes, each is printed and signed unasked, and a request is allowed once.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only list them, as --json does too
    #[arg(long)]
    list: bool,
}

#[derive(Clone, Copy)]
enum Choice {
    Sign(Scope),
    Deny,
    Skip,
    Quit,
}

const FOR_PROPOSAL: &[(&str, Choice)] = &[
    ("approve", Choice::Sign(Scope::Once)),
    ("decline", Choice::Deny),
    ("skip", Choice::Skip),
    ("quit", Choice::Quit),
];
const FOR_REQUEST: &[(&str, Choice)] = &[
    ("allow once", Choice::Sign(Scope::Once)),
    ("for the job", Choice::Sign(Scope::Job)),
    ("deny", Choice::Deny),
    ("skip", Choice::Skip),
    ("quit", Choice::Quit),
];

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let waiting = shell.call(&ListWaiting {})?;
        if self.list || shell.options.json || waiting.is_empty() {
            return list(shell, &waiting);
        }
        let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
        if !is_attended && !shell.options.yes {
            list(shell, &waiting)?;
            return Err(Failure::new(
                "there is no terminal to show these on, so nothing was signed",
                "answer each with `agents job approve`, `allow` or `deny`, or pass --yes to sign them all",
            ));
        }
        let (signer, mut failures) = (Signer::new(shell)?, 0);
        for (number, item) in waiting.iter().enumerate() {
            shell.note(format_args!("\n--- {} of {} ---", number + 1, waiting.len()));
            // One that was answered elsewhere meanwhile must not cost the others their turn.
            match answer(shell, item, &signer) {
                Ok(Choice::Quit) => break,
                Ok(_) => {}
                Err(failure) => {
                    shell.warn(failure.message);
                    failures += 1;
                }
            }
        }
        match failures {
            0 => Ok(()),
            _ => Err(Failure::new(
                format!("{failures} of them could not be answered"),
                "`agents approve --list` shows what still waits",
            )),
        }
    }
}

fn list(shell: &Shell, waiting: &[Waiting]) -> Result<()> {
    let kind = |it: &Waiting| if it.request.is_some() { "request" } else { "proposal" };
    let expiry = |it: &Waiting| it.request.as_ref().map_or(it.job.expires_at, |it| it.expires_at);
    let item = |it @ Waiting { job, request }: &Waiting| {
        json!({
            "kind": kind(it), "job": job.id, "attempt": job.attempt, "node": job.node,
            "action": job.action, "request": request, "expires_at": expiry(it),
        })
    };
    let row = |it @ Waiting { job, request }: &Waiting| {
        let request = request.as_ref();
        [
            kind(it).into(),
            job.id.short(),
            show::optional(request.map(|it| it.id.short())),
            job.node.clone(),
            show::time(expiry(it)),
            request.map_or_else(|| show::excerpt(&job::describe(&job.action)), Request::summary),
        ]
    };
    let heading = ["KIND", "JOB", "REQUEST", "MACHINE", "EXPIRES", "WHAT"];
    shell.print(&Vec::from_iter(waiting.iter().map(item)), || {
        show::sparse_table(heading, waiting.iter().map(row), "Nothing waits for you.")
    })
}

fn answer(
    shell: &mut Shell,
    Waiting { job, request }: &Waiting,
    signer: &Signer,
) -> Result<Choice> {
    let Some(request) = request else {
        let proposal = Proposal::show(shell, job)?;
        let choice = choose(shell, FOR_PROPOSAL)?;
        match choice {
            Choice::Sign(_) => proposal.sign(shell, key(shell, signer)?)?,
            Choice::Deny => {
                withdraw(shell, &job::Withdraw { id: job.attempt_name(), decline: true })?
            }
            Choice::Skip | Choice::Quit => {}
        }
        return Ok(choice);
    };
    let shown = Shown::new(shell, job, request)?;
    let choice = choose(shell, FOR_REQUEST)?;
    match choice {
        Choice::Sign(scope) => shown.allow(shell, key(shell, signer)?, scope)?,
        Choice::Deny => {
            let reason = read_line("Reason for the agent, if any: ")?.unwrap_or_default();
            deny(shell, job, request.id.to_string(), reason)?;
        }
        Choice::Skip | Choice::Quit => {}
    }
    Ok(choice)
}

/// A slip of the finger must not cost an answer. `Signer::new` has already tried a passphrase in a file.
fn key<'a>(shell: &Shell, signer: &'a Signer) -> Result<&'a SigningKey> {
    signer.key(shell).or_else(|failure| {
        shell.warn(failure.message);
        signer.key(shell)
    })
}

/// An empty line skips, and the end of input quits.
fn choose(shell: &Shell, choices: &[(&str, Choice)]) -> Result<Choice> {
    if shell.options.yes {
        return Ok(Choice::Sign(Scope::Once));
    }
    let label = |(word, _): &(&str, _)| format!("[{}]{}", &word[..1], &word[1..]);
    let question = Vec::from_iter(choices.iter().map(label)).join(", ") + "? ";
    loop {
        let Some(typed) = read_line(&question)? else { return Ok(Choice::Quit) };
        match choices.iter().find(|(word, _)| word.starts_with(&typed.to_lowercase())) {
            _ if typed.is_empty() => return Ok(Choice::Skip),
            Some((_, choice)) => return Ok(*choice),
            None => {}
        }
    }
}

fn read_line(prompt: &str) -> Result<Option<String>> {
    // A key that was pressed before this was on the screen is no answer to it.
    rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush)?;
    eprint!("{prompt}");
    Ok(io::stdin().lines().next().transpose()?.map(|line| line.trim().to_owned()))
}
