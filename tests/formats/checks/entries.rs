//! Entries, control bodies and events, as a member with every key could write them.

use std::sync::LazyLock;

use agents_crdt::{
    Event, Ledger, knowledge,
    record::{Edit, Kind},
};
use agents_log::{
    Class, Draft, Entry, ErasureSecret, Header, Place, Replica, Verified, Writer,
    trust::{Action, Control},
};
use agents_shared::{EntryId, Signature, SigningKey, Verifier, codec};

use super::{SEPARATOR, pieces, round_trip, tagged};
use crate::{
    cast::{CAST, NEW_YEAR, Stream, ledger},
    golden,
};

// A piece's first byte holds one of these in its low two bits, and above them who signs.
const AS_IT_IS: u8 = 0;
const HEADER: u8 = 1;
const CONTROL: u8 = 2;
const EVENT: u8 = 3;

/// Every entry that a golden file holds.
static SIGNED: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let sealed = golden::values("sealed.txt").into_iter().map(|(_, bytes)| bytes);
    golden::ENTRIES.iter().map(|entry| entry.bytes().to_vec()).chain(sealed).collect()
});

/// Offers each piece to the golden replica. A node that folds them one by one must end up like one
/// that reads the resulting file from the start.
pub(super) fn entries(input: &[u8]) {
    let (replica, disk) = golden::replica(&golden::LOG);
    let writers = [&CAST.laptop, &CAST.server].map(|node| Writer::new(node.clone()));
    let mut member = Member { replica, writers, rng: Stream::named("member"), edits: Vec::new() };
    let mut follower = ledger(&CAST.laptop);
    for (&tag, bytes) in pieces(input).filter_map(<[u8]>::split_first).take(12) {
        let (size, who) = (member.replica.size(), usize::from(tag >> 2));
        match tag & 3 {
            AS_IT_IS => member.pass_on(bytes),
            HEADER => member.sign_header(bytes),
            CONTROL => member.sign_control(who, bytes),
            _ => member.seal_event(who, bytes),
        };
        if member.replica.size() != size {
            member.replica.commit().unwrap();
            member.replica.tend().unwrap();
            follower.catch_up(&member.replica).unwrap();
        }
    }
    if member.replica.graph().end() as usize == golden::ENTRIES.len() {
        return;
    }
    let ((reread, _), mut newcomer) = (golden::replica(&disk.bytes()), ledger(&CAST.laptop));
    newcomer.catch_up(&reread).unwrap();
    assert_eq!(reread.graph().end(), member.replica.graph().end());
    assert_eq!(reread.roster().standing(), member.replica.roster().standing());
    assert_eq!(newcomer.view.digest(), follower.view.digest());
    query(&follower, &member.replica);
}

fn query(ledger: &Ledger, replica: &Replica) {
    let reader = ledger.reader(replica, 0);
    for task in reader.all_tasks().map(Result::unwrap) {
        let (id, revision) = (task.id.to_string(), Some(task.revision.as_str()));
        assert_eq!(reader.task_detail(&id, revision).unwrap().record, task);
        assert!(!reader.history(Kind::Task, &id).unwrap().is_empty());
    }
    let every_note = knowledge::Filter { all: true, ..Default::default() };
    for note in reader.notes(&every_note).unwrap().map(Result::unwrap) {
        assert_eq!(reader.note_detail(&note.id.to_string(), None).unwrap().record, note);
    }
    reader.projects().and(reader.disputes()).and(reader.lost_claims()).unwrap();
    for (id, job) in ledger.view.jobs().map(Result::unwrap) {
        if let Some(spec) = &job.spec {
            assert_eq!(spec.id(), id);
            job.status(spec, replica.roster(), NEW_YEAR);
        }
    }
}

struct Member {
    replica: Replica,
    writers: [Writer; 2],
    rng: Stream,
    edits: Vec<EntryId>,
}

impl Member {
    fn pass_on(&mut self, bytes: &[u8]) -> Option<()> {
        let entry = Entry::parse(bytes.to_vec()).ok()?.verify(&mut Verifier::default()).ok()?;
        assert!(SIGNED.iter().any(|signed| signed.starts_with(bytes)), "forged: {entry:?}");
        self.offer(entry)
    }

    fn sign_header(&mut self, bytes: &[u8]) -> Option<()> {
        let ((header, _), body) = codec::decode_prefix::<(Header, Signature)>(bytes).ok()?;
        let key = signers().into_iter().find(|key| key.public() == header.place.author)?;
        let signed = Verified::sign(key, header.place, header.class, header.must_understand, body);
        self.offer(signed.ok()?)
    }

    fn sign_control(&mut self, who: usize, body: &[u8]) -> Option<()> {
        let (key, context) = (signers()[who % signers().len()], self.replica.context());
        let mut seen = context.tips.clone();
        let (class, previous) = match round_trip(body) {
            // No input can know the ids of the statements that it has made itself.
            Some(Control::Statement(said)) if said.heads.is_empty() => {
                return self.offer(context.sign(key, said.person, said.action).ok()?);
            }
            Some(Control::Statement(said)) => {
                seen.extend(said.heads);
                let erases = matches!(said.action, Action::Erase(_));
                (if erases { Class::Erasure } else { Class::Roster }, None)
            }
            _ => (Class::Roster, self.replica.graph().chain_end(&key.public())),
        };
        seen.sort();
        seen.dedup();
        let previous = previous.map(|at| self.replica.graph().id(at));
        let place = Place { space: Some(CAST.space), author: key.public(), previous, seen };
        self.offer(Verified::sign(key, place, class, false, body).ok()?)
    }

    fn seal_event(&mut self, who: usize, body: &[u8]) -> Option<()> {
        let draft = match Event::decode(body) {
            Ok((at, mut event)) => {
                assert_eq!(Event::decode(&event.draft(at).body), Ok((at, event.clone())));
                if let Event::Record(Kind::Task, edit) = &mut event {
                    self.link_up(edit);
                }
                event.draft(at)
            }
            Err(_) => Draft {
                body: body.to_vec(),
                subject: ErasureSecret::of(body),
                must_understand: false,
                blobs: Vec::new(),
            },
        };
        let at = self.writers[who % 2].write(&mut self.replica, &mut self.rng, draft).ok()?;
        self.edits.push(self.replica.graph().id(at));
        Some(())
    }

    /// Reads an unknown id as the number of an earlier piece, so that inputs can build histories.
    fn link_up(&self, edit: &mut Edit) {
        for id in edit.previous.iter_mut().filter(|id| self.replica.graph().position(id).is_none())
        {
            *id = *self.edits.get(usize::from(id.0[0] % 8)).unwrap_or(id);
        }
        edit.previous.sort();
        edit.previous.dedup();
    }

    fn offer(&mut self, entry: Verified) -> Option<()> {
        let size = self.replica.size();
        let refused = self.replica.insert(entry).is_err();
        assert!(!refused || self.replica.size() == size, "a refused entry was stored");
        (!refused).then_some(())
    }
}

fn signers() -> [&'static SigningKey; 6] {
    let cast = &*CAST;
    let [root, laptop, server, stolen, guest] =
        [&cast.root, &cast.laptop, &cast.server, &cast.stolen, &cast.guest].map(|it| &it.signing);
    [root, &cast.approver, laptop, server, stolen, guest]
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for entry in golden::ENTRIES.iter() {
        seeds.extend([AS_IT_IS, HEADER].map(|tag| tagged(tag, entry.bytes())));
    }
    let mut statements = Vec::new();
    for entry in golden::ENTRIES.iter() {
        let Some(mut control) = Control::of(entry).unwrap() else { continue };
        let who = signers().iter().position(|key| key.public() == *entry.author()).unwrap();
        let tag = CONTROL | (who as u8) << 2;
        seeds.push(tagged(tag, &codec::encode(&control)));
        if let Control::Statement(said) = &mut control {
            said.heads.clear();
            statements.push(tagged(tag, &codec::encode(&control)));
        }
    }
    let events: Vec<_> =
        golden::values("events.txt").iter().map(|(_, body)| tagged(EVENT, body)).collect();
    seeds.extend(events.chunks(4).chain(statements.chunks(3)).map(|run| run.join(SEPARATOR)));

    // Two branches from one creation, then an edit that joins them.
    let (_, creation) = golden::values("events.txt").remove(0);
    let Ok((at, Event::Record(Kind::Task, edit))) = Event::decode(&creation) else {
        panic!("not a task")
    };
    let diamond = [&[][..], &[0], &[0], &[1, 2]].map(|parents| {
        let previous = parents.iter().map(|&piece| EntryId([piece; 32])).collect();
        tagged(EVENT, &Event::Record(Kind::Task, Edit { previous, ..edit.clone() }).draft(at).body)
    });
    [seeds, events, statements, vec![diamond.join(SEPARATOR)]].concat()
}
