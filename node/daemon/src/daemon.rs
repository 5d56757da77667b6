//! The daemon's life: take the home, start every part, and stop them in order.

use std::fs::{File, TryLockError};

use agents_api::{Hint, Home, Result, errand::Run};
use agents_log::{files, service};
use agents_runner::Runner;
use tokio::task::{JoinSet, block_in_place};

use crate::{
    console, jobs, network, node::Node, post, reminders, resumer, server, snapshots, upkeep,
};

/// Takes the home for this process, for as long as the file is held. Gives nothing if another has it.
pub fn lock(home: &Home) -> Result<Option<File>> {
    let file = fs_err::File::create(home.lock())
        .hint("check that the home exists and is yours")?
        .into_file();
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Serves the home until a signal or a request stops it. The caller holds its [`lock`].
pub fn run(home: Home, errands: Run) -> Result<()> {
    service::run(async {
        let interrupted = service::stop_signal()?;
        let (node, taken) = Node::open(home, errands)?;
        files::sweep(&node.home.data)?;
        let runner = Runner::new(node.places.clone(), node.space.blobs().clone(), taken);
        network::prepare(&node).await;
        let _ = block_in_place(|| upkeep::once(&node));
        console::resume(&node).await;

        let mut parts = JoinSet::new();
        parts.spawn(server::serve(node.clone(), server::listen(&node.home)?));
        parts.spawn(network::run(node.clone()));
        parts.spawn(resumer::run(node.clone()));
        parts.spawn(post::run(node.clone()));
        parts.spawn(upkeep::run(node.clone()));
        parts.spawn(reminders::run(node.clone()));
        parts.spawn(snapshots::run(node.clone()));
        let mut jobs = jobs::Driver::new(node.clone(), runner);
        tracing::info!(node = ?node.here.node, pid = std::process::id(), "running");
        tokio::select! {
            () = interrupted => {}
            () = node.stop.notified() => {}
            () = jobs.run() => {}
        }

        node.console.suspend().await;
        files::absent_is_fine(fs_err::remove_file(node.home.socket()))?;
        jobs.interrupt_all().await;
        network::leave(&node).await;
        parts.shutdown().await;
        block_in_place(|| node.close())
    })?
}
