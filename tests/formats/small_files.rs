//! The files beside the log, in a node's home and in a relay's folder.

use std::fs;

use agents_daemon::{
    Applied,
    stored::{Confirmed, Contacts, Membership, Stored},
};
use agents_harness::PASSPHRASE;
use agents_runner::Taken;
use agents_shared::{Digest, EntryId, JobId, LockedKey};

use crate::{
    cast::{CAST, NEW_YEAR, Stream, seed},
    events, golden, pin,
    wire::{address, relay_ticket},
};

#[test]
fn each_small_file_is_written_as_pinned() {
    let (name, owner) = ("laptop".into(), CAST.root.key());
    let membership = Membership { name, seed: seed("laptop"), space: CAST.space, owner };
    pin::file("identity", &membership.to_bytes());
    let locked = LockedKey::lock(&mut Stream::named("lock"), &seed("approver"), PASSPHRASE);
    pin::file("approver", &locked.to_bytes());
    pin::file("contacts", &contacts().to_bytes());
    pin::file("applied", &applied().to_bytes());
}

#[test]
fn the_pinned_files_read_back() {
    let Membership { name, seed: node, space, owner } = read();
    assert_eq!((&*name, node), ("laptop", seed("laptop")));
    assert_eq!((space, owner), (CAST.space, CAST.root.key()));
    assert_eq!(read::<LockedKey>().unlock(PASSPHRASE), Ok(seed("approver")));
    assert_eq!(read::<Contacts>(), contacts());
    assert_eq!(read::<Applied>(), applied());
}

#[test]
fn the_taken_file_is_whole_job_ids_one_after_another() {
    let (file, job) = (tempfile::NamedTempFile::new().unwrap(), events::spec().id());
    fs::write(&file, [&[1; 32][..], &job.0, &[2; 31]].concat()).unwrap();
    let taken = Taken::open(file.path(), &CAST.server.key()).unwrap();
    let found = [JobId([1; 32]), job, JobId([2; 32])].map(|job| taken.contains(&job));
    assert_eq!(found, [true, true, false]);
}

#[test]
fn a_relay_folder_gives_tickets_for_its_key_and_address() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("passes")).unwrap();
    fs::write(dir.path().join("key"), seed("mailbox").expose()).unwrap();
    fs::write(dir.path().join("url"), "http://127.0.0.1:7400/\n").unwrap();
    let ticket = agents_relay::Data::at(dir.path().into()).invite().unwrap();
    assert_eq!((&ticket.url, ticket.mailbox), (&relay_ticket().url, relay_ticket().mailbox));
    assert_eq!(fs::read(dir.path().join(format!("passes/{}", ticket.pass.hash()))).unwrap(), b"");
}

fn read<T: Stored>() -> T {
    T::from_bytes(&golden::read(T::KIND), &golden::path(T::KIND)).unwrap()
}

fn applied() -> Applied {
    let file = |byte| [("global/instructions.md".into(), Digest([byte; 32]))].into();
    Applied {
        pinned: vec![Digest([1; 32])],
        snapshot: Some(Digest([2; 32])),
        passed: [Digest([1; 32])].into(),
        files: file(3),
        base: file(4),
    }
}

fn contacts() -> Contacts {
    let confirmed = Confirmed { entries: 300, last: EntryId([1; 32]), blobs: 200 };
    Contacts {
        relays: vec![relay_ticket()],
        inviter: Some((CAST.server.key(), address())),
        paused: true,
        port: 7402,
        last_seen: [(CAST.server.key(), NEW_YEAR)].into(),
        confirmed: [(relay_ticket().url.to_string(), confirmed)].into(),
    }
}
