use agents_api::{
    Result,
    node::{List, Node},
};

use crate::{shell::Shell, show};

/// List your machines
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let nodes = shell.call(&List {})?;
        let row = |node: &Node| {
            let state = match node {
                Node { revoked: true, .. } => "revoked",
                Node { this: true, .. } => "this machine",
                Node { online: true, .. } => "online",
                Node { .. } => "offline",
            };
            let last_seen = show::optional(node.last_seen.filter(|_| !node.online).map(show::time));
            [
                node.name.clone(),
                node.key.short(),
                state.into(),
                show::optional(node.approver.then_some("yes")),
                last_seen,
            ]
        };
        shell.print(&nodes, || {
            show::table(
                ["NAME", "KEY", "STATE", "APPROVES", "LAST SEEN"],
                nodes.iter().map(row),
                "Run `agents sync` first.",
            )
        })
    }
}
