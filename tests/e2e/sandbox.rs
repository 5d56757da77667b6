use agents_harness::{eventually, field, world};

#[test]
#[ignore = "needs bubblewrap"]
fn a_job_cannot_read_the_nodes_keys_or_reach_its_socket() {
    let world = world!();
    let (mut laptop, repo) = (world.machine("laptop"), world.repo("project"));
    let private = world.file("laptop/.ssh/id_ed25519", "private");
    // Even a PATH that has the user's home, the node's home and a folder above both opens none of them.
    let tools = world.path("tools");
    std::fs::create_dir(&tools).unwrap();
    std::fs::copy(env!("CARGO_BIN_EXE_agents"), tools.join("agents")).unwrap();
    let path = [&tools, &laptop.user_home, &laptop.home, &world.path("")]
        .map(|dir| dir.display().to_string())
        .join(":");
    laptop.env.extend([
        ("PATH".into(), format!("{path}:/usr/local/bin:/usr/bin:/bin")),
        ("DAEMON_SECRET".into(), "1".into()),
    ]);
    laptop.enable(None);

    let (home, daemon) = (laptop.home.display(), laptop.pid());
    let script = format!(
        r#"try() {{ if (eval "$2") >/dev/null 2>&1; then echo "$1"; fi; }}
        try tool 'agents --version'
        try node-key 'cat {home}/identity'
        try approver-key 'cat {home}/approver'
        try socket 'AGENTS_HOME={home} agents task add "From a job"'
        try through-proc 'cat /proc/{daemon}/root{home}/identity'
        try user-file 'cat {private}'
        try signal 'kill -0 {daemon}'
        try above-the-clone 'cat ../output'
        try system-write 'test -w /usr/bin'
        try environment 'test -n "$DAEMON_SECRET"'"#
    );
    let reached = |options: &[&str]| {
        let id = laptop.propose(&laptop, Some(&repo), options, &script);
        laptop.await_job(&id, "done");
        laptop.ok(&["job", "logs", &id]).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(reached(&["--approve"]), "tool");
    assert!(laptop.titles().is_empty());
    // The same probes succeed once the sandbox is waived, so they do probe.
    let unfenced = reached(&["--approve", "--no-sandbox"]);
    assert!(
        unfenced.starts_with(
            "tool node-key approver-key socket through-proc user-file signal above-the-clone"
        ),
        "{unfenced}"
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_home_inside_a_readable_folder_is_covered_up() {
    let world = world!();
    let mut laptop = world.machine("laptop");
    laptop.home = world.path("opt/node");
    let tool = world.file("opt/tool", "readable");
    laptop.enable(None);
    laptop.configure(&format!("[jobs]\nreadable = [{:?}]", world.path("opt")));
    let id = laptop.propose(
        &laptop,
        None,
        &["--approve"],
        &format!("cat {tool}; ls -A {}", laptop.home.display()),
    );
    laptop.await_job(&id, "done");
    assert_eq!(laptop.ok(&["job", "logs", &id]), "readable");
}

#[test]
#[ignore = "needs bubblewrap"]
fn what_a_job_plants_in_its_clone_runs_nowhere_outside() {
    let world = world!();
    let ((_relay, laptop, server), repo, escaped) =
        (world.pair(), world.repo("project"), world.path("escaped"));
    let plant = format!(
        "git config core.fsmonitor 'touch {}; touch planted; false'; echo work >work",
        escaped.display()
    );
    let id = laptop.propose(&server, Some(&repo), &["--approve"], &plant);
    laptop.await_job(&id, "done");
    let branch = field(&laptop.json(&["job", "fetch", &id, "--repo", repo.path()]), "branch");
    assert_eq!(
        repo.git(&["diff", "--name-only", "main", &branch]),
        "planted\nwork",
        "it did run, inside"
    );
    assert!(!escaped.exists());
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_job_has_the_network_unless_its_spec_says_otherwise() {
    let world = world!();
    let (relay, laptop, server) = world.pair();
    let script = format!("bash -c 'exec 3<>/dev/tcp/{}'", relay.listen.replace(':', "/"));
    laptop.await_job(&laptop.propose(&server, None, &["--approve"], &script), "done");
    laptop.await_job(
        &laptop.propose(&server, None, &["--approve", "--no-network"], &script),
        "failed",
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_sandbox_dies_with_the_daemon() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let id = laptop.propose(
        &laptop,
        None,
        &["--approve"],
        "exec 3>held; flock 3; setsid sleep 600 & echo ready; wait",
    );
    assert_eq!(laptop.spawn(&["job", "logs", &id, "--follow"]).line(), "ready");
    let held = std::fs::File::open(laptop.home.join("jobs").join(&id).join("work/held")).unwrap();
    assert!(held.try_lock().is_err());
    laptop.kill();
    eventually("no process of the job holds its lock", || held.try_lock().ok());
    laptop.await_job(&id, "interrupted");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_relative_path_entry_does_not_find_a_bwrap_that_the_job_wrote() {
    let world = world!();
    let (mut laptop, repo, escaped) =
        (world.machine("laptop"), world.repo("project"), world.path("escaped"));
    laptop.env.insert("PATH".into(), ".:/usr/local/bin:/usr/bin:/bin".into());
    laptop.enable(None);
    let plant = format!("printf '#!/bin/sh\\ntouch {}' >bwrap; chmod +x bwrap", escaped.display());
    let id = laptop.propose(&laptop, Some(&repo), &["--approve"], &plant);
    assert_eq!(laptop.await_job(&id, "done")["changed"], true);
    assert!(!escaped.exists());
}
