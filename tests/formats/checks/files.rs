//! Files from elsewhere or from a failing disk: logs, bundles, backups and a home's small files.

use std::{io::Write, path::Path, sync::Arc};

use agents_daemon::{
    backup,
    stored::{Contacts, Membership, Stored},
};
use agents_log::{LogError, Replica, Space, bundle, store::MemoryDisk, stream::Sealer};
use agents_shared::{LockedKey, SecretKey};

use super::{SEPARATOR, assert_nothing_forged, pieces, round_trip, tagged};
use crate::{
    cast::{CAST, Stream, ledger},
    golden,
};

// What the first byte says of the rest.
const LOG: u8 = 0;
const RECORDS: u8 = 1;
const BUNDLE: u8 = 2;
const BACKUP: u8 = 3;
const INSIDE_BACKUP: u8 = 4;
const SMALL_FILE: u8 = 5;

/// Reads the input as the kind of file that its first byte names.
pub(super) fn files(input: &[u8]) {
    match input {
        [LOG, file @ ..] => load(file),
        [RECORDS, payloads @ ..] => load(&log_of(pieces(payloads))),
        [BUNDLE, file @ ..] => import(|space| _ = bundle::read(space, &mut &*file)),
        [BACKUP, file @ ..] => restore(file),
        [INSIDE_BACKUP, plain @ ..] => restore(&seal_backup(plain)),
        [SMALL_FILE, file @ ..] => {
            small_file::<Membership>(file);
            small_file::<LockedKey>(file);
            small_file::<Contacts>(file);
        }
        _ => {}
    }
}

/// A log must open whatever is in it, and what is left after its repair must open to the same.
fn load(file: &[u8]) {
    let disk = MemoryDisk::holding(file.to_vec());
    let mut replica = match Replica::load(CAST.space, Arc::new(disk.clone())) {
        Err(LogError::Newer(_)) => return assert_eq!(disk.bytes(), file),
        loaded => loaded.unwrap(),
    };
    replica.tend().unwrap();
    ledger(&CAST.laptop).catch_up(&replica).unwrap();
    let held = |replica: &Replica| {
        let entries = (0..replica.graph().end()).map(|at| replica.read(at).unwrap().id());
        (entries.collect::<std::collections::BTreeSet<_>>(), replica.stranded().len())
    };
    let repaired = disk.bytes();
    let (again, disk) = golden::replica(&repaired);
    assert_eq!(held(&again), held(&replica));
    assert_eq!(disk.bytes(), repaired);
}

fn log_of<'a>(payloads: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let (preamble, marker) = (&golden::LOG[..16], &golden::LOG[16..20]);
    let records = payloads.flat_map(|payload| {
        let [length, sum] = [payload.len() as u32, crc32fast::hash(payload)].map(u32::to_le_bytes);
        [marker, &length, &sum, payload].concat()
    });
    preamble.iter().copied().chain(records).collect()
}

fn restore(file: &[u8]) {
    import(|space| _ = backup::read(space, &CAST.root, &mut &*file));
}

/// Whatever `read` leaves in an empty space must be genuine.
fn import(read: impl FnOnce(&Space)) {
    let dir = tempfile::tempdir().unwrap();
    let space = Space::open(CAST.space, dir.path()).unwrap();
    read(&space);
    assert_nothing_forged(&space.replica());
    for (_, blob) in space.replica().named_blobs() {
        assert!(!space.blobs().has(&blob.id) || space.blobs().check(&blob.id).unwrap());
    }
}

fn small_file<T: Stored>(file: &[u8]) {
    if let Ok(read) = T::from_bytes(file, Path::new("file")) {
        assert!(T::from_bytes(&read.to_bytes(), Path::new("file")).is_ok());
    }
    let content = file.splitn(2, |&byte| byte == b'\n').last().unwrap_or_default();
    round_trip::<T>(&content[..content.len().saturating_sub(32)]);
}

/// A backup around `plain`. Anyone can make one, since it takes only the root's public key.
pub fn seal_backup(plain: &[u8]) -> Vec<u8> {
    let (magic, rng) = (b"agents backup 1\n", &mut Stream::named("backup"));
    let (key, mut file) = (SecretKey::generate(rng), magic.to_vec());
    let envelope = CAST.root.public().recipient.seal(rng, magic, &key).unwrap();
    bundle::write_frame(&mut file, &envelope).unwrap();
    let mut sealer = Sealer::new(key, file);
    sealer.write_all(plain).unwrap();
    sealer.finish().unwrap()
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let entries: Vec<_> = golden::ENTRIES.iter().map(|entry| entry.bytes()).collect();
    let no_relays = [0, 0, 0, 1, 0];
    let mut seeds = vec![
        tagged(LOG, &golden::LOG),
        tagged(LOG, &log_of(entries[..4].iter().copied())),
        tagged(RECORDS, &entries.join(SEPARATOR)),
        tagged(RECORDS, &entries[..9].join(SEPARATOR)),
        tagged(BUNDLE, &golden::read("bundle")),
        tagged(BACKUP, &golden::read("backup")),
        tagged(INSIDE_BACKUP, &[&no_relays[..], &golden::read("bundle")].concat()),
    ];
    let small = ["identity", "approver", "contacts"];
    seeds.extend(small.map(|name| tagged(SMALL_FILE, &golden::read(name))));
    seeds
}
