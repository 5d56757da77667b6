//! Bytes of the log itself go missing or change.

use std::{
    fs::File,
    ops::Range,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use agents_harness::{Machine, converge, eventually, field, world};
use serde_json::json;

use crate::writers::{add_tasks, assert_holds};

#[test]
fn a_torn_tail_is_cut_off() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let mut titles = add_tasks(&laptop, "before", 3);
    // Within the record's frame, within its payload, and at full length with the end never written.
    for (round, (kept, padded)) in [(5, false), (90, false), (90, true)].into_iter().enumerate() {
        let torn = add_doomed_task(&laptop);
        laptop.kill();
        open(&log_of(&laptop)).set_len(torn.start + kept).unwrap();
        if padded {
            open(&log_of(&laptop)).set_len(torn.end).unwrap();
        }
        titles.extend(add_tasks(&laptop, &format!("round {round}"), 1));
        laptop.kill();
        assert_eq!(laptop.titles(), titles);
    }
    assert_holds(&laptop, &titles);
}

#[test]
fn a_lone_node_mends_a_flipped_bit_when_it_starts() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let (titles, middle) = history(&laptop);
    laptop.stop();
    let sound = std::fs::read(log_of(&laptop)).unwrap();
    flip_a_bit(&log_of(&laptop), middle);

    assert_holds(&laptop, &titles);
    assert!(std::fs::read(log_of(&laptop)).unwrap().starts_with(&sound));
}

#[test]
fn a_running_node_mends_a_flipped_bit_whichever_command_meets_it() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let (titles, middle) = history(&laptop);
    let (sound, pid) = (std::fs::read(log_of(&laptop)).unwrap(), laptop.pid());
    let bundle = world.path("bundle").display().to_string();
    let backup = world.path("backup").display().to_string();
    let commands: [&[&str]; 5] = [
        &["log", "verify"],
        &["log", "rebuild"],
        &["log", "show"],
        &["sync", "export", &bundle],
        &["backup", &backup],
    ];
    for command in commands {
        flip_a_bit(&log_of(&laptop), middle.clone());
        laptop.ok(command);
        assert!(std::fs::read(log_of(&laptop)).unwrap().starts_with(&sound), "after {command:?}");
    }
    assert_holds(&laptop, &titles);
    assert_eq!(laptop.pid(), pid);
}

#[test]
fn a_bit_that_flips_before_its_entry_is_sent_does_not_stop_the_sync() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    laptop.ok(&["sync", "pause"]);
    let (titles, middle) = history(&laptop);
    flip_a_bit(&log_of(&laptop), middle);
    laptop.ok(&["sync", "resume"]);

    converge(&[&laptop, &server]);
    assert_holds(&server, &titles);
    assert_holds(&laptop, &titles);
}

#[test]
fn a_zeroed_entry_comes_back_from_the_relay() {
    let world = world!();
    let (relay, laptop) = (world.relay("relay"), world.machine("laptop"));
    laptop.enable(Some(&relay.invite()));
    let (titles, middle) = history(&laptop);
    laptop.ok(&["sync"]);
    laptop.stop();
    zero(&log_of(&laptop), middle);

    eventually("the tasks are back unasked", || (laptop.titles() == titles).then_some(()));
    assert_holds(&laptop, &titles);
    assert_eq!(laptop.status()["forks"], json!([]));
}

#[test]
fn an_entry_zeroed_under_a_running_node_comes_back_from_the_relay() {
    let world = world!();
    let (relay, laptop) = (world.relay("relay"), world.machine("laptop"));
    laptop.enable(Some(&relay.invite()));
    let (titles, middle) = history(&laptop);
    laptop.ok(&["sync"]);
    let entries = laptop.status()["entries"].clone();
    zero(&log_of(&laptop), middle);

    laptop.ok(&["log", "rebuild"]);
    laptop.ok(&["sync"]);
    assert_holds(&laptop, &titles);
    // Writing the stranded entries anew, in place of fetching the lost one, would show in both.
    assert_eq!((&laptop.status()["entries"], &laptop.status()["forks"]), (&entries, &json!([])));
}

#[test]
fn a_zeroed_entry_costs_a_lone_node_that_entry_and_no_other() {
    for running in [false, true] {
        let world = world!();
        let laptop = world.machine("laptop");
        laptop.enable(None);
        let (mut titles, middle) = history(&laptop);
        if !running {
            laptop.stop();
        }
        zero(&log_of(&laptop), middle);
        laptop.ok(&["log", "rebuild"]);

        titles.retain(|title| title != "doomed");
        eventually("the later tasks are back", || (laptop.titles() == titles).then_some(()));
        assert_holds(&laptop, &titles);
        titles.extend(add_tasks(&laptop, "written since", 1));
        laptop.kill();
        assert_holds(&laptop, &titles);
    }
}

#[test]
fn an_entry_zeroed_before_the_relay_had_it_costs_that_entry_and_no_other() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    laptop.ok(&["sync", "pause"]);
    let (mut titles, middle) = history(&laptop);
    laptop.stop();
    zero(&log_of(&laptop), middle);
    laptop.ok(&["sync", "resume"]);

    converge(&[&laptop, &server]);
    titles.retain(|title| title != "doomed");
    assert_holds(&laptop, &titles);
    assert_holds(&server, &titles);
}

#[test]
fn a_relay_gets_a_zeroed_stretch_back_from_the_nodes() {
    for running in [false, true] {
        let world = world!();
        let (mut relay, laptop, server) = world.pair();
        server.stop();
        let (titles, _) = history(&laptop);
        laptop.ok(&["sync"]);
        let log =
            relay.data().join("spaces").join(field(&laptop.status(), "space")).join("entries");
        if !running {
            relay.stop();
        }
        zero(&log, size(&log) - 900..size(&log) - 600);
        if !running {
            relay.start(&[]);
        }

        server.ok(&["sync"]);
        converge(&[&laptop, &server]);
        assert_holds(&server, &titles);
    }
}

/// Writes some tasks. Returns their sorted titles, and where the middle one is in the log.
fn history(machine: &Machine) -> (Vec<String>, Range<u64>) {
    let before = add_tasks(machine, "before", 3);
    let middle = add_doomed_task(machine);
    ([before, vec!["doomed".into()], add_tasks(machine, "later", 3)].concat(), middle)
}

fn add_doomed_task(machine: &Machine) -> Range<u64> {
    let start = size(&log_of(machine));
    machine.add_task("doomed");
    start..size(&log_of(machine))
}

fn flip_a_bit(path: &Path, within: Range<u64>) {
    let (at, bit, mut byte) = (rand::random_range(within), rand::random_range(0..8), [0]);
    println!("flipping bit {bit} of byte {at}");
    open(path).read_exact_at(&mut byte, at).unwrap();
    open(path).write_all_at(&[byte[0] ^ (1 << bit)], at).unwrap();
}

fn zero(path: &Path, stretch: Range<u64>) {
    open(path).write_all_at(&vec![0; stretch.clone().count()], stretch.start).unwrap();
}

fn log_of(machine: &Machine) -> PathBuf {
    machine.space_dir().join("entries")
}

fn size(path: &Path) -> u64 {
    path.metadata().unwrap().len()
}

fn open(path: &Path) -> File {
    File::options().read(true).write(true).open(path).unwrap()
}
