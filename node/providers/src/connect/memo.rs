//! What removing a connection would get wrong about a file, noted while connecting.
//!
//! That is layout, empty tables and empty files. It is kept as a difference and never as a copy,
//! because these files hold keys.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use similar::{Algorithm, DiffTag};

use super::{
    Result, about,
    files::{self, File},
};

/// The memos about all connected files, by path.
pub(super) struct Memos<'a> {
    path: &'a Path,
    by_file: BTreeMap<String, Memo>,
}

#[derive(Serialize, Deserialize)]
struct Memo {
    /// The hash of the file with the connection removed. Any other has been edited since.
    removed: String,
    /// The ranges of characters in it to replace, in order. `None` if there was no file.
    repairs: Option<Vec<(Range<usize>, String)>>,
    /// The folders that were made for it, innermost first.
    folders: Vec<PathBuf>,
}

impl<'a> Memos<'a> {
    /// Damaged memos cost no more than layout, so they stop nothing.
    pub(super) fn load(path: &'a Path) -> Self {
        let by_file =
            files::read(path).ok().flatten().and_then(|text| serde_json::from_str(&text).ok());
        Self { path, by_file: by_file.unwrap_or_default() }
    }

    /// Notes how to get back to `file.old` from `file.new`, which is what a removal would leave.
    pub(super) fn remember(&mut self, file: &File) {
        let removed = characters(&file.new);
        let repairs = file.old.is_some().then(|| {
            let original = characters(&file.old);
            let steps = similar::capture_diff_slices(Algorithm::Myers, &removed, &original);
            let steps = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
            steps
                .map(|step| (step.old_range(), original[step.new_range()].iter().collect()))
                .collect()
        });
        let folders = file.path.ancestors().skip(1).take_while(|folder| !folder.exists());
        let memo =
            Memo { removed: hash(file), repairs, folders: folders.map(Into::into).collect() };
        self.by_file.insert(file.path.display().to_string(), memo);
    }

    /// Finishes the removal from `file`, and returns the folders that were made for it.
    pub(super) fn restore(&mut self, file: &mut File) -> Vec<PathBuf> {
        let Some(memo) = self.by_file.remove(&file.path.display().to_string()) else {
            return Vec::new();
        };
        if memo.removed == hash(file) {
            let mut text = characters(&file.new);
            file.new = memo.repairs.map(|repairs| {
                for (range, original) in repairs.into_iter().rev() {
                    if text.get(range.clone()).is_some() {
                        text.splice(range, original.chars());
                    }
                }
                text.into_iter().collect()
            });
        }
        memo.folders
    }

    pub(super) fn save(&self) -> Result<()> {
        if self.by_file.is_empty() {
            let _ = std::fs::remove_file(self.path);
            return Ok(());
        }
        let text = serde_json::to_string(&self.by_file).map_err(std::io::Error::from);
        let new = files::write_beside(self.path, &text.map_err(about(self.path))?)?;
        files::put(new, self.path).map_err(about(self.path))
    }
}

fn characters(text: &Option<String>) -> Vec<char> {
    text.iter().flat_map(|text| text.chars()).collect()
}

fn hash(file: &File) -> String {
    HEXLOWER.encode(&Sha256::digest(file.new.as_deref().unwrap_or_default()))
}
