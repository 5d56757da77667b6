//! One whole space: as a log file with its blob, as a bundle, and as a backup.

use std::{fs, io::Read};

use agents_daemon::backup;
use agents_harness::{Machine, World, field, world};
use agents_log::{
    ErasureSecret, Space, bundle,
    stream::Opener,
    trust::{Action, Control},
};
use agents_shared::Envelope;
use serde_json::{Value, json};

use crate::{cast::CAST, checks::seal_backup, golden, pin, story, wire::relay_ticket};

#[test]
fn the_space_is_written_as_pinned() {
    let dir = tempfile::tempdir().unwrap();
    let space = story::write(dir.path());
    pin::file("log", &fs::read(dir.path().join("entries")).unwrap());
    let blob = space.replica().named_blobs()[0].1.id;
    pin::file("blob", &fs::read(space.blobs().path(&blob)).unwrap());

    let mut bundle = Vec::new();
    bundle::write(&space, &mut bundle).unwrap();
    pin::file("bundle", &bundle);

    // A backup draws its own key, so only what is under the seal can be compared.
    let (mut plain, mut written) = (Vec::new(), Vec::new());
    bundle::write_frame(&mut plain, &vec![relay_ticket()]).unwrap();
    plain.extend(bundle);
    pin::file("backup", &seal_backup(&plain));
    backup::write(&space, &CAST.root.public().recipient, &[relay_ticket()], &mut written).unwrap();
    assert!(open_backup(&written) == plain);
}

#[test]
fn the_pinned_log_holds_every_kind_of_clear_entry() {
    let controls = golden::ENTRIES.iter().filter_map(|entry| Control::of(entry).unwrap());
    let kinds = controls.map(|control| match control {
        Control::Statement(said) => match said.action {
            Action::Found { .. } => 0,
            Action::AddApprover(_) => 1,
            Action::Reset { .. } => 2,
            Action::Admit(_) => 3,
            Action::AddPerson(_) => 4,
            Action::Revoke(_) => 5,
            Action::Erase(_) => 6,
        },
        Control::Grant(_) => 7,
        Control::Lacking(_) => 8,
    });
    assert_eq!(kinds.collect::<std::collections::BTreeSet<_>>(), (0..=8).collect());
}

#[test]
fn the_pinned_erasure_marks_the_one_entry_without_a_body() {
    for entry in golden::ENTRIES.iter() {
        let marked = entry.header().is_marked_by([&ErasureSecret::of(&[5; 16])]);
        assert_eq!(marked, entry.body().is_none());
    }
    assert_eq!(golden::ENTRIES.iter().filter(|entry| entry.body().is_none()).count(), 1);
}

#[test]
fn the_pinned_backup_restores_the_log_the_blob_and_the_relays() {
    let dir = tempfile::tempdir().unwrap();
    let space = Space::open(CAST.space, dir.path()).unwrap();
    let relays = backup::read(&space, &CAST.root, &mut &golden::read("backup")[..]).unwrap();
    assert_eq!(relays, [relay_ticket()]);
    assert!(fs::read(dir.path().join("entries")).unwrap() == *golden::LOG);
    assert_eq!(fs::read(dir.path().join(blob_path())).unwrap(), golden::read("blob"));
}

#[test]
fn the_binary_opens_the_pinned_home() {
    let world = world!();
    let laptop = laptop(&world, &[("log", "entries"), ("blob", &blob_path())]);
    assert_shows_the_story(&laptop);
}

#[test]
fn the_binary_imports_the_pinned_bundle() {
    let world = world!();
    let laptop = laptop(&world, &[]);
    laptop.ok(&["sync", "import", golden::path("bundle").to_str().unwrap()]);
    assert_shows_the_story(&laptop);
}

fn assert_shows_the_story(laptop: &Machine) {
    laptop.ok(&["log", "verify"]);
    let titles =
        ["Fix the login", "Water plants", "Written before the theft", "Written under a new key"];
    assert_eq!(laptop.titles(), titles);
    assert_includes(
        &laptop.json(&["task", "show", "0101"]),
        json!({
            "body": "Zoë 🦀 made it fail.\nA\nB\n",
            "labels": ["bug"],
            "due": "2025-02-01",
            "conflicts": [{"field": "title", "values": ["Fix the login", "Fix sign-in"]}],
        }),
    );
    assert_includes(
        &laptop.json(&["task", "show", "0202"]),
        json!({
            "body": "cacti;ferns;",
            "status": "done",
            "conflicts": [{"field": "body", "values": ["cacti;", "ferns;"]}],
        }),
    );

    let job = &laptop.json(&["job", "list"])[0];
    assert_includes(job, json!({"status": "done", "node": "server"}));
    assert_eq!(laptop.ok(&["job", "logs", &field(job, "id")]), story::OUTPUT);

    let nodes = laptop.json(&["nodes"]);
    let revoked = nodes.as_array().unwrap().iter().filter(|node| node["revoked"] == true);
    let revoked: Vec<_> = revoked.map(|node| field(node, "name")).collect();
    assert_eq!(revoked, [CAST.stolen.key().short()]);

    // The pinned approver still signs, and the pinned keys still write.
    laptop.ok(&["erase", "0303", "--yes"]);
    laptop.add_task("Written today");
    assert_eq!(laptop.titles(), [titles[0], titles[1], "Written today", titles[3]]);
}

#[track_caller]
fn assert_includes(found: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(found[name], *value, "`{name}` in {found}");
    }
}

/// A machine with the pinned keys, and these golden files at these paths in its space's folder.
fn laptop(world: &World, files: &[(&str, &str)]) -> Machine {
    let laptop = world.machine("laptop");
    let space = laptop.home.join("spaces").join(CAST.space.to_string());
    agents_log::files::create_dir(&space.join("blobs")).unwrap();
    let keys = ["identity", "approver"].map(|name| (name, laptop.home.join(name)));
    for (name, to) in files.iter().map(|(name, to)| (*name, space.join(to))).chain(keys) {
        agents_log::files::write(&to, &golden::read(name)).unwrap();
    }
    laptop.configure("[network]\nlisten = \"127.0.0.1:0\"");
    laptop
}

fn blob_path() -> String {
    format!("blobs/{}", blake3::hash(&golden::read("blob")))
}

fn open_backup(file: &[u8]) -> Vec<u8> {
    let (magic, mut rest) = file.split_at(16);
    assert_eq!(magic, b"agents backup 1\n");
    let envelope: Envelope = bundle::read_frame(&mut rest).unwrap();
    let (key, mut plain) = (CAST.root.sealing.open(magic, &envelope).unwrap(), Vec::new());
    Opener::new(key, rest).read_to_end(&mut plain).unwrap();
    plain
}
