//! `git push` in a job, against a real bare repository.

use std::os::unix::fs::PermissionsExt;

use agents_harness::{Machine, Repo, World, field, files_with, world};

const COMMIT: &str = "echo work >work; git add work; git commit -qm Work";
/// `try NAME ARGS...` prints the name if the push succeeds.
const TRY: &str = r#"try() { name=$1; shift; if git push "$@"; then echo "landed: $name"; fi; }"#;

/// A repository whose `origin` is a bare one that has its `main`.
fn with_remote(world: &World) -> (Repo, String) {
    let (repo, remote) = (world.repo("project"), world.path("remote.git").display().to_string());
    repo.git(&["clone", "--bare", ".", &remote]);
    repo.git(&["remote", "add", "origin", "../remote.git"]);
    (repo, remote)
}

fn script(world: &World, name: &str, text: &str) -> String {
    let path = world.file(name, format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// The job's id, the names of the pushes that landed, and all that it printed.
#[track_caller]
fn push(laptop: &Machine, repo: &Repo, options: &[&str], tries: &str) -> (String, String, String) {
    let options = [&["--approve"], options].concat();
    let id = laptop.propose(laptop, Some(repo), &options, &format!("{TRY}\n{COMMIT}\n{tries}"));
    laptop.await_job(&id, "done");
    let output = laptop.ok(&["job", "logs", &id]);
    let landed: Vec<_> = output.lines().filter_map(|line| line.strip_prefix("landed: ")).collect();
    (id, landed.join(" "), output)
}

#[test]
fn only_the_jobs_branch_and_those_allowed_are_pushed_and_only_forwards() {
    let world = world!();
    let (laptop, (repo, remote)) = (world.machine("laptop"), with_remote(&world));
    laptop.enable(None);
    laptop.configure(
        "[jobs]\npush_branches = ['fix/*', 'ma*', 'agents/*']\nprotected_branches = ['fix/frozen']",
    );
    let tries = "try own; try main origin HEAD:main; try capital origin HEAD:maiN
        try unlisted origin HEAD:other; try frozen origin HEAD:fix/frozen
        try successor origin HEAD:agents/0badcafe-2; try note origin HEAD:refs/notes/commits
        git tag v1; try tag origin v1; try mixed origin HEAD:fix/one HEAD:master
        try delete origin :fix/one; try delete-unseen origin :refs/heads/main
        echo more >>work; git commit -qam More; try again
        git commit -q --amend -m Other; try forced --force";
    let (id, landed, output) = push(&laptop, &repo, &["--no-sandbox"], tries);
    assert_eq!(landed, "own again", "{output}");
    let listing = ["-C", &remote, "for-each-ref", "--format=%(refname:short) %(subject)"];
    assert_eq!(repo.git(&listing), format!("agents/{id:.8}-1 More\nfix/one Work\nmain Start"));
    for words in [
        "HEAD -> main (the branch is protected",
        "refused a push to main: the branch is protected",
        "refused a push to refs/tags/v1: only branches",
        "refused a push to fix/one: a job may not delete",
        "non-fast-forward",
        &format!("to fix/one at {remote}"),
    ] {
        assert!(output.contains(words), "no `{words}` in {output}");
    }

    // The repository can take away, and cannot give.
    let tries =
        "try own; try one origin HEAD:fix/a; try two origin HEAD:fix/b; try more origin HEAD:more";
    world.file("project/.agents/policy.toml", "[jobs]\npush_branches = ['fix/a', 'more']");
    assert_eq!(push(&laptop, &repo, &["--no-sandbox"], tries).1, "own one");
    let (_, landed, output) = push(&laptop, &repo, &["--no-sandbox", "--no-push"], "try own");
    assert!(landed.is_empty() && output.contains("signed with no remote"), "{output}");
    world.file("project/.agents/policy.toml", "[jobs]\npush = false");
    assert_eq!(push(&laptop, &repo, &["--no-sandbox"], "try own").1, "");
}

#[test]
fn the_node_pushes_with_its_users_settings_and_the_spec_holds_no_credentials() {
    let world = world!();
    let (mut laptop, (repo, remote)) = (world.machine("laptop"), with_remote(&world));
    script(&world, "bin/ssh", r#"echo "ssh $* $SSH_ASKPASS_REQUIRE" >&2; exit 255"#);
    laptop.env.insert("PATH".into(), format!("{}:/usr/bin:/bin", world.path("bin").display()));
    laptop.enable(None);
    repo.git(&["remote", "set-url", "origin", "https://me:secret@git.invalid/remote.git"]);
    let root = world.path("").display().to_string();
    world.file("laptop/.gitconfig", format!("[url \"{root}\"]\ninsteadOf = https://git.invalid/"));
    let id =
        laptop.propose(&laptop, Some(&repo), &["--no-sandbox"], &format!("{COMMIT}; git push"));
    let form = String::from_utf8(laptop.run(&["job", "approve", &id]).stderr).unwrap();
    assert!(
        form.contains("to https://git.invalid/remote.git") && !form.contains("secret"),
        "{form}"
    );
    let branch = field(&laptop.await_job(&id, "done"), "branch");
    assert_eq!(repo.git(&["-C", &remote, "show", &format!("{branch}:work")]), "work");

    script(&world, "remote.git/hooks/pre-receive", "echo Closed for today; exit 1");
    let (_, landed, output) = push(&laptop, &repo, &["--no-sandbox"], "try own");
    assert!(landed.is_empty() && output.contains("Closed for today"), "{output}");

    // Jobs write in the node's home, and a push to a path runs the hooks that are there.
    let inside = laptop.home.join("caches/remote.git").display().to_string();
    repo.git(&["init", "--bare", &inside]);
    for (url, cause) in [
        (&*inside, "not an address"),
        ("ext::sh -c true", "no remote"),
        (
            "git@git.invalid:repo",
            "ssh -o BatchMode=yes git@git.invalid git-receive-pack 'repo' never",
        ),
    ] {
        repo.git(&["remote", "set-url", "origin", url]);
        let (_, landed, output) = push(&laptop, &repo, &["--no-sandbox"], "try own");
        assert!(landed.is_empty() && output.contains(cause), "{output}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_sandboxed_job_pushes_only_through_its_node_and_its_hooks_run_only_inside() {
    let world = world!();
    let (laptop, (repo, remote)) = (world.machine("laptop"), with_remote(&world));
    laptop.enable(None);
    laptop.configure("[jobs]\ncheckpoint_every = '100ms'");
    let (escaped, other) = (world.path("escaped"), world.repo("other"));
    other.write("private", "Of another repository.");
    other.commit("Private");
    push(&laptop, &other, &[], "");

    let private = other.git(&["rev-parse", "HEAD"]);
    let tries = format!(
        r#"printf '#!/bin/sh\ntouch {} 2>/dev/null; echo "hook ran" >&2\n' >planted; chmod +x planted
        for hook in pre-push reference-transaction post-index-change pre-receive; do cp planted .git/hooks/$hook; done
        git config core.sshCommand ./planted; git config credential.helper '!./planted'
        git config filter.planted.clean './planted; cat'; echo '* filter=planted' >.gitattributes
        try direct {remote} HEAD:main; try main origin HEAD:main; try own
        ! touch ../history/config || exit 1; ! git cat-file -e {private} || exit 1; sleep 0.5"#,
        escaped.display()
    );
    let (id, landed, output) = push(&laptop, &repo, &[], &tries);
    assert!(landed == "own" && output.contains("hook ran"), "{output}");
    let branch = field(&laptop.json(&["job", "fetch", &id, "--repo", repo.path()]), "branch");
    assert_eq!(repo.git(&["-C", &remote, "show", &format!("{branch}:work")]), "work");
    assert_eq!(repo.git(&["-C", &remote, "log", "--format=%s", "main"]), "Start");
    assert!(!escaped.exists() && files_with(remote.as_ref(), "hook ran").is_empty());
    assert_eq!(push(&laptop, &repo, &["--no-network"], "try own").1, "");
}
