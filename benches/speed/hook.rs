//! The hook that ends each turn of an agent, with nothing to deliver, beside one `sqlite3` insert.

use std::{fs::File, os::unix::process::CommandExt, process::Command};

use agents_harness::{eventually, world};

use crate::{commands::beside_sqlite, data::add_messages};

/// Measures in a copy of this program that is named `claude`, so that the hook is taken for an agent's.
pub(crate) fn run() {
    let this = std::env::current_exe().unwrap();
    if std::env::args().next().is_some_and(|name| name != "claude") {
        let copy = Command::new(this).arg0("claude").arg("hook").output().unwrap();
        assert!(copy.status.success(), "{}", String::from_utf8_lossy(&copy.stderr));
        // The first two lines are the table's head.
        return String::from_utf8_lossy(&copy.stdout)
            .lines()
            .skip(2)
            .for_each(|row| println!("{row}"));
    }
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("kiln"));
    laptop.enable(None);
    let in_repo = |args: &[&str]| {
        let mut command = laptop.command(args);
        command.current_dir(repo.path());
        command
    };
    let input = world.file("input", format!(r#"{{"session_id":"1","cwd":{:?}}}"#, repo.path()));
    let row = |case: &str| {
        beside_sqlite(&world, &format!("`hook stop`, {case}"), 1.5, || {
            let mut hook = in_repo(&["hook", "stop", "claude"]);
            hook.stdin(File::open(&input).unwrap());
            hook
        });
    };
    row("no team");
    for name in ["ada", "bo", "cy"] {
        assert!(in_repo(&["team", "join", "kiln", name]).output().unwrap().status.success());
    }
    add_messages(&laptop, 100_000, &["bo"]);
    eventually("all are delivered", || {
        (laptop.json(&["msg", "history", "--limit=1"])[0]["status"] == "delivered").then_some(())
    });
    row("none of 100k messages for it");
    assert_eq!(laptop.json(&["team", "whoami"])[0]["conversation"], "1");
}
