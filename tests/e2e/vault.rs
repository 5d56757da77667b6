//! Secrets: who can open them, who can change them, and where they never show.

mod dismissal;
mod forgery;
mod jobs;

use agents_harness::{Machine, Terminal, converge, files_with, world};
use serde_json::{Value, json};

const TOKEN: &str = "heron-4f9c2a7e-first";
const ROTATED: &str = "egret-81d3b6f0-second";

/// Sets a secret as people do, with `echo VALUE |`. Returns all that the command printed.
#[track_caller]
fn set(on: &Machine, name: &str, value: &str, nodes: &[&str]) -> String {
    let nodes = nodes.iter().flat_map(|node| ["--node", node]);
    let args = Vec::from_iter(["vault", "set", name].into_iter().chain(nodes));
    let output = on.feed(&args, format!("{value}\n").as_bytes());
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert!(output.status.success(), "{printed}");
    printed
}

/// What a command finds in the variable.
#[track_caller]
fn value(on: &Machine, name: &str) -> String {
    let printed = on.ok(&["vault", "run", "--secret", name, "--", "printenv", name]);
    printed.strip_suffix('\n').unwrap().into()
}

#[track_caller]
fn stays_closed(on: &Machine, name: &str, why: &str) -> String {
    on.fails(&["vault", "run", "--secret", name, "--", "true"], why)
}

fn listed(on: &Machine, name: &str) -> Value {
    let all = on.json(&["vault", "list"]);
    all.as_array().unwrap().iter().find(|it| it["name"] == name).cloned().unwrap_or_default()
}

fn names(machines: &Value) -> Vec<&str> {
    machines.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_secret_is_set_granted_replaced_and_deleted_and_is_in_no_file() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let mut printed = set(&laptop, "TOKEN", TOKEN, &[]);
    assert!(printed.contains("your recovery code") && printed.contains("It opens on laptop."));
    converge(&[&laptop, &server]);
    assert_eq!(value(&laptop, "TOKEN"), TOKEN);
    assert!(stays_closed(&server, "TOKEN", "not granted").contains("vault grant TOKEN server"));
    server.fails(&["vault", "run", "--", "true"], "no secret opens here");
    server.fails(&["vault", "grant", "TOKEN", "server"], "no approver key");

    laptop.ok(&["vault", "grant", "TOKEN", "server"]);
    converge(&[&laptop, &server]);
    assert_eq!(server.ok(&["vault", "run", "--", "printenv", "TOKEN"]), format!("{TOKEN}\n"));
    assert_eq!(server.run(&["vault", "run", "--", "sh", "-c", "exit 7"]).status.code(), Some(7));
    printed += &set(&laptop, "TOKEN", ROTATED, &[]);
    converge(&[&laptop, &server]);
    server.stop();
    assert_eq!(value(&server, "TOKEN"), ROTATED);

    set(&laptop, "TOKEN", "two\nlines\n", &["server"]);
    converge(&[&laptop, &server]);
    assert_eq!(value(&server, "TOKEN"), "two\nlines\n");
    stays_closed(&laptop, "TOKEN", "not granted");
    laptop.fails(&["vault", "grant", "TOKEN", "laptop"], "--recover");
    for command in [&["vault", "list"][..], &["--json", "vault", "list"], &["log", "show"]] {
        let shown = server.ok(command);
        assert!(shown.contains("TOKEN"), "{shown}");
        printed += &shown;
    }

    laptop.ok(&["vault", "delete", "TOKEN"]);
    converge(&[&laptop, &server]);
    stays_closed(&server, "TOKEN", "there is no secret `TOKEN`");
    assert_eq!(server.json(&["vault", "list"]), json!([]));
    [&laptop, &server].into_iter().for_each(Machine::stop);
    for value in [TOKEN, ROTATED] {
        assert!(!printed.contains(value), "{printed}");
        assert_eq!(files_with(&world.path(""), value), Vec::<std::path::PathBuf>::new());
    }
}

#[test]
fn bad_input_is_refused_and_never_repeated() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    for args in [&["TOKEN", TOKEN][..], &[&format!("TOKEN={TOKEN}")], &[TOKEN]] {
        assert!(!laptop.fails(&[&["vault", "set"], args].concat(), "hint:").contains(TOKEN));
    }
    for name in ["", "9LIVES", "AGENTS_PROFILE", &"A".repeat(129)] {
        laptop.fails(&["vault", "set", name], "cannot name a secret");
    }
    let longest = "x".repeat(32 << 10);
    for (input, cause) in [
        (&b" \n"[..], "is empty"),
        (b"a\0b", "not text"),
        (b"\xff", "not text"),
        (format!("{longest}\r\nx").as_bytes(), "longer than 32 KiB"),
    ] {
        let said =
            String::from_utf8(laptop.feed(&["vault", "set", "TOKEN"], input).stderr).unwrap();
        assert!(said.contains(cause), "{said}");
    }
    laptop.fails(&["vault", "set", "TOKEN", "--node", "desk"], "no machine `desk`");
    laptop.fails(&["vault", "grant", "TOKEN", "laptop"], "there is no secret");
    laptop.fails(&["vault", "delete", "TOKEN"], "there is no secret");
    assert_eq!(laptop.json(&["vault", "list"]), json!([]));

    set(&laptop, "LONG", &format!("{longest}\r"), &[]);
    assert_eq!(value(&laptop, "LONG"), longest);
    laptop.fails(&["vault", "run", "--", "no-such-program"], "cannot run `no-such-program`");
}

#[test]
#[ignore = "needs tmux"]
fn a_value_can_be_typed() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let terminal = Terminal::open(&laptop.command(&["vault", "set", "TOKEN"]));
    terminal.answer("Value of TOKEN", "(one line):", TOKEN);
    terminal.answer("Opens for", "[y/N]", "y");
    terminal.await_end();
    assert_eq!(value(&laptop, "TOKEN"), TOKEN);
}

#[test]
fn a_profile_has_only_its_own_secrets_and_sees_them_masked() {
    let world = world!();
    let mut laptop = world.machine("laptop");
    laptop.enable(None);
    set(&laptop, "WORK", TOKEN, &[]);
    set(&laptop, "HOBBY", ROTATED, &[]);
    world.file("laptop/node/profiles/work/agents.toml", "secrets = ['WORK']");

    laptop.env.insert("AGENTS_PROFILE".into(), "work".into());
    assert_eq!(names(&laptop.json(&["vault", "list"])), ["WORK"]);
    stays_closed(&laptop, "HOBBY", "the profile `work` may not use the secret `HOBBY`");
    let script = "echo ${#WORK} ${HOBBY-none} $WORK; printf %s $WORK >&2; exit 3";
    let output = laptop.run(&["vault", "run", "--", "sh", "-c", script]);
    assert_eq!(String::from_utf8_lossy(&output.stdout), format!("{} none [secret]\n", TOKEN.len()));
    assert_eq!((&output.stderr[..], output.status.code()), (&b"[secret]"[..], Some(3)));

    laptop.env.insert("AGENTS_PROFILE".into(), "gone".into());
    stays_closed(&laptop, "WORK", "the secrets of the profile `gone` are not known");
}

#[test]
fn changes_made_apart_resolve_alike_and_are_shown_until_settled() {
    let world = world!();
    let ((_relay, laptop, server), desk) = (world.pair(), world.machine("desk"));
    desk.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    let all = [&laptop, &desk, &server];
    converge(&all);
    for name in ["BOTH_SET", "GRANTED", "DELETED"] {
        set(&laptop, name, TOKEN, &["laptop", "desk"]);
    }
    converge(&all);

    [&laptop, &desk].iter().for_each(|machine| _ = machine.ok(&["sync", "pause"]));
    for name in ["BOTH_SET", "GRANTED", "DELETED"] {
        set(&laptop, name, ROTATED, &[]);
    }
    set(&desk, "BOTH_SET", "from the desk", &[]);
    desk.ok(&["vault", "grant", "GRANTED", "server"]);
    desk.ok(&["vault", "delete", "DELETED"]);
    [&laptop, &desk].iter().for_each(|machine| _ = machine.ok(&["sync", "resume"]));
    converge(&all);

    assert_eq!(value(&laptop, "BOTH_SET"), value(&desk, "BOTH_SET"));
    assert_eq!(value(&desk, "GRANTED"), ROTATED);
    stays_closed(&server, "GRANTED", "not granted");
    stays_closed(&laptop, "DELETED", "there is no secret");
    assert_eq!(
        names(&listed(&server, "GRANTED")["conflicts"][0]["nodes"]),
        ["desk", "laptop", "server"]
    );
    assert_eq!(listed(&server, "DELETED")["deleted"], true);
    assert!(server.ok(&["vault", "list"]).contains("CONFLICTS WITH"));

    assert!(set(&desk, "BOTH_SET", "settled", &[]).contains("Settles a conflict"));
    desk.ok(&["vault", "grant", "GRANTED", "server"]);
    desk.ok(&["vault", "delete", "DELETED"]);
    converge(&all);
    assert_eq!([value(&laptop, "BOTH_SET"), value(&server, "GRANTED")], ["settled", ROTATED]);
    assert!(!server.ok(&["vault", "list"]).contains("CONFLICTS WITH"));
}

#[test]
fn revoking_a_machine_lists_what_it_had_until_that_is_set_anew() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    set(&laptop, "SHARED", TOKEN, &["laptop", "server"]);
    set(&laptop, "PRIVATE", TOKEN, &[]);
    assert_eq!(laptop.json(&["node", "revoke", "server"])["rotate"], json!(["SHARED"]));
    laptop.ok(&["vault", "grant", "SHARED", "laptop"]);
    assert!(laptop.ok(&["vault", "list"]).contains("server had it"));
    assert_eq!(listed(&laptop, "PRIVATE")["rotate"], json!([]));

    let form = set(&laptop, "SHARED", ROTATED, &[]);
    assert!(!form.contains("server"), "{form}");
    assert_eq!(listed(&laptop, "SHARED")["rotate"], json!([]));
}

#[test]
fn secrets_outlive_their_approver_and_the_recovery_code_opens_them() {
    let world = world!();
    let (relay, laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    let code = laptop.recovery_file();
    set(&laptop, "TOKEN", TOKEN, &["server"]);
    laptop.ok(&["owner", "add-approver", "--recovery-file", &code]);
    converge(&[&laptop, &server]);
    assert_eq!(value(&server, "TOKEN"), TOKEN);
    [&laptop, &server].into_iter().for_each(Machine::stop);

    let fresh = world.machine("fresh");
    fresh.ok(&fresh.enabling(&["--recover", "--relay", &relay.invite(), "--recovery-file", &code]));
    stays_closed(&fresh, "TOKEN", "not granted");
    fresh.ok(&["vault", "grant", "TOKEN", "fresh", "--recover", "--recovery-file", &code]);
    assert_eq!(value(&fresh, "TOKEN"), TOKEN);
    assert_eq!(names(&listed(&fresh, "TOKEN")["rotate"]), ["server"]);
}
