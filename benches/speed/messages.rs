//! Sending and reading by the command line among 100k messages, beside one `sqlite3` insert.

use agents_harness::{eventually, world};

use crate::{commands::beside_sqlite, data::add_messages};

pub(crate) fn run() {
    let world = world!();
    let (relay, laptop) = (world.relay("relay"), world.machine("laptop"));
    laptop.enable(Some(&relay.invite()));
    ["ada", "bo"].iter().for_each(|name| _ = laptop.ok(&["team", "join", "kiln", name]));
    add_messages(&laptop, 100_000, &["bo"]);
    eventually("all are delivered", || {
        (laptop.json(&["msg", "history", "--limit=1"])[0]["status"] == "delivered").then_some(())
    });
    laptop.ok(&["sync"]);

    for (command, target) in [
        ("msg inbox --as=bo --limit=50", 2.0),
        ("msg inbox --as=ada", 2.0),
        ("msg history --team=kiln --limit=50", 2.0),
        ("msg send --from=ada --to=bo Hello", 1.5),
    ] {
        let args: Vec<_> = command.split(' ').collect();
        beside_sqlite(&world, &format!("`{command}`, 100k messages"), target, || {
            laptop.command(&args)
        });
    }
}
