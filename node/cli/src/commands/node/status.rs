use agents_api::{
    Result,
    node::{Inspect, Status},
};

use crate::{shell::Shell, show};

/// Show this machine's state: what it holds, and what it has not synced
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let status = shell.call(&Inspect {})?;
        shell.print(&status, || describe(&status))
    }
}

fn describe(status: &Status) -> String {
    let unsynced = match (status.unsynced, status.unsynced_blobs) {
        (0, 0) => "nothing".to_owned(),
        (entries, blobs) => format!(
            "{}, {}",
            show::count(entries, "entry", "entries"),
            show::count(blobs, "blob", "blobs")
        ),
    };
    let mut fields = vec![
        ("Name", format!("{}{}", status.name, if status.revoked { " (revoked)" } else { "" })),
        ("Key", status.node.clone()),
        ("Daemon", format!("running as process {}", status.pid)),
        ("Entries", status.entries.to_string()),
        ("Unsynced", unsynced),
        ("Digest", status.digest.to_string()),
        ("Sync", show::optional(status.paused.then_some("paused"))),
        ("Relay", show::optional(status.relays.is_empty().then_some("none"))),
    ];
    fields.extend(status.relays.iter().map(|relay| {
        let problem = show::optional(relay.problem.as_ref().map(|problem| format!(": {problem}")));
        (
            "Relay",
            format!(
                "{}, {}connected{problem}",
                relay.url,
                if relay.connected { "" } else { "not " }
            ),
        )
    }));
    fields.push(("Direct", status.peers.join(", ")));
    fields.extend(status.forks.iter().map(|fork| {
        (
            "Fork",
            format!("the home of {} was copied or restored; all its entries are merged", fork.what),
        )
    }));
    fields.extend(
        status
            .set_aside
            .iter()
            .map(|group| ("Set aside", format!("{}: {}", group.count, group.what))),
    );
    fields.push((
        "Stranded",
        show::optional(
            (status.stranded > 0).then(|| format!("{} behind a damaged entry", status.stranded)),
        ),
    ));
    fields.push(("Jobs", show::optional(status.jobs_blocked.as_ref())));
    show::fields(fields)
}
