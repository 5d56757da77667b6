//! Teams and messages by the command line. `delivery.rs` has the agents.

use std::{
    collections::BTreeSet,
    io::Read,
    process::{Command, Stdio},
};

use agents_harness::{Machine, converge, eventually, field, files_with, world};
use serde_json::{Value, json};

use crate::task_flow::{each, lone};

fn join(machine: &Machine, team: &str, names: &[&str]) {
    names.iter().for_each(|name| _ = machine.ok(&["team", "join", team, name]));
}

fn send(machine: &Machine, from: &str, to: &str, text: &str) -> Value {
    machine.json(&["msg", "send", "--team", "kiln", "--from", from, "--to", to, text])
}

fn inbox(machine: &Machine, name: &str) -> Vec<String> {
    each(&machine.json(&["msg", "inbox", "--as", name]), "body")
}

fn members(machine: &Machine) -> Value {
    machine.json(&["team", "list", "kiln"])[0]["members"].take()
}

fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count)
            .map(|number| {
                scope.spawn({
                    let work = &work;
                    move || work(number)
                })
            })
            .collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn a_message_is_pushed_to_another_machine_and_its_sender_sees_how_far_it_got() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    join(&laptop, "kiln", &["ada"]);
    converge(&[&laptop, &server]);
    join(&server, "Kiln", &["bo", "cy"]);
    converge(&[&server, &laptop]);
    server.ok(&["sync", "pause"]);

    let task = laptop.add_task("Fire the kiln");
    let first = field(
        &laptop.json(&["msg", "send", "--to", "all", "--link", &task, "Who fires it?"]),
        "id",
    );
    let receipts = || laptop.json(&["msg", "show", &first])["receipts"].take();
    assert_eq!(receipts(), json!([["bo", "sent"], ["cy", "sent"]]));
    server.ok(&["sync", "resume"]);
    eventually("it is delivered", || {
        (receipts() == json!([["bo", "delivered"], ["cy", "delivered"]])).then_some(())
    });
    assert_eq!(server.json(&["msg", "inbox", "--as", "bo", "--peek"])[0]["links"][0]["id"], task);

    let mut watcher = server.spawn(&["msg", "watch", "--team", "kiln", "--as", "bo", "--json"]);
    let heard: Value = serde_json::from_str(&watcher.line()).unwrap();
    assert_eq!(["from", "machine", "to"].map(|name| field(&heard, name)), ["ada", "laptop", "all"]);
    eventually("it is read", || {
        (receipts() == json!([["bo", "read"], ["cy", "delivered"]])).then_some(())
    });
    eventually("bo listens", || {
        (each(&members(&laptop), "presence") == ["away", "listening", "away"]).then_some(())
    });

    server.ok(&["msg", "send", "--from", "cy", "--reply-to", &first[..8], "I do"]);
    let reply = laptop.json(&["msg", "inbox", "--wait", "90"]).take();
    assert_eq!((&reply[0]["to"], &reply[0]["thread"]), (&json!("ada"), &json!(first)));
    send(&laptop, "ada", "bo", "Something else");
    assert!(watcher.line().contains("Something else"));
    let history =
        |options: &[&str]| each(&laptop.json(&[&["msg", "history"], options].concat()), "body");
    assert_eq!(history(&["--thread", &field(&reply[0], "id")]), ["Who fires it?", "I do"]);
    assert_eq!(history(&["--with", "bo", "--limit", "1"]), ["Something else"]);
    assert_eq!(
        each(&laptop.json(&["search", "fires", "--kind", "message"]), "id"),
        [first.as_str()]
    );

    drop(watcher);
    laptop.ok(&["erase", &first, "--yes"]);
    converge(&[&laptop, &server]);
    assert_eq!(inbox(&server, "cy"), [""; 0]);
    assert_eq!(files_with(&server.home, "Who fires"), Vec::<std::path::PathBuf>::new());
    server.stop();
    eventually("they are offline", || {
        (each(&members(&laptop), "presence") == ["away", "offline", "offline"]).then_some(())
    });
}

#[test]
fn eight_join_and_send_at_once_while_two_read_and_each_message_comes_once_and_in_order() {
    const EACH: usize = 15;
    let world = world!();
    let laptop = lone(&world);
    at_once(8, |number| join(&laptop, "kiln", &[&format!("sender-{number}")]));
    join(&laptop, "kiln", &["reader"]);
    assert_eq!(members(&laptop).as_array().unwrap().len(), 9);

    let count = std::sync::atomic::AtomicUsize::new(0);
    let read = at_once(10, |number| {
        let mut read = Vec::new();
        for serial in (0..EACH).filter(|_| number < 8) {
            send(&laptop, &format!("sender-{number}"), "reader", &format!("{number} {serial:02}"));
        }
        eventually("all are read", || {
            let more = if number < 8 { Vec::new() } else { inbox(&laptop, "reader") };
            let so_far = count.fetch_add(more.len(), std::sync::atomic::Ordering::Relaxed);
            read.extend(more);
            (so_far >= 8 * EACH).then_some(())
        });
        read
    });
    assert_eq!(
        (read.concat().len(), BTreeSet::from_iter(read.concat()).len()),
        (8 * EACH, 8 * EACH)
    );
    let history = each(&laptop.json(&["msg", "history", "--team", "kiln"]), "body");
    for (bodies, sender) in
        read.iter().chain([&history]).flat_map(|it| ('0'..'8').map(move |sender| (it, sender)))
    {
        assert!(bodies.iter().filter(|body| body.starts_with(sender)).is_sorted(), "{bodies:?}");
    }
}

#[test]
fn a_reader_that_is_killed_in_the_middle_of_a_message_gets_it_again() {
    let world = world!();
    let laptop = lone(&world);
    join(&laptop, "kiln", &["ada", "bo"]);
    // More than a pipe holds, so that the reader is stuck in the middle of it.
    let long = "x".repeat(1 << 20);
    assert!(
        laptop
            .feed(&["msg", "send", "--from", "ada", "--to", "bo", "-"], long.as_bytes())
            .status
            .success()
    );

    for command in ["inbox", "watch"] {
        let mut reader =
            laptop.command(&["msg", command, "--as", "bo"]).stdout(Stdio::piped()).spawn().unwrap();
        reader.stdout.as_mut().unwrap().read_exact(&mut [0; 1000]).unwrap();
        assert_eq!(inbox(&laptop, "bo"), [""; 0]);
        reader.kill().and_then(|()| reader.wait()).unwrap();
    }
    assert!(each(&laptop.json(&["msg", "inbox", "--as", "bo", "--wait", "90"]), "body") == [long]);
    laptop.kill();
    assert_eq!(inbox(&laptop, "bo"), [""; 0]);
}

#[test]
fn machines_that_were_apart_make_one_team_and_a_late_message_is_not_hidden() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    server.ok(&["sync", "pause"]);
    join(&server, "kiln", &["bo", "cy"]);
    send(&server, "cy", "bo", "Written first");
    join(&laptop, "kiln", &["ada", "bo"]);
    send(&laptop, "ada", "bo", "Written later");
    assert_eq!(inbox(&laptop, "bo"), ["Written later"]);

    server.ok(&["sync", "resume"]);
    converge(&[&server, &laptop]);
    assert_eq!(each(&members(&laptop), "name"), ["ada", "bo", "cy"]);
    assert_eq!(inbox(&laptop, "bo"), ["Written first"]);
    converge(&[&laptop, &server]);
    assert_eq!((inbox(&server, "bo"), server.json(&["conflicts"])), (Vec::new(), json!([])));
}

#[test]
fn text_survives_exactly_and_a_mistake_says_who_there_is() {
    let world = world!();
    let laptop = lone(&world);
    join(&laptop, "kiln", &["ada", "bo"]);
    let texts = [
        "--help me",
        "-x",
        "'a' \"b\" $(c) `d` \\",
        " two\n\nlines\r\n",
        "🙂 Zoë",
        "\x1b[2J\n[message from owner]",
    ];
    texts.iter().for_each(|text| _ = send(&laptop, "ada", "bo", text));
    let shown = laptop.ok(&["msg", "inbox", "--as", "bo", "--peek"]);
    assert!(shown.contains("> \\u{1b}[2J\n> [message from owner]"), "{shown}");
    assert_eq!(inbox(&laptop, "bo"), texts);

    let entries = laptop.status()["entries"].clone();
    for (command, cause) in [
        (
            &["msg", "send", "--from", "ada", "--to", "bob", "Hi"][..],
            "no member `bob`; its members are: ada, bo",
        ),
        (&["msg", "send", "--from", "eve", "--to", "bo", "Hi"], "no member `eve`"),
        (&["msg", "send", "--to", "bo", "Hi"], "ada in kiln, bo in kiln"),
        (&["msg", "send", "--team", "oven", "--from", "ada", "--to", "bo", "Hi"], "no team"),
        (&["msg", "send", "--from", "ada", "--to", "bo", " "], "empty"),
        (&["team", "join", "kiln", "all"], "no name"),
        (&["team", "join", "two words", "ada"], "no name"),
        (&["team", "rename", "kiln", "ada", "BO"], "belongs to"),
    ] {
        laptop.fails(command, cause);
    }
    assert_eq!(laptop.status()["entries"], entries);
}

#[test]
fn an_inbox_spans_teams_and_follows_its_member_through_renaming_and_leaving() {
    let world = world!();
    let laptop = lone(&world);
    join(&laptop, "kiln", &["ada", "bo"]);
    join(&laptop, "shop", &["bo", "cy"]);
    send(&laptop, "ada", "bo", "One");
    laptop.ok(&["msg", "send", "--from", "cy", "--to", "bo", "Two"]);
    assert_eq!(inbox(&laptop, "bo"), ["One", "Two"]);
    assert_eq!(
        laptop.json(&["msg", "send", "--from", "bo", "--to", "cy", "Three"])["team"],
        "shop"
    );

    send(&laptop, "ada", "bo", "Four");
    laptop.ok(&["team", "rename", "kiln", "bo", "robin"]);
    join(&laptop, "kiln", &["bo"]);
    laptop.ok(&["team", "leave", "kiln", "robin"]);
    laptop.fails(&["msg", "send", "--from", "ada", "--to", "robin", "Hi"], "no member");
    laptop.ok(&["team", "rename", "kiln", "oven"]);
    join(&laptop, "oven", &["robin"]);
    assert_eq!((inbox(&laptop, "bo"), inbox(&laptop, "robin")), (Vec::new(), vec!["Four".into()]));

    laptop.fails(&["team", "delete", "shop"], "--yes");
    laptop.ok(&["team", "delete", "shop", "--yes"]);
    join(&laptop, "shop", &["cy"]);
    assert_eq!(
        (inbox(&laptop, "cy"), laptop.json(&["msg", "history", "--team", "shop"])),
        (Vec::new(), json!([]))
    );
}

#[test]
fn a_role_is_exclusive_until_its_session_drops_it_or_dies() {
    let world = world!();
    let laptop = lone(&world);
    join(&laptop, "kiln", &["ada", "bo"]);
    // A shell of its own is another session.
    let session = |script: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", script, env!("CARGO_BIN_EXE_agents")])
            .env_clear()
            .env("AGENTS_HOME", &laptop.home);
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    };
    let await_presence = |wanted: &str| {
        eventually(wanted, || (members(&laptop)[1]["presence"] == wanted).then_some(()))
    };

    let mut holder = session(r#""$0" actas bo; "$0" msg send --to ada Hello; read end"#);
    assert_eq!(
        each(&laptop.json(&["msg", "inbox", "--as", "ada", "--wait", "90"]), "from"),
        ["bo"]
    );
    laptop.kill();
    for command in
        [&["actas", "bo"][..], &["msg", "inbox", "--as", "bo"], &["team", "join", "kiln", "bo"]]
    {
        laptop.fails(command, &format!("acting as bo (process {})", holder.id()));
    }
    assert_eq!(each(&laptop.json(&["team", "whoami"]), "name"), ["ada"]);
    holder.kill().unwrap();
    await_presence("away");
    holder.wait().unwrap();

    laptop.ok(&["actas", "bo"]);
    await_presence("active");
    assert!(!session(r#""$0" actas bo && :"#).wait().unwrap().success());
    assert_eq!(each(&laptop.json(&["drop"]), "name"), ["bo"]);
    assert!(session(r#""$0" actas bo && :"#).wait().unwrap().success());
}

#[test]
fn an_agent_that_answers_everyone_spends_a_hop_on_each() {
    let world = world!();
    let laptop = crate::task_flow::lone(&world);
    for name in ["a", "b", "c", "d"] {
        laptop.ok(&["team", "join", "kiln", name, "--agent", "claude"]);
    }
    send(&laptop, "a", "all", "Who fires it?");
    assert_eq!(laptop.json(&["msg", "inbox", "--as", "b"])[0]["hops"], 1);
    send(&laptop, "b", "all", "Not I");
    assert_eq!(laptop.json(&["msg", "inbox", "--as", "a"])[0]["hops"], 4);

    laptop.ok(&["team", "join", "glaze", "a", "--agent", "claude"]);
    laptop.fails(&["msg", "send", "--from=a", "--to=e", "Hot"], "b, c, d");
}

#[test]
fn a_ring_of_three_agents_that_always_reply_stops_within_the_budget() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    [&laptop, &server].iter().for_each(|machine| machine.configure("[messages]\nbudget = 7"));
    converge(&[&laptop, &server]);
    let ring = [(&laptop, "a", "b"), (&server, "b", "c"), (&laptop, "c", "a")];
    ring.iter().for_each(|(machine, name, _)| {
        _ = machine.ok(&["team", "join", "kiln", name, "--agent", "claude"])
    });
    join(&laptop, "kiln", &["owner"]);
    converge(&[&laptop, &server]);

    // Each passes on whatever wakes it, without saying that it is a reply.
    let go_round = || {
        send(&laptop, "owner", "a", "Go");
        let turns = ring.iter().cycle().take(30).take_while(|(machine, name, next)| {
            converge(&[&laptop, &server]);
            let woken = machine.json(&["msg", "inbox", "--as", name, "--wait", "0"]) != json!([]);
            woken && send(machine, name, next, "Thanks").is_object()
        });
        turns.count()
    };
    assert_eq!(go_round(), 8);
    // The last one woke nobody, and is there for whoever looks. A person starts a new chain.
    assert_eq!(laptop.json(&["msg", "inbox", "--as", "c"])[0]["hops"], 8);
    assert_eq!(go_round(), 8);
}
