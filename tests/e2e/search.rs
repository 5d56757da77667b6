use agents_harness::{Machine, World, converge, eventually, field, files_in, files_with, world};
use serde_json::json;

fn laptop(world: &World) -> Machine {
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop
}

fn add_note(machine: &Machine, title: &str, body: &str) -> String {
    field(&machine.json(&["knowledge", "add", title, "--body", body]), "id")
}

fn titles(machine: &Machine, command: &[&str]) -> Vec<String> {
    machine.json(command).as_array().unwrap().iter().map(|hit| field(hit, "title")).collect()
}

fn found(machine: &Machine, args: &[&str]) -> Vec<String> {
    titles(machine, &[&["search"], args].concat())
}

#[test]
fn one_search_ranks_tasks_and_notes_and_sees_each_write_at_once() {
    let world = world!();
    let laptop = laptop(&world);
    assert_eq!(laptop.ok(&["search", "cafe"]), "Nothing has any of those words.\n");
    let note = add_note(&laptop, "Lunch", "The Café opens at noon. 数据库迁移");
    let hit = json!({
        "id": note, "kind": "knowledge", "title": "Lunch", "status": "active",
        "snippet": "The Café opens at noon. 数据库迁移", "matches": [{ "start": 4, "end": 9 }],
    });
    assert_eq!(laptop.json(&["search", "CAFE"]), json!([hit]));
    assert_eq!(found(&laptop, &["迁移"]), ["Lunch"]);

    let task = laptop.add_task("Paint the cafes");
    assert_eq!(found(&laptop, &["cafe"]), ["Paint the cafes", "Lunch"]);
    assert_eq!(found(&laptop, &["cafe", "--limit", "1"]), ["Paint the cafes"]);
    assert_eq!(found(&laptop, &["cafe", "noon"]), ["Lunch"]);
    assert_eq!(found(&laptop, &["cafe", "--kind", "task"]), ["Paint the cafes"]);
    assert_eq!(titles(&laptop, &["knowledge", "search", "cafe"]), ["Lunch"]);

    laptop.ok(&["task", "edit", &task, "--title", "Paint the shed"]);
    laptop.ok(&["task", "done", &task]);
    assert_eq!(laptop.json(&["search", "shed"])[0]["status"], "done");
    laptop.ok(&["knowledge", "deprecate", &note]);
    assert_eq!(found(&laptop, &["cafe"]), [""; 0]);
    assert_eq!(found(&laptop, &["cafe", "--all"]), ["Lunch"]);
}

#[test]
fn a_search_narrows_to_a_project_and_a_context_to_what_applies() {
    let world = world!();
    let laptop = laptop(&world);
    laptop.ok(&["project", "add", "kiln"]);
    laptop.ok(&["knowledge", "add", "Glaze inside", "--body", "x", "--project", "kiln"]);
    laptop.ok(&["task", "add", "Glaze outside", "--project", "none"]);
    laptop.ok(&["knowledge", "add", "Clay", "--body", "x", "--project", "kiln"]);
    assert_eq!(found(&laptop, &["glaze", "--project", "kiln"]), ["Glaze inside"]);
    assert_eq!(found(&laptop, &["glaze", "--project", "none"]), ["Glaze outside"]);
    laptop.fails(&["search", "glaze", "--project", "nowhere"], "nowhere");

    let context = |project| laptop.ok(&["context", "how to glaze", "--project", project]);
    assert!(context("kiln").contains("Glaze inside") && !context("kiln").contains("Clay"));
    assert!(!context("none").contains("Glaze"));
}

#[test]
fn no_query_is_a_syntax_error_and_no_hit_drives_the_terminal() {
    let world = world!();
    let laptop = laptop(&world);
    add_note(&laptop, "Bell", "ring \u{1b}]0;owned\u{7} twice");
    for query in ["ring AND (", "title:ring^2", "\"ring", "+ring -twice*", "ring\\ [a TO"] {
        assert_eq!(found(&laptop, &[query]), ["Bell"], "{query}");
    }
    for query in ["", "\"\"", "*"] {
        assert_eq!(found(&laptop, &[query]), [""; 0], "{query}");
    }
    let shown = laptop.ok(&["search", "ring"]);
    assert!(shown.contains("owned") && !shown.contains(['\u{1b}', '\u{7}']), "{shown:?}");
    laptop.fails(&["search", &"a".repeat(1001)], "the limit is 1000");
}

#[test]
fn the_index_outlasts_a_clean_stop_and_is_rebuilt_after_anything_else() {
    let world = world!();
    let laptop = laptop(&world);
    let dir = laptop.space_dir().join("search");
    let segments = || {
        let files = files_in(&dir).into_iter().map(|(path, _)| path);
        files.filter(|path| path.extension().is_some_and(|it| it == "idx")).collect::<Vec<_>>()
    };
    let mut count = 0;
    let mut add_and_find = || {
        count += 1;
        laptop.add_task("heron");
        assert_eq!(found(&laptop, &["heron"]).len(), count);
    };
    laptop.add_task("other");
    assert!(!dir.exists(), "nothing is indexed until someone searches");
    add_and_find();
    laptop.stop();
    let saved = segments();
    laptop.add_task("in a run without a search");
    laptop.stop();
    add_and_find();
    assert!(saved.len() == 1 && segments() == saved);

    laptop.kill();
    add_and_find();
    laptop.ok(&["log", "rebuild"]);
    add_and_find();
    laptop.stop();
    std::fs::write(&segments()[0], "damaged").unwrap();
    add_and_find();

    // Where no folder can be made, the index lives in memory.
    laptop.stop();
    std::fs::remove_dir_all(&dir).unwrap();
    std::fs::write(&dir, "").unwrap();
    add_and_find();
    add_and_find();
}

#[test]
fn an_erasure_takes_the_index_along_on_every_machine_without_another_search() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    add_note(&laptop, "Stays", "the password is in the vault");
    let leaked =
        field(&laptop.json(&["task", "add", "Leaked", "--body", "password swordfish"]), "id");
    converge(&[&laptop, &server]);
    for machine in [&laptop, &server] {
        assert_eq!(found(machine, &["swordfish"]), ["Leaked"]);
        machine.stop();
        // Terms are stored compressed, so a scan for the word would pass whatever happened.
        assert!(!files_in(&machine.space_dir().join("search")).is_empty());
    }
    assert_eq!(found(&laptop, &["swordfish"]), ["Leaked"]);

    laptop.ok(&["erase", &leaked, "--yes"]);
    converge(&[&laptop, &server]);
    for machine in [&laptop, &server] {
        eventually("the index is gone", || {
            (!machine.space_dir().join("search").exists()).then_some(())
        });
        assert_eq!(found(machine, &["password swordfish"]), ["Stays"]);
        machine.stop();
        assert_eq!(files_with(&machine.home, "swordfish").first(), None);
    }
}
