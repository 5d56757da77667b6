use agents_api::{
    Result,
    node::{Node, Presence, Survey, Surveyed},
};

use crate::{shell::Shell, show};

/// List your machines, with their jobs, load and logged-in agents
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let nodes = shell.call(&Survey {})?;
        let row = |Surveyed { node, presence }: &Surveyed| {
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
                state.to_owned()
                    + if presence.as_ref().is_some_and(|it| it.attended) { ", in use" } else { "" },
                show::optional(node.approver.then_some("yes")),
                show::optional(presence.as_ref().map(jobs)),
                show::optional(presence.as_ref().map(|it| format!("{:.0}%", it.load * 100.0))),
                show::optional(presence.as_ref().map(agents)),
                last_seen,
            ]
        };
        shell.print(&nodes, || {
            show::sparse_table(
                ["NAME", "KEY", "STATE", "APPROVES", "JOBS", "LOAD", "AGENTS", "LAST SEEN"],
                nodes.iter().map(row),
                "Run `agents sync` first.",
            )
        })
    }
}

fn jobs(&Presence { running, slots, queued, .. }: &Presence) -> String {
    format!(
        "{running}/{slots}{}",
        show::optional((queued > 0).then(|| format!(", {queued} waiting")))
    )
}

fn agents(presence: &Presence) -> String {
    let ready = presence.providers.iter().filter(|provider| provider.problem.is_none());
    Vec::from_iter(ready.map(|provider| provider.name.as_str())).join(",")
}
