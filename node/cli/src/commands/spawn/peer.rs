//! The agents that `spawn` has started. Each member has a folder under `peers` in the node's home.

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use agents_api::{Failure, Hint, Home, Result, team::Identity};
use agents_daemon::Process;
use agents_log::files;
use agents_shared::RecordId;
use procfs::sys::kernel::random::boot_id;
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use super::tmux::Pane;

const PEERS: &str = "peers";
pub(super) const LAUNCH: &str = "launch.json";
const RECORD: &str = "peer.json";
/// How long an agent may take to exit.
const GRACE: Duration = Duration::from_secs(15);

/// A member's folder, while this process alone may spawn it.
pub(super) struct Folder {
    pub(super) path: PathBuf,
    _lock: File,
}

/// A process that `spawn` started, as it recorded itself.
#[derive(Serialize, Deserialize)]
pub(crate) struct Peer {
    pub(crate) member: RecordId,
    pub(crate) team: String,
    pub(crate) name: String,
    pub(super) process: Process,
    /// A process's start is counted from this boot.
    boot: String,
    pub(super) pane: Option<Pane>,
    #[serde(skip)]
    folder: PathBuf,
}

impl Folder {
    /// Clears away the member's last peer, unless that still runs.
    pub(super) fn claim(home: &Home, role: &Identity) -> Result<Self> {
        let path = home.data.join(PEERS).join(role.member.id.to_string());
        files::create_dir(&path)?;
        let lock = File::open(&path)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(already_live(&role.member.name)),
            locked => locked?,
        }
        match Peer::load(&path)? {
            Some(peer) if peer.is_alive() => return Err(already_live(&role.member.name)),
            Some(peer) => peer.clear()?,
            None => {}
        }
        Ok(Self { path, _lock: lock })
    }

    pub(super) fn peer(&self) -> Result<Option<Peer>> {
        Peer::load(&self.path)
    }
}

impl Drop for Folder {
    /// A launch that no window took up holds the spawner's variables, and must not start later.
    fn drop(&mut self) {
        let _ = std::fs::remove_file(self.path.join(LAUNCH));
    }
}

impl Peer {
    pub(super) fn record_this_process(
        folder: PathBuf,
        member: RecordId,
        team: String,
        name: String,
    ) -> Result<()> {
        let process = Process::from(&procfs::process::Process::myself()?.stat()?);
        let pane = Pane::of_this_process().inspect(Pane::keep_after_failure);
        let peer = Self { member, team, name, process, boot: boot_id()?, pane, folder };
        Ok(files::write(&peer.folder.join(RECORD), &serde_json::to_vec(&peer)?)?)
    }

    pub(crate) fn all(home: &Home) -> Result<Vec<Self>> {
        let folders = files::absent_is_fine(fs_err::read_dir(home.data.join(PEERS)))?;
        let folders = folders.into_iter().flatten().flatten().map(|entry| entry.path());
        folders.filter(|it| it.is_dir()).filter_map(|it| Self::load(&it).transpose()).collect()
    }

    pub(crate) fn is_alive(&self) -> bool {
        boot_id().is_ok_and(|boot| boot == self.boot) && self.process.is_alive()
    }

    /// Ends it with its process group, because the vendors' launchers run the agent as a child.
    ///
    /// Nothing is typed into it: at a permission prompt, the Enter after `/exit` would say yes.
    pub(crate) fn end(&self, force: bool) -> Result<()> {
        let all = procfs::process::all_processes()?.filter_map(|it| it.ok()?.stat().ok());
        let group = all.filter(|it| [it.pid, it.pgrp].contains(&self.process.pid));
        let (mut group, began) =
            (Vec::from_iter(group.map(|it| Process::from(&it))), Instant::now());
        // An agent may despawn itself.
        group.retain(|it| self.is_alive() && it.pid != rustix::process::getpid().as_raw_pid());
        for pid in group.iter().filter(|it| it.is_alive()).filter_map(|it| Pid::from_raw(it.pid)) {
            // One that has gone meanwhile needs no signal, and one that stays is reported below.
            let _ = kill_process(pid, if force { Signal::KILL } else { Signal::TERM });
        }
        while let Some(left) = group.iter().find(|it| it.is_alive()) {
            if began.elapsed() > GRACE {
                let hint = match !force && self.is_alive() {
                    true => format!("run `agents despawn {} --force`", self.name),
                    false => format!("see what holds it up with `ps -l {}`", left.pid),
                };
                let message = format!("{} has not exited (process {})", self.name, left.pid);
                return Err(Failure::new(message, hint));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    /// Closes the pane of one that has ended, and forgets it.
    pub(crate) fn clear(&self) -> Result<()> {
        self.pane.iter().for_each(Pane::close);
        Ok(files::absent_is_fine(fs_err::remove_file(self.folder.join(RECORD))).map(drop)?)
    }

    /// What its pane shows, as the end of an error message.
    pub(super) fn last_lines(&self) -> String {
        let screen = self.pane.as_ref().and_then(Pane::screen).unwrap_or_default();
        let lines = Vec::from_iter(screen.lines().map(str::trim_end).filter(|it| !it.is_empty()));
        match &lines[lines.len().saturating_sub(20)..] {
            [] => String::new(),
            last => format!("; its pane shows:\n  | {}", last.join("\n  | ")),
        }
    }

    fn load(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join(RECORD);
        let Some(bytes) = files::read_if_present(&file)? else { return Ok(None) };
        let peer = serde_json::from_slice(&bytes)
            .explain(file.display(), "remove that file, and close the agent's window yourself")?;
        Ok(Some(Self { folder: folder.into(), ..peer }))
    }
}

pub(super) fn already_live(name: &str) -> Failure {
    Failure::new(
        format!("{name} is running already"),
        format!("send it a message, end it with `agents despawn {name}`, or take another name"),
    )
}
