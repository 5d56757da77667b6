//! Questions from one machine to another, in sealed frames that never enter the log: how it is placed,
//! and what a running job has printed.
//!
//! A reader asks for the bytes after those it has, so a lost frame costs a moment and no more.

use std::{collections::BTreeMap, os::unix::fs::FileExt, sync::Arc, time::Duration};

use agents_api::{node::Presence, team::Attendance};
use agents_log::net::{Frame, Link};
use agents_runner::Stream;
use agents_shared::{Digest, JobId, PublicKey, RecordId, codec};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{Semaphore, oneshot},
    task::block_in_place,
    time::{Instant, sleep, timeout},
};

use crate::{node::Node, ops, presence};

const CHUNK: usize = 256 << 10;
/// How long a question is held open while there is no new output, and how often the file is looked at.
const HOLD: Duration = Duration::from_millis(500);
const LOOK_EVERY: Duration = Duration::from_millis(20);
const ANSWER_TIME: Duration = Duration::from_secs(5);
const OPEN_QUESTIONS: usize = 64;

/// What one machine seals to another.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    /// Asks something, under a random number.
    Ask(Digest, Question),
    /// Answers the question with this number.
    Answer(Digest, Reply),
}

/// What one machine can ask another.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    /// For more of one of a job's streams.
    Tail {
        /// The attempt.
        job: JobId,
        /// Which stream.
        stream: Stream,
        /// How many bytes the reader has.
        offset: u64,
    },
    /// How it is placed to run jobs.
    Presence,
    /// Which team members are there.
    Members,
}

/// The answer to each [`Question`].
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The next bytes, if there are any yet.
    Tail(Vec<u8>),
    /// Its presence.
    Presence(Presence),
    /// Each member, and how present it is.
    Members(Vec<(RecordId, Attendance)>),
}

type Asker = oneshot::Sender<Reply>;

pub(crate) struct Signals {
    asked: Mutex<BTreeMap<(PublicKey, Digest), Asker>>,
    answering: Arc<Semaphore>,
}

impl Default for Signals {
    fn default() -> Self {
        Self { asked: Mutex::default(), answering: Arc::new(Semaphore::new(OPEN_QUESTIONS)) }
    }
}

/// The answer of `target`, or nothing if that machine cannot be reached.
pub(crate) async fn ask(node: &Node, target: PublicKey, what: Question) -> Option<Reply> {
    if target == node.here.node {
        return Some(reply(node, what).await);
    }
    let link = node.network.links(|links| links.route_to(&target))?;
    let (question, (sender, answer)) = (Digest::random(&mut rand::rng()), oneshot::channel());
    {
        let mut asked = node.signals.asked.lock();
        asked.retain(|_, sender| !sender.is_closed());
        asked.insert((target, question), sender);
    }
    send(node, &link, target, &Signal::Ask(question, what));
    timeout(ANSWER_TIME, answer).await.ok()?.ok()
}

pub(crate) fn hear(node: &Arc<Node>, link: &Arc<Link>, sender: PublicKey, sealed: &[u8]) {
    let opened = block_in_place(|| {
        node.with_keys(|writer, replica| writer.open_signal(replica, &sender, sealed))
    });
    match opened.and_then(|plain| codec::decode(&plain).ok()) {
        Some(Signal::Ask(question, what)) => {
            let Ok(turn) = node.signals.answering.clone().try_acquire_owned() else { return };
            let (node, link) = (node.clone(), link.clone());
            tokio::spawn(async move {
                send(&node, &link, sender, &Signal::Answer(question, reply(&node, what).await));
                drop(turn);
            });
        }
        Some(Signal::Answer(question, reply)) => {
            _ = node.signals.asked.lock().remove(&(sender, question)).map(|asker| asker.send(reply))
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

async fn reply(node: &Node, question: Question) -> Reply {
    match question {
        Question::Tail { job, stream, offset } => {
            Reply::Tail(read(node, job, stream, offset).await)
        }
        Question::Members => Reply::Members(block_in_place(|| ops::attendance(node))),
        Question::Presence => Reply::Presence(block_in_place(|| presence::here(node))),
    }
}

async fn read(node: &Node, job: JobId, stream: Stream, offset: u64) -> Vec<u8> {
    let (deadline, mut output) = (Instant::now() + HOLD, vec![0; CHUNK]);
    loop {
        let count = std::fs::File::open(node.places.stream(&job, stream))
            .and_then(|file| file.read_at(&mut output, offset))
            .unwrap_or(0);
        if count > 0 || Instant::now() >= deadline {
            output.truncate(count);
            return output;
        }
        sleep(LOOK_EVERY).await;
    }
}
