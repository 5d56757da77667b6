use std::{io::BufReader, path::Path, sync::Arc, time::Duration};

use agents_api::{
    Failure, Hint, Result,
    sync::{AddRelay, Backup, Counts, Export, Import, Now, Pause, RemoveRelay, Synced},
};
use agents_log::{
    bundle, files,
    net::{NetError, RelayUrl, Visit},
    now,
};
use tokio::task::block_in_place;

use super::Perform;
use crate::{backup, network, node::Node, upkeep};

const WRITE_HINT: &str =
    "check that the folder exists and has room; an earlier file of that name is untouched";

impl Perform for Now {
    async fn perform(self, node: &Arc<Node>) -> Result<Synced> {
        let limit = self.timeout.map_or(Duration::MAX, Duration::from_millis);
        let late = |_| {
            Failure::new(
                "not synced in the time allowed",
                "the daemon goes on trying; `agents node status` shows how it stands",
            )
        };
        tokio::time::timeout(limit, network::sync(node)).await.map_err(late)?
    }
}

impl Perform for Pause {
    async fn perform(self, node: &Arc<Node>) -> Result<()> {
        network::reconfigure(node, |contacts| contacts.paused = self.paused).await
    }
}

impl Perform for AddRelay {
    async fn perform(self, node: &Arc<Node>) -> Result<()> {
        // A relay that is down may be added, but not a ticket that it turns down.
        if !node.network.contacts().paused {
            let visit = Visit::start(
                &self.ticket,
                node.network.settings().dialing_socket(),
                node.space.clone(),
                &node.identity.signing,
            );
            if let Err(NetError::Refused(reason)) = visit.await {
                return Err(Failure::new(
                    format!("{} refused: {reason}", self.ticket.url),
                    "nothing was changed",
                ));
            }
        }
        network::reconfigure(node, |contacts| {
            if !contacts.relays.contains(&self.ticket) {
                contacts.relays.retain(|known| {
                    known.url != self.ticket.url && known.mailbox != self.ticket.mailbox
                });
                contacts.confirmed.remove(self.ticket.url.as_str());
                contacts.relays.push(self.ticket);
            }
        })
        .await
    }
}

impl Perform for RemoveRelay {
    async fn perform(self, node: &Arc<Node>) -> Result<()> {
        let url = self
            .url
            .parse::<RelayUrl>()
            .ok()
            .filter(|url| node.network.contacts().relays.iter().any(|known| known.url == *url));
        let url = url.ok_or_else(|| {
            Failure::new(
                format!("there is no relay `{}`", self.url),
                "`agents node status` lists them",
            )
        })?;
        network::reconfigure(node, |contacts| {
            contacts.relays.retain(|known| known.url != url);
            contacts.confirmed.remove(url.as_str());
        })
        .await
    }
}

impl Perform for Export {
    async fn perform(self, node: &Arc<Node>) -> Result<Counts> {
        write_out(node, &self.file, |file| bundle::write(&node.space, file))
    }
}

impl Perform for Backup {
    async fn perform(self, node: &Arc<Node>) -> Result<Counts> {
        let (root, relays) = (super::roster::roster(node)?.root, node.network.contacts().relays);
        // Results stay where they were made until someone asks, and a backup should have them all.
        let named = node.space.replica().blobs(now());
        for (_, blob) in named.into_values().filter(|(_, blob)| !node.space.blobs().has(&blob.id)) {
            // What cannot be had is counted in the reply.
            let _ = network::download(node, blob.id, blob.size).await;
        }
        write_out(node, &self.file, |file| {
            backup::write(&node.space, &root.recipient, &relays, file)
        })
    }
}

impl Perform for Import {
    async fn perform(self, node: &Arc<Node>) -> Result<Counts> {
        block_in_place(|| {
            let mut file =
                BufReader::new(fs_err::File::open(&self.file).hint("check the file's name")?);
            let known = node.space.replica().must_understand().len();
            let hint = "write it again with `agents sync export`; importing twice does no harm";
            let counts = bundle::read(&node.space, &mut file)
                .explain(format!("cannot import {}", self.file.display()), hint)?;
            {
                let replica = node.space.replica();
                node.board.bring(
                    replica.must_understand().iter().skip(known).map(|&at| replica.graph().id(at)),
                );
            }
            upkeep::once(node)?;
            Ok(with_missing(node, counts))
        })
    }
}

fn write_out(
    node: &Node,
    path: &Path,
    fill: impl FnOnce(
        &mut dyn std::io::Write,
    ) -> std::result::Result<bundle::Counts, bundle::BundleError>,
) -> Result<Counts> {
    let written =
        block_in_place(|| files::write_with(path, fill).inspect_err(|_| node.space.commit()));
    Ok(with_missing(node, written.explain(format!("cannot write {}", path.display()), WRITE_HINT)?))
}

fn with_missing(node: &Node, counts: bundle::Counts) -> Counts {
    let missing_blobs =
        node.space.replica().blobs(now()).keys().filter(|id| !node.space.blobs().has(id)).count();
    Counts { entries: counts.entries, blobs: counts.blobs, missing_blobs }
}
