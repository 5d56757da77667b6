//! This home's own list of the jobs that it has taken. It holds even if the log is rolled back.
//!
//! The list's file also makes the home's *incarnation*: a copy of a file has another inode and birth
//! time, so a home that was copied or restored, and may have forgotten a run, is no longer the one that
//! its approvals name.

use std::{collections::BTreeSet, io, os::unix::fs::MetadataExt, path::Path, time::UNIX_EPOCH};

use agents_log::{
    files,
    store::{Disk, FileDisk},
};
use agents_shared::{Incarnation, JobId, PublicKey, codec};

/// The ids, one after the other.
pub struct Taken {
    file: FileDisk,
    size: u64,
    jobs: BTreeSet<JobId>,
    incarnation: Incarnation,
}

impl Taken {
    /// Opens the list of the node `node`, or starts a new one and with it a new incarnation.
    pub fn open(path: &Path, node: &PublicKey) -> io::Result<Self> {
        let file = FileDisk::open(path.to_owned())?;
        let (bytes, metadata) = (fs_err::read(path)?, fs_err::metadata(path)?);
        let (ids, _torn) = bytes.as_chunks();
        let machine = files::read_if_present(Path::new("/etc/machine-id"))?;
        let born = metadata.created().ok().and_then(|born| born.duration_since(UNIX_EPOCH).ok());
        let incarnation = Incarnation::derive(
            "agents incarnation v1",
            &codec::encode(&(node, machine, metadata.ino(), born)),
        );
        Ok(Self {
            file,
            size: size_of_val(ids) as u64,
            jobs: ids.iter().copied().map(JobId).collect(),
            incarnation,
        })
    }

    /// This copy of the home.
    pub fn incarnation(&self) -> Incarnation {
        self.incarnation
    }

    /// Whether the job was taken.
    pub fn contains(&self, job: &JobId) -> bool {
        self.jobs.contains(job)
    }

    /// Returns once the job is durably on the list.
    pub(crate) fn add(&mut self, job: JobId) -> io::Result<()> {
        self.file.write_at(&job.0, self.size)?;
        self.size += job.0.len() as u64;
        self.jobs.insert(job);
        self.file.sync()
    }
}
