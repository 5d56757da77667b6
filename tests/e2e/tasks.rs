use agents_harness::{converge, field, world};
use serde_json::json;

#[test]
fn offline_edits_of_one_task_merge_and_a_field_set_twice_is_a_conflict() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let body = "First paragraph.\n\nSecond paragraph.\n\nThird paragraph.\n";
    let id = field(&laptop.json(&["task", "add", "Plan", "--body", body, "--label", "old"]), "id");
    converge(&[&laptop, &server]);

    for machine in [&laptop, &server] {
        machine.ok(&["sync", "pause"]);
    }
    let (at_start, at_end) =
        (body.replace("First", "Première ☕"), body.replace("Third paragraph.", "Third, longer."));
    laptop.ok(&[
        "task", "edit", &id, "--title", "Plan A", "--status", "doing", "--label", "left", "--body",
        &at_start,
    ]);
    server.ok(&[
        "task",
        "edit",
        &id,
        "--title",
        "Plan B",
        "--due",
        "2031-05-04",
        "--unlabel",
        "old",
        "--body",
        &at_end,
    ]);
    assert_ne!(laptop.status()["digest"], server.status()["digest"]);
    for machine in [&laptop, &server] {
        machine.ok(&["sync", "resume"]);
    }
    converge(&[&laptop, &server]);

    let task = laptop.json(&["task", "show", &id]);
    assert_eq!(task, server.json(&["task", "show", &id[..5]]));
    assert_eq!(task["body"], "Première ☕ paragraph.\n\nSecond paragraph.\n\nThird, longer.\n");
    assert_eq!(
        (&task["status"], &task["due"], &task["labels"]),
        (&json!("doing"), &json!("2031-05-04"), &json!(["left"]))
    );
    let loser = if task["title"] == "Plan A" { "Plan B" } else { "Plan A" };
    assert_eq!(task["conflicts"], json!([{ "field": "title", "values": [task["title"], loser] }]));

    server.ok(&["task", "edit", &id, "--title", "Plan C"]);
    converge(&[&server, &laptop]);
    assert_eq!(laptop.json(&["task", "show", &id])["conflicts"], json!([]));
}

#[test]
fn a_lone_machine_lists_filters_and_keeps_its_tasks() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop.ok(&["task", "add", "First", "--label", "home"]);
    let second = laptop.add_task("Second");
    laptop.ok(&["task", "add", "Third", "--label", "home"]);
    assert_eq!(laptop.json(&["task", "done", &second])["status"], "done");

    let listed = |options: &[&str]| -> Vec<_> {
        laptop
            .json(&[&["task", "list"], options].concat())
            .as_array()
            .unwrap()
            .iter()
            .map(|task| field(task, "title"))
            .collect()
    };
    assert_eq!(listed(&[]), ["First", "Third"]);
    assert_eq!(listed(&["--all"]), ["First", "Second", "Third"]);
    assert_eq!(listed(&["--label", "home", "--limit", "1"]), ["First"]);

    let before = laptop.status();
    laptop.stop();
    laptop.ok(&["log", "rebuild"]);
    let after = laptop.status();
    assert_eq!((&before["digest"], &before["entries"]), (&after["digest"], &after["entries"]));
    assert_ne!(before["pid"], after["pid"]);
}

#[test]
fn text_is_taken_as_people_save_it_and_cannot_drive_the_terminal() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let utf16: Vec<_> = "\u{feff}- café".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in ["- café".as_bytes(), "\u{feff}- café".as_bytes(), &utf16] {
        let task: serde_json::Value = serde_json::from_slice(
            &laptop.feed(&["task", "add", "x", "--body", "-", "--json"], input).stdout,
        )
        .unwrap();
        assert_eq!(task["body"], "- café");
    }
    let id =
        field(&laptop.json(&["task", "add", "a\x1b]0;b\x07\tc", "--body", "\x1b[2Jd\re"]), "id");
    let shown = [
        laptop.ok(&["task", "list"]),
        laptop.ok(&["task", "show", &id]),
        laptop.ok(&["log", "show"]),
    ]
    .concat();
    assert!(
        !shown.contains(['\x1b', '\x07', '\r'])
            && shown.contains(r"a\u{1b}]0;b\u{7}\tc")
            && shown.contains(r"\u{1b}[2Jd\re"),
        "{shown}"
    );
}

#[test]
fn many_commands_at_once_start_one_daemon_and_lose_no_write() {
    let world = world!();
    let mut laptop = world.machine("laptop");
    laptop.home = laptop.home.join("a-path-too-long-for-a-socket-address-".repeat(4));
    laptop.enable(None);
    laptop.stop();
    let titles: Vec<_> = (10..30).map(|number| number.to_string()).collect();
    std::thread::scope(|scope| {
        titles.iter().for_each(|title| _ = scope.spawn(|| laptop.add_task(title)))
    });
    assert_eq!(laptop.titles(), titles);
}

#[test]
fn the_history_says_who_changed_what() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let id = laptop.add_task("Water the plants");
    laptop.add_task("Another");
    converge(&[&laptop, &server]);
    server.ok(&["task", "done", &id]);
    converge(&[&server, &laptop]);
    let history = laptop.json(&["log", "show", &id]);
    let history: Vec<_> = history
        .as_array()
        .unwrap()
        .iter()
        .map(|line| format!("{} {}", field(line, "node"), field(line, "summary")))
        .collect();
    assert_eq!(history, ["laptop added title: Water the plants", "server changed status: done"]);
}
