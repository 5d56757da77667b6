use agents_api::{
    Result,
    config::{History, Listed},
};

use crate::{shell::Shell, show};

/// List the snapshots, newest first, with those that are ignored and why
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let history = shell.call(&History {})?;
        let row = |it: &Listed| {
            let state = match (&it.ignored, it.head) {
                (Some(why), _) => format!("ignored: {why}"),
                (None, true) => "latest".into(),
                (None, false) => "superseded".into(),
            };
            [
                it.id.short(),
                show::time(it.signed_at),
                it.node.clone(),
                state,
                show::excerpt(&it.note),
            ]
        };
        shell.print(&history, || {
            show::sparse_table(
                ["ID", "SIGNED", "MACHINE", "STATE", "NOTE"],
                history.iter().map(row),
                "Nothing was published yet. To do so: agents config publish",
            )
        })
    }
}
