//! The power fails in mid-stream: the writer is frozen, and its disk is copied from underneath.

use agents_harness::{eventually, signal, world};
use rustix::process::Signal;

use crate::{
    volume::Volume,
    writers::{Writers, add_tasks, assert_holds},
};

const CUTS: usize = 20;

#[test]
#[ignore = "needs root, a loop device and mkfs.ext4"]
fn a_node_keeps_what_it_acknowledged() {
    let world = world!();
    let disk = Volume::at(world.path("disk"));
    let mut laptop = world.machine("laptop");
    laptop.home = world.path("disk/node");
    laptop.enable(None);
    let (writers, mut titles) = (Writers::default(), Vec::new());
    for _ in 0..CUTS {
        let (pid, earlier) = (laptop.pid(), writers.acknowledged().len());
        let snapshot = writers.during(&[&laptop, &laptop], || {
            writers.until_mid_stream();
            signal(pid, Signal::STOP);
            let snapshot = disk.snapshot();
            // What a later daemon acknowledges goes to the disk that is about to be thrown away.
            titles.extend(writers.acknowledged().split_off(earlier));
            signal(pid, Signal::KILL);
            snapshot
        });
        eventually("the daemon is gone", || {
            laptop.run(&["node", "stop"]).status.success().then_some(())
        });
        disk.boot_from(&snapshot);
        assert_holds(&laptop, &titles);
    }
    println!("{} acknowledged", titles.len());
}

#[test]
#[ignore = "needs root, a loop device and mkfs.ext4"]
fn a_cut_soon_after_a_clean_stop_or_start_brings_no_stale_view_back() {
    let world = world!();
    let disk = Volume::at(world.path("disk"));
    let mut laptop = world.machine("laptop");
    laptop.home = world.path("disk/node");
    laptop.enable(None);
    let mut titles = add_tasks(&laptop, "first", 3);
    laptop.stop();
    disk.boot_from(&disk.snapshot());
    assert_holds(&laptop, &titles);

    laptop.stop();
    titles.extend(add_tasks(&laptop, "second", 3));
    laptop.kill();
    disk.boot_from(&disk.snapshot());
    assert_holds(&laptop, &titles);
}

#[test]
#[ignore = "needs root, a loop device and mkfs.ext4"]
fn a_relay_keeps_what_it_confirmed() {
    let world = world!();
    let disk = Volume::at(world.path("relay/data"));
    let (mut relay, laptop, server) = world.pair();
    let writers = Writers::default();
    for _ in 0..CUTS / 4 {
        server.stop();
        let (confirmed, snapshot) = writers.during(&[&laptop], || {
            writers.until_mid_stream();
            let confirmed = writers.acknowledged();
            laptop.ok(&["sync"]);
            signal(relay.pid(), Signal::STOP);
            (confirmed, disk.snapshot())
        });
        relay.kill();
        // The relay is then the server's only source.
        laptop.stop();
        disk.boot_from(&snapshot);
        relay.start(&[]);
        server.ok(&["sync"]);
        assert_holds(&server, &confirmed);
    }
}
