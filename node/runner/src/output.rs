//! What a job prints, kept in a file up to a limit.

use std::{
    cell::{Cell, RefCell},
    io::{self, Write},
    path::Path,
};

use agents_providers::{Secrets, Sieve};
use agents_shared::limits;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt};

/// How much of the end is remembered, to say why something failed.
const TAIL: usize = 1000;

/// One of the two files that grow while a job runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    /// Text, for people.
    Output,
    /// What its agent says and does, as lines of JSON.
    Transcript,
}

impl Stream {
    pub(crate) fn file(self) -> &'static str {
        match self {
            Self::Output => "output",
            Self::Transcript => "transcript",
        }
    }
}

pub(crate) struct Output {
    file: fs_err::File,
    secrets: Secrets,
    size: Cell<u64>,
    tail: RefCell<Vec<u8>>,
}

/// One pipe's way into an [`Output`], on which secrets are masked. Dropping it ends the stream.
pub(crate) struct Inlet<'a> {
    output: &'a Output,
    sieve: Sieve,
}

impl Output {
    pub(crate) fn open(job_dir: &Path, stream: Stream) -> io::Result<Self> {
        let file = fs_err::OpenOptions::new()
            .append(true)
            .create(true)
            .open(job_dir.join(stream.file()))?;
        let size = Cell::new(file.metadata()?.len());
        Ok(Self { file, secrets: Secrets::default(), size, tail: RefCell::default() })
    }

    /// Has its inlets mask these.
    pub(crate) fn without(self, secrets: &Secrets) -> Self {
        Self { secrets: secrets.clone(), ..self }
    }

    pub(crate) fn inlet(&self) -> Inlet<'_> {
        Inlet { output: self, sieve: self.secrets.sieve() }
    }

    /// Adds what is masked already. A job goes on even if its output cannot be kept.
    pub(crate) fn append(&self, bytes: &[u8]) {
        let before = self.size.replace(self.size.get() + bytes.len() as u64);
        let kept = match (before <= limits::JOB_OUTPUT, self.size.get() <= limits::JOB_OUTPUT) {
            (true, true) => bytes,
            (true, false) => {
                b"\n[the rest of the output is over the limit of 256 MiB, and was not kept]\n"
            }
            (false, _) => &[],
        };
        if let Err(error) = (&self.file).write_all(kept) {
            tracing::warn!(%error, "cannot keep a job's output");
        }
        let mut tail = self.tail.borrow_mut();
        tail.extend(bytes);
        let excess = tail.len().saturating_sub(TAIL);
        tail.drain(..excess);
    }

    /// What happened, followed by the last thing that was printed.
    pub(crate) fn explain(&self, what: impl std::fmt::Display) -> String {
        match self.last_line() {
            line if line.is_empty() => what.to_string(),
            line => format!("{what}: {line}"),
        }
    }

    pub(crate) fn last_line(&self) -> String {
        String::from_utf8_lossy(&self.tail.borrow())
            .trim_end()
            .lines()
            .last()
            .unwrap_or_default()
            .to_owned()
    }
}

impl Inlet<'_> {
    pub(crate) fn write(&mut self, bytes: &[u8]) {
        self.output.append(&self.sieve.pass(bytes));
    }

    pub(crate) async fn drain(&mut self, mut pipe: impl AsyncRead + Unpin) {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
            self.write(&buffer[..count]);
        }
    }
}

impl Drop for Inlet<'_> {
    fn drop(&mut self) {
        self.output.append(&self.sieve.finish());
    }
}
