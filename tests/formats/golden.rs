//! The files in `golden/`. A `.txt` file is a listing: on each line a name, a space and a value.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use agents_log::{Entry, Replica, store::MemoryDisk};
use data_encoding::HEXLOWER;

use crate::cast::CAST;

/// The log file of the golden home.
pub static LOG: LazyLock<Vec<u8>> = LazyLock::new(|| read("log"));

/// Its entries, in order.
pub static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let (replica, _) = replica(&LOG);
    (0..replica.graph().end()).map(|at| replica.read(at).unwrap()).collect()
});

/// A replica of the golden space on a disk that holds `log`.
pub fn replica(log: &[u8]) -> (Replica, MemoryDisk) {
    let disk = MemoryDisk::holding(log.to_vec());
    (Replica::load(CAST.space, Arc::new(disk.clone())).unwrap(), disk)
}

/// Where a file is, whether this is built into the tests or into `fuzz/`.
pub fn path(name: &str) -> PathBuf {
    let above = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    above.map(|dir| dir.join("tests/formats/golden")).find(|dir| dir.is_dir()).unwrap().join(name)
}

pub fn read(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

/// The lines of a listing.
pub fn texts(name: &str) -> Vec<(String, String)> {
    let listing = String::from_utf8(read(name)).unwrap();
    let lines = listing.lines().map(|line| line.split_once(' ').unwrap());
    lines.map(|(name, value)| (name.into(), value.into())).collect()
}

/// The lines of a listing whose values are hex.
pub fn values(name: &str) -> Vec<(String, Vec<u8>)> {
    let decode = |(name, hex): (_, String)| (name, HEXLOWER.decode(hex.as_bytes()).unwrap());
    texts(name).into_iter().map(decode).collect()
}
