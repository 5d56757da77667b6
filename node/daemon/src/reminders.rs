//! Notifies the user of tasks that fall due, of the day's brief, of claims that lost, and of jobs.
//!
//! Each occasion is on disk before it is shown, so a crash may lose one but never repeats it.
//! `docs/reminders.md` has the rules.

mod fired;
mod jobs;
mod round;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use agents_api::Result;
use jiff::{Timestamp, ZonedDateTime};
use tokio::{task::block_in_place, time::sleep};

use self::{fired::Fired, jobs::JobWatch, round::Round};
use crate::{config::Config, node::Node, notify::Notifier, stored::Stored};

/// Timers stand still while a laptop sleeps, so the wall clock is read this often.
const GLANCE: Duration = Duration::from_secs(15);
/// The least time between two rounds, so that a burst of writes costs one.
const REST: Duration = Duration::from_secs(1);
/// Rounds lock the view, so they may take only one part in this many of the time.
const SHARE: u32 = 100;

pub(crate) async fn run(node: Arc<Node>) {
    if let Err(failure) = remind(&node).await {
        tracing::warn!(error = failure.message, "reminders are off until the next start");
    }
}

async fn remind(node: &Node) -> Result<()> {
    let settings = block_in_place(|| Config::load(&node.home))?.reminders;
    let Some(notifier) = Notifier::find(&settings, &node.home, &node.collectors) else {
        return Ok(());
    };
    notifier.ready().await;
    let mut fired = block_in_place(|| Fired::open(&node.home, Timestamp::now()))?;
    let mut jobs = block_in_place(|| JobWatch::new(node))?;
    let mut changes = node.space.changes();
    loop {
        notifier.ready().await;
        changes.mark_unchanged();
        let (started, now) = (Instant::now(), ZonedDateTime::now());
        let round =
            block_in_place(|| Round::gather(node, &fired, &mut jobs, &settings.briefs, &now));
        let rest = (started.elapsed() * SHARE).clamp(REST, GLANCE);
        match round.and_then(|round| block_in_place(|| record(node, &mut fired, round))) {
            Ok(round) => {
                notifier.show(round.notices).await;
                tokio::select! {
                    () = reach(round.next, &now) => {}
                    () = async { sleep(rest).await; _ = changes.changed().await } => {}
                }
            }
            Err(failure) => {
                tracing::warn!(error = failure.message, "reminders must wait");
                sleep(GLANCE).await;
            }
        }
    }
}

fn record(node: &Node, fired: &mut Fired, round: Round) -> Result<Round> {
    if !round.occasions.is_empty() {
        let more = fired.with(round.occasions.iter().copied());
        more.save(&node.home)?;
        *fired = more;
    }
    Ok(round)
}

/// Waits until the wall clock reaches `time`, goes back, or moves to another offset.
async fn reach(time: Timestamp, since: &ZonedDateTime) {
    loop {
        let now = ZonedDateTime::now();
        let undisturbed = now.timestamp() >= since.timestamp() && now.offset() == since.offset();
        match Duration::try_from(now.timestamp().duration_until(time)) {
            Ok(left) if undisturbed && !left.is_zero() => sleep(left.min(GLANCE)).await,
            _ => return,
        }
    }
}
