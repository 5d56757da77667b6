use agents_harness::{Machine, Rogue, converge, eventually, field, files_in, files_with, world};
use agents_log::ErasureSecret;
use agents_shared::RecordId;

/// The sealed bodies of a task's entries. Their absence shows more than that of the text, which no log ever had.
fn sealed_bodies(machine: &Machine, task: &str) -> Vec<Vec<u8>> {
    let (rogue, secret) =
        (Rogue::on(machine), ErasureSecret::of(&task.parse::<RecordId>().unwrap().0));
    let replica = rogue.space.replica();
    let entries = (0..replica.graph().end()).map(|at| replica.read(at).unwrap());
    entries
        .filter(|entry| entry.header().is_marked_by([&secret]))
        .filter_map(|entry| entry.body().map(Vec::from))
        .collect()
}

#[test]
fn an_erased_task_leaves_every_disk_and_a_returning_machine_cannot_bring_it_back() {
    let world = world!();
    let ((relay, laptop, server), away) = (world.pair(), world.machine("away"));
    away.join(&laptop, &[]);
    laptop.add_task("Stays");
    let task = field(
        &laptop.json(&["task", "add", "Leaked", "--body", "the password is swordfish"]),
        "id",
    );
    converge(&[&laptop, &server, &away]);
    away.ok(&["sync", "pause"]);
    away.ok(&["task", "edit", &task, "--title", "swordfish, edited offline"]);
    away.add_task("Written after the offline edit");
    let old_bundle = world.file("old-bundle", "");
    away.ok(&["sync", "export", &old_bundle]);
    away.stop();
    assert!(!files_with(&away.home, "swordfish").is_empty(), "the view has it in the clear");
    let bodies = sealed_bodies(&away, &task);
    assert!(bodies.len() == 2 && !files_with(&relay.dir, &bodies[0]).is_empty());

    laptop.ok(&["erase", &task, "--yes"]);
    server.ok(&["sync"]);
    server.ok(&["sync", "import", &old_bundle]);
    away.ok(&["sync", "resume"]);
    let newcomer = world.machine("newcomer");
    newcomer.join(&laptop, &[]);
    let machines = [&away, &laptop, &server, &newcomer];
    converge(&machines);

    for machine in machines {
        assert_eq!(machine.titles(), ["Stays", "Written after the offline edit"]);
        assert_eq!(machine.json(&["log", "verify"])["erased"], 2);
        machine.fails(&["task", "show", &task], "no task");
        machine.stop();
    }
    for dir in machines.map(|machine| &machine.home).into_iter().chain([&relay.dir]) {
        for trace in bodies.iter().map(Vec::as_slice).chain([&b"swordfish"[..]]) {
            assert_eq!(files_with(dir, trace).first(), None);
        }
    }
}

#[test]
fn an_erased_job_takes_its_repository_output_and_folder_along() {
    let world = world!();
    let ((relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let done = laptop.propose(
        &server,
        Some(&repo),
        &["--no-sandbox", "--approve"],
        "echo swordfish | tee file",
    );
    laptop.await_job(&done, "done");
    laptop.ok(&["job", "logs", &done]);
    let running = laptop.propose(
        &server,
        Some(&repo),
        &["--no-sandbox", "--approve"],
        "echo swordfish | tee file; sleep 600",
    );
    laptop.spawn(&["job", "logs", &running, "--follow"]).line();
    let blob_folders = [
        laptop.space_dir(),
        server.space_dir(),
        relay.data().join(laptop.space_dir().strip_prefix(&laptop.home).unwrap()),
    ];
    let blobs = || {
        blob_folders.iter().map(|space| files_in(&space.join("blobs")).len()).collect::<Vec<_>>()
    };
    assert!(!blobs().contains(&0));

    for job in [&done, &running] {
        laptop.ok(&["erase", job, "--yes"]);
    }
    eventually("nothing is left", || {
        (blobs() == [0; 3] && files_with(&server.home, "swordfish").is_empty()).then_some(())
    });
    converge(&[&server, &laptop]);
    assert_eq!((server.json(&["job", "list"]), blobs()), (serde_json::json!([]), vec![0; 3]));
    laptop.stop();
    assert!(files_with(&laptop.home, "swordfish").is_empty());
}

#[test]
fn a_jobs_repository_is_collected_a_month_after_its_expiry_and_its_output_stays() {
    use agents_shared::limits::DAY;
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    let job = laptop.propose(&laptop, Some(&repo), &["--no-sandbox", "--approve"], "echo said");
    let expires_at = laptop.await_job(&job, "done")["expires_at"].as_u64().unwrap();

    let left_after = |days: u64| {
        let space = &Rogue::on(&laptop).space;
        space.blobs().collect(&space.replica(), expires_at + days * DAY).unwrap();
        files_in(&laptop.space_dir().join("blobs")).len()
    };
    assert_eq!([29, 31, 3650].map(left_after), [2, 1, 1]);
    assert_eq!(laptop.ok(&["job", "logs", &job]), "said\n");
}
