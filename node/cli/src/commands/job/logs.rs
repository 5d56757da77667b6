use std::io::{self, IsTerminal, Read, Seek, Write};

use agents_api::{
    Failure, Result,
    job::{Job, Part, Save, Show, Status, Tail, Wait},
};
use agents_log::now;
use agents_shared::text;

use crate::shell::{Shell, written};

/// How long to wait for news of a job that cannot be asked for its output.
const PAUSE: u64 = 200;

/// Print what a job has printed
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
    /// Go on printing until the job is over
    #[arg(long, short)]
    follow: bool,
    /// Print all that its agent said and did, with tokens and cost, as lines of JSON
    #[arg(long)]
    events: bool,
    /// Leave out this many bytes at the start
    #[arg(long, value_name = "BYTES", default_value_t = 0, hide_default_value = true)]
    skip: u64,
}

impl Args {
    pub(crate) fn run(mut self, shell: &mut Shell) -> Result<()> {
        let mut job = shell.call(&Show { id: self.id.clone() })?;
        loop {
            let ended = self.print_attempt(shell, job)?;
            // A job that moves goes on printing from its next machine.
            job = shell.call(&Show { id: self.id.clone() })?;
            while self.follow
                && !self.id.contains('-')
                && job.spec == ended.spec
                && job.is_moving(now())
            {
                job = shell.call(&Wait { id: self.id.clone(), timeout: Some(PAUSE) })?;
            }
            if !self.follow || job.spec == ended.spec {
                return Ok(());
            }
        }
    }

    fn print_attempt(&mut self, shell: &mut Shell, mut job: Job) -> Result<Job> {
        let transcript = self.events;
        let json = shell.screen.is_some() || (shell.options.json && !transcript);
        let (attempt, offset) = (job.attempt, std::mem::take(&mut self.skip));
        let mut printer = Printer { json, follow: self.follow, attempt, offset, held: Vec::new() };
        let mut warned = false;
        while !job.status.is_over() {
            shell.check_watched()?;
            let more = if job.status == Status::Running {
                shell.call(&Tail { id: job.spec, transcript, offset: printer.offset })?
            } else {
                None
            };
            match &more {
                Some(bytes) => printer.print(shell, bytes)?,
                None if job.status == Status::Running && !self.follow => {
                    let message = format!(
                        "the job is running, and {} cannot be reached for its output",
                        job.node
                    );
                    return Err(Failure::new(
                        message,
                        "wait for it with --follow; the output is sent in any case when the job ends",
                    ));
                }
                None if !std::mem::replace(&mut warned, true) => shell.note(standing(&job)),
                None => {}
            }
            if !self.follow && more.as_ref().is_none_or(|bytes| bytes.len() < 64 << 10) {
                return printer.finish(shell).map(|()| job);
            }
            job = shell.call(&Wait {
                id: job.attempt_name(),
                timeout: Some(if more.is_some() { 0 } else { PAUSE }),
            })?;
        }

        let scratch = shell.scratch()?;
        let file = scratch.path().join("output");
        let part = if transcript { Part::Transcript } else { Part::Output };
        if shell.call_long("Fetching", &Save { id: job.spec, part, file: file.clone() })? {
            let (mut output, mut buffer) = (fs_err::File::open(file)?, vec![0; 256 << 10]);
            // Unlinked at once, so that it is gone even if a closed pipe ends this process.
            drop(scratch);
            output.seek(io::SeekFrom::Start(printer.offset))?;
            while let count @ 1.. = output.read(&mut buffer)? {
                shell.check_watched()?;
                printer.print(shell, &buffer[..count])?;
            }
        }
        printer.finish(shell)?;
        if job.status != Status::Done {
            shell.note(standing(&job));
        }
        Ok(job)
    }
}

fn standing(job: &Job) -> String {
    let reason = job.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    text::line(&format!("[{}{reason}]", job.status))
}

/// Passes bytes on as they are to a pipe, and as harmless text to a terminal or into JSON.
struct Printer {
    json: bool,
    follow: bool,
    attempt: u32,
    offset: u64,
    /// The start of a character or line end whose rest is still to come, or for one JSON value everything.
    held: Vec<u8>,
}

impl Printer {
    fn print(&mut self, shell: &Shell, bytes: &[u8]) -> Result<()> {
        self.offset += bytes.len() as u64;
        if !self.json && !io::stdout().is_terminal() {
            return pass_on(bytes);
        }
        self.held.extend(bytes);
        let unfinished = self.held.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len())
            + usize::from(self.held.ends_with(b"\r"));
        if self.follow || !self.json {
            self.emit(shell, self.held.len() - unfinished)
        } else {
            Ok(())
        }
    }

    fn finish(mut self, shell: &Shell) -> Result<()> {
        self.emit(shell, self.held.len())
    }

    fn emit(&mut self, shell: &Shell, count: usize) -> Result<()> {
        let output = String::from_utf8_lossy(self.held.drain(..count).as_slice()).into_owned();
        let (attempt, end) = (self.attempt, self.offset - self.held.len() as u64);
        match self.json {
            true if output.is_empty() && self.follow => Ok(()),
            true => shell.print(
                &serde_json::json!({ "output": output, "attempt": attempt, "end": end }),
                String::new,
            ),
            false => pass_on(text::block(&output).as_bytes()),
        }
    }
}

fn pass_on(bytes: &[u8]) -> Result<()> {
    written(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
}
