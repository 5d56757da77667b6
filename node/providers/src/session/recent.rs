//! The sessions that a person has had with Claude Code or Codex in one folder.

use std::{
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::Deserialize;

use super::{Store, layout, settle::Fields};
use crate::Vendor;

/// A session, as a list shows it.
#[derive(Debug)]
pub struct Recent {
    /// Whose it is.
    pub vendor: Vendor,
    /// The agent's id for it.
    pub id: String,
    /// When it was last written.
    pub modified: SystemTime,
    /// Whether a running agent has it open.
    pub is_open: bool,
    file: PathBuf,
}

/// What Claude Code writes down about each of its processes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaudeProcess {
    pid: i32,
    session_id: String,
    proc_start: Option<String>,
}

impl Store {
    /// All that were begun in `cwd`, headless ones included, in no order.
    pub fn recent(&self, cwd: &Path) -> io::Result<Vec<Recent>> {
        let (cwd, mut found) = (cwd.to_string_lossy(), Vec::new());
        let (folder, open_in_claude) = (layout::claude_folder(&cwd), self.open_in_claude()?);
        let is_near = |place: &PathBuf| {
            let name = place.file_name().unwrap_or_default().to_string_lossy();
            self.vendor == Vendor::Codex
                || name == folder
                || (folder.len() == 200 && name.starts_with(&folder))
        };
        for place in self.places()?.into_iter().filter(is_near) {
            for (name, _) in self.tree.list(&place)? {
                let (Some(id), file) = (layout::owner(self.vendor, &name), place.join(&name))
                else {
                    continue;
                };
                // Claude Code's names for two folders can be alike.
                let began_in = match self.vendor {
                    Vendor::Codex => {
                        self.lines(&file)?.next().and_then(|it| it.object("payload").text("cwd"))
                    }
                    _ => self.lines(&file)?.find_map(|line| line.text("cwd")),
                };
                if let Some(opened) =
                    self.tree.file(&file)?.filter(|_| began_in.as_deref() == Some(&cwd))
                {
                    let is_open = open_in_claude.iter().any(|open| open == id)
                        || self.is_open_in_codex(id)?;
                    let modified = opened.metadata()?.modified()?;
                    found.push(Recent {
                        vendor: self.vendor,
                        id: id.into(),
                        modified,
                        is_open,
                        file,
                    });
                }
            }
        }
        Ok(found)
    }

    /// Whether a person had it, and not a script or another agent.
    pub fn is_interactive(&self, session: &Recent) -> io::Result<bool> {
        let mut lines = self.lines(&session.file)?;
        Ok(match self.vendor {
            Vendor::Codex => {
                let source = lines.next().and_then(|line| line.object("payload").text("source"));
                matches!(source.as_deref(), Some("cli" | "vscode"))
            }
            _ => lines.any(|line| line.text("entrypoint").is_some_and(|it| !it.starts_with("sdk"))),
        })
    }

    /// The last thing that the person typed in it.
    pub fn last_prompt(&self, session: &Recent) -> io::Result<Option<String>> {
        let prompt = |line: Fields| match (self.vendor, line.text("type")?.as_str()) {
            (Vendor::Claude, "user") => line.object("message").text("content"),
            (Vendor::Codex, "response_item") => {
                let message = line.value("payload")?;
                message["content"][0]["text"]
                    .as_str()
                    .filter(|_| message["role"] == "user")
                    .map(str::to_owned)
            }
            _ => None,
        };
        // What the agent adds in the person's name is in tags.
        Ok(self
            .lines(&session.file)?
            .filter_map(prompt)
            .filter(|text| !text.starts_with('<'))
            .last())
    }

    fn lines(&self, path: &Path) -> io::Result<impl Iterator<Item = Fields>> {
        let lines =
            self.tree.file(path)?.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        Ok(lines.map_while(Result::ok).filter_map(|line| Fields::parse(&line)))
    }

    fn open_in_claude(&self) -> io::Result<Vec<String>> {
        let (dir, mut open) = (Path::new("sessions"), Vec::new());
        for (name, _) in self.tree.list(dir)?.iter().filter(|(name, _)| name.ends_with(".json")) {
            let process =
                self.tree.file(&dir.join(name))?.map(BufReader::new).map(serde_json::from_reader);
            open.extend(
                process
                    .and_then(Result::ok)
                    .filter(ClaudeProcess::is_running)
                    .map(|it| it.session_id),
            );
        }
        Ok(open)
    }

    fn is_open_in_codex(&self, id: &str) -> io::Result<bool> {
        let lock = self.tree.file(format!("thread-writer-locks/{id}.lock").as_ref())?;
        Ok(lock.is_some_and(|lock| {
            matches!(lock.try_lock_shared(), Err(std::fs::TryLockError::WouldBlock))
        }))
    }
}

impl ClaudeProcess {
    /// The note outlives a process that is killed, and its number may have gone to another.
    fn is_running(&self) -> bool {
        let pid = Some(self.pid).filter(|pid| *pid > 0).and_then(rustix::process::Pid::from_raw);
        let status =
            std::fs::read_to_string(format!("/proc/{}/stat", self.pid)).unwrap_or_default();
        let started = status.rsplit_once(") ").and_then(|(_, fields)| fields.split(' ').nth(19));
        pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
            && started.zip(self.proc_start.as_deref()).is_none_or(|(actual, noted)| actual == noted)
    }
}
