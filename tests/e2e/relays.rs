use agents_harness::{converge, copy_dir, eventually, field, files_in, files_with, world};
use rand::Rng;

fn noise(size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    rand::rng().fill_bytes(&mut bytes);
    bytes
}

#[test]
fn nothing_readable_reaches_the_relays_folder_or_output() {
    let world = world!();
    let (mut relay, repo) = (world.relay("relay"), world.repo("secret-project"));
    let [laptop, server] = ["secret-laptop", "secret-server"].map(|name| world.machine(name));
    laptop.enable(Some(&relay.invite()));
    server.join(&laptop, &[]);
    // git would compress ordinary text out of sight, and cannot compress this.
    let content = noise(4096);
    repo.write("secret-file", &content);
    let task = field(
        &laptop.json(&[
            "task",
            "add",
            "secret-title",
            "--body",
            "secret-body",
            "--label",
            "secret-label",
        ]),
        "id",
    );
    laptop.ok(&[
        "job",
        "propose",
        "--node",
        "secret-server",
        "--provider",
        "claude",
        "secret-prompt",
    ]);
    let job = laptop.propose(
        &server,
        Some(&repo),
        &["--no-sandbox", "--approve"],
        "echo secret-output; cp secret-file copy",
    );
    laptop.await_job(&job, "done");
    converge(&[&server, &laptop]);
    relay.stop();

    let stored: usize = files_in(&relay.data()).iter().map(|(_, content)| content.len()).sum();
    assert!(stored > 2 * content.len(), "the relay holds the repository and the result");
    assert!(!files_with(&relay.dir, "connected").is_empty(), "its output is searched too");
    let raw = |id: &str| data_encoding::HEXLOWER.decode(id.as_bytes()).unwrap();
    for secret in [
        b"secret-".to_vec(),
        content[1000..1032].to_vec(),
        b"git bundle".to_vec(),
        raw(&task),
        raw(&job),
        task.into(),
        job.into(),
    ] {
        assert_eq!(
            files_with(&relay.dir, &secret),
            [""; 0].map(std::path::PathBuf::from),
            "{}",
            String::from_utf8_lossy(&secret)
        );
    }
}

#[test]
fn a_ticket_admits_one_space_and_only_at_its_own_relay() {
    let world = world!();
    let (mut relay, owner, stranger) =
        (world.relay("relay"), world.machine("owner"), world.machine("stranger"));
    let ticket = relay.invite();
    owner.enable(Some(&ticket));
    stranger.fails(&stranger.enabling(&["--relay", &ticket]), "another space has used it");

    let mut guessed: agents_log::net::RelayTicket = ticket.parse().unwrap();
    guessed.pass.0.0[0] ^= 1;
    stranger
        .fails(&stranger.enabling(&["--relay", &guessed.to_string()]), "does not know this ticket");
    assert!(!stranger.home.exists());
    stranger.enable(None);
    stranger.fails(&["node", "relay", "add", &ticket], "another space has used it");
    relay.stop();
    assert_eq!(std::fs::read_dir(relay.data().join("spaces")).unwrap().count(), 1);
}

#[test]
fn a_caller_with_the_ticket_but_no_members_key_is_sent_nothing() {
    use agents_log::{Space, net::Visit};
    let world = world!();
    let (relay, owner) = (world.relay("relay"), world.machine("owner"));
    let ticket = relay.invite();
    owner.enable(Some(&ticket));
    let space = std::sync::Arc::new(
        Space::open(field(&owner.status(), "space").parse().unwrap(), &world.path("thief"))
            .unwrap(),
    );
    let key = agents_shared::Identity::generate(&mut rand::rng()).signing;
    let refusal = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let visit =
            Visit::start(&ticket.parse().unwrap(), "127.0.0.1:0".parse().ok(), space.clone(), &key)
                .await
                .unwrap();
        visit.run(std::sync::Arc::new(())).await
    });
    assert_eq!(
        (refusal.to_string().as_str(), space.replica().graph().end()),
        ("the machine is not a member of this space", 0)
    );
}

#[test]
fn a_relay_that_is_rolled_back_or_replaced_is_refilled_blobs_included() {
    let world = world!();
    let (mut relay, repo) = (world.relay("relay"), world.repo("project"));
    let [laptop, server] = ["laptop", "server"].map(|name| world.machine(name));
    laptop.enable(Some(&relay.invite()));
    copy_dir(&relay.data(), &world.path("old"));
    server.join(&laptop, &[]);
    server.add_task("After the copy");
    converge(&[&server, &laptop]);

    // The old copy has never heard of the server, which must bring its own admission.
    laptop.stop();
    relay.kill();
    std::fs::remove_dir_all(relay.data()).unwrap();
    std::fs::rename(world.path("old"), relay.data()).unwrap();
    relay.start(&[]);
    server.add_task("After the rollback");
    assert_eq!(server.json(&["sync"])["with"][0], format!("http://{}/", relay.listen));
    server.stop();
    laptop.ok(&["sync"]);
    assert_eq!(laptop.titles(), ["After the copy", "After the rollback"]);

    let job = laptop.propose(&server, Some(&repo), &["--no-sandbox", "--approve"], "cat README.md");
    relay.kill();
    std::fs::remove_dir_all(relay.data()).unwrap();
    relay.start(&[]);
    laptop.fails(&["sync"], "agents-relay invite");
    let ticket = relay.invite();
    laptop.ok(&["node", "relay", "add", &ticket]);
    laptop.ok(&["sync"]);
    laptop.stop();
    server.ok(&["node", "relay", "add", &ticket]);
    server.await_job(&job, "done");
    assert_eq!(server.ok(&["job", "logs", &job]), "A project.\n");
}

#[test]
fn with_two_relays_either_is_enough_and_with_none_machines_find_each_other() {
    let world = world!();
    let ((mut first, laptop, server), mut second) = (world.pair(), world.relay("second"));
    let ticket = second.invite();
    for machine in [&laptop, &server] {
        machine.ok(&["node", "relay", "add", &ticket]);
    }
    assert_eq!(laptop.json(&["sync"])["with"].as_array().unwrap().len(), 2);
    server.stop();
    first.kill();
    laptop.add_task("Through the second");
    assert_eq!(laptop.json(&["sync"])["problems"].as_array().unwrap().len(), 1);
    laptop.stop();
    server.ok(&["sync"]);
    assert_eq!(server.titles(), ["Through the second"]);

    second.kill();
    laptop.add_task("Directly");
    eventually("it arrives with no relay", || (server.titles().len() == 2).then_some(()));
    assert_eq!(laptop.status()["unsynced"], 1, "no relay has it");
    first.start(&[]);
    eventually("the relay is brought up to date unasked", || {
        (laptop.status()["unsynced"] == 0).then_some(())
    });
}

#[test]
fn past_its_quota_a_relay_says_so_and_the_writer_keeps_its_data() {
    let world = world!();
    let ((mut relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    server.stop();
    relay.stop();
    relay.start(&["--quota", "100KiB"]);
    repo.write("large", noise(200 << 10));
    let job = laptop.propose(&server, Some(&repo), &["--no-sandbox"], "wc -c <large");
    let approval = laptop.run(&["job", "approve", &job, "--json"]);
    assert!(
        String::from_utf8_lossy(&approval.stderr).contains("quota")
            && String::from_utf8_lossy(&approval.stdout).contains(r#""delivered":false"#)
    );

    assert!(
        laptop.feed(&["task", "add", "Long", "--body", "-"], &[b'x'; 200 << 10]).status.success()
    );
    laptop.fails(&["sync"], "quota");
    let status = laptop.status();
    // The repository's history and its uncommitted work are a blob each.
    assert_eq!((&status["unsynced"], &status["unsynced_blobs"]), (&1.into(), &2.into()));
    assert!(field(&status["relays"][0], "problem").contains("quota"));

    relay.stop();
    relay.start(&[]);
    laptop.ok(&["sync"]);
    laptop.stop();
    server.await_job(&job, "done");
    assert_eq!(
        (server.ok(&["job", "logs", &job]).trim(), server.titles()),
        ("204800", vec!["Long".to_owned()])
    );
}

#[test]
fn past_its_connections_or_its_rate_a_relay_says_so() {
    let world = world!();
    let (mut relay, laptop, server) = world.pair();
    server.stop();
    relay.stop();
    relay.start(&["--space-connections", "1"]);
    laptop.ok(&["sync"]);
    server.fails(&["sync"], "connections open");
    server.stop();

    relay.stop();
    relay.start(&["--rate", "3"]);
    let refusal = (0..10).find_map(|number| {
        laptop.add_task(&number.to_string());
        Some(laptop.run(&["sync"])).filter(|sync| !sync.status.success())
    });
    assert!(String::from_utf8_lossy(&refusal.unwrap().stderr).contains("3 requests a minute"));
}

#[test]
fn an_upload_goes_on_from_where_it_broke_off() {
    let world = world!();
    let ((mut relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    server.stop();
    relay.stop();
    repo.write("large", noise(1 << 20));
    laptop.propose(&server, Some(&repo), &["--no-sandbox"], "true");
    let blobs = files_in(&laptop.space_dir().join("blobs"));
    let (path, sealed) = blobs.into_iter().max_by_key(|(_, sealed)| sealed.len()).unwrap();
    let at_relay = relay.data().join(path.strip_prefix(&laptop.home).unwrap());

    // A start that is wrong shows that it is used: the whole then fails its hash, and is sent anew.
    std::fs::write(at_relay.with_extension("part"), vec![0; 500_000]).unwrap();
    laptop.stop();
    relay.start(&[]);
    laptop.ok(&["node", "start"]);
    eventually("the wrong start is thrown away", || {
        (!at_relay.with_extension("part").exists()).then_some(())
    });
    laptop.stop();
    let _ = std::fs::remove_file(&at_relay);
    std::fs::write(at_relay.with_extension("part"), &sealed[..500_000]).unwrap();
    let part = std::fs::metadata(at_relay.with_extension("part")).unwrap();
    laptop.ok(&["sync"]);
    assert!(std::fs::read(&at_relay).unwrap() == sealed);
    assert_eq!(std::fs::metadata(&at_relay).unwrap().created().unwrap(), part.created().unwrap());
}
