use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use agents_api::{
    Failure, Hint, Result,
    job::{Action, PackedConversation, Propose},
};
use agents_providers::{
    Vendor,
    session::{Recent, Store},
};
use agents_shared::text;

use super::job::{Conditions, Pushing, Signing, conclude};
use crate::{parse, shell::Shell, show};

const VENDORS: [Vendor; 2] = [Vendor::Claude, Vendor::Codex];
/// The agent's conversation is full of paths and processes that it no longer has.
const MOVED: &str = "This conversation has moved to another machine. Your working directory is now \
    the top of a new copy of the repository, with its commits and uncommitted changes, so earlier \
    absolute paths no longer hold. Files that git ignores and the processes that you started did \
    not come along. Nobody is watching, so do not wait for answers.";
const GO_ON: &str = "Check what your last step did, and go on with the task.";

/// Have another machine go on with the Claude Code or Codex session of this folder, with its conversation and uncommitted changes
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The machine, or `auto` for the best placed
    #[arg(long, value_name = "NAME")]
    to: String,
    /// Look only at this agent's sessions
    #[arg(long, value_name = "NAME", value_parser = ["claude", "codex"])]
    provider: Option<String>,
    /// The session, by any unambiguous start of its id [default: the one that is open, or else the latest]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The folder that the session was begun in
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The agent's model, in place of its default
    #[arg(long)]
    model: Option<String>,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    pushing: Pushing,
    #[command(flatten)]
    signing: Signing,
    /// What to tell the agent, or `-` for standard input [default: to go on]
    prompt: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let dir = fs_err::canonicalize(&self.repo).hint("check the folder's name")?;
        let found = self.find(&dir)?;
        let words = self.prompt.map(parse::text).transpose()?.filter(|it| !it.trim().is_empty());
        let prompt = format!("{MOVED}\n\n{}", words.as_deref().unwrap_or(GO_ON));
        let action =
            Action::Agent { provider: found.vendor.to_string(), model: self.model, prompt };
        let proposal = self.conditions.proposal(shell, self.to, action)?;
        let signer = self.signing.signer(shell)?;

        shell.note(format_args!("Handing off {}", describe(&found)));
        if found.is_open {
            shell.warn(format_args!(
                "{} still has this session open here. What it does from now on stays on this machine, so quit it.",
                found.vendor
            ));
        }
        let (scratch, archive) = (shell.scratch()?, shell.scratch()?);
        let progress = shell.progress("Packing");
        // The conversation goes first: an agent copes with files that are ahead of it, but not behind.
        let session = Store::of_user(found.vendor)?.read(&found.id);
        let session = session
            .and_then(|it| it.ok_or(std::io::ErrorKind::NotFound.into()))
            .explain("the session cannot travel", "start a job without it: `agents job propose`")?;
        let files = archive.path().join("conversation");
        fs_err::write(&files, session.pack()?).hint("check that the disk has room")?;
        let conversation = Some(PackedConversation { session: found.id, files });
        let repository = Some(self.pushing.pack(&shell.home, &dir, scratch.path())?);
        let job = shell.call(&Propose { repository, conversation, ..proposal })?;
        drop((scratch, archive, progress));
        conclude(shell, &job, signer)?;
        shell.note(format_args!("To take it back: agents job attach {}", job.id.short()));
        Ok(())
    }

    fn find(&self, dir: &Path) -> Result<Recent> {
        let mut found = Vec::new();
        let is_wanted =
            |vendor: &Vendor| self.provider.as_ref().is_none_or(|it| *it == vendor.to_string());
        for vendor in VENDORS.into_iter().filter(is_wanted) {
            let sessions = Store::of_user(vendor)?.recent(dir);
            found.extend(sessions.explain(
                format_args!("cannot read {vendor}'s sessions"),
                "name the other agent with --provider",
            )?);
        }
        found.sort_by_key(|session| Reverse(session.modified));
        if let Some(start) = &self.session {
            found.retain(|session| session.id.starts_with(start));
        } else {
            let is_interactive = |it: &Recent| {
                Store::of_user(it.vendor)
                    .and_then(|store| store.is_interactive(it))
                    .unwrap_or(false)
            };
            let (open, closed): (Vec<_>, Vec<_>) = found.into_iter().partition(|it| it.is_open);
            found = open.into_iter().filter(is_interactive).collect();
            if found.is_empty() {
                found.extend(closed.into_iter().find(is_interactive));
            }
        }
        match found.len() {
            1 => Ok(found.remove(0)),
            0 => Err(Failure::new(
                match &self.session {
                    Some(start) => format!("no session `{start}` was begun in {}", dir.display()),
                    None => format!("no interactive session was begun in {}", dir.display()),
                },
                "run this where you started Claude Code or Codex, with the same CLAUDE_CONFIG_DIR or CODEX_HOME",
            )),
            _ => Err(Failure::new(
                found.iter().fold("several sessions fit:".to_owned(), |list, it| {
                    format!("{list}\n  {}", describe(it))
                }),
                "name one with --session ID",
            )),
        }
    }
}

fn describe(session: &Recent) -> String {
    let prompt = Store::of_user(session.vendor).and_then(|store| store.last_prompt(session));
    let at = session.modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
    let prompt = text::excerpt(&prompt.ok().flatten().unwrap_or_default(), 60).to_string();
    format!("{} session {} of {}: {prompt}", session.vendor, session.id, show::time(at))
}
