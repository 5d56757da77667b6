//! Homes that were restored from a copy, or that exist twice.

use agents_harness::{converge, copy_dir, field, world};
use serde_json::json;

#[test]
fn a_home_restored_from_an_old_copy_writes_again_and_reruns_nothing() {
    let world = world!();
    let ((mut relay, laptop, server), runs) = (world.pair(), world.path("runs"));
    let script = format!("echo run >>{}", runs.display());
    // The copy has the approval, and not the run.
    server.configure("[jobs]\nslots = 1");
    let blocker = laptop.propose(&server, None, &["--no-sandbox", "--approve"], "sleep 600");
    server.await_job(&blocker, "running");
    let job = laptop.propose(&server, None, &["--no-sandbox", "--approve"], &script);
    converge(&[&laptop, &server]);
    server.stop();
    copy_dir(&server.home, &world.path("copy"));
    server.await_job(&job, "done");
    server.add_task("Before the restore");
    converge(&[&server, &laptop]);

    server.stop();
    laptop.stop();
    relay.stop();
    std::fs::remove_dir_all(&server.home).unwrap();
    copy_dir(&world.path("copy"), &server.home);
    server.add_task("After the restore");
    relay.start(&[]);
    converge(&[&server, &laptop]);
    assert_eq!(laptop.titles(), ["After the restore", "Before the restore"]);
    for machine in [&laptop, &server] {
        assert_eq!(machine.status()["forks"], json!([{ "what": "server", "count": 1 }]));
    }
    laptop.ok(&[
        "job",
        "wait",
        &laptop.propose(&server, None, &["--no-sandbox", "--approve"], "true"),
    ]);
    assert_eq!(std::fs::read_to_string(runs).unwrap(), "run\n");
}

#[test]
fn a_home_copied_to_a_second_machine_writes_on_both_and_each_job_runs_once() {
    let world = world!();
    let ((_relay, laptop, server), twin, runs) =
        (world.pair(), world.machine("twin"), world.path("runs"));
    let script = |word| format!("echo {word} >>{}", runs.display());
    server.stop();
    let before = laptop.propose(&server, None, &["--no-sandbox", "--approve"], &script("before"));
    copy_dir(&server.home, &twin.home);

    twin.add_task("On the twin");
    assert!(field(&twin.await_job(&before, "refused"), "reason").contains("copied or restored"));
    server.add_task("On the original");
    laptop.await_job(&before, "done");
    converge(&[&server, &twin, &laptop]);
    assert_eq!(twin.titles(), ["On the original", "On the twin"]);
    assert_eq!(laptop.status()["forks"][0]["what"], "server");

    let after = laptop.propose(&server, None, &["--no-sandbox", "--approve"], &script("after"));
    laptop.await_job(&after, "done");
    converge(&[&server, &twin]);
    assert_eq!(std::fs::read_to_string(&runs).unwrap(), "before\nafter\n");

    converge(&[&server, &twin, &laptop]);
    let settled = laptop.status()["entries"].clone();
    converge(&[&server, &twin, &laptop]);
    assert_eq!(
        laptop.status()["entries"],
        settled,
        "the two copies do not keep outbidding each other"
    );
}
