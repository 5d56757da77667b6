use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use agents_api::{
    Result,
    job::{ChangedFile, Diff, Job},
};
use agents_runner::repository::{Bare, Change, Checkout};
use agents_shared::text;
use anstyle::{AnsiColor, Style};

use super::{pack::explain, work::Work};
use crate::{
    shell::{Shell, written},
    show::{self, STRONG, optional},
};

/// Show what a job has changed since it was proposed; if it has not ended, as of its last checkpoint
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id, or one attempt, as in `3f9a-2`
    id: String,
    /// List the files, with the lines added and removed
    #[arg(long)]
    stat: bool,
    /// A repository to read the job's history from, so that it need not be fetched [default: this one, if any]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let mut work = Work::find(shell, self.id)?;
        let checkout = match self.repo {
            Some(dir) => Some(Checkout::find(&dir).map_err(explain)?),
            None => Checkout::find(".".as_ref()).ok(),
        };
        let (mut from, mut files, mut patch) = (work.repository.commit.clone(), vec![], vec![]);
        if work.job.changed {
            let scratch = shell.scratch()?;
            let own = Bare::new(scratch.path(), &from, checkout.as_ref()).map_err(explain)?;
            let to = work.bring_result(shell, own.git())?;
            // What was sent is kept for a month, and the result for good.
            if let Err(failure) = work.bring_input(shell, own.git(), &from) {
                from = work.repository.head.clone().ok_or(failure)?;
                shell.warn("what was uncommitted at the proposal cannot be fetched, and shows as the job's");
            }
            files = own.changes(&from, &to).map_err(explain)?;
            if !self.stat {
                patch = own.patch(&from, &to).map_err(explain)?;
            }
        }
        // In a pipe it stays a patch that applies.
        if !self.stat && !shell.options.json && !io::stdout().is_terminal() {
            return written(io::stdout().write_all(&patch));
        }
        let Work { job: Job { id, attempt, status, saved_at, result: to, .. }, .. } = work;
        let patch = (!self.stat).then(|| String::from_utf8_lossy(&patch).into_owned());
        let file = |Change { path, added, removed }| ChangedFile { path, added, removed };
        let files = files.into_iter().map(file).collect();
        let diff = Diff { id, attempt, status, saved_at, from, to, files, patch };
        shell.print(&diff, || match &diff.patch {
            _ if diff.files.is_empty() => format!("Job {} has changed nothing.", id.short()),
            Some(patch) => text::block(patch).lines().map(coloured).collect(),
            None => summary(&diff.files),
        })
    }
}

fn coloured(line: &str) -> String {
    let style = match line.bytes().next() {
        _ if line.starts_with("diff --git ") => STRONG,
        Some(b'+') => AnsiColor::Green.on_default(),
        Some(b'-') => AnsiColor::Red.on_default(),
        Some(b'@') => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    };
    format!("{style}{line}{style:#}\n")
}

fn summary(files: &[ChangedFile]) -> String {
    let row = |file: &ChangedFile| {
        let added = file.added.map_or("binary".into(), |lines| lines.to_string());
        [file.path.clone(), added, optional(file.removed)]
    };
    show::table(["FILE", "ADDED", "REMOVED"], files.iter().map(row), "")
}
