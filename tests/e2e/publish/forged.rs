//! Snapshots that a machine posts by itself, and those whose signer is revoked.

use agents_crdt::{
    Event,
    config::{Edition, Snapshot},
};
use agents_harness::{Machine, Rogue, converge, field, world};
use agents_log::{
    Draft, now,
    trust::{Action, Approver},
};
use agents_shared::{Digest, Identity, SigningKey, codec};

use super::{RULES, publish, read, status};

/// One file at any path, encoded and hashed as `docs/format.md` says.
fn edition(rogue: &Rogue, path: &str, text: &str, supersedes: &[&str]) -> Edition {
    let mut content = blake3::Hasher::new_derive_key("agents config source 1");
    for part in [path, text] {
        content.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
    }
    let encoded = codec::encode(&vec![(path, text, false)]);
    Edition {
        content: Digest(content.update(&[0]).finalize().into()),
        files: rogue.space.blobs().add(&mut rand::rng(), &encoded[..]).unwrap(),
        supersedes: supersedes.iter().map(|id| id.parse().unwrap()).collect(),
        note: String::new(),
    }
}

fn sign(rogue: &Rogue, edition: Edition, key: &SigningKey) -> Snapshot {
    edition.sign(key, rogue.space.replica().context(), now())
}

/// Has `machine` post the snapshot that `make` gives, and send it on.
fn post(machine: &Machine, make: impl FnOnce(&Rogue) -> Snapshot) -> Snapshot {
    let mut rogue = Rogue::on(machine);
    let snapshot = make(&rogue);
    rogue.write(&Event::Config(snapshot.clone().into()));
    drop(rogue);
    machine.ok(&["sync"]);
    snapshot
}

#[track_caller]
fn assert_stays(on: &Machine, applied: &str, state: &str, text: &str) {
    let now = status(on);
    assert!(now["applied"] == applied && now["state"] == state, "{now}");
    assert_eq!(read(on, RULES).unwrap(), text);
}

#[test]
fn only_the_owners_approver_is_obeyed_and_only_for_the_bytes_that_it_signed() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let first = publish(&laptop, &[(RULES, "One\n")]);
    let planted = |rogue: &Rogue| edition(rogue, RULES, "Planted\n", &[&first]);
    let is_ignored = |why: &str, make: &dyn Fn(&Rogue) -> Snapshot| {
        let id = post(&laptop, make).id().to_string();
        assert_stays(&server, &first, "applied", "One\n");
        let listed = &server.json(&["config", "history"])[0];
        assert!(listed["id"] == *id && field(listed, "ignored").contains(why), "{listed}");
    };
    let stranger = || Identity::generate(&mut rand::rng());

    is_ignored("a machine's key", &|rogue| sign(rogue, planted(rogue), &rogue.identity.signing));
    is_ignored("not one of your", &|rogue| sign(rogue, planted(rogue), &stranger().signing));
    is_ignored("another person", &|rogue| {
        let (guest, theirs) = (stranger(), stranger());
        let approver = Approver { key: theirs.key(), machine: None };
        rogue.state(&rogue.approver(), rogue.owner, Action::AddPerson(guest.public()));
        rogue.state(&guest.signing, guest.key(), Action::AddApprover(approver));
        sign(rogue, planted(rogue), &theirs.signing)
    });
    is_ignored("other bytes", &|rogue| {
        let harmless = edition(rogue, RULES, "Harmless\n", &[&first]);
        Snapshot { edition: planted(rogue), ..sign(rogue, harmless, &rogue.approver()) }
    });
    is_ignored("other bytes", &|rogue| {
        let mut context = rogue.space.replica().context();
        context.space.0[0] ^= 1;
        planted(rogue).sign(&rogue.approver(), context, now())
    });

    let signed = post(&laptop, |rogue| sign(rogue, planted(rogue), &rogue.approver()));
    assert_stays(&server, &signed.id().to_string(), "applied", "Planted\n");
}

#[test]
fn an_older_snapshot_that_is_posted_again_changes_nothing() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let old = post(&laptop, |it| sign(it, edition(it, RULES, "Old\n", &[]), &it.approver()));
    assert_stays(&laptop, &old.id().to_string(), "applied", "Old\n");
    let new = publish(&laptop, &[(RULES, "New\n")]);
    assert_stays(&server, &new, "applied", "New\n");

    post(&server, |_| old.clone());
    let edition = Edition { supersedes: vec![new.parse().unwrap()], ..old.edition.clone() };
    post(&server, |_| Snapshot { edition, ..old });
    let newcomer = world.machine("desk");
    newcomer.join(&laptop, &[]);
    for machine in [&laptop, &server, &newcomer] {
        assert_stays(machine, &new, "applied", "New\n");
    }
}

#[test]
fn a_revoked_approvers_snapshot_is_not_applied_and_no_machine_goes_back_by_itself() {
    let world = world!();
    let ((_relay, laptop, server), stolen) = (world.pair(), world.machine("stolen"));
    stolen.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    let first = publish(&laptop, &[(RULES, "One\n")]);
    converge(&[&laptop, &stolen, &server]);
    status(&server);
    server.stop();
    let planted = publish(&stolen, &[(RULES, "Planted\n")]);
    assert_stays(&laptop, &planted, "applied", "Planted\n");

    // More than one batch lies between the snapshot and the revocation.
    for _ in 0..2 {
        let filler = laptop.feed(&["task", "add", "Filler", "--body", "-"], &[b'x'; 600_000]);
        assert!(filler.status.success());
    }
    laptop.ok(&["node", "revoke", "stolen"]);
    assert_stays(&server, &first, "applied", "One\n");
    assert_stays(&laptop, &planted, "revoked", "Planted\n");

    let mended = field(&laptop.json(&["config", "rollback", &first]), "id");
    for machine in [&laptop, &server] {
        assert_stays(machine, &mended, "applied", "One\n");
    }
}

#[test]
fn publishing_again_replaces_a_revoked_snapshot_that_the_revoker_never_saw() {
    let world = world!();
    let ((_relay, laptop, server), stolen) = (world.pair(), world.machine("stolen"));
    stolen.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    publish(&laptop, &[(RULES, "One\n")]);
    converge(&[&laptop, &stolen, &server]);
    status(&stolen);
    laptop.ok(&["sync", "pause"]);
    let planted = publish(&stolen, &[(RULES, "Planted\n")]);
    assert_stays(&server, &planted, "applied", "Planted\n");
    laptop.ok(&["node", "revoke", "stolen"]);
    laptop.ok(&["sync", "resume"]);
    laptop.ok(&["sync"]);

    let mended = publish(&laptop, &[]);
    assert_stays(&server, &mended, "applied", "One\n");
}

#[test]
fn not_even_a_signed_snapshot_writes_outside_the_layers() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let (first, outside) = (publish(&laptop, &[(RULES, "One\n")]), world.path("planted"));
    let mut latest = first.clone();
    status(&server);
    for path in ["planted", "global/../planted", "../../planted", outside.to_str().unwrap()] {
        let make = |it: &Rogue| sign(it, edition(it, path, "", &[&latest]), &it.approver());
        latest = post(&laptop, make).id().to_string();
        assert_stays(&server, &first, "waiting", "One\n");
        assert!(!outside.exists() && !server.home.join("planted").exists());
    }
    let next = publish(&laptop, &[(RULES, "Two\n")]);
    assert_stays(&server, &next, "applied", "Two\n");
}

#[test]
fn nothing_is_applied_beside_an_entry_that_might_be_a_later_snapshot() {
    let world = world!();
    let ((_relay, laptop, server), newer) = (world.pair(), world.machine("newer"));
    newer.join(&laptop, &[]);
    let first = publish(&laptop, &[(RULES, "One\n")]);
    status(&server);
    let mut rogue = Rogue::on(&newer);
    let snapshot = sign(&rogue, edition(&rogue, RULES, "", &[]), &rogue.identity.signing);
    let draft = Event::Config(snapshot.into()).draft(now());
    rogue.write_draft(Draft { body: codec::encode(&(1000u32, now())), ..draft });
    drop(rogue);
    newer.ok(&["sync"]);

    let second = publish(&laptop, &[(RULES, "Two\n")]);
    assert_stays(&server, &first, "waiting", "One\n");
    laptop.ok(&["node", "revoke", "newer"]);
    assert_stays(&server, &second, "applied", "Two\n");
}
