use std::os::unix::fs::PermissionsExt;

use agents_harness::{Machine, field, world};
use serde_json::Value;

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
        try first-process 'grep -qs DAEMON_SECRET /proc/$PPID/environ'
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
    assert!(!unfenced.contains("environment"));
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
fn the_probe_passes_a_sound_sandbox_and_gives_a_fix_for_each_fault() {
    let world = world!();
    let mut laptop = world.machine("laptop");
    world.file("laptop/.ssh/id_ed25519", "private");
    laptop.enable(None);
    let failed = |laptop: &Machine| {
        let output = laptop.run(&["node", "probe", "--json"]);
        let checks: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
        let failed = checks.iter().filter(|check| check["ok"] == false);
        let said = |check| ["check", "detail", "fix"].map(|name| field(check, name)).join(": ");
        (output.status.success(), failed.map(said).collect::<Vec<_>>().join("\n"))
    };
    assert_eq!(failed(&laptop), (true, String::new()));
    assert!(laptop.ok(&["doctor"]).contains("carries an allowed connection"));

    // A toolchain whose files lie outside what a job sees, and a setting that opens too much.
    let (tools, go) = (world.path("tools"), world.file("hidden/go", "#!/bin/sh\necho go1.0"));
    std::fs::create_dir(&tools).unwrap();
    std::os::unix::fs::symlink(go, tools.join("go")).unwrap();
    laptop.configure(&format!("[jobs]\nreadable = [{:?}]", world.path("laptop/.ssh")));
    let probe_with_path = |laptop: &mut Machine, path: String| {
        laptop.stop();
        laptop.env.insert("PATH".into(), path);
        failed(laptop)
    };
    let (passed, said) = probe_with_path(&mut laptop, format!("{}:/usr/bin:/bin", tools.display()));
    assert!(!passed && said.contains("privacy: a job can read") && said.contains(".ssh"), "{said}");
    assert!(said.contains("failing in the sandbox: go;"), "{said}");

    let bwrap = world.file("tools/bwrap", "#!/bin/sh\necho 'no user namespaces' >&2; exit 1");
    std::fs::set_permissions(bwrap, PermissionsExt::from_mode(0o755)).unwrap();
    let (passed, said) = failed(&laptop);
    assert!(!passed && said.contains("does not work (no user namespaces)"), "{said}");
    let id = laptop.propose(&laptop, None, &["--approve"], "true");
    laptop.fails(&["job", "wait", &id], "agents node probe");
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
