//! A server's log: what it wrote besides messages, and why it failed. Secrets are masked.

use std::{
    fs::File,
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use agents_log::files;
use agents_shared::text;

use super::secrets::Secrets;

/// It is started afresh once it is this large.
const LIMIT: u64 = 1 << 20;
/// Characters of one line.
const LINE: usize = 2000;

pub(super) struct Log {
    file: File,
    secrets: Arc<Secrets>,
}

impl Log {
    pub(super) fn new(path: PathBuf, secrets: Arc<Secrets>) -> io::Result<Self> {
        Ok(Self { file: open(&path)?, secrets })
    }

    /// Returns the line as it was kept. A full disk is no reason to stop a server.
    pub(super) fn write(&self, line: &str) -> String {
        // Masked first, since a secret that was cut or escaped would not be found.
        let line = text::excerpt(&text::line(&self.secrets.mask(line)), LINE);
        if self.file.metadata().is_ok_and(|file| file.len() > LIMIT) {
            let _ = self.file.set_len(0);
        }
        let _ =
            (&self.file).write_all(format!("{:.0} {line}\n", jiff::Timestamp::now()).as_bytes());
        line
    }
}

pub(super) fn open(path: &Path) -> io::Result<File> {
    path.parent().map(files::create_dir).transpose()?;
    File::options().append(true).create(true).mode(0o600).open(path)
}
