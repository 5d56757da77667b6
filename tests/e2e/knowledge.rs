//! Notes, from adding them to erasing them.

mod compress;
mod confirm;
mod merges;

use agents_harness::{Machine, World, converge, field, files_with, world};
use serde_json::{Value, json};

use crate::projects::{enter, unrelated};

/// An enabled machine with no relay.
pub(crate) fn alone(world: &World) -> Machine {
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop
}

/// Adds a note and returns its id.
#[track_caller]
pub(crate) fn add(machine: &Machine, title: &str, options: &[&str]) -> String {
    field(&machine.json(&[&["knowledge", "add", title], options].concat()), "id")
}

pub(crate) fn titles(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|record| field(record, "title")).collect()
}

#[track_caller]
fn show(machine: &Machine, name: &str) -> Value {
    machine.json(&["knowledge", "show", name])
}

fn list(machine: &Machine, options: &[&str]) -> Vec<String> {
    titles(&machine.json(&[&["knowledge", "list"], options].concat()))
}

/// Checks the fields that `expected` has.
#[track_caller]
fn has(note: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&note[name], value, "{name} in {note}");
    }
}

/// `relation: title` for each of a note's relations.
fn related(note: &Value) -> Vec<String> {
    let line = |other| format!("{}: {}", field(other, "relation"), field(other, "title"));
    note["related"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_note_keeps_every_field_and_is_listed_by_each() {
    let world = world!();
    let mut laptop = alone(&world);
    let plain = show(&laptop, &add(&laptop, "Plain", &[]));
    has(
        &plain,
        json!({ "type": "memory", "scope": "default", "authority": "user", "confirmed": false }),
    );
    enter(&mut laptop, unrelated(&world, "kiln").path());
    let options = "--type=convention --authority=inferred --source=README --recall=always \
        --tag=units --tag=Probe --path=src/** --body=-40";
    let id = add(&laptop, "Use Celsius", &Vec::from_iter(options.split(' ')));
    has(
        &show(&laptop, &id[..6]),
        json!({
            "title": "Use Celsius", "body": "-40", "type": "convention", "scope": "project",
            "project": "kiln", "authority": "inferred", "source": "README", "recall": "always",
            "tags": ["Probe", "units"], "paths": ["src/**"], "status": "active", "machine": "laptop",
        }),
    );
    for filter in ["--type=convention", "--scope=project", "--project=.", "--tag=probe"] {
        assert_eq!(list(&laptop, &[filter]), ["Use Celsius"], "{filter}");
    }
    for filter in ["--project=none", "--limit=1"] {
        assert_eq!(list(&laptop, &[filter]), ["Plain"], "{filter}");
    }
    assert_eq!(laptop.json(&["knowledge", "list"])[1]["body"], "-40");
    let row = format!("{id:.8} convention in kiln inferred,always Use Celsius");
    let table = laptop.ok(&["knowledge", "list"]);
    assert!(Vec::from_iter(table.split_whitespace()).join(" ").ends_with(&row), "{table}");
}

#[test]
fn an_amendment_from_an_old_revision_merges_or_is_refused_and_history_keeps_each() {
    let world = world!();
    let laptop = alone(&world);
    let id = add(&laptop, "Firing", &["--body", "Ramp slowly.\n\nHold.\n", "--tag=a", "--path=x"]);
    let first = field(&show(&laptop, &id), "revision");
    let amend = |options: &[&str]| laptop.json(&[&["knowledge", "edit", &id], options].concat());
    amend(&["--title=Bisque", "--find=slowly", "--replace=fast", "--untag=A", "--remove-path=x"]);
    let merged = amend(&["--revision", &first, "--body", "Ramp slowly.\n\nHold.\nCool.\n"]);
    has(&merged, json!({ "body": "Ramp fast.\n\nHold.\nCool.\n", "tags": [], "paths": [] }));
    laptop
        .fails(&["knowledge", "amend", &id, "--revision", &first, "--title=Other"], "was changed");

    assert_eq!(laptop.json(&["knowledge", "history", &id]).as_array().unwrap().len(), 3);
    assert_eq!(laptop.json(&["knowledge", "show", &id, "--revision", &first])["title"], "Firing");
}

#[test]
fn with_no_options_a_note_is_amended_in_the_editor() {
    let world = world!();
    let mut laptop = alone(&world);
    let id = add(&laptop, "Firing", &["--body=Ramp slowly.", "--tag=old", "--path=*.{c,h}"]);
    let before = show(&laptop, &id);
    laptop.env.insert("EDITOR".into(), "true".into());
    laptop.ok(&["knowledge", "amend", &id]);
    assert_eq!(show(&laptop, &id), before);

    let script = "s/slowly/fast/; s/memory/rule/; s/tags: old/tags: new/; /^paths/s|$| docs/*.md|";
    laptop.env.insert("EDITOR".into(), format!("sed -i '{script}'"));
    has(
        &laptop.json(&["knowledge", "amend", &id]),
        json!({ "body": "Ramp fast.", "type": "rule", "tags": ["new"], "paths": ["*.{c,h}", "docs/*.md"] }),
    );
    laptop.env.insert("EDITOR".into(), "sed -i s/rule/law/".into());
    laptop.fails(&["knowledge", "amend", &id], "your text is kept in");
}

#[test]
fn retired_notes_keep_their_text_name_their_replacements_and_can_come_back() {
    let world = world!();
    let laptop = alone(&world);
    let old =
        add(&laptop, "Cone 6", &["--type=rule", "--tag=heat", "--recall=always", "-b", "1220"]);
    let new = laptop.json(&["knowledge", "supersede", &old, "Cone 7", "--reason", "new clay"]);
    has(&new, json!({ "type": "rule", "tags": ["heat"], "recall": "always", "body": "" }));
    has(
        &show(&laptop, &old),
        json!({ "status": "superseded", "reason": "new clay", "body": "1220", "replaced_by": [new["id"]] }),
    );
    laptop.fails(&["knowledge", "supersede", "Cone 7", "--by", &old], "is superseded");
    laptop.fails(&["knowledge", "supersede", "Cone 7", "--by", "Cone 7"], "loop");

    for title in ["Again", "Once more", "Guess", "Stale"] {
        add(&laptop, title, &[]);
    }
    let entries = laptop.status()["entries"].clone();
    laptop.fails(&["knowledge", "archive", "Again", "Missing", "--into", "Cone 7"], "no note");
    laptop.fails(&["knowledge", "archive", "Again", "--into", &old], "is superseded");
    laptop.fails(
        &["knowledge", "add", "Fix", "--supersedes=Guess", "--supersedes=Missing"],
        "no note",
    );
    assert_eq!(laptop.status()["entries"], entries);

    laptop.ok(&["knowledge", "archive", "Again", "Once more", "--into", "Cone 7"]);
    laptop.ok(&["knowledge", "supersede", "Guess", "--by", "Cone 7"]);
    laptop.ok(&["knowledge", "deprecate", "Stale"]);
    assert_eq!((list(&laptop, &[]), list(&laptop, &["--all"]).len()), (vec!["Cone 7".into()], 6));
    assert_eq!(related(&show(&laptop, "Cone 7")).len(), 4);
    laptop.ok(&["knowledge", "restore", &old]);
    has(&show(&laptop, &old), json!({ "status": "active", "reason": null, "replaced_by": [] }));
}

#[test]
fn findings_are_labelled_within_their_project_and_keep_their_label() {
    let world = world!();
    let mut laptop = alone(&world);
    let label = |machine: &Machine, title, severity| {
        show(machine, &add(machine, title, &["--severity", severity]))["finding"].clone()
    };
    enter(&mut laptop, unrelated(&world, "glaze").path());
    assert_eq!(label(&laptop, "Crazing", "high"), "H1");
    enter(&mut laptop, unrelated(&world, "kiln").path());
    assert_eq!(label(&laptop, "Overheats", "high"), "H1");
    assert_eq!(label(&laptop, "Typo", "low"), "L1");
    let fixed = laptop.json(&["knowledge", "resolve", "h1", "--reason", "new relay"]);
    has(&fixed, json!({ "title": "Overheats", "state": "fixed", "reason": "new relay" }));
    assert_eq!(label(&laptop, "Sparks", "high"), "H2");
    assert_eq!(list(&laptop, &["--state=open", "--severity=high"]), ["Crazing", "Sparks"]);
    has(
        &laptop.json(&["knowledge", "resolve", "H1", "open"]),
        json!({ "state": "open", "reason": null }),
    );
    has(&laptop.json(&["knowledge", "amend", "H2", "--severity=low"]), json!({ "finding": "H2" }));

    laptop.fails(&["knowledge", "amend", "L1", "--type=rule"], "stays a review");
    laptop.fails(&["knowledge", "add", "Odd", "--type=rule", "--severity=low"], "only a review");
    let rule = laptop.json(&["knowledge", "supersede", "L1", "Check spelling", "--type=rule"]);
    has(&rule, json!({ "finding": null, "severity": null }));
    laptop.fails(&["knowledge", "resolve", "Check spelling"], "no finding");
}

#[test]
fn links_lead_both_ways_by_title_or_id_but_not_out_of_code() {
    let world = world!();
    let laptop = alone(&world);
    let (_, cones) = (add(&laptop, "Café glaze", &[]), add(&laptop, "Cones", &[]));
    let body = format!("See [[CAFÉ glaze|this]], [[{cones:.8}]] and [[Nothing]]; not `[[Code]]`.");
    let note = show(&laptop, &add(&laptop, "Index", &["--body", &body]));
    let mut links = related(&note);
    links.sort();
    assert_eq!(links, ["links_to: Café glaze", "links_to: Cones"]);
    assert_eq!(note["dead_links"], json!(["Nothing"]));
    for title in ["Café glaze", "Cones"] {
        assert_eq!(related(&show(&laptop, title)), ["linked_from: Index"]);
    }
}

#[test]
fn a_body_of_one_mebibyte_is_kept_and_a_longer_one_is_refused() {
    let world = world!();
    let (laptop, body) = (alone(&world), "x".repeat(1 << 20));
    let adding = ["knowledge", "add", "Large", "--body", "-"];
    for too_long in [format!("{body}x"), body.repeat(3)] {
        let refused = laptop.feed(&adding, too_long.as_bytes());
        assert!(
            !refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("1 MiB")
        );
    }
    assert!(laptop.feed(&adding, body.as_bytes()).status.success());
    laptop.fails(&["knowledge", "amend", "Large", "--append", "x"], "1 MiB");
    laptop.fails(&["knowledge", "add", "-", "--body", "-"], "cannot both");
    assert!(show(&laptop, "Large")["body"] == body && list(&laptop, &[]).len() == 1);
}

#[test]
fn control_characters_in_any_field_are_shown_and_drive_nothing() {
    let world = world!();
    let (mut laptop, evil) = (alone(&world), "a\x1b]0;x\x07\x1b[2J\u{9b}\r\u{202e}z");
    // With colour on, nothing on the way out strips an escape sequence.
    laptop.env.insert("CLICOLOR_FORCE".into(), "1".into());
    laptop.ok(&["project", "add", evil, "-d", evil, "--language", evil, "--check", evil]);
    let (body, path) = (format!("{evil} [[a\x07z]]"), evil.replace('[', ""));
    let options = ["-b", &body, "-p", evil, "--source", evil, "--tag", evil, "--path", &path];
    let id = add(&laptop, evil, &options);
    for args in [
        &[&["knowledge", "add", evil], &options[..]].concat()[..],
        &["knowledge", "confirm", &id],
        &["knowledge", "list"],
        &["knowledge", "compress", "--dry-run", "-p", evil],
        &["context", "-p", evil],
        &["knowledge", "supersede", &id, evil, "--reason", evil],
        &["knowledge", "show", &id],
        &["knowledge", "history", &id],
        &["knowledge", "restore", &id],
        &["knowledge", "show", evil],
        &["project", "show", evil],
        &["project", "list"],
    ] {
        let output = laptop.run(args);
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let is_raw =
            ["\x1b]", "\x1b[2J", "\x07", "\u{9b}", "\r", "\u{202e}"].map(|it| said.contains(it));
        assert!(said.contains("\\u{1b}]0;x") && !is_raw.contains(&true), "{args:?}: {said:?}");
    }
}

#[test]
fn an_erased_note_leaves_every_machine_and_the_notes_that_named_it_stay() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let old = add(&laptop, "Old", &[]);
    let leaked = add(&laptop, "Leaked", &["--body", "it is swordfish", "--supersedes", &old]);
    converge(&[&laptop, &server]);
    assert!(server.ok(&["context", "swordfish"]).contains("it is swordfish"));
    laptop.ok(&["erase", &leaked, "--yes"]);
    converge(&[&laptop, &server]);
    for machine in [&laptop, &server] {
        assert_eq!(list(machine, &["--all"]), ["Old"]);
        assert_eq!(related(&show(machine, &old)), [""; 0]);
        assert!(!machine.ok(&["context", "swordfish"]).contains("swordfish"));
        machine.stop();
        assert_eq!(files_with(&machine.home, "swordfish").first(), None);
    }
}
