//! An agent's conversation on its way into a job's home, and out of it.

use std::{
    fmt::Display,
    io::{self, Read},
    path::{Path, PathBuf},
};

use agents_crdt::job::Conversation;
use agents_log::blob::Blobs;
use agents_providers::{
    Happening, Vendor,
    session::{Session, Store},
};
use tokio::task::spawn_blocking;

use crate::context::Context;

/// Puts the conversation that the job goes on with where its agent will look for it.
pub(crate) async fn restore(job: &Context) -> io::Result<()> {
    let Some(Conversation { session: id, files }) = job.spec.conversation.clone() else {
        return Ok(());
    };
    let explain = |error: &dyn Display| {
        io::Error::other(format!("its conversation could not be restored: {error}"))
    };
    let vendor = vendor(job).ok_or_else(|| explain(&"those of this agent cannot travel"))?;
    let (store, cwd, blobs) = (store(job, vendor), working_directory(job)?, job.blobs.clone());
    let put = spawn_blocking(move || {
        store.put(&Session::unpack(vendor, &id, blobs.read(&files)?)?, &cwd).map(|()| id)
    });
    job.record(&Happening::Session { id: put.await?.map_err(|error| explain(&error))? });
    Ok(())
}

/// The conversation as it stands. If that is as in `known`, that is returned and nothing is stored.
///
/// It also stays `known` until the agent has answered, which tells the next attempt that the prompt
/// is still owed, and if it cannot be read, which must not keep the job's work from being saved.
pub(crate) async fn capture(job: &Context, known: Option<&Conversation>) -> Option<Conversation> {
    try_capture(job, known).await.unwrap_or_else(|error| {
        job.notice(format!("its conversation could not be saved: {error}"));
        known.cloned()
    })
}

async fn try_capture(
    job: &Context,
    known: Option<&Conversation>,
) -> io::Result<Option<Conversation>> {
    let (known, id) =
        (known.cloned(), job.transcript.session().filter(|_| job.transcript.has_answer()));
    let Some((vendor, id)) = vendor(job).zip(id) else { return Ok(known) };
    let (store, blobs, secrets) = (store(job, vendor), job.blobs.clone(), job.secrets.clone());
    let stored = spawn_blocking(move || {
        let Some(session) = store.read(&id)? else { return Ok(known) };
        let archive = session.without(&secrets).pack()?;
        if known.as_ref().is_some_and(|known| is_stored_as(&blobs, known, &archive)) {
            return Ok(known);
        }
        Ok(Some(Conversation { session: id, files: blobs.add(&mut rand::rng(), &archive[..])? }))
    });
    stored.await?
}

/// Only these agents' sessions can travel.
fn vendor(job: &Context) -> Option<Vendor> {
    job.spec.action.provider()?.parse().ok()
}

fn store(job: &Context, vendor: Vendor) -> Store {
    Store::of_job(
        vendor,
        job.workspace.dir.join("home"),
        Path::new(".agent").join(vendor.subfolder()),
    )
}

/// As the agent will see it.
pub(crate) fn working_directory(job: &Context) -> io::Result<PathBuf> {
    match job.workspace.is_sandboxed() {
        true => Ok("/agents/work".into()),
        false => fs_err::canonicalize(job.workspace.dir.join("work")),
    }
}

fn is_stored_as(blobs: &Blobs, known: &Conversation, archive: &[u8]) -> bool {
    let mut stored = Vec::new();
    let read = blobs
        .read(&known.files)
        .and_then(|it| it.take(archive.len() as u64 + 1).read_to_end(&mut stored));
    read.is_ok() && stored == archive
}
