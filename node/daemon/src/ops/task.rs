use std::sync::Arc;

use agents_api::{
    Result,
    task::{Add, Edit, List, Show, Task},
};
use agents_crdt::{Error, view::Filter};
use agents_log::now;
use agents_shared::RecordId;
use tokio::task::block_in_place;

use super::{Perform, the_one};
use crate::node::Node;

impl Perform for Add {
    async fn perform(self, node: &Arc<Node>) -> Result<Task> {
        block_in_place(|| {
            show(
                node,
                node.write(|ledger, replica| {
                    ledger.add_task(replica, &mut rand::rng(), now(), &self.0)
                })?,
            )
        })
    }
}

impl Perform for Edit {
    async fn perform(self, node: &Arc<Node>) -> Result<Task> {
        block_in_place(|| {
            let id = find(node, &self.id)?;
            node.write(|ledger, replica| {
                ledger.edit_task(replica, &mut rand::rng(), now(), id, &self.change)
            })?;
            show(node, id)
        })
    }
}

impl Perform for Show {
    async fn perform(self, node: &Arc<Node>) -> Result<Task> {
        block_in_place(|| show(node, find(node, &self.id)?))
    }
}

impl Perform for List {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Task>> {
        let labels: Vec<_> = self.labels.iter().map(|label| label.trim().to_owned()).collect();
        let (filter, limit) =
            (Filter { closed: self.all, labels: &labels }, self.limit.unwrap_or(usize::MAX));
        block_in_place(|| {
            node.read(|ledger, _| {
                ledger.view.tasks(filter).take(limit).map(|task| Ok(task?)).collect()
            })
        })
    }
}

fn find(node: &Node, prefix: &str) -> Result<RecordId> {
    the_one(
        node.read(|ledger, _| Ok(ledger.view.find_task(prefix)?))?,
        "task",
        prefix,
        "task list --all",
    )
}

pub(super) fn show(node: &Node, id: RecordId) -> Result<Task> {
    node.read(|ledger, _| ledger.view.task(id)?.ok_or(Error::NoSuchTask(id)))
}
