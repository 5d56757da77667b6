//! Lost machines, lost passphrases, and getting everything back.

use agents_crdt::{Event, Unusable};
use agents_harness::{Rogue, converge, field, files_with, world};
use agents_log::Class;

#[test]
fn a_revoked_machine_reads_nothing_later_and_what_was_built_on_stays() {
    let world = world!();
    let ((_relay, laptop, server), lost) = (world.pair(), world.machine("lost"));
    lost.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    let task = lost.add_task("Made on the lost machine");
    converge(&[&lost, &server, &laptop]);
    server.ok(&["task", "done", &task]);
    converge(&[&server, &lost]);
    server.stop();
    let job = lost.propose(&server, None, &["--no-sandbox", "--approve"], "true");
    lost.ok(&["sync", "pause"]);
    lost.add_task("Never seen by others");

    laptop.ok(&["node", "revoke", "lost"]);
    laptop.add_task("Written afterwards");
    converge(&[&laptop, &server]);
    server.add_task("Also afterwards");
    lost.ok(&["sync", "resume"]);
    lost.fails(&["sync"], "revoked");
    agents_harness::eventually("it knows", || (lost.status()["revoked"] == true).then_some(()));
    converge(&[&server, &laptop]);
    assert_eq!(
        laptop.titles(),
        ["Also afterwards", "Made on the lost machine", "Written afterwards"]
    );
    assert_eq!(laptop.json(&["task", "show", &task])["status"], "done");
    assert!(field(&server.await_job(&job, "refused"), "reason").contains("revoked"));
    assert_eq!(
        (&laptop.json(&["nodes"])[2]["name"], &laptop.json(&["nodes"])[2]["revoked"]),
        (&"lost".into(), &true.into())
    );

    // Even with a copy of the whole log, its keys open nothing that was written after the revocation.
    let leak = world.file("leak", "");
    laptop.ok(&["sync", "export", &leak]);
    lost.ok(&["sync", "import", &leak]);
    lost.fails(&["task", "add", "More"], "revoked");
    assert_eq!(lost.titles(), ["Made on the lost machine"]);
    let mut thief = Rogue::on(&lost);
    let replica = thief.space.replica();
    thief.writer.learn(&replica);
    let entries = (0..replica.graph().end())
        .map(|at| replica.read(at).unwrap())
        .filter(|entry| matches!(entry.header().class, Class::Data { .. }));
    assert!(
        entries.filter(|entry| Event::read(&thief.writer, entry) == Err(Unusable::NoKey)).count()
            >= 2
    );
    assert!(files_with(&lost.home, "afterwards").is_empty());
}

#[test]
fn the_passphrase_can_be_changed_and_when_forgotten_replaced() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let approve = |file: &str| {
        laptop
            .run(&[
                "job",
                "propose",
                "--node=laptop",
                "--no-sandbox",
                "--approve",
                "--passphrase-file",
                file,
                "--",
                "true",
            ])
            .status
            .success()
    };
    laptop.ok(&[
        "owner",
        "passphrase",
        "--new-passphrase-file",
        &world.file("second", "\u{feff}the second one \r\n"),
    ]);
    assert!(!approve("passphrase") && approve(&world.file("second-again", "the second one")));

    let (old_key, third) =
        (std::fs::read(laptop.home.join("approver")).unwrap(), world.file("third", "a third"));
    let someone_elses = world
        .file("other-code", agents_shared::RecoveryCode::generate(&mut rand::rng()).to_string());
    laptop.fails(&["owner", "add-approver", "--recovery-file", &someone_elses], "someone else's");
    laptop.ok(&[
        "owner",
        "add-approver",
        "--recovery-file",
        &laptop.recovery_file(),
        "--passphrase-file",
        &third,
    ]);
    assert!(approve(&third));
    assert_eq!(laptop.json(&["owner", "approvers"]).as_array().unwrap().len(), 1);
    std::fs::write(laptop.home.join("approver"), old_key).unwrap();
    laptop.fails(&["node", "invite"], "approver key was revoked");
}

#[test]
fn a_machine_can_lose_its_approver_and_stay_a_member() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    server.ok(&["owner", "add-approver", "--recovery-file", &laptop.recovery_file()]);
    converge(&[&server, &laptop]);
    laptop.ok(&["owner", "remove-approver", "server"]);
    server.add_task("Still a member");
    converge(&[&server, &laptop]);
    server.fails(&["node", "invite"], "revoked");
    assert_eq!(laptop.titles(), ["Still a member"]);
}

#[test]
fn the_recovery_code_takes_the_roster_back_from_a_thief() {
    let world = world!();
    let ((_relay, laptop, server), stolen) = (world.pair(), world.machine("stolen"));
    stolen.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    converge(&[&stolen, &laptop, &server]);
    stolen.ok(&["node", "revoke", "laptop"]);
    server.add_task("While the laptop was out");
    server.ok(&["sync"]);
    laptop.fails(&["sync"], "revoked");

    laptop.ok(&[
        "owner",
        "reset",
        "--keep",
        "server",
        "--recovery-file",
        &laptop.recovery_file(),
        "--yes",
    ]);
    stolen.fails(&["sync"], "revoked");
    converge(&[&laptop, &server]);
    assert_eq!(laptop.titles(), ["While the laptop was out"]);
    laptop.ok(&[
        "job",
        "wait",
        &laptop.propose(&server, None, &["--no-sandbox", "--approve"], "true"),
    ]);
}

#[test]
fn with_every_home_deleted_the_code_and_the_relay_or_a_backup_bring_everything_back() {
    let world = world!();
    let ((mut relay, laptop, server), repo, spare) =
        (world.pair(), world.repo("project"), world.machine("spare"));
    spare.join(&laptop, &[]);
    laptop.add_task("Under the first key");
    laptop.ok(&["node", "revoke", "spare"]);
    let job = laptop.propose(
        &server,
        Some(&repo),
        &["--no-sandbox", "--approve"],
        "echo said; echo made >made",
    );
    laptop.await_job(&job, "done");
    server.add_task("Under the second key");
    converge(&[&server, &laptop]);
    let (backup, code, tasks) =
        (world.file("backups/all", ""), laptop.recovery_file(), laptop.json(&["task", "list"]));
    assert_eq!(laptop.json(&["backup", &backup])["missing_blobs"], 0);
    let space =
        data_encoding::HEXLOWER.decode(field(&laptop.status(), "space").as_bytes()).unwrap();
    assert!(files_with(&world.path("backups"), space).is_empty(), "not even the headers show");
    for machine in [&laptop, &server, &spare] {
        machine.stop();
        std::fs::remove_dir_all(&machine.home).unwrap();
    }
    let has_everything = |machine: &agents_harness::Machine, members: &[&str]| {
        assert_eq!(machine.json(&["task", "list"]), tasks);
        assert_eq!(machine.ok(&["job", "logs", &job]), "said\n");
        let clone = world.repo(&format!("clone-{}", machine.name));
        let branch =
            field(&machine.json(&["job", "fetch", &job, "--repo", clone.path()]), "branch");
        assert_eq!(clone.git(&["show", &format!("{branch}:made")]), "made");
        let nodes = machine.json(&["nodes"]);
        let current: Vec<_> = nodes
            .as_array()
            .unwrap()
            .iter()
            .filter(|node| node["revoked"] == false)
            .map(|node| field(node, "name"))
            .collect();
        assert_eq!(current, members);
        machine.ok(&[
            "job",
            "wait",
            &machine.propose(machine, None, &["--no-sandbox", "--approve"], "true"),
        ]);
    };

    let fresh = world.machine("fresh");
    let wrong = world
        .file("wrong-code", agents_shared::RecoveryCode::generate(&mut rand::rng()).to_string());
    fresh.fails(
        &fresh.enabling(&["--recover", "--relay", &relay.invite(), "--recovery-file", &wrong]),
        "cannot recover",
    );
    fresh.ok(&fresh.enabling(&["--recover", "--relay", &relay.invite(), "--recovery-file", &code]));
    has_everything(&fresh, &["fresh"]);
    fresh.stop();

    relay.stop();
    let restore = |file, code| {
        ["restore", file, "--name=laptop", "--listen=127.0.0.1:0", "--recovery-file", code]
    };
    let cut = world.file("cut", std::fs::read(&backup).unwrap().split_last().unwrap().1);
    laptop.fails(&restore(&backup, &wrong), "does not open it");
    laptop.fails(&restore(&cut, &code), "damaged or cut short");
    assert!(!laptop.home.exists());
    laptop.ok(&restore(&backup, &code));
    laptop.ok(&["sync", "pause"]);
    has_everything(&laptop, &["laptop", "server"]);
}

#[test]
fn a_backup_made_while_tasks_pour_in_has_all_that_came_before_it() {
    let world = world!();
    let (laptop, restored, backup) =
        (world.machine("laptop"), world.machine("restored"), world.file("backup", ""));
    laptop.enable(None);
    let titles: Vec<_> = (100..160).map(|number| number.to_string()).collect();
    titles[..20].iter().for_each(|title| _ = laptop.add_task(title));
    std::thread::scope(|scope| {
        scope.spawn(|| titles[20..].iter().for_each(|title| _ = laptop.add_task(title)));
        (0..5).for_each(|_| _ = laptop.ok(&["backup", &backup]));
    });
    laptop.stop();
    restored.ok(&[
        "restore",
        &backup,
        "--name=laptop",
        "--listen=127.0.0.1:0",
        "--recovery-file",
        &laptop.recovery_file(),
    ]);
    assert!(restored.titles().len() >= 20 && titles.starts_with(&restored.titles()));
    restored.ok(&["log", "verify"]);
}
