//! Config reaches the other machines as signed snapshots, and leaves their local edits alone.

mod forged;
mod jobs;

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use agents_api::Home;
use agents_daemon::{Applied, pairing::Ticket, stored::Stored};
use agents_harness::{Machine, converge, eventually, field, files_in, files_with, world};
use agents_shared::Digest;
use serde_json::{Value, json};

const RULES: &str = "global/instructions.md";
const WORK: &str = "profiles/work/instructions.md";

fn write(on: &Machine, path: &str, text: impl AsRef<[u8]>) {
    let file = on.home.join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

fn read(on: &Machine, path: &str) -> Option<String> {
    fs::read_to_string(on.home.join(path)).ok()
}

/// Writes these files, publishes the folder, and returns the snapshot's id.
#[track_caller]
fn publish(on: &Machine, files: &[(&str, &str)]) -> String {
    files.iter().for_each(|(path, text)| write(on, path, text));
    field(&on.json(&["config", "publish"]), "id")
}

/// The status once the machine has heard all there is, and applied what is due.
fn status(on: &Machine) -> Value {
    on.ok(&["sync"]);
    on.json(&["config", "status"])
}

#[test]
fn a_snapshot_is_applied_unasked_with_its_modes_and_removals() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let script = "global/skills/ship/run";
    let skill = "---\ndescription: Ships it\n---\nRun the script.\n";
    write(&laptop, script, "#!/bin/sh\n");
    fs::set_permissions(laptop.home.join(script), PermissionsExt::from_mode(0o755)).unwrap();
    laptop.configure("# for the laptop alone");
    publish(&laptop, &[("global/skills/ship/SKILL.md", skill), (WORK, "Mind the heron.\n")]);
    eventually("it is applied", || read(&server, WORK).filter(|it| it == "Mind the heron.\n"));
    assert_ne!(fs::metadata(server.home.join(script)).unwrap().permissions().mode() & 0o100, 0);
    assert!(!read(&server, "config.toml").unwrap().contains("laptop alone"));
    assert!(files_with(&world.path("relay"), "heron").is_empty());
    assert_eq!(laptop.json(&["config", "publish"])["published"], false);

    // A file makes way for a folder of its name.
    fs::remove_file(laptop.home.join(script)).unwrap();
    fs::remove_dir_all(laptop.home.join("profiles")).unwrap();
    let second = publish(&laptop, &[("global/skills/ship/run/notes", "Inside\n")]);
    let expected = json!({
        "state": "applied", "applied": second, "heads": [second],
        "edited": [], "conflicts": [], "problem": null,
    });
    assert_eq!((status(&server), status(&laptop)), (expected.clone(), expected));
    assert_eq!(read(&server, "global/skills/ship/run/notes").unwrap(), "Inside\n");
    assert!(!server.home.join("profiles").exists());
    converge(&[&laptop, &server]);
}

#[test]
fn stray_bytes_hide_no_script_from_its_signer_and_no_link_publishes_a_hidden_file() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    write(&laptop, "global/skills/ship/SKILL.md", "Run the script.\n");
    write(&laptop, "global/skills/ship/run", b"echo heron\nexit\n\xff\xff\xff\0");
    let signed = laptop.run(&["config", "publish"]);
    assert!(
        signed.status.success() && String::from_utf8_lossy(&signed.stderr).contains("+echo heron")
    );

    write(&laptop, "global/.env", "TOKEN=1\n");
    symlink("../../.env", laptop.home.join("global/skills/ship/notes")).unwrap();
    laptop.fails(&["config", "publish"], "leads to a hidden file");
}

#[test]
fn only_a_sound_folder_is_published_and_only_with_the_passphrase() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    laptop.fails(&["config", "publish"], "no layer to publish");
    write(&server, RULES, "Mine\n");
    server.fails(&["config", "publish"], "no approver key");

    write(&laptop, "profiles/work/agents.toml", "description = 'Work'\ncolour = 'red'\n");
    laptop.fails(&["config", "publish"], "profiles/work/agents.toml:2");
    write(&laptop, "profiles/work/agents.toml", "description = 'Work'\n");
    let wrong = world.file("wrong", "not the passphrase");
    laptop.fails(&["config", "publish", "--passphrase-file", &wrong], "passphrase");
    assert_eq!(laptop.json(&["config", "history"]), json!([]));
}

#[test]
fn what_is_signed_is_shown_as_a_diff_with_nothing_hidden() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let first = publish(&laptop, &[(RULES, "Kept\nOld\n")]);
    write(&laptop, RULES, "Kept\nNew\u{200b}\x1b[2K\n");
    let diff = laptop.ok(&["config", "diff"]);
    let output = laptop.run(&["config", "publish", "-m", "Be newer"]);
    let form = String::from_utf8(output.stderr).unwrap();
    for shown in [&diff, &form] {
        let lines = [RULES, "-Old\n", "+New\\u{200b}\\u{1b}[2K\n"];
        assert!(lines.iter().all(|line| shown.contains(line)), "{shown}");
    }
    let history = laptop.json(&["config", "history"]);
    for signed in [&field(&history[0], "content"), &first[..8], "Be newer"] {
        assert!(form.contains(signed), "{signed} is not in {form}");
    }
}

#[test]
fn a_local_edit_stays_until_it_is_discarded_and_is_kept_even_then() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let [removed, only_here, fresh] = ["a", "b", "c"].map(|it| format!("global/commands/{it}.md"));
    publish(&laptop, &[(RULES, "One\n"), (WORK, "One\n"), (&removed, "One\n")]);
    status(&server);
    for path in [RULES, WORK, &removed, &only_here] {
        write(&server, path, "Mine\n");
    }
    fs::remove_file(laptop.home.join(&removed)).unwrap();
    publish(&laptop, &[(RULES, "Two\n"), (&fresh, "Two\n")]);

    let now = status(&server);
    assert_eq!(now["conflicts"], json!([removed, RULES]));
    assert_eq!(now["edited"], json!([only_here, WORK]));
    for path in [RULES, WORK, &removed, &only_here] {
        assert_eq!(read(&server, path).unwrap(), "Mine\n");
    }
    assert_eq!(read(&server, &fresh).unwrap(), "Two\n");
    let doctor = String::from_utf8(server.run(&["doctor"]).stdout).unwrap();
    assert!(doctor.contains("agents config discard"), "{doctor}");

    server.fails(&["config", "discard", "identity"], "has no local edit");
    let kept_in = field(&server.json(&["config", "discard", RULES]), "kept_in");
    assert_eq!(fs::read_to_string(format!("{kept_in}/{RULES}")).unwrap(), "Mine\n");
    assert_eq!([RULES, WORK].map(|it| read(&server, it).unwrap()), ["Two\n", "Mine\n"]);
    server.ok(&["config", "discard"]);
    assert_eq!(server.json(&["config", "diff"]), json!([]));
    assert_eq!(files_with(&server.home.join("discarded"), "Mine").len(), 4);
}

#[test]
fn nothing_is_written_or_removed_through_a_link() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    publish(&laptop, &[(RULES, "One\n"), (WORK, "One\n")]);
    status(&server);
    let outside = world.path("outside");
    fs::create_dir(&outside).unwrap();
    for (path, name) in [(RULES, "rules"), ("profiles/work", "work")] {
        fs::rename(server.home.join(path), outside.join(name)).unwrap();
        symlink(outside.join(name), server.home.join(path)).unwrap();
    }
    let (before, added) = (files_in(&outside), "profiles/work/commands/new.md");
    fs::remove_file(laptop.home.join(WORK)).unwrap();
    publish(&laptop, &[(RULES, "Two\n"), (added, "Two\n")]);
    assert_eq!(status(&server)["conflicts"], json!([RULES, added, WORK]));
    assert_eq!(files_in(&outside), before);

    server.ok(&["config", "discard"]);
    assert_eq!(server.json(&["config", "diff"]), json!([]));
    assert_eq!(files_in(&outside), before);
}

#[test]
fn a_snapshot_that_a_crash_left_half_applied_is_not_taken_for_local_edits() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let home = Home::at(server.home.clone());
    let [first, second] = ["One\n", "Two\n"].map(|text| {
        publish(&laptop, &[(RULES, text), (WORK, text)]);
        status(&server);
        Applied::load(&home).unwrap().unwrap()
    });
    server.kill();
    Applied { base: first.base, ..second }.save(&home).unwrap();
    write(&server, WORK, "One\n");
    write(&server, "profiles/work/.incoming", "Tw");

    publish(&laptop, &[(RULES, "Three\n"), (WORK, "Three\n")]);
    assert_eq!(status(&server)["problem"], Value::Null);
    assert_eq!([RULES, WORK].map(|it| read(&server, it).unwrap()), ["Three\n"; 2]);
    assert_eq!(read(&server, "profiles/work/.incoming"), None);
}

#[test]
fn a_rollback_is_a_new_snapshot_with_older_files() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let first = publish(&laptop, &[(RULES, "One\n")]);
    laptop.fails(&["config", "rollback"], "agents config history");
    let second = publish(&laptop, &[(RULES, "Two\n"), (WORK, "Two\n")]);
    status(&server);
    laptop.fails(&["config", "rollback", "nothing"], "no snapshot has an id");

    let third = field(&laptop.json(&["config", "rollback"]), "id");
    for machine in [&laptop, &server] {
        assert_eq!(status(machine)["applied"], *third);
        assert_eq!([RULES, WORK].map(|it| read(machine, it)), [Some("One\n".into()), None]);
    }
    let history = server.json(&["config", "history"]);
    assert_eq!([0, 1, 2].map(|at| field(&history[at], "id")), [third, second.clone(), first]);
    assert_eq!(history[0]["content"], history[2]["content"]);
    assert_eq!(history[0]["supersedes"], json!([second]));
}

#[test]
fn a_fork_waits_for_an_approver_to_merge_it_or_to_choose_a_side() {
    let world = world!();
    let ((_relay, laptop, server), desk) = (world.pair(), world.machine("desk"));
    desk.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    let fork = |on_laptop: &str, on_desk: &str| {
        converge(&[&laptop, &desk, &server]);
        let before = [&desk, &server].map(status)[1]["applied"].clone();
        server.stop();
        desk.ok(&["sync", "pause"]);
        let sides = [publish(&laptop, &[(RULES, on_laptop)]), publish(&desk, &[(RULES, on_desk)])];
        desk.ok(&["sync", "resume"]);
        converge(&[&desk, &laptop]);
        let now = status(&server);
        assert_eq!((&now["state"], &now["applied"]), (&json!("forked"), &before));
        sides
    };
    publish(&laptop, &[(RULES, "One\n")]);

    let [left, right] = fork("Left\n", "Right\n");
    assert_eq!(read(&server, RULES).unwrap(), "One\n");
    assert!(server.ok(&["config", "diff", &left, &right]).contains("-Left\n+Right"));
    write(&laptop, RULES, "Both\n");
    laptop.fails(&["config", "publish"], "--settle");
    let form = String::from_utf8(laptop.run(&["config", "publish", "--settle"]).stderr).unwrap();
    assert!(form.contains("-Left") && form.contains("-Right"), "{form}");
    for machine in [&server, &desk] {
        assert_eq!(status(machine)["state"], "applied");
        assert_eq!(read(machine, RULES).unwrap(), "Both\n");
    }

    let [_, right] = fork("Left again\n", "Right again\n");
    laptop.ok(&["config", "rollback", &right]);
    for machine in [&laptop, &server, &desk] {
        assert_eq!(status(machine)["problem"], Value::Null);
        assert_eq!(read(machine, RULES).unwrap(), "Right again\n");
    }
}

#[test]
fn a_new_machine_applies_nothing_without_the_snapshots_that_its_ticket_names() {
    let world = world!();
    let (_relay, laptop, _server) = world.pair();
    let latest: Digest = publish(&laptop, &[(RULES, "One\n")]).parse().unwrap();
    for (name, withheld) in [("desk", None), ("spare", Some(Digest([7; 32])))] {
        let (newcomer, mut invitation) = (world.machine(name), laptop.spawn(&["node", "invite"]));
        let mut ticket: Ticket = invitation.line().parse().unwrap();
        assert_eq!(ticket.config, [latest]);
        ticket.config.extend(withheld);
        newcomer.ok(&newcomer.enabling(&["--join", &ticket.to_string()]));
        assert!(invitation.succeeds());
        assert_eq!(status(&newcomer)["state"], withheld.map_or("applied", |_| "waiting"));
        assert_eq!(read(&newcomer, RULES).is_some(), withheld.is_none());
    }
}
