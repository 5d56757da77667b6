//! Writes the golden home's log: every kind of statement, a conflict, merged bodies, a job, a
//! revocation and an erasure.

use std::path::Path;

use agents_crdt::{
    Event,
    job::{self, Approval, Cause, Ending, JobEvent, Spec, Step},
    machine::Machine,
    record::{Edit, Kind, Op},
};
use agents_log::{
    Class, ErasureSecret, Space, Verified, Writer,
    trust::{self, Action, Approver, Control},
};
use agents_shared::{EntryId, Incarnation, KeyId, Millis, RecordId, SigningKey, codec};

use crate::{
    cast::{CAST, NEW_YEAR, Stream},
    events::{label, set, spec, splice},
};

pub(crate) const OUTPUT: &str = "all 12 tests passed\n";

pub(crate) fn write(dir: &Path) -> Space {
    let space = Space::open(CAST.space, dir).unwrap();
    let mut story = Story { space, rng: Stream::named("story"), now: NEW_YEAR };
    let [laptop, server, stolen] =
        &mut [&CAST.laptop, &CAST.server, &CAST.stolen].map(|node| Writer::new(node.clone()));

    story.enrol();
    story.describe(laptop, "laptop");
    story.describe(server, "server");
    story.edit_concurrently(laptop, server);
    story.run_job(laptop, server);

    story.edit(stolen, 3, &[], vec![set("title", "Written before the theft")]);
    story.state(&CAST.approver, Action::Revoke(vec![CAST.stolen.key()]));
    story.edit(laptop, 4, &[], vec![set("title", "Written under a new key")]);

    story.edit(laptop, 5, &[], vec![set("title", "A pasted password")]);
    story.state(&CAST.approver, Action::Erase(ErasureSecret::of(&[5; 16])));

    story.state(&CAST.approver, Action::AddPerson(CAST.guest.public()));
    laptop.share_keys(&mut story.space.replica(), &mut story.rng).unwrap();
    let place = server.next_place(&story.space.replica()).unwrap();
    let lacking = codec::encode(&Control::Lacking(KeyId([9; 16])));
    story.add(Verified::sign(&CAST.server.signing, place, Class::Roster, false, &lacking).unwrap());

    story.space.commit();
    story.space
}

struct Story {
    space: Space,
    rng: Stream,
    now: Millis,
}

impl Story {
    fn enrol(&mut self) {
        let approver = Approver { key: CAST.approver.public(), machine: Some(CAST.laptop.key()) };
        self.add(trust::home_space(&CAST.root).1);
        self.state(&CAST.root.signing, Action::AddApprover(approver));
        self.state(&CAST.approver, Action::Admit(CAST.laptop.public()));
        let reset = Action::Reset {
            number: 1,
            root: CAST.root.public(),
            nodes: vec![CAST.laptop.public(), CAST.server.public()],
            approvers: vec![approver],
            guests: Vec::new(),
        };
        self.state(&CAST.root.signing, reset);
        self.state(&CAST.approver, Action::Admit(CAST.stolen.public()));
    }

    /// With no endpoint, so that a daemon in this home calls nobody.
    fn describe(&mut self, node: &mut Writer, name: &str) {
        let incarnation = Incarnation::random(&mut self.rng);
        let machine =
            Machine { serial: 1, name: name.into(), incarnation, endpoint: None, sockets: vec![] };
        self.record(node, Event::Machine(machine));
    }

    fn edit_concurrently(&mut self, laptop: &mut Writer, server: &mut Writer) {
        let body = splice(0, 0, "Zoë 🦀 saw it fail.\n");
        let first = self.edit(laptop, 1, &[], vec![set("title", "Fix login"), label("bug"), body]);
        // Both append at one place, which only Automerge's tie-breaking puts in order.
        let ops = vec![set("title", "Fix the login"), splice(19, 0, "A\n"), splice(6, 3, "made")];
        self.edit(laptop, 1, &[first], ops);
        let ops = vec![set("title", "Fix sign-in"), set("due", "2025-02-01"), splice(19, 0, "B\n")];
        self.edit(server, 1, &[first], ops);

        // One record, created twice with one text and once with another.
        let creation = |text| vec![set("title", "Water plants"), splice(0, 0, text)];
        let twin = self.edit(laptop, 2, &[], creation("ferns;"));
        self.edit(server, 2, &[], creation("ferns;"));
        self.edit(server, 2, &[], creation("cacti;"));
        self.edit(laptop, 2, &[twin], vec![set("status", "done")]);
    }

    fn run_job(&mut self, laptop: &mut Writer, server: &mut Writer) {
        let spec = Spec { action: job::Action::Command(vec!["make".into()]), ..spec() };
        let note = |step| Event::Job(JobEvent::Noted(spec.id(), step));
        self.record(laptop, Event::Job(JobEvent::Proposed(spec.clone().into())));
        let approval =
            Approval::sign(&CAST.approver, &spec, self.space.replica().context(), self.now);
        let approved = self.record(laptop, note(Step::Approved(approval)));
        self.record(server, note(Step::Started(approved)));
        let ending = Ending {
            exit_code: Some(0),
            output: Some(self.space.blobs().add(&mut self.rng, OUTPUT.as_bytes()).unwrap()),
            ..Ending::new(Cause::Done, "It builds.")
        };
        self.record(server, note(Step::Ended(ending.into())));
    }

    fn edit(&mut self, node: &mut Writer, id: u8, previous: &[EntryId], ops: Vec<Op>) -> EntryId {
        let edit = Edit { record: RecordId([id; 16]), previous: previous.to_vec(), ops };
        self.record(node, Event::Record(Kind::Task, edit))
    }

    fn record(&mut self, node: &mut Writer, event: Event) -> EntryId {
        self.now += 1000;
        let mut replica = self.space.replica();
        let at = node.write(&mut replica, &mut self.rng, event.draft(self.now)).unwrap();
        replica.graph().id(at)
    }

    fn state(&mut self, key: &SigningKey, action: Action) {
        let context = self.space.replica().context();
        self.add(context.sign(key, CAST.root.key(), action).unwrap());
    }

    fn add(&mut self, entry: Verified) {
        self.space.replica().insert(entry).unwrap();
    }
}
