//! However a job ends, none of its processes is left.

use std::{fs::File, path::Path};

use agents_harness::{Machine, eventually, world};

/// Every process holds one lock: a daemon with a session of its own, and one that ignores SIGTERM.
const BROOD: &str = r#"exec 3>held; flock 3; echo ran >>runs
    (setsid sleep 600 &)
    (trap '' TERM; touch stubborn; exec sleep 600) &
    trap 'sleep 0.1; echo saved; exit' TERM
    until [ -e stubborn ]; do sleep 0.01; done; echo ready"#;

fn nothing_is_left(options: &[&str]) {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let start = |more: &[&str], then: &str| {
        let options = [&["--approve"], options, more].concat();
        let id = laptop.propose(&laptop, None, &options, &format!("{BROOD}; {then}"));
        assert_eq!(laptop.spawn(&["job", "logs", &id, "--follow"]).line(), "ready");
        id
    };
    let work = |id: &str| laptop.home.join("jobs").join(id).join("work");
    let is_held = |id: &str| File::open(work(id).join("held")).unwrap().try_lock().is_err();
    let timed_out = start(&["--time-limit=5s"], "wait");
    let (cancelled, finished) = (start(&[], "wait"), start(&[], "true"));
    assert!(is_held(&cancelled));
    laptop.ok(&["job", "cancel", &cancelled]);

    for (id, status) in [(&cancelled, "cancelled"), (&finished, "done"), (&timed_out, "failed")] {
        eventually("it has ended", || laptop.await_job(id, status)["ended_at"].as_u64());
        assert!(!is_held(id), "a process outlived a job that is {status}");
        let saved = laptop.ok(&["job", "logs", id]).contains("saved");
        assert_eq!(saved, status != "done", "a job that is stopped has a moment to save");
    }

    let orphaned = start(&[], "wait");
    assert!(is_held(&orphaned));
    laptop.kill();
    eventually("no process holds the lock", || (!is_held(&orphaned)).then_some(()));
    laptop.await_job(&orphaned, "interrupted");
    assert_eq!(std::fs::read_to_string(work(&orphaned).join("runs")).unwrap(), "ran\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn no_process_outlives_an_end_a_cancel_a_time_out_or_a_killed_daemon() {
    nothing_is_left(&[]);
}

#[test]
fn nor_does_one_when_the_sandbox_is_waived() {
    nothing_is_left(&["--no-sandbox"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn jobs_still_start_after_an_upgrade_has_replaced_the_daemons_program() {
    let world = world!();
    let mut laptop = world.machine("laptop");
    laptop.enable(None);
    laptop.stop();
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let installed = folder.path().join("agents");
    std::fs::hard_link(env!("CARGO_BIN_EXE_agents"), &installed).unwrap();
    start_from(&mut laptop, &installed);
    std::fs::remove_file(&installed).unwrap();
    std::fs::write(&installed, "another release").unwrap();

    for options in [&["--approve"][..], &["--approve", "--no-sandbox"]] {
        let id = laptop.propose(&laptop, None, options, "echo works");
        laptop.await_job(&id, "done");
        assert_eq!(laptop.ok(&["job", "logs", &id]), "works\n");
    }
}

fn start_from(machine: &mut Machine, program: &Path) {
    let in_its_place = format!("exec {program:?} \"$@\"");
    machine.wrapper = vec!["sh".into(), "-c".into(), in_its_place];
    machine.ok(&["node", "start"]);
    machine.wrapper.clear();
    assert_eq!(std::fs::read_link(format!("/proc/{}/exe", machine.pid())).unwrap(), program);
}
