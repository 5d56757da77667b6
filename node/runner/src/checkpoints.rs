//! Saves a running job now and then, so that another machine can go on if this one dies.

use std::{cell::RefCell, io, time::Duration};

use agents_crdt::job::{Checkpoint, Saved, Step};
use agents_shared::limits;
use tokio::time::timeout;

use crate::{clone, context::Context, conversation};

/// Bytes a second that checkpoints may add on average. Large ones are made less often.
const RATE: u64 = 64 << 10;

/// A filter that the job has set up in git can hang.
const PATIENCE: Duration = Duration::from_secs(10 * 60);

/// Keeps `latest` up to date, and writes it to the log whenever it has changed.
pub(crate) async fn keep(job: &Context, latest: &RefCell<Checkpoint>) -> ! {
    let (mut pause, mut serial) = (job.rules.checkpoint_every, 0);
    loop {
        tokio::time::sleep(pause).await;
        pause = job.rules.checkpoint_every;
        match timeout(PATIENCE, save(job, latest, serial + 1))
            .await
            .map_err(io::Error::from)
            .flatten()
        {
            Ok(0) => {}
            Ok(bytes) => {
                (serial, pause) = (serial + 1, pause.max(Duration::from_secs(bytes / RATE)))
            }
            Err(error) => job.notice(format!("a checkpoint failed: {error}")),
        }
    }
}

/// Returns how many new bytes it stored.
async fn save(job: &Context, latest: &RefCell<Checkpoint>, serial: u32) -> io::Result<u64> {
    let known = latest.borrow().clone();
    // The conversation goes first: an agent copes with files that are ahead of it, but not behind.
    let conversation = conversation::capture(job, known.conversation.as_ref()).await;
    let work = match &job.spec.repository {
        Some(repository) => clone::snapshot(job, repository, known.work.as_ref()).await?,
        None => None,
    };
    let checkpoint = Checkpoint { work, conversation, usage: job.transcript.usage() };
    if (&checkpoint.work, &checkpoint.conversation) == (&known.work, &known.conversation) {
        return Ok(0);
    }
    let new = checkpoint.blobs().filter(|blob| known.blobs().all(|old| old != *blob));
    let (bytes, keep_until) =
        (new.map(|blob| blob.size).sum::<u64>(), agents_log::now() + limits::CHECKPOINT_RETENTION);
    job.clerk
        .note(Step::Saved(Saved { serial, checkpoint: checkpoint.clone(), keep_until }.into()))?;
    latest.replace(checkpoint);
    Ok(bytes.max(1))
}
