use agents_harness::{Rogue, converge, eventually, field, files_with, world};
use agents_log::{Draft, ErasureSecret};
use agents_shared::codec;

#[test]
fn a_write_reaches_a_machine_that_is_never_on_at_the_same_time() {
    let world = world!();
    let (mut relay, laptop, server) = world.pair();
    server.stop();
    let titles: Vec<_> = (10..40).map(|number| format!("Task {number}")).collect();
    titles.iter().for_each(|title| _ = laptop.add_task(title));
    laptop.ok(&["sync"]);
    let sent = laptop.status();
    assert_eq!(sent["unsynced"], 0);
    laptop.stop();
    relay.stop();
    relay.start(&[]);

    server.ok(&["sync"]);
    assert_eq!(server.titles(), titles);
    assert_eq!(server.status()["digest"], sent["digest"]);
}

#[test]
fn a_connected_machine_is_pushed_to_and_others_see_it_come_and_go() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    let mut news = server.spawn(&["log", "show", "--follow"]);
    news.line();
    laptop.add_task("Pushed");
    assert!(news.line().ends_with("added title: Pushed"));

    let listed = || laptop.json(&["nodes"])[1].clone();
    assert_eq!((field(&listed(), "name"), &listed()["online"]), ("server".into(), &true.into()));
    server.stop();
    let gone = eventually("it shows as offline", || {
        Some(listed()).filter(|server| server["online"] == false)
    });
    assert!(gone["last_seen"].as_u64().unwrap().abs_diff(agents_log::now()) < 120_000);
}

#[test]
fn a_pause_outlasts_a_restart_and_status_counts_what_is_held_back() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    laptop.ok(&["sync", "pause"]);
    laptop.add_task("One");
    laptop.stop();
    laptop.add_task("Two");
    laptop.fails(&["sync"], "paused");
    server.ok(&["sync"]);
    assert_eq!((server.titles().len(), &laptop.status()["unsynced"]), (0, &2.into()));

    laptop.ok(&["sync", "resume"]);
    converge(&[&laptop, &server]);
    assert_eq!((server.titles().len(), &laptop.status()["unsynced"]), (2, &0.into()));
}

#[test]
fn machines_without_a_relay_sync_directly_also_when_their_inviter_is_off() {
    let world = world!();
    let [laptop, desktop, server] = ["laptop", "desktop", "server"].map(|name| world.machine(name));
    laptop.enable(None);
    desktop.join(&laptop, &[]);
    server.join(&laptop, &["--outbound-only"]);
    converge(&[&laptop, &desktop, &server]);
    laptop.stop();
    desktop.stop();
    server.add_task("From the server");
    server.fails(&["sync"], "not synced");

    desktop.add_task("From the desktop");
    converge(&[&server, &desktop]);
    assert_eq!(desktop.titles(), ["From the desktop", "From the server"]);
}

#[test]
fn a_file_carries_entries_and_a_whole_job_between_machines_that_never_connect() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    converge(&[&laptop, &server]);
    for machine in [&laptop, &server] {
        machine.ok(&["sync", "pause"]);
    }
    laptop.add_task("Carried by hand");
    let id =
        laptop.propose(&server, Some(&repo), &["--no-sandbox", "--approve"], "echo made >made.txt");
    let stick = world.file("stick/out", "");
    laptop.ok(&["sync", "export", &stick]);
    assert!(files_with(&world.path("stick"), "Carried").is_empty());

    let whole = std::fs::read(&stick).unwrap();
    server.fails(
        &["sync", "import", &world.file("cut", &whole[..whole.len() / 2])],
        "damaged or cut short",
    );
    server.ok(&["sync", "import", &stick]);
    assert_eq!(server.json(&["sync", "import", &stick])["entries"], 0);
    assert_eq!(server.titles(), ["Carried by hand"]);
    let branch = field(&server.await_job(&id, "done"), "branch");

    server.ok(&["sync", "export", &stick]);
    laptop.ok(&["sync", "import", &stick]);
    laptop.ok(&["job", "fetch", &id, "--repo", repo.path()]);
    assert_eq!(repo.git(&["show", &format!("{branch}:made.txt")]), "made");
}

#[test]
fn an_event_of_an_unknown_kind_is_kept_and_passed_on() {
    let world = world!();
    let [laptop, middle, far] = ["laptop", "middle", "far"].map(|name| world.machine(name));
    laptop.enable(None);
    middle.join(&laptop, &[]);
    far.join(&laptop, &[]);
    converge(&[&laptop, &middle, &far]);
    far.stop();
    let future = |must_understand| Draft {
        body: codec::encode(&(900u32, 0u64, "from a later release")),
        subject: ErasureSecret::of(b"future"),
        must_understand,
        blobs: Vec::new(),
    };
    Rogue::on(&laptop).write_draft(future(false));
    laptop.add_task("Behind it");
    converge(&[&laptop, &middle]);
    laptop.stop();

    far.ok(&["node", "start"]);
    converge(&[&middle, &far]);
    assert_eq!(far.titles(), ["Behind it"]);
    assert_eq!(
        far.status()["set_aside"],
        serde_json::json!([{ "what": "its kind (900) needs a later release", "count": 1 }])
    );

    // One that is flagged might be a withdrawal, so jobs wait until its author is revoked.
    Rogue::on(&middle).write_draft(future(true));
    converge(&[&middle, &laptop, &far]);
    let id = laptop.propose(&far, None, &["--no-sandbox", "--approve"], "true");
    converge(&[&laptop, &far]);
    eventually("jobs are blocked", || far.status()["jobs_blocked"].as_str().map(drop));
    assert_eq!(far.json(&["job", "show", &id])["status"], "approved");
    laptop.ok(&["node", "revoke", "middle"]);
    far.await_job(&id, "done");
}

#[test]
fn a_home_from_a_later_release_is_refused_untouched() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop.add_task("Kept");
    laptop.stop();
    let stored = || {
        agents_harness::files_in(&laptop.home)
            .into_iter()
            .filter(|(path, _)| !path.ends_with("daemon.log"))
            .collect::<Vec<_>>()
    };

    let log_preamble =
        [&b"AGENTLOG\x02\0\0\0"[..], &crc32fast::hash(b"AGENTLOG\x02\0\0\0").to_le_bytes()]
            .concat();
    for (file, start) in [
        (laptop.space_dir().join("entries"), &log_preamble[..]),
        (laptop.home.join("identity"), b"agents identity 2\n"),
    ] {
        let original = std::fs::read(&file).unwrap();
        std::fs::write(&file, [start, &original[start.len()..]].concat()).unwrap();
        let before = stored();
        laptop.fails(&["task", "list"], "newer than this release");
        assert!(stored() == before);
        std::fs::write(&file, original).unwrap();
    }
    assert_eq!(laptop.titles(), ["Kept"]);
}
