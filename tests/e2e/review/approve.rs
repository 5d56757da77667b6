//! `agents approve`, on a terminal and without one.

use std::process::Command;

use agents_harness::{PASSPHRASE, Site, Terminal, field, world};

use super::{await_requests, decisions, output, visit};

const CHOICE: &str = "[q]uit?";

#[test]
#[ignore = "needs bubblewrap, curl and tmux"]
fn one_passphrase_goes_through_requests_and_proposals() {
    let world = world!();
    let (laptop, sites) = (world.machine("laptop"), ["a", "b", "c"].map(Site::saying));
    laptop.enable(None);
    let visits: String = sites.iter().map(|site| format!("({}) & ", visit(site))).collect();
    let asking = laptop.propose(&laptop, None, &["--approve"], &(visits + "wait"));
    let [wanted, unwanted, later] = ["echo \u{1b}[2J\u{200b}", "echo no", "echo later"]
        .map(|script| laptop.propose(&laptop, None, &[], script));
    let requests = await_requests(&laptop, &asking, 3, &[]);
    laptop.fails(&["job", "allow", &asking], "has 3 open requests");

    // The machine's own commands have the passphrase in a file.
    let mut approve = Command::new(env!("CARGO_BIN_EXE_agents"));
    approve.arg("approve").env("AGENTS_HOME", &laptop.home).current_dir(&laptop.user_home);
    let terminal = Terminal::open(approve.env("HOME", &laptop.user_home));
    terminal.answer(&requests[0], CHOICE, "a");
    terminal.answer("", "Passphrase:", "a slip");
    terminal.answer("is wrong", "Passphrase:", PASSPHRASE);
    terminal.answer(&requests[1], CHOICE, "what");
    terminal.answer("? what", CHOICE, "f");
    terminal.answer(&requests[2], CHOICE, "d");
    terminal.answer("", "if any:", "not that one");
    terminal.answer(r"echo \u{1b}[2J\u{200b}", CHOICE, "approve");
    terminal.answer(&unwanted, CHOICE, "d");
    terminal.answer(&later, CHOICE, "");
    terminal.await_end();

    output(&laptop, &asking);
    let decided = decisions(&laptop, &asking).join("\n");
    for outcome in [", once", ", for the job", "denied machine: laptop: not that one"] {
        assert!(decided.contains(outcome), "{decided}");
    }
    assert_eq!(sites.iter().filter(|site| !site.heard().is_empty()).count(), 2);
    for (job, status) in [(wanted, "done"), (unwanted, "declined"), (later, "proposed")] {
        laptop.await_job(&job, status);
    }
}

#[test]
fn without_a_terminal_only_yes_signs() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    assert_eq!(laptop.ok(&["approve"]), "Nothing waits for you.\n");
    let job = laptop.propose(&laptop, None, &["--no-sandbox"], "echo first");
    laptop.fails(&["approve"], "nothing was signed");
    assert!(laptop.ok(&["approve", "--list", "--yes"]).contains("echo first"));
    let listed = laptop.json(&["approve", "--yes"]);
    assert_eq!([field(&listed[0], "kind"), field(&listed[0], "job")], ["proposal", &job]);
    laptop.await_job(&job, "proposed");

    let screen = String::from_utf8(laptop.run(&["approve", "--yes"]).stderr).unwrap();
    assert!(screen.contains("| sh -ec 'echo first'"), "{screen}");
    laptop.await_job(&job, "done");
}
