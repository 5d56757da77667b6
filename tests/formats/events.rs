//! Every kind of event and every variant in one, as a plain body and as a sealed entry.

use agents_crdt::{
    Event, Unusable,
    config::Edition,
    job::{
        Action, Approval, Bundle, Cause, Checkpoint, Consent, Conversation, Decider, Decision,
        Ending, JobEvent, Mode, Refusal, Repository, Request, Role, Sandbox, Saved, Scope, Spec,
        Step, Terms, Usage, Work,
    },
    machine::Machine,
    message::{Letter, Progress, Receipt},
    record::{Edit, Kind, Op, Register, Splice},
};
use agents_log::{Verified, Writer, blob::Blob, trust::Context};
use agents_shared::{BlobId, Digest, EntryId, Incarnation, RecordId, codec};
use agents_vault::{Draft, Value};

use crate::{
    cast::{CAST, NEW_YEAR, Stream, seed},
    golden, pin, story,
};

#[test]
fn each_event_is_written_as_pinned() {
    let plain = events().into_iter().map(|(name, event)| (name, event.draft(NEW_YEAR).body));
    pin::values("events.txt", plain);

    let dir = tempfile::tempdir().unwrap();
    let (space, rng) = (story::write(dir.path()), &mut Stream::named("sealed"));
    let (mut replica, mut laptop) = (space.replica(), Writer::new(CAST.laptop.clone()));
    let sealed = events().into_iter().map(|(name, event)| {
        let at = laptop.write(&mut replica, rng, event.draft(NEW_YEAR)).unwrap();
        (name, replica.read_bytes(at).unwrap())
    });
    pin::values("sealed.txt", sealed);
}

#[test]
fn each_pinned_entry_verifies_and_opens_to_its_event() {
    let (mut replica, _) = golden::replica(&golden::LOG);
    let mut server = Writer::new(CAST.server.clone());
    server.learn(&replica);
    let sealed = golden::values("sealed.txt").into_iter().map(|(_, bytes)| bytes).collect();
    let read = Verified::all(sealed).unwrap().into_iter().map(|entry| {
        let at = replica.insert(entry).unwrap();
        Event::read(&server, &replica.read(at).unwrap()).unwrap()
    });
    let expected = events().into_iter().map(|(_, event)| (NEW_YEAR, event));
    assert_eq!(read.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

#[test]
fn an_unknown_kind_is_told_from_a_garbled_body() {
    let body = |kind: u32| codec::encode(&(kind, NEW_YEAR, "later"));
    assert_eq!(Event::decode(&body(1000)), Err(Unusable::UnknownKind(1000)));
    assert_eq!(Event::decode(&body(2)), Err(Unusable::Garbled));
}

fn events() -> Vec<(&'static str, Event)> {
    let edit = |previous, ops| {
        Event::Record(Kind::Task, Edit { record: RecordId([7; 16]), previous, ops })
    };
    let clear = Op::Set(Register::Label("bug".into()), None);
    let step =
        Op::Set(Register::Item("step".into(), "000001-0a0b0c0d".into()), Some("Test".into()));
    let file = Op::Set(Register::File(blob(2).into()), Some("scan.pdf".into()));
    let other = |kind| {
        let ops = vec![set("title", "Kiln")];
        Event::Record(kind, Edit { record: RecordId([8; 16]), previous: Vec::new(), ops })
    };
    let [nonce, team, from, to, earlier, task] =
        [1, 2, 3, 4, 5, 6].map(|byte| RecordId([byte; 16]));
    let letter = Letter {
        nonce,
        at: NEW_YEAR,
        team,
        from,
        to: vec![to],
        to_everyone: true,
        reply_to: Some(earlier),
        thread: None,
        links: vec![task],
        hops: 2,
        body: "Is it sound?".into(),
    };
    let receipt = Receipt { member: to, progress: Progress::Read, messages: vec![letter.id()] };
    let machine = Machine {
        serial: 300,
        name: "laptop".into(),
        incarnation: Incarnation([1; 16]),
        endpoint: Some(Digest([2; 32])),
        sockets: ["127.0.0.1:7401", "[::1]:7402"].map(|socket| socket.parse().unwrap()).into(),
    };
    let checkpoint = Checkpoint {
        work: Some(Work { head: Some("c".repeat(40)), commit: "d".repeat(40), bundle: blob(9) }),
        conversation: Some(Conversation { session: "s-1".into(), files: blob(10) }),
        usage: Usage {
            turns: 2,
            input_tokens: 300,
            cached_tokens: 100,
            output_tokens: 40,
            cost: Some(1716),
        },
    };
    let agent = Spec {
        attempt: 2,
        first: Some(spec().id()),
        conversation: checkpoint.conversation.clone(),
        task: Some(RecordId([7; 16])),
        role: Some(Role { team: RecordId([12; 16]), member: RecordId([13; 16]) }),
        repository: Some(Repository {
            name: "app".into(),
            head: Some("a".repeat(40)),
            commit: "b".repeat(40),
            remote: Some("https://example.org/app.git".into()),
            policy: Some("[jobs]".into()),
            bundles: vec![Bundle { tip: "b".repeat(40), blob: blob(3) }],
            progress: checkpoint.work.clone(),
        }),
        action: Action::Agent {
            provider: "claude".into(),
            model: Some("small".into()),
            prompt: "Fix it".into(),
        },
        profile: Some("work".into()),
        config: Some(Digest([4; 32])),
        secrets: vec!["TOKEN".into()],
        terms: Terms {
            mode: Mode::Ask,
            turns: Some(20),
            cost: Some(2_500_000),
            setup: Some("npm ci".into()),
            domains: vec!["example.org".into()],
            ..Terms::default()
        },
        ..spec()
    };
    let propose = |spec: Spec| Event::Job(JobEvent::Proposed(spec.into()));
    let note = |step| Event::Job(JobEvent::Noted(spec().id(), step));
    let refuse = |why| note(Step::Refused(EntryId([5; 32]), why));
    let end = |cause| note(Step::Ended(Ending::new(cause, "Over").into()));
    let done = Ending {
        exit_code: Some(-1),
        output: Some(blob(8)),
        transcript: Some(blob(7)),
        checkpoint: Some(checkpoint.clone()),
        left_behind: Some("/jobs/work".into()),
        ..Ending::new(Cause::Done, "Over")
    };
    let within = |sandbox, mode| {
        propose(Spec { terms: Terms { sandbox, mode, ..Terms::default() }, ..spec() })
    };
    let context = Context { space: CAST.space, heads: vec![EntryId([6; 32])], tips: Vec::new() };
    let request = Request {
        nonce: Digest([9; 32]),
        tool: "WebFetch".into(),
        input: r#"{"url":"https://example.org"}"#.into(),
        why: "it reaches outside the sandbox".into(),
        asked_at: NEW_YEAR + 2,
        expires_at: NEW_YEAR + 3,
    };
    let allow = |scope| {
        let consent =
            Consent::sign(&CAST.approver, &spec(), &request, scope, context.clone(), NEW_YEAR + 2);
        note(Step::Allowed(consent.into()))
    };
    let decide = |allowed, by| {
        let (request, tool, gist) = (Some(request.id()), "Bash".into(), "ls".into());
        note(Step::Decided(Decision { request, tool, gist, allowed, by }.into()))
    };
    let edition = Edition {
        content: Digest([14; 32]),
        files: blob(11),
        supersedes: vec![Digest([15; 32])],
        note: "Review first".into(),
    };
    let snapshot = edition.sign(&CAST.approver, context.clone(), NEW_YEAR + 1);
    let rng = &mut Stream::named("secret");
    let draft = |heads| Draft { space: CAST.space, name: "TOKEN", heads };
    let (value, server) = (Value::new(b"hunter2").unwrap(), [CAST.server.public()]);
    let secret = [draft(&[]).set(rng, &value, &CAST.root.public(), &server).unwrap()];
    let [secret_set, secret_deleted] = [secret[0].clone(), draft(&secret).delete(rng)]
        .map(|version| version.sign(&CAST.approver, context.clone(), NEW_YEAR + 1));
    let approval = Approval::sign(&CAST.approver, &spec(), context.clone(), NEW_YEAR + 1);
    vec![
        (
            "task-created",
            edit(vec![], vec![set("title", "Zoë"), label("bug"), splice(0, 0, "é🦀z")]),
        ),
        (
            "task-edited",
            edit(vec![EntryId([0; 32]), EntryId([1; 32])], vec![clear, splice(1, 200, "x")]),
        ),
        ("task-items", edit(vec![EntryId([0; 32])], vec![step, file])),
        ("knowledge", other(Kind::Knowledge)),
        ("project", other(Kind::Project)),
        ("team", other(Kind::Team)),
        ("message", Event::Message(letter.into())),
        ("receipt", Event::Receipt(receipt)),
        ("machine", Event::Machine(machine)),
        ("proposed-agent", propose(agent)),
        ("proposed-waived", within(Sandbox::Waived, Mode::Plan)),
        ("proposed-networked", within(Sandbox::Networked, Mode::Auto)),
        ("proposed-command", propose(spec())),
        ("approved", note(Step::Approved(approval))),
        ("started", note(Step::Started(EntryId([5; 32])))),
        ("declined", note(Step::Declined)),
        ("cancelled", note(Step::Cancelled)),
        ("yield", note(Step::Yield)),
        ("saved", note(Step::Saved(Saved { serial: 3, checkpoint, keep_until: NEW_YEAR }.into()))),
        ("asked", note(Step::Asked(request.clone().into()))),
        ("allowed-once", allow(Scope::Once)),
        ("allowed-for-job", allow(Scope::Job)),
        ("denied", note(Step::Denied(request.id(), "No".into()))),
        ("decided-rule", decide(false, Decider::Rule("Bash".into()))),
        ("decided-judge", decide(true, Decider::Judge("Harmless".into()))),
        ("decided-approver", decide(true, Decider::Approver(CAST.approver.public(), Scope::Once))),
        ("decided-machine", decide(false, Decider::Machine(spec().target, "No".into()))),
        ("decided-nobody", decide(false, Decider::Nobody)),
        ("decided-policy", decide(false, Decider::Policy("Too large".into()))),
        ("ended-done", note(Step::Ended(done.into()))),
        ("ended-error", end(Cause::Error)),
        ("ended-usage-limit", end(Cause::UsageLimit)),
        ("ended-logged-out", end(Cause::LoggedOut)),
        ("ended-silent", end(Cause::Silent)),
        ("ended-time-limit", end(Cause::TimeLimit)),
        ("ended-turn-limit", end(Cause::TurnLimit)),
        ("ended-cost-limit", end(Cause::CostLimit)),
        ("ended-cancelled", end(Cause::Cancelled)),
        ("ended-yielded", end(Cause::Yielded)),
        ("ended-superseded", end(Cause::Superseded)),
        ("ended-interrupted", end(Cause::Interrupted)),
        ("refused-other-bytes", refuse(Refusal::OtherBytes)),
        ("refused-node-key", refuse(Refusal::NodeKey)),
        ("refused-other-owner", refuse(Refusal::OtherOwner)),
        ("refused-not-an-approver", refuse(Refusal::NotAnApprover)),
        ("refused-unknown-roster", refuse(Refusal::UnknownRoster)),
        ("refused-other-node", refuse(Refusal::OtherNode)),
        ("refused-other-incarnation", refuse(Refusal::OtherIncarnation)),
        ("refused-expired", refuse(Refusal::Expired)),
        ("refused-too-far-ahead", refuse(Refusal::TooFarAhead)),
        ("refused-withdrawn", refuse(Refusal::Withdrawn)),
        ("refused-replayed", refuse(Refusal::Replayed)),
        ("refused-revoked", refuse(Refusal::Revoked)),
        ("refused-superseded", refuse(Refusal::Superseded)),
        ("refused-unable", refuse(Refusal::Unable("no sandbox".into()))),
        ("secret-set", Event::Secret(secret_set.into())),
        ("secret-deleted", Event::Secret(secret_deleted.into())),
        ("config", Event::Config(snapshot.into())),
    ]
}

pub(crate) fn spec() -> Spec {
    Spec {
        space: CAST.space,
        nonce: Digest([10; 32]),
        target: CAST.server.key(),
        incarnation: Incarnation([11; 16]),
        attempt: 1,
        first: None,
        conversation: None,
        task: None,
        role: None,
        repository: None,
        action: Action::Command(vec!["make".into(), "test".into()]),
        profile: None,
        config: None,
        secrets: Vec::new(),
        terms: Terms { sandbox: Sandbox::Offline, time_limit: 3_600_000, ..Terms::default() },
        proposed_at: NEW_YEAR,
        expires_at: NEW_YEAR + 86_400_000,
    }
}

pub(crate) fn set(field: &str, value: &str) -> Op {
    Op::Set(Register::Field(field.into()), Some(value.into()))
}

pub(crate) fn label(name: &str) -> Op {
    Op::Set(Register::Label(name.into()), Some("on".into()))
}

pub(crate) fn splice(at: u32, delete: u32, insert: &str) -> Op {
    Op::Splice(Splice { at, delete, insert: insert.into() })
}

fn blob(byte: u8) -> Blob {
    Blob { id: BlobId([byte; 32]), size: 1000 * u64::from(byte), key: seed("blob") }
}
