use agents_api::{Result, node::List, roster::Read};
use agents_shared::PublicKey;
use serde::Serialize;

use crate::{shell::Shell, show};

/// List the keys that may approve
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let approvers = list(shell)?;
        let rows = approvers
            .iter()
            .map(|approver| [approver.key.short(), show::optional(approver.node.as_ref())]);
        shell.print(&approvers, || {
            show::table(
                ["KEY", "MACHINE"],
                rows,
                "There is none. Make one with `agents owner add-approver`.",
            )
        })
    }
}

#[derive(Serialize)]
pub(super) struct Approver {
    #[serde(skip)]
    pub(super) key: PublicKey,
    pub(super) approver: String,
    pub(super) node: Option<String>,
}

pub(super) fn list(shell: &mut Shell) -> Result<Vec<Approver>> {
    let nodes = shell.call(&List {})?;
    let approvers = shell.call(&Read {})?.approvers.into_iter().map(|approver| Approver {
        key: approver.key,
        approver: approver.key.to_string(),
        node: nodes
            .iter()
            .find(|node| Some(node.key) == approver.machine)
            .map(|node| node.name.clone()),
    });
    Ok(approvers.collect())
}
