//! Real nodes and relays on bad networks, and a record of whom they contact.
//!
//! Most of these give each machine a network namespace of its own, with no way to the outside.

#![allow(clippy::unwrap_used, reason = "a test that cannot go on should fail where it stands")]

mod bad_links;
mod direct;
mod lan;
mod suspend;
mod trace;

use agents_harness::{Machine, World, eventually, field};

/// Longer than any connection survives in silence.
const SILENCE: std::time::Duration = std::time::Duration::from_secs(20);

/// Has each machine write, and waits until all have all of it. Nobody runs `sync`.
#[track_caller]
fn exchange(machines: &[&Machine], what: &str) {
    write(machines, what);
    await_agreement(machines, what);
}

fn write(machines: &[&Machine], what: &str) {
    machines.iter().for_each(|machine| _ = machine.add_task(&format!("{what} {}", machine.name)));
}

/// Waits until all machines show what each wrote as `what`, and their views are equal.
#[track_caller]
fn await_agreement(machines: &[&Machine], what: &str) {
    eventually(&format!("all machines have what was written {what}"), || {
        let (titles, digest) = (machines[0].titles(), machines[0].status()["digest"].clone());
        let agrees = |machine: &&Machine| {
            titles.contains(&format!("{what} {}", machine.name))
                && machine.status()["digest"] == digest
        };
        machines.iter().all(agrees).then_some(())
    });
}

/// Runs a job whose repository goes out, and whose result comes back, as a blob of many packets.
#[track_caller]
fn run_a_job(world: &World, from: &Machine, on: &Machine) {
    let (repo, mut noise) = (world.repo("project"), vec![0; 100 << 10]);
    rand::fill(&mut noise[..]);
    repo.write("noise", noise);
    repo.commit("Add noise");
    let job = from.propose(on, Some(&repo), &["--approve"], "cp noise copy");
    from.await_job(&job, "done");
    let branch = field(&from.json(&["job", "fetch", &job, "--repo", repo.path()]), "branch");
    assert_eq!(
        repo.git(&["rev-parse", &format!("{branch}:copy")]),
        repo.git(&["rev-parse", "HEAD:noise"])
    );
}

fn is_connected_to_relay(machine: &Machine) -> bool {
    machine.status()["relays"][0]["connected"] == true
}
