//! These waive the sandbox, so that they run where there is none. `sandbox.rs` has the rest.

use agents_harness::{converge, eventually, field, world};

const SIGNED: &[&str] = &["--no-sandbox", "--approve"];

#[test]
fn a_job_runs_while_its_proposer_is_off_and_comes_back_as_a_branch() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    server.stop();
    repo.write(".gitignore", ".env\n");
    repo.write(".env", "TOKEN=1");
    repo.write("README.md", "Changed and not committed.\n");
    let untouched = || {
        [
            repo.git(&["status", "--porcelain"]),
            repo.git(&["for-each-ref"]),
            repo.git(&["count-objects"]),
        ]
    };
    let before = untouched();
    let script = "test ! -e .env; cat README.md; echo one >one; git add one; git commit -qm 'By the job'; echo two >two";
    let id = laptop.propose(&server, Some(&repo), &["--no-sandbox"], script);
    assert_eq!(untouched(), before);
    assert_eq!(laptop.json(&["job", "approve", &id[..4]])["delivered"], true);
    laptop.stop();

    server.await_job(&id, "done");
    server.ok(&["sync"]);
    server.stop();
    let branch = field(&laptop.json(&["job", "fetch", &id, "--repo", repo.path()]), "branch");
    assert_eq!(
        repo.git(&["diff", "--name-only", "main", &branch]),
        ".gitignore\nREADME.md\none\ntwo"
    );
    assert_eq!(repo.git(&["log", "--format=%s", "-1", &format!("{branch}~")]), "By the job");
    assert_eq!(laptop.ok(&["job", "logs", &id]), "Changed and not committed.\n");
    let folder = server.home.join("jobs").join(&id);
    assert!(!folder.join("work").exists() && !folder.join("history").exists());

    // Fetching again leaves later work on the branch alone, and another repository can have it too.
    repo.git(&["stash", "--all"]);
    repo.git(&["switch", &branch]);
    repo.git(&["commit", "--allow-empty", "--message=Mine"]);
    laptop.ok(&["job", "fetch", &id, "--repo", repo.path()]);
    assert_eq!(repo.git(&["log", "--format=%s", "-1"]), "Mine");
    let elsewhere = world.repo("elsewhere");
    elsewhere.git(&["commit", "--amend", "--message=Unrelated"]);
    laptop.ok(&["job", "fetch", &id, "--repo", elsewhere.path()]);
    assert_eq!(elsewhere.git(&["show", &format!("{branch}:two")]), "two");
}

#[test]
fn approving_offline_says_that_the_job_has_not_left() {
    let world = world!();
    let (mut relay, laptop, server) = world.pair();
    server.stop();
    relay.stop();
    let id = laptop.propose(&server, None, &["--no-sandbox"], "true");
    let approval = laptop.run(&["job", "approve", &id]);
    assert!(
        approval.status.success()
            && String::from_utf8_lossy(&approval.stderr).contains("has not left this machine")
    );
    laptop.fails(&["job", "wait", &id, "--timeout", "0.1"], "still approved");

    let own = laptop.propose(&laptop, None, SIGNED, "true");
    laptop.ok(&["job", "wait", &own]);
    relay.start(&[]);
    server.ok(&["node", "start"]);
    laptop.ok(&["job", "wait", &id]);
}

#[test]
fn output_is_followed_live_and_cancelling_ends_every_process_but_keeps_the_work() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let id =
        laptop.propose(&server, Some(&repo), SIGNED, "echo half >half; sleep 600 & echo $!; wait");
    let mut logs = laptop.spawn(&["job", "logs", &id, "--follow"]);
    let sleeper = logs.line();
    assert_eq!(laptop.ok(&["job", "logs", &id]).trim(), sleeper);
    laptop.fails(&["job", "decline", &id], "job cancel");

    laptop.ok(&["job", "cancel", &id]);
    laptop.fails(&["job", "wait", &id], "cancelled");
    assert!(logs.succeeds());
    let is_gone = || {
        std::fs::read_to_string(format!("/proc/{sleeper}/stat"))
            .map_or(true, |stat| stat.contains(") Z"))
    };
    eventually("the job's child is gone", || is_gone().then_some(()));
    let branch = field(&laptop.json(&["job", "fetch", &id, "--repo", repo.path()]), "branch");
    assert_eq!(repo.git(&["show", &format!("{branch}:half")]), "half");
}

#[test]
fn a_job_that_fails_says_how() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let failed = laptop.propose(&laptop, None, SIGNED, "echo no such thing >&2; exit 7");
    laptop.fails(&["job", "wait", &failed], "no such thing");
    assert_eq!(laptop.json(&["job", "show", &failed])["exit_code"], 7);
    let slow = laptop.propose(
        &laptop,
        None,
        &["--no-sandbox", "--approve", "--time-limit", "0.2"],
        "sleep 600",
    );
    laptop.fails(&["job", "wait", &slow], "time limit");
    let missing = field(
        &laptop.json(
            &[&["job", "propose", "--node=laptop"], SIGNED, &["--", "no-such-program"]].concat(),
        ),
        "id",
    );
    laptop.fails(&["job", "wait", &missing], "cannot run `no-such-program`");
    assert_eq!(laptop.json(&["job", "list", "--limit", "2"])[1]["id"], slow);
}

#[test]
fn a_job_whose_daemon_stops_or_dies_is_interrupted_and_not_run_again() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    for (number, end) in
        [agents_harness::Machine::stop, agents_harness::Machine::kill].into_iter().enumerate()
    {
        let (runs, hold) = (world.path(&format!("runs-{number}")), world.file("hold", ""));
        let id = laptop.propose(
            &laptop,
            Some(&repo),
            SIGNED,
            &format!(
                "echo half >half; echo run >>{}; while [ -e {hold} ]; do sleep 0.1; done",
                runs.display()
            ),
        );
        eventually("it runs", || runs.exists().then_some(()));
        end(&laptop);
        assert_eq!(laptop.await_job(&id, "interrupted")["changed"], true);
        assert_eq!(std::fs::read_to_string(runs).unwrap(), "run\n");
    }
}

#[test]
fn jobs_beyond_the_slots_wait_their_turn_even_with_no_relay_and_the_proposer_gone() {
    let world = world!();
    let [laptop, server] = ["laptop", "server"].map(|name| world.machine(name));
    laptop.enable(None);
    server.join(&laptop, &[]);
    server.configure("[jobs]\nslots = 1");
    let hold = world.file("hold", "");
    let first =
        laptop.propose(&server, None, SIGNED, &format!("while [ -e {hold} ]; do sleep 0.05; done"));
    laptop.await_job(&first, "running");
    let second = laptop.propose(&server, None, SIGNED, &format!("test ! -e {hold}"));
    laptop.fails(&["job", "wait", &second, "--timeout", "2"], "still approved");
    laptop.stop();
    std::fs::remove_file(hold).unwrap();
    server.await_job(&second, "done");
}

#[test]
fn a_machine_that_lacks_something_refuses_and_takes_a_new_approval_once_it_has_it() {
    let world = world!();
    let (_relay, laptop, mut server) = world.pair();
    server.stop();
    server.env.insert("PATH".into(), world.path("empty").display().to_string());
    converge(&[&server, &laptop]);
    let sandboxed = laptop.propose(&server, None, &["--approve"], "true");
    laptop.fails(&["job", "wait", &sandboxed], "bubblewrap (`bwrap`) is not installed");
    let agent = field(
        &laptop.json(
            &[&["job", "propose", "--node=server", "--provider=claude", "Hello"], SIGNED].concat(),
        ),
        "id",
    );
    laptop.fails(&["job", "wait", &agent], "`claude` is not installed");

    let config = server.home.join("config.toml");
    let good = std::fs::read(&config).unwrap();
    server.configure("[jobs]\nrequire_sandbxo = true");
    let id = field(
        &laptop.json(
            &[&["job", "propose", "--node=server"], SIGNED, &["--", "/bin/sh", "-c", ":"]].concat(),
        ),
        "id",
    );
    laptop.fails(&["job", "wait", &id], "config.toml cannot be read");
    std::fs::write(&config, good).unwrap();
    laptop.ok(&["job", "approve", &id]);
    laptop.ok(&["job", "wait", &id]);

    server.configure("[jobs]\nsandbox = 'fenced'");
    laptop.fails(&["job", "wait", &laptop.propose(&server, None, SIGNED, "true")], "bubblewrap");
}

#[test]
fn work_that_cannot_be_sent_back_is_kept_and_pointed_to() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    let commit = "echo kept >file; git add file; git commit -qm Work";
    for (script, changed, is_left) in [
        (format!("{commit}; touch .git/index.lock"), true, false),
        (format!("{commit}; git init -q empty"), true, true),
        (format!("git init -q nested; cd nested; {commit}"), true, true),
        ("echo kept >file; git stash -qu".into(), false, true),
        (format!("git switch -qc aside; {commit}; git switch -q -"), false, true),
    ] {
        let id = laptop.propose(&laptop, Some(&repo), SIGNED, &script);
        let job = laptop.await_job(&id, "done");
        let left = job["left_behind"]
            .as_str()
            .filter(|dir| std::path::Path::new(dir).join(".git").exists());
        assert_eq!((job["changed"] == true, left.is_some()), (changed, is_left), "{script}");
        let fetch = laptop.run(&["job", "fetch", &id, "--repo", repo.path()]);
        let points_to_it =
            String::from_utf8_lossy(&fetch.stderr).contains("could not be sent back");
        assert_eq!((fetch.status.success(), points_to_it), (changed, is_left), "{script}");
        // It is a working repository, though the cache that it was made from is gone.
        if let Some(dir) = left {
            laptop.ok(&["job", "clean"]);
            assert!(!laptop.home.join("caches").exists());
            assert_eq!(repo.git(&["-C", dir, "show", "HEAD:README.md"]), "A project.");
            laptop.fails(&["job", "clean", &id], "--force");
            assert_eq!(laptop.json(&["job", "clean", &id, "--force"])["removed"][0], id);
            assert!(!std::path::Path::new(dir).exists());
        }
    }
}

#[test]
fn a_job_that_ran_while_its_proposer_slept_past_the_expiry_is_done() {
    let world = world!();
    let (mut relay, laptop, server) = world.pair();
    server.stop();
    let id = laptop.propose(&server, None, &[SIGNED, &["--expires", "8"]].concat(), "true");
    laptop.stop();
    let expires_at = server.await_job(&id, "done")["expires_at"].as_u64().unwrap();
    server.ok(&["sync"]);
    server.stop();
    relay.stop();
    eventually("it is past its expiry", || (agents_log::now() > expires_at).then_some(()));
    laptop.fails(&["job", "wait", &id], "may have run it offline");
    relay.start(&[]);
    laptop.ok(&["job", "wait", &id]);
}

#[test]
fn what_an_interrupted_command_left_unsealed_is_removed() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop.stop();
    let left = world.file("laptop/node/tmp/interrupted/job.bundle", "source code");
    let in_use = agents_api::Scratch::new(&agents_api::Home::at(laptop.home.clone())).unwrap();
    laptop.ok(&["node", "start"]);
    assert!(!std::path::Path::new(&left).exists() && in_use.path().exists());
}
