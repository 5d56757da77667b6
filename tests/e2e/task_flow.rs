//! A day's work with tasks on one machine.

use agents_harness::{Machine, World, converge, field, world};
use serde_json::{Value, json};

pub(crate) fn lone(world: &World) -> Machine {
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop
}

pub(crate) fn add(machine: &Machine, title: &str, options: &[&str]) -> String {
    field(&machine.json(&[&["task", "add", title], options].concat()), "id")
}

pub(crate) fn each(list: &Value, name: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| field(item, name)).collect()
}

pub(crate) fn titles(machine: &Machine, command: &[&str]) -> Vec<String> {
    each(&machine.json(&[&["task"], command].concat()), "title")
}

#[test]
fn ready_goes_by_priority_and_done_says_what_it_unblocked() {
    let world = world!();
    let laptop = lone(&world);
    let design = add(&laptop, "Design", &[]);
    let order = add(&laptop, "Order", &["--priority", "low"]);
    add(
        &laptop,
        "Build",
        &["--priority", "critical", "--blocked-by", &design, "--blocked-by", &order],
    );
    add(&laptop, "Review", &["--priority", "high", "--blocked-by", &design]);
    add(&laptop, "Ask", &["--status", "waiting"]);
    add(&laptop, "Under way", &["--status", "doing"]);
    assert_eq!(titles(&laptop, &["ready"]), ["Design", "Order"]);
    assert_eq!(titles(&laptop, &["list", "--blocked"]), ["Build", "Review"]);

    assert_eq!(each(&laptop.json(&["task", "done", &design])["unblocked"], "title"), ["Review"]);
    assert!(laptop.ok(&["task", "drop", &order]).contains("Unblocked"));
    assert_eq!(titles(&laptop, &["ready"]), ["Build", "Review"]);

    laptop.ok(&["task", "edit", &design, "--status", "todo"]);
    assert_eq!(titles(&laptop, &["ready"]), ["Design"]);
    for repair in [&["node", "stop"], &["log", "rebuild"]] {
        laptop.ok(repair);
        assert_eq!(titles(&laptop, &["ready"]), ["Design"]);
    }
}

#[test]
fn every_field_is_kept_and_filtered_by() {
    let world = world!();
    let laptop = lone(&world);
    laptop.ok(&["project", "add", "kiln"]);
    let parent = add(&laptop, "Firing", &["--project", "kiln"]);
    let options =
        "--owner Zoë --ref KILN-7 --stage review -l Hot -p high --due 2031-05-04 --remind 2h";
    let options: Vec<_> = options.split(' ').chain(["--parent", &parent]).collect();
    add(&laptop, "Probe", &options);
    add(&laptop, "Other", &["--due", "2031-05-09"]);

    let task = laptop.json(&["task", "show", "kiln-7"]);
    let expected = json!({ "owner": "Zoë", "ref": "KILN-7", "stage": "review", "project": "kiln",
        "priority": "high", "remind": 120, "parent": parent, "labels": ["Hot"] });
    expected.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(task[name], *value));
    for filter in [
        ["--owner", "zoe\u{308}"],
        ["--ref", "kiln-7"],
        ["--stage", "Review"],
        ["--label", "hot"],
        ["--priority", "high"],
        ["--parent", &parent],
        ["--due-by", "2031-05-04"],
    ] {
        assert_eq!(titles(&laptop, &[&["list"], &filter[..]].concat()), ["Probe"], "{filter:?}");
    }
    assert_eq!(titles(&laptop, &["list", "--project", "kiln"]), ["Firing", "Probe"]);
    assert_eq!(titles(&laptop, &["list", "--project", "none"]), ["Other"]);
    assert_eq!(titles(&laptop, &["list", "--due-from", "2031-05-05"]), ["Other"]);

    let cleared = laptop.json(&[
        "task",
        "edit",
        "KILN-7",
        "--owner",
        "none",
        "--due",
        "none",
        "--unlabel",
        "HOT",
    ]);
    assert_eq!(
        (&cleared["owner"], &cleared["due"], &cleared["labels"]),
        (&json!(null), &json!(null), &json!([]))
    );
}

#[test]
fn a_refused_write_creates_nothing() {
    let world = world!();
    let laptop = lone(&world);
    let first = add(&laptop, "First", &["--ref", "A-1"]);
    let second = add(&laptop, "Second", &["--blocked-by", &first, "--parent", &first]);
    let (repo, entries) = (world.repo("app"), laptop.status()["entries"].clone());
    for (command, cause) in [
        (&["add", "x", "--project", "nowhere"][..], "no project"),
        (&["add", "x", "--blocked-by", "ffffffffff"], "no task"),
        (&["add", "x", "--parent", "nothing"], "no task"),
        (&["add", "x", "--link", "nothing"], "no note"),
        (&["add", "x", "--ref", "a-1"], "belongs to"),
        (&["add", "x", "--remind", "1h"], "needs a due day"),
        (&["add", "x", "--due", "today", "--remind", "15"], "30m"),
        (&["edit", "ffffffffff", "--title", "x"], "no task"),
        (&["edit", &first, "--blocked-by", &second], "loop"),
        (&["edit", &first, "--parent", &second], "loop"),
        (&["edit", &first, "--blocked-by", &first], "loop"),
        (&["edit", &first, "--title", "x", "--revision", "00000000"], "no revision"),
        (&["edit", &first, "--find", "absent", "--replace", "x"], "0 times"),
        (&["step", &first, "--check", "1"], "no step"),
        (&["note", "ffffffffff", "x"], "no task"),
        (&["claim", "ffffffffff", "--as", "me"], "no task"),
        (&["attach", &first, "--file", "/dev/null"], "not an ordinary file"),
    ] {
        laptop.fails(&[&["task"], command].concat(), cause);
    }
    // Not even the project of a repository that is met for the first time.
    let mut in_repo = laptop.command(&["task", "add", "x", "--blocked-by", "ffffffffff"]);
    assert!(!in_repo.current_dir(repo.path()).output().unwrap().status.success());
    assert_eq!(laptop.status()["entries"], entries);
}

#[test]
fn an_edit_from_a_stale_revision_merges_or_is_refused() {
    let world = world!();
    let laptop = lone(&world);
    let task = laptop.json(&["task", "add", "Plan", "--body", "One.\n\nTwo.\n"]);
    let (id, seen) = (field(&task, "id"), field(&task, "revision"));
    laptop.ok(&["task", "edit", &id, "--title", "Newer", "--find", "One", "--replace", "First"]);

    let stale = ["task", "edit", &id, "--revision", &seen];
    laptop.fails(&[&stale[..], &["--title", "Older"]].concat(), "`title` was changed");
    laptop
        .fails(&[&stale[..], &["--body", "Uno.\n\nTwo.\n"]].concat(), "the same place in the body");
    let merged =
        laptop.json(&[&stale[..], &["--body", "One.\n\nSecond.\n", "--owner", "me"]].concat());
    assert_eq!(
        (&merged["body"], &merged["title"]),
        (&json!("First.\n\nSecond.\n"), &json!("Newer"))
    );
    assert_eq!(merged["conflicts"], json!([]));

    let history = laptop.json(&["task", "history", &id]);
    assert_eq!(
        each(&history, "summary"),
        ["added title: Plan, body", "changed title: Newer, body", "changed owner: me, body"]
    );
    let then = laptop.json(&["task", "show", &id, "--revision", &field(&history[1], "revision")]);
    assert_eq!(then["body"], "First.\n\nTwo.\n");
    // The revision in which two branches meet can be built on as well.
    let last = laptop.json(&[
        "task",
        "edit",
        &id,
        "--append",
        "Three.",
        "--revision",
        &field(&merged, "revision"),
    ]);
    assert_eq!(last["body"], "First.\n\nSecond.\nThree.\n");
}

#[test]
fn a_monthly_task_comes_back_on_its_day_with_fresh_steps() {
    let world = world!();
    let laptop = lone(&world);
    let options = [
        "--due",
        "2031-01-31 09:00 Europe/Rome",
        "--repeat",
        "monthly",
        "--step",
        "Pay",
        "--ref",
        "rent",
    ];
    let (mut id, mut dues) = (add(&laptop, "Rent", &options), Vec::new());
    for _ in 0..3 {
        laptop.ok(&["task", "step", &id, "--check", "Pay"]);
        let next = laptop.json(&["task", "done", &id, "--note", "Paid"])["next"].take();
        assert_eq!((&next["steps"][0]["done"], &next["log"]), (&json!(false), &json!([])));
        // Finishing it a second time makes no second successor.
        laptop.ok(&["task", "edit", &id, "--status", "todo"]);
        laptop.ok(&["task", "done", &id]);
        id = field(&next, "id");
        dues.push(field(&next, "due"));
    }
    let at_nine = ["02-28T09:00:00+01", "03-31T09:00:00+02", "04-30T09:00:00+02"];
    assert_eq!(dues, at_nine.map(|time| format!("2031-{time}:00[Europe/Rome]")));
    assert_eq!(titles(&laptop, &["list"]), ["Rent"]);
    laptop.ok(&["task", "drop", &id]);
    assert_eq!(titles(&laptop, &["list"]), [""; 0]);
}

#[test]
fn the_brief_names_each_task_once() {
    let world = world!();
    let laptop = lone(&world);
    add(&laptop, "Late", &["--due", "2020-01-01", "--status", "doing"]);
    add(&laptop, "Soon", &["--due", "in 3 days"]);
    add(&laptop, "Busy", &["--status", "doing"]);
    add(&laptop, "Finished", &["--due", "2020-01-01", "--status", "done"]);
    (0..12).for_each(|number| _ = add(&laptop, &format!("Some day {number}"), &[]));

    let brief = laptop.json(&["task", "brief"]);
    let section = |name: &str| each(&brief[name]["tasks"], "title");
    assert_eq!(
        [section("overdue"), section("upcoming"), section("doing")],
        [["Late"], ["Soon"], ["Busy"]]
    );
    assert_eq!((&brief["ready"]["total"], section("ready").len()), (&json!(12), 10));
    assert!(laptop.ok(&["task", "brief"]).contains("and 2 more"));
}

#[test]
fn the_editor_changes_what_was_edited_and_keeps_a_refused_draft() {
    let world = world!();
    let mut laptop = lone(&world);
    let id = add(&laptop, "Plan", &["--body", "One.\n\nTwo.", "-l", "old", "-l", "kept"]);
    let mut edit_with = |script: &str| {
        let editor = format!("sh {}", world.file("my editor.sh", script).replace(' ', "\\ "));
        laptop.env.insert("EDITOR".into(), editor);
        (laptop.run(&["task", "edit", &id]), laptop.json(&["task", "show", &id]))
    };

    let (_, untouched) = edit_with(r#"sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' "$1""#);
    // Someone else changes the task while the editor is open.
    let meanwhile =
        format!("{} task edit {id} --find One --replace First", env!("CARGO_BIN_EXE_agents"));
    let (_, task) = edit_with(&format!(
        "{meanwhile}; sed -i 's/Two/Second/; s/old/new/; s/^due:.*/due: 4 may 2031/' \"$1\""
    ));
    assert_eq!(untouched["created"], untouched["updated"]);
    assert_eq!((&task["body"], &task["due"]), (&json!("First.\n\nSecond."), &json!("2031-05-04")));
    assert_eq!(task["labels"], json!(["kept", "new"]));

    let (refusal, after) =
        edit_with(r#"sed -i 's/^status:.*/status: soon/' "$1"; echo Hours of typing >> "$1""#);
    let said = String::from_utf8(refusal.stderr).unwrap();
    let draft = said.trim().rsplit_once("kept in ").unwrap().1;
    assert!(said.contains("`soon` is no status") && after == task, "{said}");
    assert!(std::fs::read_to_string(draft).unwrap().ends_with("Hours of typing\n"));
}

#[test]
fn an_attached_file_is_fetched_elsewhere_while_its_machine_is_off() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let (id, content) = (add(&laptop, "Scan", &[]), b"\0\xff scanned".repeat(100_000));
    laptop.ok(&["task", "attach", &id, "--file", &world.file("scan.bin", &content)]);
    laptop.ok(&["task", "attach", &id, "https://example.org/a", "--caption", "Source"]);
    converge(&[&laptop, &server]);
    laptop.stop();

    server.ok(&["task", "fetch", &id, "scan.bin"]);
    assert!(std::fs::read(server.user_home.join("scan.bin")).unwrap() == content);
    server.fails(&["task", "fetch", &id, "scan.bin"], "exists");
    let left = server.json(&["task", "edit", &id, "--detach", "scan.bin"])["attachments"].take();
    assert_eq!(
        left,
        json!([{ "target": "https://example.org/a", "caption": "Source", "file": null }])
    );
}

#[test]
fn no_field_can_drive_the_terminal() {
    let world = world!();
    let laptop = lone(&world);
    let evil = "x\x1b[2J\x07\u{9b}\ry";
    let options =
        ["--owner", "--ref", "--stage", "--label", "--step", "--body"].map(|name| [name, evil]);
    let id = add(&laptop, evil, options.as_flattened());
    let blocked = add(&laptop, evil, &["--blocked-by", &id]);
    for command in [
        &["note", &id, evil][..],
        &["attach", &id, evil, "--caption", evil],
        &["claim", &id, "--as", evil],
        &["claim", &id, "--as", "another"],
        &["step", &id, "--check", "1"],
        &["show", &id],
        &["show", &blocked],
        &["history", &id],
        &["list"],
        &["brief"],
        &["done", &id],
    ] {
        let output = laptop
            .command(&[&["task"], command].concat())
            .env("CLICOLOR_FORCE", "1")
            .output()
            .unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(shown.contains("x\\u{1b}[2J"), "{command:?}: {shown}");
        assert!(
            !shown.contains("\x1b[2J") && !shown.contains(['\x07', '\u{9b}', '\r']),
            "{command:?}"
        );
    }
}

#[test]
fn a_name_is_never_taken_for_the_start_of_another_records_id() {
    let world = world!();
    let laptop = lone(&world);
    let (task, note) = (add(&laptop, "Other", &[]), crate::knowledge::add(&laptop, "Other", &[]));
    let name = &task[..2];
    let dropped = add(&laptop, "Ticket", &["--ref", name]);
    laptop.ok(&["task", "drop", name]);
    assert_eq!(laptop.json(&["task", "show", name])["id"], dropped);
    assert_eq!(titles(&laptop, &["list", "--all", "--ref", name]), ["Ticket"]);
    let again = add(&laptop, "Ticket again", &["--ref", name]);
    assert_eq!(laptop.json(&["task", "show", name])["id"], again);

    let titled = crate::knowledge::add(&laptop, &note[..2], &[]);
    assert_eq!(laptop.json(&["knowledge", "show", &note[..2]])["id"], titled);
    let notes = (0..).map(|_| crate::knowledge::add(&laptop, "More", &[]));
    let like_a_label =
        notes.map(|id| id[..3].to_uppercase()).find(|it| it.contains(char::is_alphabetic));
    laptop.fails(&["knowledge", "deprecate", &like_a_label.unwrap()], "no note");
}

#[test]
fn a_task_cannot_grow_too_large_to_repeat() {
    let world = world!();
    let laptop = lone(&world);
    let id = add(&laptop, "Stocktake", &["--repeat", "monthly"]);
    let add_steps = [&["task", "step", &id][..], &["Count"; 600]].concat();
    laptop.ok(&add_steps);
    laptop.fails(&add_steps, "1,000 steps");
    assert_eq!(laptop.json(&["task", "done", &id])["next"]["steps"].as_array().unwrap().len(), 600);
}
