//! Each mistake gets its cause and a next step, and changes nothing.

use agents_harness::{Machine, converge, files_in, world};

#[track_caller]
fn refuses(machine: &Machine, args: &[&str], cause: &str) {
    let said = machine.fails(args, cause);
    assert!(said.contains("\nhint: "), "no next step in: {said}");
}

#[test]
fn a_failed_setup_leaves_no_home() {
    let world = world!();
    let (mut relay, laptop) = (world.relay("relay"), world.machine("laptop"));
    let ticket = relay.invite();
    relay.stop();
    let code = world.file("code", "ABCDE-".repeat(8));
    for (options, cause) in [
        (&["--relay", &ticket[..ticket.len() - 3]][..], "damaged or cut short"),
        (&["--join", &ticket], "does not start with `agents-join-`"),
        (&["--relay", &ticket], "cannot use the relay"),
        (&["--relay", &ticket, "--recover", "--recovery-file", &code], "not a recovery code"),
        (&["--passphrase-file", &world.file("empty", "\n")], "passphrase is empty"),
        (&["--passphrase-file", "missing"], "missing"),
    ] {
        refuses(&laptop, &laptop.enabling(options), cause);
    }
    refuses(&laptop, &["node", "enable", "--name", "my laptop"], "cannot be a machine's name");
    refuses(&laptop, &["task", "list"], "not set up");
    assert!(!laptop.home.exists());
}

#[test]
fn a_mistaken_command_writes_nothing() {
    let world = world!();
    let ((_relay, laptop, server), repo, nested) =
        (world.pair(), world.repo("project"), world.repo("outer"));
    let ids: Vec<_> = (0..17).map(|number| laptop.add_task(&number.to_string())).collect();
    let shared_start = &ids
        .iter()
        .find(|id| ids.iter().filter(|other| other[..1] == id[..1]).count() > 1)
        .unwrap()[..1];
    world.repo("outer/inner");
    repo.git(&["clone", "--depth=1", &format!("file://{}", repo.path()), "../shallow"]);
    converge(&[&laptop, &server]);
    let stored = || {
        (
            files_in(&laptop.space_dir().join("blobs")),
            ["identity", "approver"].map(|name| std::fs::read(laptop.home.join(name)).unwrap()),
            laptop.status(),
        )
    };
    let before = stored();

    let folder = |name| world.path(name).display().to_string();
    let long = "x".repeat(5000);
    for (args, cause) in [
        (&["node", "enable", "--name", "again"][..], "already enabled"),
        (&["node", "relay", "add", "agents-relay-abc"], "damaged"),
        (&["node", "relay", "remove", "http://127.0.0.1:1"], "no relay"),
        (&["node", "revoke", "laptop"], "cannot revoke itself"),
        (&["task", "show", "nonsense"], "no task has an id"),
        (&["task", "done", ""], "no task has an id"),
        (&["task", "done", shared_start], "more than one task"),
        (&["task", "add", " "], "title is empty"),
        (&["task", "add", &long], "the limit is 4096"),
        (&["task", "edit", &ids[0], "--label", "a", "--unlabel", "a"], "both added and removed"),
        (&["job", "approve", "abcd"], "no job has an id"),
        (&["job", "propose", "--node", "sever", "--", "true"], "the machines are: laptop, server"),
        (
            &["job", "propose", "--node", "server", "--repo", &folder("laptop"), "--", "true"],
            "not a git repository",
        ),
        (
            &["job", "propose", "--node", "server", "--repo", &folder("nowhere"), "--", "true"],
            "not a git repository",
        ),
        (
            &["job", "propose", "--node", "server", "--repo", &folder("shallow"), "--", "true"],
            "shallow clone",
        ),
        (
            &["job", "propose", "--node", "server", "--repo", nested.path(), "--", "true"],
            "submodules",
        ),
        (
            &[
                "job",
                "propose",
                "--node",
                "server",
                "--repo",
                repo.path(),
                "--expires",
                "8d",
                "--",
                "true",
            ],
            "within a week",
        ),
        (
            &["job", "propose", "--node", "server", "--provider", "cloud", "Hello"],
            "no provider `cloud`",
        ),
        (&["sync", "import", "passphrase"], "not a bundle"),
        (&["sync", "export", "no/such/folder"], "cannot write"),
        (&["erase", &ids[0]], "needs a confirmation"),
    ] {
        refuses(&laptop, args, cause);
    }
    for (input, cause) in
        [(&vec![b'x'; (1 << 20) + 1][..], "the limit is 1048576"), (b"caf\xe9", "not UTF-8")]
    {
        assert!(
            String::from_utf8_lossy(
                &laptop.feed(&["task", "add", "x", "--body", "-"], input).stderr
            )
            .contains(cause)
        );
    }
    for usage in [
        &["task", "edit", &ids[0]][..],
        &["task", "add", "x", "--due", "01/02/2031"],
        &["job", "propose", "--node", "server"],
    ] {
        assert_eq!(laptop.run(usage).status.code(), Some(2));
    }
    assert!(stored() == before);
}

#[test]
fn the_doctor_passes_a_sound_home_and_gives_a_fix_for_each_fault() {
    use std::os::unix::fs::PermissionsExt;
    let world = world!();
    let (mut relay, laptop, server) = world.pair();
    laptop.ok(&["doctor"]);
    server.stop();
    relay.stop();
    std::fs::set_permissions(&laptop.home, std::fs::Permissions::from_mode(0o755)).unwrap();
    laptop.configure("[jobs]\nslots = 0");

    let report = laptop.run(&["doctor", "--json"]);
    let checks: Vec<serde_json::Value> = serde_json::from_slice(&report.stdout).unwrap();
    let failed: Vec<_> =
        checks.iter().filter(|check| check["ok"] == false && check["optional"] == false).collect();
    assert_eq!(
        failed.iter().map(|check| &check["check"]).collect::<Vec<_>>(),
        ["home", "config", "sync"]
    );
    assert!(failed.iter().all(|check| check["fix"].is_string()) && !report.status.success());
    laptop.stop();
    refuses(&laptop, &["task", "list"], "config.toml: TOML parse error at line");
}
