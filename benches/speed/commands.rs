//! One write and one list by the command line, whole process, beside one `sqlite3` insert.

use std::process::Command;

use agents_harness::world;

use crate::measure::{add_tasks, percentile, report, time_command, title};

const SAMPLES: usize = 500;

pub(crate) fn run() {
    let world = world!();
    let (relay, laptop) = (world.relay("relay"), world.machine("laptop"));
    laptop.enable(Some(&relay.invite()));
    let program = which::which("sqlite3").unwrap();
    let sqlite = |sql: &str| {
        time_command(Command::new(&program).env_clear().arg(world.path("baseline.db")).arg(sql))
    };
    sqlite("PRAGMA journal_mode = WAL; CREATE TABLE tasks (id INTEGER PRIMARY KEY, title TEXT)");

    for (added, records) in [(100, "100"), (100_000, "100k")] {
        add_tasks(&laptop, added, 0.0);
        laptop.ok(&["sync"]);
        let (mut writes, mut lists, mut filtered, mut baseline) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        // In turns, so that a noisy moment falls on all alike.
        for number in 0..SAMPLES {
            baseline
                .push(sqlite(&format!("INSERT INTO tasks (title) VALUES ('{}')", title(number))));
            writes.push(time_command(&mut laptop.command(&["task", "add", &title(number)])));
            lists.push(time_command(&mut laptop.command(&["task", "list", "--limit=50"])));
            filtered.push(time_command(&mut laptop.command(&[
                "task",
                "list",
                "--limit=50",
                "--label=rare",
            ])));
        }
        let baseline = ("`sqlite3` insert", percentile(&baseline, 50));
        report(
            &format!("One write by CLI, {records} records"),
            percentile(&writes, 50),
            baseline,
            Some(1.5),
        );
        if added > SAMPLES {
            report(
                &format!("List 50 by CLI, {records} records"),
                percentile(&lists, 50),
                baseline,
                Some(2.0),
            );
            report(
                &format!("List 50 with a rare label, {records} records"),
                percentile(&filtered, 50),
                baseline,
                Some(2.0),
            );
        }
    }
}
