//! What every part of one run has at hand. It all stays on the run's own thread.

use std::{io, os::unix::net::UnixListener, process::Command, sync::Arc};

use agents_crdt::job::{Ending, Role, Spec, Step};
use agents_log::blob::{Blob, Blobs};
use agents_providers::{Happening, Launch, Secrets};
use tokio::sync::watch;

use crate::{
    Mailbox, Rules,
    output::Output,
    review::{Answers, Reviewer},
    transcript::Transcript,
    workspace::Workspace,
};

/// The way from a run to its node's log.
pub trait Clerk: Send + Sync {
    /// Writes a fact about the job, and returns once it is durable.
    fn note(&self, step: Step) -> io::Result<()>;
    /// The answers to its requests, as they come and go.
    fn answers(&self) -> watch::Receiver<Answers>;
    /// Seats it in its role, and lets it send as that member through `socket`, with `secrets` masked.
    fn mailbox(
        &self,
        role: Role,
        secrets: Secrets,
        socket: UnixListener,
    ) -> io::Result<Box<dyn Mailbox>>;
    /// Writes its ending. The clone is removed only if this returns true, to say that it is durable.
    fn end(&self, ending: Ending) -> bool;
}

pub(crate) struct Context {
    pub(crate) spec: Spec,
    pub(crate) rules: Rules,
    pub(crate) workspace: Workspace,
    pub(crate) agent: Option<Launch>,
    pub(crate) secrets: Secrets,
    pub(crate) output: Output,
    pub(crate) transcript: Transcript,
    pub(crate) blobs: Blobs,
    pub(crate) reviewer: Reviewer,
    pub(crate) clerk: Arc<dyn Clerk>,
}

impl Context {
    /// Adds to the transcript and the output.
    pub(crate) fn record(&self, happening: &Happening) {
        self.transcript.record(&self.secrets.mask_happening(happening), &self.output);
    }

    /// Tells whoever reads the job's output what the node did.
    pub(crate) fn notice(&self, text: impl Into<String>) {
        self.record(&Happening::Notice { text: text.into() });
    }

    /// A shell script that runs in the clone, and stops at its first error.
    pub(crate) fn script(&self, script: &str, args: &[&str]) -> Command {
        let mut command = self.workspace.command("/bin/sh");
        command.args(["-ec", script, "sh"]).args(args);
        command
    }

    /// Stores a file that the node itself made in the job's folder, unless it is empty.
    pub(crate) fn seal(&self, name: &str) -> io::Result<Option<Blob>> {
        let file = fs_err::File::open(self.workspace.dir.join(name))?;
        (file.metadata()?.len() > 0).then(|| self.blobs.add(&mut rand::rng(), file)).transpose()
    }
}
