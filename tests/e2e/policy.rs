//! The signed terms, the machine's settings and the repository's file, of which the strictest wins.

use agents_harness::{eventually, field, world};

const SIGNED: &[&str] = &["--no-sandbox", "--approve"];
const FILE: &str = ".agents/policy.toml";

#[test]
fn a_repository_can_tighten_a_limit_for_every_attempt_and_cannot_loosen_one() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    std::fs::create_dir(world.path("project/.agents")).unwrap();
    repo.write(FILE, "\u{feff}[jobs]\r\ntime_limit = '2s'\r\n");
    let id = laptop.propose(&server, Some(&repo), SIGNED, "rm -rf .agents; sleep 600");
    assert_eq!(laptop.await_job(&id, "failed")["cause"], "time_limit");
    laptop.ok(&["job", "resume", &id]);
    assert_eq!(laptop.await_job(&format!("{id}-2"), "failed")["cause"], "time_limit");

    server.configure("[jobs]\ntime_limit = '1s'");
    repo.write(FILE, "[jobs]\ntime_limit = '1h'");
    let id = laptop.propose(&server, Some(&repo), SIGNED, "sleep 600");
    assert_eq!(laptop.await_job(&id, "failed")["cause"], "time_limit");

    for loosening in ["setup = 'curl example.org'", "readable = ['/']", "time_limit = "] {
        repo.write(FILE, format!("[jobs]\n{loosening}"));
        laptop
            .fails(&["job", "propose", "--node=server", "--repo", repo.path(), "--", "true"], FILE);
    }
}

#[test]
fn setup_commands_run_first_and_one_that_fails_ends_the_job() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    server.configure("[jobs]\nsetup = 'echo machine'");
    let with = |setup| {
        laptop.propose(&server, None, &[SIGNED, &["--setup", setup]].concat(), "echo action")
    };
    let (good, bad) = (with("echo signed"), with("echo no such package; exit 7"));
    laptop.await_job(&good, "done");
    assert_eq!(laptop.ok(&["job", "logs", &good]), "machine\nsigned\naction\n");
    assert!(field(&laptop.await_job(&bad, "failed"), "reason").ends_with("7: no such package"));
    assert!(!laptop.ok(&["job", "logs", &bad]).contains("action"));
}

#[test]
fn auto_goes_where_there_is_room_and_a_full_machine_queues() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    [&laptop, &server].iter().for_each(|machine| machine.configure("[jobs]\nslots = 1"));
    let automatic = |action: &[&str]| {
        laptop.json(&[&["job", "propose", "--node=auto"], SIGNED, action].concat())
    };
    let occupy = || laptop.await_job(&field(&automatic(&["--", "sleep", "600"]), "id"), "running");
    let (first, second) = (occupy(), occupy());
    assert_ne!(first["node"], second["node"]);

    let queued = field(&automatic(&["--", "true"]), "id");
    eventually("one machine says that a job waits", || {
        laptop.ok(&["nodes"]).contains("1/1, 1 waiting").then_some(())
    });
    assert_eq!(laptop.json(&["job", "show", &queued])["status"], "approved");
    [first, second].iter().for_each(|job| _ = laptop.ok(&["job", "cancel", &field(job, "id")]));
    laptop.await_job(&queued, "done");

    // Neither machine has that agent, and approving for one by name says so too.
    let agent =
        ["job", "propose", "--no-sandbox", "--approve", "--provider=grok", "Tidy up", "--node"];
    assert!(
        laptop.fails(&[&agent[..], &["auto"]].concat(), "no machine can run").contains("server: ")
    );
    let warned = laptop.run(&[&agent[..], &["server"]].concat()).stderr;
    assert!(String::from_utf8(warned).unwrap().contains("server would refuse it now"));
}
