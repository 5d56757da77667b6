//! `kill -9` at random moments.

use std::{sync::Arc, time::Duration};

use agents_harness::{Machine, Relay, converge, eventually, field, signal, world};
use agents_log::{Replica, store::MemoryDisk};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::writers::{Writers, add_tasks, assert_holds, random_moment};

#[test]
fn a_daemon_killed_10_times_loses_nothing() {
    kill_the_daemon(10);
}

#[test]
#[ignore = "needs a minute"]
fn a_daemon_killed_200_times_loses_nothing() {
    kill_the_daemon(200);
}

#[test]
fn a_relay_killed_5_times_loses_nothing() {
    kill_the_relay(5);
}

#[test]
#[ignore = "needs two minutes"]
fn a_relay_killed_200_times_loses_nothing() {
    // In runs that keep the log short, since it is read twice for each kill.
    (0..8).for_each(|_| kill_the_relay(25));
}

#[test]
fn a_daemon_killed_while_it_starts_or_stops_loses_nothing() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let mut titles = Vec::new();
    for round in 0..12 {
        titles.extend(add_tasks(&laptop, &format!("round {round}"), 1));
        laptop.stop();
        // Dropping it is the kill.
        let daemon = laptop.spawn(&["node", "run"]);
        random_moment(Duration::from_millis(40));
        drop(daemon);

        let pid = laptop.pid();
        signal(pid, Signal::TERM);
        random_moment(Duration::from_millis(20));
        signal(pid, Signal::KILL);
        next_daemon(&laptop, pid);
    }
    assert_holds(&laptop, &titles);
}

fn kill_the_daemon(times: usize) {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let (writers, mut pid) = (Writers::default(), laptop.pid());
    writers.during(&[&laptop, &laptop], || {
        for _ in 0..times {
            writers.until_mid_stream();
            signal(pid, Signal::KILL);
            pid = next_daemon(&laptop, pid);
        }
    });
    println!("{} acknowledged, {} cut short", writers.acknowledged().len(), writers.failures());

    // With the relay out of reach, so that it cannot make up for a loss.
    laptop.ok(&["sync", "pause"]);
    assert_holds(&laptop, &writers.acknowledged());
    laptop.ok(&["sync", "resume"]);
    converge(&[&laptop, &server]);
    assert_holds(&server, &writers.acknowledged());
    // Had it lost an entry and had it back from the relay, its next write would have been a fork.
    assert_eq!(server.status()["forks"], json!([]));
}

fn kill_the_relay(times: usize) {
    let world = world!();
    let (mut relay, laptop, server) = world.pair();
    server.stop();
    let writers = Writers::default();
    for _ in 0..times {
        laptop.ok(&["sync"]);
        writers.during(&[&laptop], || {
            writers.until_mid_stream();
            relay.kill();
        });
        // The laptop would refill the relay, so look before the two meet again.
        let status = laptop.status();
        let confirmed = status["entries"].as_u64().unwrap() - status["unsynced"].as_u64().unwrap();
        assert!(entries_on_disk(&relay, &status) >= confirmed, "the relay lost entries: {status}");
        relay.start(&[]);
    }
    println!("{} acknowledged", writers.acknowledged().len());
    assert_eq!(writers.failures(), 0, "writing must not depend on the relay");

    laptop.ok(&["sync"]);
    laptop.stop();
    relay.kill();
    relay.start(&[]);
    server.ok(&["sync"]);
    assert_holds(&server, &writers.acknowledged());
}

/// The daemon that takes the place of the one with the id `killed`.
fn next_daemon(machine: &Machine, killed: u32) -> u32 {
    eventually("another daemon answers", || {
        let status = machine.run(&["--json", "node", "status"]).stdout;
        let pid = serde_json::from_slice::<Value>(&status).ok()?["pid"].as_u64()? as u32;
        (pid != killed).then_some(pid)
    })
}

fn entries_on_disk(relay: &Relay, status: &Value) -> u64 {
    let space = field(status, "space");
    let log = std::fs::read(relay.data().join("spaces").join(&space).join("entries")).unwrap();
    let replica = Replica::load(space.parse().unwrap(), Arc::new(MemoryDisk::holding(log)));
    replica.unwrap().graph().end().into()
}
