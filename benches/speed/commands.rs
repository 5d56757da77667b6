//! Writes and lists by the command line, whole process, beside one `sqlite3` insert.

use std::process::Command;

use agents_harness::{World, world};

use crate::{
    data::{add_varied_tasks, title},
    measure::{percentile, report, time_command},
};

const SAMPLES: usize = 300;
/// Each with whether it runs inside a git repository.
const LISTS: [(&str, bool); 8] = [
    ("task list", false),
    ("task ready", false),
    ("task list --label=rare", false),
    ("task list --blocked", false),
    ("task list --status=done --owner=owner-1 --priority=high --label=area-2", false),
    ("task list --due-by=tomorrow", false),
    ("task list --project=.", true),
    ("task ready --project=.", true),
];

pub(crate) fn run() {
    for (records, size) in [(100, "100"), (100_000, "100k")] {
        let world = world!();
        let (relay, laptop, repo) =
            (world.relay("relay"), world.machine("laptop"), world.repo("kiln"));
        laptop.enable(Some(&relay.invite()));
        let agents = |args: &[&str], in_repo: bool| {
            let mut command = laptop.command(args);
            command.current_dir(if in_repo {
                repo.path().as_ref()
            } else {
                laptop.user_home.as_path()
            });
            command
        };
        time_command(&mut agents(&["task", "add", "Make the repository a project"], true));
        add_varied_tasks(&laptop, records, "kiln");
        laptop.ok(&["sync"]);

        let row = |work: &str, args: &[&str], in_repo, target| {
            let place = if in_repo { " in a repository" } else { "" };
            beside_sqlite(&world, &format!("`{work}`{place}, {size} tasks"), target, || {
                agents(args, in_repo)
            });
        };
        for (list, in_repo) in LISTS {
            row(list, &Vec::from_iter(list.split(' ').chain(["--limit=50"])), in_repo, 2.0);
        }
        // These come last, since they add to the records.
        for in_repo in [false, true] {
            row("task add", &["task", "add", &title(records)], in_repo, 1.5);
        }
    }
}

/// Reports a command beside the insert. They take turns, so that a noisy moment falls on both alike.
pub(crate) fn beside_sqlite(world: &World, work: &str, target: f64, command: impl Fn() -> Command) {
    let program = which::which("sqlite3").unwrap();
    let sqlite = |sql: &str| {
        time_command(Command::new(&program).env_clear().arg(world.path("baseline.db")).arg(sql))
    };
    sqlite(
        "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS tasks (id INTEGER PRIMARY KEY, title TEXT)",
    );
    let insert =
        |number| sqlite(&format!("INSERT INTO tasks (title) VALUES ('{}')", title(number)));
    let (ours, baseline): (Vec<_>, Vec<_>) =
        (0..SAMPLES).map(|number| (time_command(&mut command()), insert(number))).unzip();
    report(
        work,
        percentile(&ours, 50),
        ("`sqlite3` insert", percentile(&baseline, 50)),
        Some(target),
    );
}
