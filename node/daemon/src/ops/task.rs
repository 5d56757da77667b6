use std::sync::Arc;

use agents_api::{
    Result,
    task::{Add, Edit, List, Show, Task},
};
use agents_crdt::Error;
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
        let limit = self.limit.unwrap_or(usize::MAX);
        let labelled = |task: &Task| {
            self.labels.iter().all(|wanted| task.labels.iter().any(|label| label == wanted.trim()))
        };
        let wanted = |task: &std::result::Result<Task, _>| task.as_ref().map_or(true, labelled);
        block_in_place(|| {
            node.read(|ledger, _| {
                if !self.all {
                    return Ok(ledger
                        .view
                        .open_tasks()
                        .filter(wanted)
                        .take(limit)
                        .collect::<std::result::Result<_, _>>()?);
                }
                let mut tasks = ledger
                    .view
                    .all_tasks()
                    .filter(wanted)
                    .collect::<std::result::Result<Vec<_>, _>>()?;
                tasks.sort_by_key(|task| (task.created, task.id));
                tasks.truncate(limit);
                Ok(tasks)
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
