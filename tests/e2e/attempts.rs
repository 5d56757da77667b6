//! One job through several attempts. These are plain commands; `moving.rs` has the agents.

use std::collections::BTreeSet;

use agents_harness::{Machine, Repo, converge, eventually, field, files_in, world};
use serde_json::{Value, json};

use crate::task_flow::each;

/// The first attempt makes some of each kind of change and waits. A later one reports what it finds.
const SCRIPT: &str = "
    if [ -e new ]; then git log --format=%s -1; git status --porcelain; git branch --show-current; exit; fi
    echo one >one; git add one; git commit -qm Committed; echo more >>README.md; echo new >new
    echo waiting; sleep 600";

fn start(from: &Machine, on: &Machine, repo: &Repo, options: &[&str]) -> String {
    let id =
        from.propose(on, Some(repo), &[&["--no-sandbox", "--approve"], options].concat(), SCRIPT);
    assert_eq!(from.spawn(&["job", "logs", &id, "--follow"]).line(), "waiting");
    id
}

fn assert_all_arrived(machine: &Machine, id: &str, attempt: u32) -> Value {
    let job = machine.json(&["job", "wait", id, "--timeout", "90"]);
    let found = format!("Committed\n M README.md\n?? new\nagents/{}-{attempt}\n", &id[..8]);
    assert_eq!((machine.ok(&["job", "logs", id]), &job["attempt"]), (found, &json!(attempt)));
    job
}

fn await_checkpoint(machine: &Machine, id: &str) {
    eventually("all its changes are saved", || {
        String::from_utf8_lossy(&machine.run(&["job", "diff", id]).stdout)
            .contains("+new")
            .then_some(())
    });
}

#[test]
fn a_moved_job_keeps_its_id_its_work_and_its_task() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let task = laptop.add_task("Tidy up");
    let id = start(&laptop, &laptop, &repo, &["--task", &task[..6]]);
    let mut follower = server.spawn(&["job", "logs", &id, "--follow"]);
    assert_eq!(follower.line(), "waiting");

    // Nothing is stopped for a move that cannot be made.
    laptop.fails(&["job", "move", &id, "--to", "nowhere"], "no machine");
    laptop.fails(
        &["job", "move", &id, "--to", "server", "--passphrase-file", &world.file("wrong", "no")],
        "passphrase",
    );
    server.fails(&["job", "move", &id, "--to", "server"], "approver");
    laptop.fails(&["job", "resume", &id], "is running on laptop");
    laptop.fails(&["job", "say", &id, "Hurry"], "an agent");
    assert_eq!(laptop.json(&["job", "show", &id])["status"], "running");

    assert_eq!(laptop.json(&["job", "move", &id, "--to", "server"])["id"], id);
    laptop.stop();
    assert_eq!(assert_all_arrived(&server, &id, 2)["node"], "server");
    assert_eq!(follower.line(), "Committed");
    let first = server.json(&["job", "show", &format!("{id:.6}-1")]);
    assert_eq!((&first["status"], &first["cause"]), (&json!("interrupted"), &json!("yielded")));
    assert_eq!(each(&server.json(&["job", "list"]), "status"), ["done"]);
    let reports = each(&server.json(&["task", "show", &task])["log"], "text");
    assert_eq!(reports.len(), 4, "{reports:?}");
    assert!(reports.contains(&format!("Job {id:.8}-2 on server ended (done)")), "{reports:?}");

    converge(&[&server, &laptop]);
    laptop.fails(&["job", "move", &id, "--to", "laptop"], "is done");
    laptop.ok(&["erase", &id, "--yes"]);
    converge(&[&laptop, &server]);
    assert!(!server.ok(&["log", "show"]).contains("proposed"));
}

#[test]
fn a_silent_machine_causes_one_proposal_which_waits_for_a_signature() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    server.configure("[jobs]\ncheckpoint_every = '200ms'");
    laptop.configure("[jobs]\nresume_after = '1s'");
    let id = start(&laptop, &server, &repo, &[]);
    await_checkpoint(&laptop, &id);
    let pending = || laptop.json(&["job", "show", &id])["pending"].take();
    let await_proposal =
        || eventually("a resume is proposed", || Some(pending()).filter(|it| !it.is_null()));

    // A machine that was only out of touch takes the proposal away again.
    server.ok(&["sync", "pause"]);
    assert_eq!(await_proposal()["attempt"], 2);
    server.ok(&["sync", "resume"]);
    eventually("it is withdrawn", || pending().is_null().then_some(()));

    server.ok(&["sync", "pause"]);
    server.kill();
    assert_eq!(await_proposal()["node"], "laptop");
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert_eq!((&pending()["attempt"], &pending()["status"]), (&json!(3), &json!("proposed")));
    laptop.ok(&["job", "approve", &id]);
    assert_all_arrived(&laptop, &id, 3);
}

#[test]
fn a_superseded_attempt_stops_and_its_work_does_not_replace_its_successors() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    server.configure("[jobs]\ncheckpoint_every = '200ms'");
    let id = start(&laptop, &server, &repo, &[]);
    await_checkpoint(&laptop, &id);
    server.ok(&["sync", "pause"]);
    std::fs::write(server.home.join("jobs").join(&id).join("work/late"), "behind the partition")
        .unwrap();
    eventually("it is resumed", || {
        laptop.run(&["job", "resume", &id]).status.success().then_some(())
    });
    let second = assert_all_arrived(&laptop, &id, 2);

    server.ok(&["sync", "resume"]);
    let first = format!("{id}-1");
    assert_eq!(laptop.await_job(&first, "interrupted")["cause"], "superseded");
    assert_eq!(laptop.json(&["job", "show", &id]), second);
    let files = |name: &str| {
        let branch = field(&laptop.json(&["job", "fetch", name, "--repo", repo.path()]), "branch");
        repo.git(&["ls-tree", "--name-only", &branch])
    };
    assert_eq!(
        (files(&id), files(&first)),
        ("README.md\nnew\none".into(), "README.md\nlate\nnew\none".into())
    );
}

#[test]
fn an_unsigned_attempt_stops_nothing_and_can_be_declined() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let id = start(&laptop, &server, &repo, &[]);
    server.ok(&["sync", "pause"]);
    let propose =
        || laptop.run(&["job", "resume", &id, "--no-approve"]).status.success().then_some(());
    eventually("another attempt is proposed", propose);
    server.ok(&["sync", "resume"]);
    converge(&[&laptop, &server]);

    assert_eq!(server.json(&["job", "decline", &id])["attempt"], 2);
    let job = server.json(&["job", "show", &id]);
    assert_eq!((&job["status"], &job["pending"]), (&json!("running"), &json!(null)));
}

#[test]
fn a_checkpoint_that_never_left_its_machine_gives_way_to_the_one_before() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    server.configure("[jobs]\ncheckpoint_every = '200ms'");
    let id = start(&laptop, &server, &repo, &[]);
    await_checkpoint(&laptop, &id);
    let saved = |machine: &Machine| machine.json(&["job", "show", &id])["result"].take();
    let earlier = saved(&laptop);

    // The next checkpoint's entry gets out, and its blob does not.
    server.ok(&["sync", "pause"]);
    let blobs = || {
        BTreeSet::from_iter(files_in(&server.space_dir().join("blobs")).into_iter().map(|it| it.0))
    };
    let before = blobs();
    std::fs::write(server.home.join("jobs").join(&id).join("work/late"), "lost").unwrap();
    eventually("it is saved again", || (saved(&server) != earlier).then_some(()));
    blobs().difference(&before).for_each(|blob| std::fs::remove_file(blob).unwrap());
    let carried = world.path("bundle").display().to_string();
    server.ok(&["sync", "export", &carried]);
    server.kill();
    laptop.ok(&["sync", "import", &carried]);
    assert_ne!(saved(&laptop), earlier);

    assert_eq!(laptop.json(&["job", "fetch", &id, "--repo", repo.path()])["result"], earlier);
    laptop.ok(&["job", "resume", &id]);
    assert_all_arrived(&laptop, &id, 2);
}

#[test]
fn work_that_stayed_behind_is_named_before_and_after_the_next_attempt() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let script = "echo more >>README.md; git stash; exit 1";
    let id = laptop.propose(&server, Some(&repo), &["--no-sandbox", "--approve"], script);
    let folder = field(&laptop.await_job(&id, "failed"), "left_behind");
    laptop.fails(&["job", "resume", &id], &folder);
    let next = laptop.json(&["job", "resume", &id, "--yes"]);
    assert_eq!(next["left_earlier"], json!([format!("{folder} on server")]));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_folder_that_git_cannot_read_is_kept() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let id = laptop.propose(
        &server,
        Some(&repo),
        &["--approve"],
        "mkdir out; echo kept >out/f; chmod 0 out",
    );
    assert!(
        std::path::Path::new(&field(&laptop.await_job(&id, "done"), "left_behind"))
            .join("out")
            .exists()
    );
}
