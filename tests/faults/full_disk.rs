//! The disk fills up, and later has room again.

use agents_harness::{Machine, converge, eventually, world};

use crate::{
    volume::Volume,
    writers::{Writers, add_tasks, assert_holds},
};

#[test]
#[ignore = "needs root, a loop device and mkfs.ext4"]
fn a_node_refuses_writes_answers_reads_and_goes_on_once_there_is_room() {
    let world = world!();
    let disk = Volume::at(world.path("disk"));
    let mut laptop = world.machine("laptop");
    laptop.home = world.path("disk/node");
    laptop.enable(None);
    let (writers, pid) = (Writers::default(), laptop.pid());
    writers.during(&[&laptop, &laptop], || {
        writers.until_mid_stream();
        disk.fill();
        eventually("writes are refused", || (writers.failures() > 5).then_some(()));
    });
    assert_refuses_a_write(&laptop);
    assert_holds(&laptop, &writers.acknowledged());
    assert_eq!(laptop.titles().len(), writers.acknowledged().len(), "a refused write took effect");

    disk.free();
    assert!(writers.write(&laptop));
    assert_holds(&laptop, &writers.acknowledged());
    assert_eq!(laptop.pid(), pid);
    laptop.stop();
    assert_holds(&laptop, &writers.acknowledged());
}

#[test]
#[ignore = "needs root, a loop device and mkfs.ext4"]
fn a_node_starts_on_a_full_disk() {
    let world = world!();
    let disk = Volume::at(world.path("disk"));
    let mut laptop = world.machine("laptop");
    laptop.home = world.path("disk/node");
    laptop.enable(None);
    // More than sled keeps in its write buffer.
    let (mut titles, body) = (Vec::new(), "word ".repeat(20_000));
    for number in 0..12 {
        titles.push(format!("bulky {number}"));
        laptop.ok(&["task", "add", &titles[number], "--body", &body]);
    }
    for (round, end) in [Machine::stop, Machine::kill].into_iter().enumerate() {
        for view_is_gone in [false, true] {
            disk.fill();
            end(&laptop);
            if view_is_gone {
                let _ = std::fs::remove_dir_all(laptop.space_dir().join("view"));
            }
            disk.fill();
            assert_holds(&laptop, &titles);
            disk.fill();
            assert_refuses_a_write(&laptop);

            disk.free();
            titles.extend(add_tasks(&laptop, &format!("round {round} {view_is_gone}"), 1));
            assert_holds(&laptop, &titles);
        }
    }
}

#[test]
#[ignore = "needs root, a loop device and mkfs.ext4"]
fn a_full_node_takes_in_what_it_missed_once_there_is_room() {
    let world = world!();
    let disk = Volume::at(world.path("server/node"));
    let (_relay, laptop, server) = world.pair();
    disk.fill();
    laptop.ok(&["task", "add", "large", "--body", &"word ".repeat(4000)]);
    laptop.ok(&["sync"]);
    server.fails(&["sync"], "space");

    disk.free();
    eventually("the task arrives unasked", || (server.titles() == ["large"]).then_some(()));
    converge(&[&laptop, &server]);
    server.ok(&["log", "verify"]);
}

#[test]
#[ignore = "needs root, a loop device and mkfs.ext4"]
fn a_full_relay_says_so_still_serves_and_takes_the_rest_once_there_is_room() {
    let world = world!();
    let disk = Volume::at(world.path("relay/data"));
    let (mut relay, laptop, server) = world.pair();
    server.stop();
    let mut titles = add_tasks(&laptop, "before", 2);
    laptop.ok(&["sync"]);
    disk.fill();
    relay.kill();
    relay.start(&[]);
    laptop.ok(&["task", "add", "large", "--body", &"word ".repeat(4000)]);
    laptop.fails(&["sync"], "space");
    assert_ne!(laptop.status()["unsynced"], 0);

    laptop.stop();
    eventually("the server has what fitted", || (server.titles() == titles).then_some(()));
    laptop.fails(&["sync"], "space");

    disk.free();
    converge(&[&laptop, &server]);
    titles.push("large".into());
    assert_holds(&server, &titles);
}

/// The task is larger than any room that is left in the log's last block.
#[track_caller]
fn assert_refuses_a_write(machine: &Machine) {
    machine.fails(&["task", "add", "refused", "--body", &"word ".repeat(4000)], "No space left");
}
