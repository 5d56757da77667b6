//! Nothing runs without the owner's signature on these very bytes, and the job says why.

use std::path::PathBuf;

use agents_crdt::{
    Event,
    job::{Approval, JobEvent, Spec, Step},
};
use agents_harness::{Machine, Relay, Rogue, World, converge, eventually, field, world};
use agents_log::{
    now,
    trust::{Action, Approver},
};
use agents_shared::{Identity, SigningKey};

/// A job for the server that leaves a line in a file each time that it runs.
struct Case {
    laptop: Machine,
    server: Machine,
    id: String,
    runs: PathBuf,
    _relay: Relay,
    world: World,
}

impl Case {
    fn new(options: &[&str]) -> Self {
        let world = world!();
        let ((_relay, laptop, server), runs) = (world.pair(), world.path("runs"));
        let id = laptop.propose(
            &server,
            None,
            &[&["--no-sandbox"], options].concat(),
            &format!("echo run >>{}", runs.display()),
        );
        Self { laptop, server, id, runs, _relay, world }
    }

    fn spec(&self, id: &str) -> Spec {
        self.laptop.ok(&["sync"]);
        let mut client =
            agents_api::Client::connect(&agents_api::Home::at(self.laptop.home.clone())).unwrap();
        client.call(&agents_api::job::ReadSpec { id: id.parse().unwrap() }).unwrap()
    }

    /// Has the laptop's node key attach to the job a signature over the job `signed`, by the key that `signer` gives.
    fn attach(&self, signed: &str, signer: impl FnOnce(&Rogue) -> SigningKey) -> Event {
        let (spec, mut rogue) = (self.spec(signed), Rogue::on(&self.laptop));
        let key = signer(&rogue);
        let approval = Approval::sign(&key, &spec, rogue.space.replica().context(), now());
        let event = Event::Job(JobEvent::Noted(self.id.parse().unwrap(), Step::Approved(approval)));
        rogue.write(&event);
        event
    }

    /// Checks that the server has ruled, and that both machines say why the job did not run.
    #[track_caller]
    fn assert_refused(&self, status: &str, reason: &str, runs: usize) {
        self.laptop.ok(&["sync"]);
        eventually("the server has answered", || {
            self.laptop.ok(&["log", "show", &self.id]).contains("refused:").then_some(())
        });
        for machine in [&self.laptop, &self.server] {
            let job = machine.json(&["job", "show", &self.id]);
            assert!(job["status"] == status && field(&job, "reason").contains(reason), "{job}");
        }
        assert_eq!(self.runs(), runs);
    }

    /// How often it has run, once a job that was approved after it has.
    fn runs(&self) -> usize {
        self.laptop.ok(&[
            "job",
            "wait",
            &self.laptop.propose(&self.server, None, &["--no-sandbox", "--approve"], "true"),
        ]);
        std::fs::read_to_string(&self.runs).map_or(0, |runs| runs.lines().count())
    }
}

#[test]
fn missing() {
    let case = Case::new(&[]);
    assert_eq!(case.runs(), 0);
    let job = case.server.json(&["job", "show", &case.id]);
    assert_eq!(
        (field(&job, "status").as_str(), field(&job, "reason").as_str()),
        ("proposed", "it has no approval yet")
    );
}

#[test]
fn signed_by_a_node_key_and_then_by_the_approver() {
    let case = Case::new(&[]);
    case.attach(&case.id, |rogue| rogue.identity.signing.clone());
    case.assert_refused("refused", "signed by a machine's key", 0);

    case.attach(&case.id, Rogue::approver);
    case.laptop.await_job(&case.id, "done");
    assert_eq!(case.runs(), 1);
}

#[test]
fn for_other_bytes() {
    let case = Case::new(&[]);
    let harmless = case.laptop.propose(&case.server, None, &["--no-sandbox"], "true");
    case.attach(&harmless, Rogue::approver);
    case.assert_refused("refused", "other bytes", 0);
}

#[test]
fn for_another_node() {
    let mut case = Case::new(&[]);
    let spare = case.world.machine("spare");
    spare.join(&case.laptop, &[]);
    spare.stop();
    let for_spare = case.laptop.propose(
        &spare,
        None,
        &["--no-sandbox", "--approve"],
        &format!("echo run >>{}", case.runs.display()),
    );
    assert_eq!(case.runs(), 0);
    assert_eq!(
        case.server.json(&["job", "show", &for_spare])["reason"],
        "it waits for spare, the only machine that may run it"
    );

    // The same spec with only its target changed, and the signature that was given for the spare.
    let retargeted = Spec {
        incarnation: case.spec(&case.id).incarnation,
        target: case.spec(&case.id).target,
        ..case.spec(&for_spare)
    };
    case.id = retargeted.id().to_string();
    Rogue::on(&case.laptop).write(&Event::Job(JobEvent::Proposed(Box::new(retargeted))));
    case.attach(&for_spare, Rogue::approver);
    case.assert_refused("refused", "other bytes", 0);
}

#[test]
fn from_another_owner_in_the_same_space() {
    let case = Case::new(&[]);
    case.attach(&case.id, |rogue| {
        let [guest, their_approver] = [(); 2].map(|()| Identity::generate(&mut rand::rng()));
        rogue.state(&rogue.approver(), rogue.owner, Action::AddPerson(guest.public()));
        rogue.state(
            &guest.signing,
            guest.key(),
            Action::AddApprover(Approver { key: their_approver.key(), machine: None }),
        );
        their_approver.signing
    });
    case.assert_refused("refused", "another person", 0);
}

#[test]
fn from_a_stranger() {
    let case = Case::new(&[]);
    case.attach(&case.id, |_| Identity::generate(&mut rand::rng()).signing);
    case.assert_refused("refused", "not one of the owner's approvers", 0);
}

#[test]
fn expired() {
    let case = Case::new(&["--expires", "0.05"]);
    case.laptop.fails(&["job", "wait", &case.id], "expired");
    case.laptop.fails(&["job", "approve", &case.id], "expired");
    case.attach(&case.id, Rogue::approver);
    case.assert_refused("expired", "expired", 0);
}

#[test]
fn withdrawn_while_the_target_was_off() {
    for (command, status) in [("cancel", "cancelled"), ("decline", "declined")] {
        let case = Case::new(&[]);
        case.server.stop();
        case.laptop.ok(&["job", "approve", &case.id]);
        // More than one batch lies between the approval and its withdrawal.
        for _ in 0..2 {
            assert!(
                case.laptop
                    .feed(&["task", "add", "Filler", "--body", "-"], &[b'x'; 600_000])
                    .status
                    .success()
            );
        }
        case.laptop.ok(&["job", command, &case.id]);
        case.server.ok(&["node", "start"]);
        case.assert_refused(status, "withdrawn on laptop", 0);
    }
}

#[test]
fn replayed() {
    let case = Case::new(&[]);
    let approval = case.attach(&case.id, Rogue::approver);
    case.laptop.await_job(&case.id, "done");
    let proposal = Event::Job(JobEvent::Proposed(Box::new(case.spec(&case.id))));
    let mut rogue = Rogue::on(&case.laptop);
    [proposal, approval].iter().for_each(|event| rogue.write(event));
    drop(rogue);
    case.server.stop();
    case.server.ok(&["node", "start"]);
    case.assert_refused("done", "replayed", 1);
}

#[test]
fn a_server_cannot_approve_and_a_wrong_passphrase_signs_nothing() {
    let case = Case::new(&[]);
    converge(&[&case.laptop, &case.server]);
    let before = case.laptop.status()["entries"].clone();
    assert!(!case.server.home.join("approver").exists());
    case.server.fails(&["job", "approve", &case.id], "no approver key");
    case.server
        .fails(&["job", "propose", "--node=server", "--approve", "--", "true"], "no approver key");
    case.server.fails(&["node", "invite"], "no approver key");

    let wrong = ["--passphrase-file", &case.world.file("wrong", "correct horse battery stable")];
    for command in [
        &["job", "approve", &case.id][..],
        &["node", "invite"],
        &["node", "revoke", "server"],
        &["erase", &case.id, "--yes"],
    ] {
        case.laptop.fails(&[command, &wrong].concat(), "the passphrase is wrong");
    }
    converge(&[&case.server, &case.laptop]);
    assert_eq!(case.laptop.status()["entries"], before);
    assert_eq!(case.runs(), 0);
}

#[test]
fn the_approving_screen_hides_nothing() {
    let case = Case::new(&[]);
    let id = field(
        &case.laptop.json(&[
            "job",
            "propose",
            "--node=laptop",
            "--provider=claude",
            "safe\r\x1b[Kevil\u{202e}\u{e0041}\nSandbox  on",
        ]),
        "id",
    );
    let screen = String::from_utf8(case.laptop.run(&["job", "approve", &id]).stderr).unwrap();
    assert!(
        screen.contains("  | safe\\r\\u{1b}[Kevil\\u{202e}\\u{e0041}\n  | Sandbox  on\n"),
        "{screen}"
    );
}
