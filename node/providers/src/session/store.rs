//! A vendor's configuration folder: taking a session out of it, and putting one in.

use std::{
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use super::{
    Session, invalid, layout,
    settle::{Destination, settle},
    tree::Tree,
};
use crate::Vendor;

/// How many folders deep a session's own files may be.
const DEPTH: usize = 5;
/// Bytes in a file's first line, where that describes the file.
const HEADER: u64 = 1 << 20;
/// Says which working directory one of Gemini's folders is for.
const GEMINI_MARKER: &str = ".project_root";

/// The sessions of one agent in one home.
pub struct Store {
    pub(super) vendor: Vendor,
    pub(super) tree: Tree,
    /// The configuration folder within the tree.
    folder: PathBuf,
}

impl Store {
    /// The one that the vendor's program would use if this process started it.
    pub fn of_user(vendor: Vendor) -> io::Result<Self> {
        let home = std::env::home_dir().ok_or_else(|| io::Error::other("HOME is not set"))?;
        Ok(Self::at(vendor, vendor.folder(&home, vendor.moved_home()?)))
    }

    /// A person's configuration folder.
    pub fn at(vendor: Vendor, folder: PathBuf) -> Self {
        Self { vendor, tree: Tree::new(folder, true), folder: PathBuf::new() }
    }

    /// A configuration folder within `root`, all of which a job controls.
    pub fn of_job(vendor: Vendor, root: PathBuf, folder: PathBuf) -> Self {
        Self { vendor, tree: Tree::new(root, false), folder }
    }

    /// Reads a session, which its agent may be writing. There is none before its first whole line.
    pub fn read(&self, id: &str) -> io::Result<Option<Session>> {
        let mut session = Session::empty(self.vendor, id)?;
        let Some((place, main)) = self.find(id)? else { return Ok(None) };
        if self.vendor == Vendor::Codex {
            self.add_rollouts(&mut session, &place, &main)?;
        } else {
            self.add(&mut session, &place, main)?;
            let mut added = Vec::new();
            while let Some(member) = session.family().into_iter().find(|it| !added.contains(it)) {
                self.add_folder(&mut session, &place, &member, DEPTH)?;
                added.push(member);
            }
        }
        Ok(session.has_main_file().then_some(session))
    }

    /// Whether a session here has the id of this one, or of one of its subagents.
    pub fn holds(&self, session: &Session) -> io::Result<bool> {
        session.family().iter().try_fold(false, |found, id| Ok(found || self.find(id)?.is_some()))
    }

    /// Puts a session where its agent finds it when it runs in `cwd`. It replaces no other.
    pub fn put(&self, session: &Session, cwd: &Path) -> io::Result<()> {
        if self.holds(session)? {
            return Err(invalid(format!("there is a session {} here already", session.id)));
        }
        let cwd = cwd.to_str().ok_or_else(|| invalid("the folder's name is not UTF-8".into()))?;
        let destination = Destination { cwd, model_provider: self.model_provider() };
        // With its main file last, a session is there whole or not at all.
        let mut files: Vec<_> = session.files.iter().collect();
        files.sort_by_key(|(path, _)| layout::is_main(self.vendor, path, &session.id));
        for (path, content) in files {
            self.tree.write(
                &self.place_for(cwd, path)?.join(path),
                &settle(self.vendor, path, content, &destination),
            )?;
        }
        Ok(())
    }

    pub(super) fn top(&self) -> PathBuf {
        self.folder.join(layout::places(self.vendor).0)
    }

    /// Every folder that may hold sessions.
    pub(super) fn places(&self) -> io::Result<Vec<PathBuf>> {
        let (mut places, mut done) = (vec![self.top()], 0);
        for _ in 0..layout::places(self.vendor).1 {
            for at in std::mem::replace(&mut done, places.len())..places.len() {
                let parent = places[at].clone();
                let folders =
                    self.tree.list(&parent)?.into_iter().filter(|(_, is_folder)| *is_folder);
                places.extend(folders.map(|(name, _)| parent.join(name)));
            }
        }
        Ok(places)
    }

    pub(super) fn header(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        if let Some(file) = self.tree.file(path)? {
            BufReader::new(file.take(HEADER)).read_until(b'\n', &mut line)?;
        }
        Ok(line)
    }

    /// The place and the main file of the session's latest copy.
    fn find(&self, id: &str) -> io::Result<Option<(PathBuf, String)>> {
        let mut copies: Vec<(SystemTime, _, _)> = Vec::new();
        for place in self.places()? {
            let names = match self.vendor {
                Vendor::Claude => vec![format!("{id}.jsonl")],
                Vendor::Grok => vec![format!("{id}/summary.json")],
                _ => self.tree.list(&place)?.into_iter().map(|(name, _)| name).collect(),
            };
            for name in names.into_iter().filter(|name| layout::is_main(self.vendor, name, id)) {
                if let Some(file) = self.tree.file(&place.join(&name))? {
                    copies.push((file.metadata()?.modified()?, place.clone(), name));
                }
            }
        }
        Ok(copies.into_iter().max().map(|(_, place, name)| (place, name)))
    }

    fn add(&self, session: &mut Session, place: &Path, path: String) -> io::Result<()> {
        if layout::owner(self.vendor, &path).is_none() || session.files.contains_key(&path) {
            return Ok(());
        }
        self.tree.file(&place.join(&path))?.map_or(Ok(()), |file| session.add(path, file))
    }

    fn add_folder(
        &self,
        session: &mut Session,
        place: &Path,
        dir: &str,
        depth: usize,
    ) -> io::Result<()> {
        for (name, is_folder) in self.tree.list(&place.join(dir))? {
            match is_folder {
                true if depth > 1 => {
                    self.add_folder(session, place, &format!("{dir}/{name}"), depth - 1)?
                }
                true => {}
                false => self.add(session, place, format!("{dir}/{name}"))?,
            }
        }
        Ok(())
    }

    /// Only its own first line tells whose subagent a Codex session is.
    fn add_rollouts(&self, session: &mut Session, place: &Path, main: &str) -> io::Result<()> {
        let header = layout::first_line(&self.header(&place.join(main))?).unwrap_or_default();
        if !header["payload"]["history_base"].is_null() {
            return Err(invalid("it is a fork, whose start Codex keeps in another session".into()));
        }
        let (mut subagents, mut links) = (Vec::new(), Vec::new());
        for place in self.places()?.into_iter().filter(|other| other.as_path() >= place) {
            for (name, _) in self.tree.list(&place)? {
                if let Some(link) =
                    layout::descent(self.vendor, &name, &self.header(&place.join(&name))?)
                {
                    links.push(link);
                    subagents.push((place.clone(), name));
                }
            }
        }
        let family = layout::family(&session.id, links);
        subagents.retain(|(_, name)| layout::is_of(self.vendor, name, &family));
        self.add(session, place, main.into())?;
        subagents.into_iter().try_for_each(|(place, name)| self.add(session, &place, name))
    }

    /// The one that a person's Codex is set to. A job's is told when it resumes.
    fn model_provider(&self) -> Option<String> {
        let file =
            self.tree.trusted_root().filter(|_| self.vendor == Vendor::Codex)?.join("config.toml");
        let settings = std::fs::read_to_string(file)
            .unwrap_or_default()
            .parse::<toml::Table>()
            .unwrap_or_default();
        Some(
            settings.get("model_provider").and_then(toml::Value::as_str).unwrap_or("openai").into(),
        )
    }

    fn place_for(&self, cwd: &str, file: &str) -> io::Result<PathBuf> {
        Ok(match self.vendor {
            Vendor::Claude => self.top().join(layout::claude_folder(cwd)),
            Vendor::Codex => self.top().join(layout::codex_folder(file)),
            Vendor::Gemini => self.gemini_project(cwd)?.join("chats"),
            Vendor::Grok => self.top().join(layout::grok_folder(cwd)),
        })
    }

    /// Gemini adopts a folder of any name whose marker has the working directory.
    fn gemini_project(&self, cwd: &str) -> io::Result<PathBuf> {
        for (name, _) in self.tree.list(&self.top())? {
            let project = self.top().join(name);
            if self.header(&project.join(GEMINI_MARKER))?.trim_ascii() == cwd.as_bytes() {
                return Ok(project);
            }
        }
        let project =
            self.top().join(format!("job-{}", HEXLOWER.encode(&Sha256::digest(cwd)[..6])));
        self.tree.write(&project.join(GEMINI_MARKER), cwd.as_bytes())?;
        Ok(project)
    }
}
