//! One conversation as its agent keeps it on disk, and how it travels to another home and another folder.
//!
//! Both the folder that is read and the archive that is unpacked may be a job's work. So only the
//! files that [`layout`] names travel, no link is followed, sizes are bounded, and [`settle`] takes
//! out whatever would act as a setting where the session arrives.

mod layout;
mod recent;
mod settle;
mod store;
#[cfg(test)]
mod tests;
mod tree;

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Read},
};

use data_encoding::HEXLOWER;
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use sha2::{Digest, Sha256};

pub(crate) use self::tree::Tree;
pub use self::{recent::Recent, store::Store};
use crate::Vendor;

/// Bytes in all files of a session.
const SIZE: u64 = 512 << 20;
const FILES: usize = 10_000;

/// A session with its subagents' files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Session {
    vendor: Vendor,
    id: String,
    /// By their paths below the folder that holds the sessions of one working directory.
    files: BTreeMap<String, Vec<u8>>,
}

impl Session {
    /// The agent's id for it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The same, with these left out wherever they were printed.
    pub fn without(mut self, secrets: &crate::Secrets) -> Self {
        for (path, content) in &mut self.files {
            *content = match path.ends_with(".json") || path.ends_with(".jsonl") {
                true => secrets.mask_json_file(content),
                false => secrets.mask(content),
            };
        }
        self
    }

    /// A gzipped tar archive, which is the same whenever the files are.
    pub fn pack(&self) -> io::Result<Vec<u8>> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::new(2)));
        for (path, content) in &self.files {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            header.set_mode(0o600);
            archive.append_data(&mut header, path, &content[..])?;
        }
        archive.into_inner()?.finish()
    }

    /// Reads an archive, and refuses one that holds anything but this session.
    pub fn unpack(vendor: Vendor, id: &str, archive: impl Read) -> io::Result<Self> {
        let mut session = Self::empty(vendor, id)?;
        let headers = FILES as u64 * 2048;
        for entry in tar::Archive::new(GzDecoder::new(archive).take(SIZE + headers)).entries()? {
            let entry = entry?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if !entry.header().entry_type().is_file() {
                return Err(stray(&path));
            }
            session.add(path, entry)?;
        }
        let family = session.family();
        if let Some(path) = session.files.keys().find(|path| !layout::is_of(vendor, path, &family))
        {
            return Err(stray(path));
        }
        match session.has_main_file() {
            true => Ok(session),
            false => Err(invalid(format!("the archive does not hold session {id}"))),
        }
    }

    /// The same conversation under new ids, which follow from it and `salt`.
    pub fn forked(mut self, salt: &[u8]) -> Self {
        let mut seed = Sha256::new_with_prefix(salt);
        self.files.values().for_each(|content| seed.update(content));
        for old in self.family() {
            let new = layout::id_like(
                &old,
                &HEXLOWER.encode(&seed.clone().chain_update(&old).finalize()),
            );
            // Only whole JSON strings change: what the model said may be signed, and must stay as it is.
            let (quoted, replacement) = (format!("\"{old}\""), format!("\"{new}\""));
            let rename = |(path, content): (String, Vec<u8>)| {
                let content = String::from_utf8(content).map_or_else(
                    |binary| binary.into_bytes(),
                    |text| text.replace(&quoted, &replacement).into_bytes(),
                );
                (layout::renamed(&path, &old, &new), content)
            };
            self.files = self.files.into_iter().map(rename).collect();
            if old == self.id {
                self.id = new;
            }
        }
        self
    }

    fn empty(vendor: Vendor, id: &str) -> io::Result<Self> {
        match layout::is_id(id) {
            true => Ok(Self { vendor, id: id.into(), files: BTreeMap::new() }),
            false => Err(invalid(format!("{id:?} is not a session id"))),
        }
    }

    /// Takes as much of a file as its writer has finished.
    fn add(&mut self, path: String, file: impl Read) -> io::Result<()> {
        let room = SIZE - self.files.values().map(|content| content.len() as u64).sum::<u64>();
        let mut content = Vec::new();
        if file.take(room + 1).read_to_end(&mut content)? as u64 > room || self.files.len() == FILES
        {
            return Err(invalid("the conversation has more than 512 MiB or 10,000 files".into()));
        }
        if path.ends_with(".jsonl") {
            content
                .truncate(content.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
        } else if path.ends_with(".json")
            && serde_json::from_slice::<serde::de::IgnoredAny>(&content).is_err()
        {
            return Ok(());
        }
        self.files.insert(path, content);
        Ok(())
    }

    fn has_main_file(&self) -> bool {
        let mut files = self.files.iter();
        files.any(|(path, content)| {
            layout::is_main(self.vendor, path, &self.id) && !content.is_empty()
        })
    }

    /// Its id, and those of subagents that have sessions of their own.
    fn family(&self) -> BTreeSet<String> {
        let links = self
            .files
            .iter()
            .filter_map(|(path, content)| layout::descent(self.vendor, path, content));
        layout::family(&self.id, links.collect())
    }
}

/// The arguments with which a person resumes a session in the current folder.
pub fn resume_arguments(vendor: Vendor, id: &str) -> [&str; 2] {
    [if vendor == Vendor::Codex { "resume" } else { "--resume" }, id]
}

fn stray(path: &str) -> io::Error {
    invalid(format!("the archive holds {path:?}, which is no part of its session"))
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}
