//! A running job's output, passed between machines in sealed frames that never enter the log.
//!
//! The reader asks for the bytes after those it has, so a lost frame costs a moment and no more.

use std::{collections::BTreeMap, os::unix::fs::FileExt, sync::Arc, time::Duration};

use agents_log::net::{Frame, Link};
use agents_shared::{Digest, JobId, PublicKey, codec};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{Semaphore, oneshot},
    task::block_in_place,
    time::{Instant, sleep, timeout},
};

use crate::node::Node;

const CHUNK: usize = 256 << 10;
/// How long a question is held open while there is no new output, and how often the file is looked at.
const HOLD: Duration = Duration::from_millis(500);
const LOOK_EVERY: Duration = Duration::from_millis(20);
const ANSWER_TIME: Duration = Duration::from_secs(5);
const OPEN_QUESTIONS: usize = 64;

/// What one machine seals to another.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    /// Asks for a job's output.
    Ask {
        /// Random.
        question: Digest,
        /// The job.
        job: JobId,
        /// How many bytes the reader has.
        offset: u64,
    },
    /// Gives some.
    Answer {
        /// From the `Ask`.
        question: Digest,
        /// The next bytes, if there are any yet.
        output: Vec<u8>,
    },
}

type Asker = oneshot::Sender<Vec<u8>>;

pub(crate) struct Signals {
    asked: Mutex<BTreeMap<(PublicKey, Digest), Asker>>,
    answering: Arc<Semaphore>,
}

impl Default for Signals {
    fn default() -> Self {
        Self { asked: Mutex::default(), answering: Arc::new(Semaphore::new(OPEN_QUESTIONS)) }
    }
}

/// More output of a job that runs on `target`, or nothing if that machine cannot be reached.
pub(crate) async fn tail(
    node: &Node,
    target: PublicKey,
    job: JobId,
    offset: u64,
) -> Option<Vec<u8>> {
    if target == node.here.node {
        return Some(read(node, job, offset).await);
    }
    let link = node.network.links(|links| links.route_to(&target))?;
    let (question, (sender, answer)) = (Digest::random(&mut rand::rng()), oneshot::channel());
    {
        let mut asked = node.signals.asked.lock();
        asked.retain(|_, sender| !sender.is_closed());
        asked.insert((target, question), sender);
    }
    send(node, &link, target, &Signal::Ask { question, job, offset });
    timeout(ANSWER_TIME, answer).await.ok()?.ok()
}

pub(crate) fn hear(node: &Arc<Node>, link: &Arc<Link>, sender: PublicKey, sealed: &[u8]) {
    let opened = block_in_place(|| {
        node.with_keys(|writer, replica| writer.open_signal(replica, &sender, sealed))
    });
    match opened.and_then(|plain| codec::decode(&plain).ok()) {
        Some(Signal::Ask { question, job, offset }) => {
            let Ok(turn) = node.signals.answering.clone().try_acquire_owned() else { return };
            let (node, link) = (node.clone(), link.clone());
            tokio::spawn(async move {
                send(
                    &node,
                    &link,
                    sender,
                    &Signal::Answer { question, output: read(&node, job, offset).await },
                );
                drop(turn);
            });
        }
        Some(Signal::Answer { question, output }) => {
            _ = node
                .signals
                .asked
                .lock()
                .remove(&(sender, question))
                .map(|asker| asker.send(output))
        }
        None => {}
    }
}

fn send(node: &Node, link: &Link, peer: PublicKey, signal: &Signal) {
    let seal = || {
        node.with_keys(|writer, replica| {
            writer.seal_signal(replica, &mut rand::rng(), &peer, &codec::encode(signal))
        })
    };
    if let Some(sealed) = block_in_place(seal) {
        link.send(Frame::Signal { peer, sealed: sealed.into() });
    }
}

async fn read(node: &Node, job: JobId, offset: u64) -> Vec<u8> {
    let (deadline, mut output) = (Instant::now() + HOLD, vec![0; CHUNK]);
    loop {
        let count = std::fs::File::open(node.places.output(&job))
            .and_then(|file| file.read_at(&mut output, offset))
            .unwrap_or(0);
        if count > 0 || Instant::now() >= deadline {
            output.truncate(count);
            return output;
        }
        sleep(LOOK_EVERY).await;
    }
}
