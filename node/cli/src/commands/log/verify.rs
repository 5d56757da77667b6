use agents_api::{Failure, Result, log::Verify};

use crate::{shell::Shell, show};

/// Check every checksum, hash and signature, and repair what can be
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let verdict = shell.call_long("Checking", &Verify {})?;
        verdict.repaired.iter().for_each(|repair| shell.warn(repair));
        let (entries, blobs) = (
            show::count(verdict.entries, "entry", "entries"),
            show::count(verdict.blobs, "blob", "blobs"),
        );
        shell.print(&verdict, || {
            format!("Checked {entries} ({} erased) and {blobs}.", verdict.erased)
        })?;
        match &verdict.problems[..] {
            [] => Ok(()),
            problems => Err(Failure::new(
                problems.join("; "),
                "run `agents sync`, so that a relay or another machine supplies what is missing",
            )),
        }
    }
}
