use agents_api::{
    Failure, Hint, Result,
    config::{Edition, History, Inspect, Publish, Stage, State, Status},
    form::{Changes, Form},
    roster,
    sync::Now,
};
use agents_log::now;
use agents_profiles::Source;
use agents_shared::{Digest, codec, limits};
use serde_json::json;

use super::changes;
use crate::{commands::profile, secrets::Signer, shell::Shell};

/// Check the config folder, show what has changed, and sign it for your other machines
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Why, for `agents config history`
    #[arg(long, short, value_name = "TEXT", value_parser = note)]
    message: Option<String>,
    /// End a fork: this folder takes the place of all its sides
    #[arg(long)]
    settle: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let signer = Signer::new(shell)?;
        let status = latest(shell)?;
        let source = profile::read_source(shell)?;
        match &status.problem {
            Some(fork) if status.state == State::Forked && !self.settle => return Err(fork.clone()),
            Some(problem) if status.state != State::Forked => shell.warn(&problem.message),
            _ => {}
        }
        if source.is_empty() && status.heads.is_empty() {
            return Err(Failure::new(
                format!("{} has no layer to publish", shell.home.config.display()),
                "start one with `agents init`",
            ));
        }
        publish(shell, &signer, &status, &source, self.message.unwrap_or_default())
    }
}

/// How things stand after hearing from the others, if they can be reached. That is what avoids forks.
pub(super) fn latest(shell: &mut Shell) -> Result<Status> {
    shell.call_long("Syncing", &Now { timeout: Some(10_000) }).ok();
    shell.call(&Inspect {})
}

/// Shows and signs `source`, which is in memory and so cannot change in between.
pub(super) fn publish(
    shell: &mut Shell,
    signer: &Signer,
    status: &Status,
    source: &Source,
    note: String,
) -> Result<()> {
    source.check().map_err(profile::told)?;
    let changes = changes_since(shell, &status.heads, source);
    if changes.iter().all(|side| side.files.is_empty()) && holds_everywhere(shell, status)? {
        let outcome = json!({ "id": status.applied, "published": false });
        return shell.print(&outcome, || "That is what is published already.".into());
    }
    let scratch = shell.scratch()?;
    let file = scratch.path().join("files");
    fs_err::write(&file, codec::encode(source)).hint("check that the disk has room")?;
    let files = shell.call(&Stage { file })?;
    let edition = Edition { content: source.hash(), files, supersedes: status.heads.clone(), note };

    shell.show(&Form::of_edition(&edition, &changes));
    let key = signer.consent(shell, "Publish this config?")?;
    let snapshot = edition.sign(key, shell.call(&roster::Read {})?.context, now());
    let id = snapshot.id();
    shell.call(&Publish { snapshot })?;
    shell.spread();
    if let Some(Failure { message, hint }) = shell.call(&Inspect {})?.problem {
        shell.warn(format_args!("{message}; {}", hint.unwrap_or_default()));
    }
    shell.print(&json!({ "id": id, "published": true }), || format!("Published {}.", id.short()))
}

/// After a revocation, another machine may be left with a snapshot that this one never saw.
fn holds_everywhere(shell: &mut Shell, status: &Status) -> Result<bool> {
    let (history, roster) = (shell.call(&History {})?, shell.call(&roster::Read {})?.context.heads);
    let applied = history.iter().find(|it| Some(it.id) == status.applied);
    Ok(status.state == State::Applied && applied.is_some_and(|it| it.roster == roster))
}

/// A snapshot whose files are lost must not stop the next, which is then shown whole.
fn changes_since(shell: &mut Shell, heads: &[Digest], source: &Source) -> Vec<Changes> {
    let whole = || Changes { since: None, files: changes::between(&Source::default(), source) };
    let since = |head: &Digest| match changes::snapshot(shell, head) {
        Ok((_, old)) => Changes { since: Some(*head), files: changes::between(&old, source) },
        Err(failure) => {
            let (head, why) = (head.short(), failure.message);
            shell.warn(format_args!("this replaces {head}, which cannot be compared: {why}"));
            whole()
        }
    };
    if heads.is_empty() { vec![whole()] } else { heads.iter().map(since).collect() }
}

pub(super) fn note(text: &str) -> std::result::Result<String, &'static str> {
    (text.len() <= limits::TITLE).then(|| text.into()).ok_or("it is longer than 4,096 bytes")
}
