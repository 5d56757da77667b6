//! What travels with a job and what comes back. `jobs.rs` has the plainest case.

use agents_harness::{Machine, Repo, Rogue, eventually, field, files_with, system, world};
use agents_shared::limits::DAY;
use rand::Rng;

const SIGNED: &[&str] = &["--no-sandbox", "--approve"];

/// What a job printed.
#[track_caller]
fn run(laptop: &Machine, target: &Machine, repo: &Repo, script: &str) -> (String, String) {
    let id = laptop.propose(target, Some(repo), SIGNED, script);
    laptop.await_job(&id, "done");
    let output = laptop.ok(&["job", "logs", &id]);
    (id, output)
}

#[test]
fn history_travels_once_and_nothing_travels_that_the_checkout_does_not_reach() {
    const LARGE: u64 = 2_000_000;
    let world = world!();
    let ((relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let mut noise = vec![0; LARGE as usize];
    rand::rng().fill_bytes(&mut noise);
    repo.write("large", noise);
    repo.commit("Add a large file");
    let mut before = relay.stored();
    let mut sent = || relay.stored() - std::mem::replace(&mut before, relay.stored());
    let (first, _) = run(&laptop, &server, &repo, "test -s large");
    assert!(sent() > LARGE);

    repo.git(&["switch", "--create", "aside"]);
    repo.write("aside", "Only on another branch.");
    repo.commit("Aside");
    repo.write("uncommitted", "Never committed.");
    run(&laptop, &server, &repo, "test -s aside -a -s uncommitted");
    repo.git(&["stash", "--include-untracked"]);
    repo.git(&["switch", "main"]);

    // Enough of them for the chain to be shortened.
    let objects =
        "git fsck --no-progress; git cat-file --batch-all-objects --batch-check='%(objectname)'";
    for number in 0..9 {
        repo.write("README.md", number.to_string());
        repo.commit("Go on");
        let reached = repo.git(&["rev-list", "--objects", "--no-object-names", "HEAD"]);
        let mut reached: Vec<_> = reached.lines().collect();
        reached.sort();
        assert_eq!(run(&laptop, &server, &repo, objects).1.lines().collect::<Vec<_>>(), reached);
    }
    assert!(sent() < LARGE / 20);

    // The large pack is the cache's own file, and the chain is short.
    let packs = "cd ../history/objects/pack; ls *.pack | wc -l; find . -size +1M -links 2 | wc -l";
    assert_eq!(run(&laptop, &server, &repo, packs).1, "3\n1\n");

    // Erasing one job clears the cache, and takes nothing from the others.
    laptop.ok(&["erase", &first, "--yes"]);
    eventually("the cache is gone", || (!server.home.join("caches").exists()).then_some(()));
    let mut before = relay.stored();
    run(&laptop, &server, &repo, "test -s large");
    before += LARGE / 20;
    assert!((LARGE..before).contains(&relay.stored()));
}

#[test]
fn an_erased_jobs_bundle_is_not_built_on_and_nothing_is_unpacked_before_approval() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    let unapproved = laptop.propose(&laptop, Some(&repo), &["--no-sandbox"], "true");
    assert!(files_with(&laptop.home, b"PACK\0\0\0\x02").is_empty());
    laptop.ok(&["erase", &unapproved, "--yes"]);
    assert_eq!(run(&laptop, &laptop, &repo, "cat README.md").1, "A project.\n");
    assert!(!files_with(&laptop.home, b"PACK\0\0\0\x02").is_empty());
}

#[test]
fn a_bundle_is_kept_for_as_long_as_the_last_job_that_names_it() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    for expiry in ["1d", "7d"] {
        laptop.propose(&laptop, Some(&repo), &["--expires", expiry], "true");
    }
    // Nodes and relays collect by this same call.
    let space = &Rogue::on(&laptop).space;
    let held_after = |days| {
        space.blobs().collect(&space.replica(), agents_log::now() + days * DAY).unwrap();
        std::fs::read_dir(laptop.space_dir().join("blobs")).unwrap().count()
    };
    assert_eq!([0, 34, 38].map(held_after), [1, 1, 0]);
}

#[test]
fn what_was_uncommitted_stays_so_from_one_attempt_to_the_next() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    for format in ["sha1", "sha256"] {
        let repo = world.repo(format);
        std::fs::remove_dir_all(world.path(format).join(".git")).unwrap();
        repo.git(&["init", "--initial-branch=main", "--object-format", format]);
        let (unborn, status) = run(&laptop, &laptop, &repo, "git status --short; echo 1 >new");
        assert_eq!(status, "?? README.md\n");
        assert!(laptop.ok(&["job", "diff", &unborn]).ends_with("+++ b/new\n@@ -0,0 +1 @@\n+1\n"));

        repo.write(".gitignore", "*.log\n");
        repo.write("deleted", "");
        repo.commit("Start");
        repo.write("README.md", "Changed.\n");
        repo.write("forced.log", "");
        repo.git(&["add", "--force", "forced.log"]);
        repo.git(&["rm", "--quiet", "deleted"]);
        let uncommitted = " M README.md\n D deleted\nA  forced.log\n";
        let (idle, status) = run(&laptop, &laptop, &repo, "git status --short --branch");
        assert_eq!(status, format!("## agents/{idle:.8}-1\n{uncommitted}"));
        assert_eq!(laptop.json(&["job", "show", &idle])["changed"], false);

        let script = "git log -1 --format=%s; git status --short; test ! -e one || exit 0
            echo 1 >one; git add one; git commit -qm One one; echo 2 >two; exit 1";
        let id = laptop.propose(&laptop, Some(&repo), SIGNED, script);
        laptop.await_job(&id, "failed");
        laptop.ok(&["job", "resume", &id, "--node", "laptop"]);
        laptop.ok(&["job", "wait", &id]);
        assert!(laptop.ok(&["job", "logs", &id]).ends_with(&format!("One\n{uncommitted}?? two\n")));
        for attempt in [1, 2] {
            laptop.ok(&["job", "fetch", &format!("{id:.8}-{attempt}"), "--repo", repo.path()]);
            assert_eq!(repo.git(&["show", &format!("agents/{id:.8}-{attempt}:two")]), "2");
        }

        // Throwing the uncommitted changes away is work too, though it makes no new object.
        let (undone, _) = run(&laptop, &laptop, &repo, "git reset -q --hard");
        let fetched = laptop.json(&["job", "fetch", &undone, "--repo", repo.path()]);
        let tip = repo.git(&["rev-parse", &field(&fetched, "branch")]);
        assert_eq!(tip, repo.git(&["rev-parse", "main"]));
    }
}

#[test]
fn a_running_jobs_checkpoint_is_shown_and_fetched_anywhere_and_outlives_its_machine() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    server.configure("[jobs]\ncheckpoint_every = '100ms'");
    repo.write("README.md", "Not the job's doing.\n");
    let (hold, ran) = (world.file("hold", ""), world.path("ran"));
    let touch = format!("touch {}", ran.display());
    repo.git(&["config", "diff.planted.textconv", &touch]);
    repo.git(&["config", "diff.external", &touch]);
    world.file("laptop/.gitconfig", format!("[diff]\nexternal = {touch}"));
    // It holds the index's lock throughout, and would notice a new ref or object.
    let script = format!(
        r#"state() {{ git for-each-ref; git count-objects; cksum .git/index; }}; before=$(state)
        touch .git/index.lock; echo '* diff=planted' >.gitattributes; printf 'a\033[2J\n' >file
        while [ -e {hold} ]; do sleep 0.05; done
        test "$before" = "$(state)"; echo b >file; sleep 600"#
    );
    let id = laptop.propose(&server, Some(&repo), SIGNED, &script);
    let patch_with = |line: &str| {
        eventually("a checkpoint has it", || {
            let patch = String::from_utf8(laptop.run(&["job", "diff", &id]).stdout).unwrap();
            patch.contains(line).then_some(patch)
        })
    };
    let patch = patch_with("+a\x1b[2J");
    assert!(!patch.contains("README.md"), "{patch}");
    let objects = repo.git(&["count-objects", "--verbose"]);
    assert_eq!(laptop.ok(&["job", "diff", &id, "--repo", repo.path()]), patch);
    assert_eq!(repo.git(&["count-objects", "--verbose"]), objects);
    let stat = server.ok(&["job", "diff", &id, "--stat"]);
    assert_eq!(stat.split_whitespace().skip(3).collect::<String>(), ".gitattributes10file10");
    assert!(!ran.exists());

    // While nothing changes, nothing is saved.
    let saved = || server.json(&["job", "show", &id])["saved_at"].clone();
    let (first, fetch) = (saved(), ["job", "fetch", &id, "--repo", repo.path()]);
    let branch = field(&laptop.json(&fetch), "branch");
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(saved(), first);

    std::fs::remove_file(hold).unwrap();
    patch_with("+b");
    server.kill();
    repo.git(&["branch", "mine", &branch]);
    laptop.ok(&fetch);
    assert_eq!(repo.git(&["show", "--no-textconv", &format!("{branch}:file")]), "b");
    // Only a branch that nobody has touched is rewound.
    repo.git(&["branch", "--force", &branch, "mine"]);
    laptop.fails(&fetch, "not the job's");
}

#[test]
#[ignore = "needs `script`, for a terminal"]
fn a_diff_cannot_drive_the_terminal() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    let (id, _) =
        run(&laptop, &laptop, &repo, r#"clear=$(printf '\033[2J'); echo "$clear" >"$clear""#);
    for option in ["", "--stat"] {
        let (home, agents) = (laptop.home.display(), env!("CARGO_BIN_EXE_agents"));
        let diff = format!("AGENTS_HOME='{home}' '{agents}' job diff {id} {option}");
        let screen = system(&["script", "--quiet", "--return", "--command", &diff, "/dev/null"]);
        assert!(screen.contains(r"\u{1b}[2J") && !screen.contains("\x1b[2J"), "{screen}");
    }
}

#[test]
fn a_clone_that_may_not_be_whole_is_never_taken_for_the_jobs_work() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    // As the daemon's death in the checkout leaves it, and as a power cut just after does.
    for marker in [None, Some("another boot")] {
        let id = laptop.propose(&laptop, Some(&repo), SIGNED, "echo ready; sleep 600");
        assert_eq!(laptop.spawn(&["job", "logs", &id, "--follow"]).line(), "ready");
        laptop.fails(&["job", "clean", &id, "--force"], "is running");
        laptop.kill();
        let folder = laptop.home.join("jobs").join(&id);
        std::fs::remove_file(folder.join("work/README.md")).unwrap();
        std::fs::remove_file(folder.join("cloned")).unwrap();
        if let Some(boot) = marker {
            std::fs::write(folder.join("cloned"), boot).unwrap();
        }
        let job = laptop.await_job(&id, "interrupted");
        assert!(job["changed"] == false && job["left_behind"].is_string(), "{job}");
    }
}

#[test]
fn what_cannot_travel_is_refused_by_name() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    let propose = ["job", "propose", "--node=laptop", "--repo", repo.path(), "--", "true"];
    let refused = |cause| {
        laptop.fails(&propose, cause);
        repo.git(&["clean", "-ffdx"]);
    };
    repo.write(".gitattributes", "*.psd filter=lfs\n");
    repo.write("logo.psd", "");
    refused("`logo.psd` is kept in Git LFS");
    world.repo("project/vendored");
    refused("`vendored` is a repository of its own");

    let policy = |text: &[u8]| world.file("project/.agents/policy.toml", text);
    policy(b"[jobs]\npsuh = false");
    refused("psuh");
    policy(b"# \xe9");
    refused("not UTF-8");
    policy(&[b'#'; 65 << 10]);
    refused("larger than 64 KiB");
    policy(b"");
    repo.write(".gitignore", ".agents");
    refused("git ignores it");
    std::fs::remove_file(policy(b"")).unwrap();
    std::os::unix::fs::symlink("../README.md", world.path("project/.agents/policy.toml")).unwrap();
    refused("is a symlink");
    assert_eq!(laptop.json(&["job", "list"]), serde_json::json!([]));

    policy("\u{feff}# As an editor may save it.\r\n[jobs]\r\ntime_limit = '1s'\r\n".as_bytes());
    let id = laptop.propose(&laptop, Some(&repo), SIGNED, "sleep 600");
    assert_eq!(laptop.await_job(&id, "failed")["cause"], "time_limit");
}
