//! What a member that signs garbage writes. It never hands a key to an outsider, which nothing could stop.

use agents_crdt::{
    Event,
    job::Step,
    record::{Edit, Kind, Op, Register, Splice},
};
use agents_log::{
    Class, Draft, ErasureSecret, Verified,
    trust::{Action, Control, Era, Grant},
};
use agents_shared::{EntryId, KeyId, PublicKey, RecordId, SecretKey, codec};
use rand::{
    RngExt,
    seq::{IndexedRandom, IteratorRandom},
};

use super::{Id, World};
use crate::{Checked, violation::ensure};

/// Something that a member can sign and an honest one would not.
#[derive(Debug, Clone, Copy)]
pub enum Garbage {
    /// A body that its key does not open.
    Unopenable {
        /// See [`agents_log::Header::must_understand`].
        must_understand: bool,
    },
    /// A kind of event that this release does not know.
    UnknownKind {
        /// See [`agents_log::Header::must_understand`].
        must_understand: bool,
    },
    /// An edit that is marked as another record's, so that an erasure would miss it.
    WrongMark,
    /// An edit on top of arbitrary entries.
    OddPrevious,
    /// A new key, whose envelopes hold something else for some members.
    BadEnvelopes,
    /// A claim to have sealed a key that is in use to everyone.
    FalseGrant,
    /// A new key, passed off as minted after the rogue's own revocation.
    KeyFromTheFuture,
    /// An approval by the node's own key.
    NodeKeyApproval,
    /// Someone's real approval, for its own job or for another.
    ReplayedApproval,
    /// A statement by the node's own key.
    NodeKeyStatement,
    /// An admission or an erasure that claims to be from when the node joined.
    BackdatedStatement,
}

impl World {
    /// Has `id` sign garbage. From then on it is not counted among the honest.
    pub fn sign_garbage(&mut self, id: Id, garbage: Garbage) -> Checked<Option<EntryId>> {
        let key = self.nodes[id].here.node;
        self.nodes.iter_mut().for_each(|node| node.rogue |= node.here.node == key);
        let (kind, entry) = match garbage {
            Garbage::Unopenable { must_understand } => {
                let class = Class::Data {
                    key: self.key_in_use(id),
                    mark: self.rng.random(),
                    blobs: Vec::new(),
                };
                ("garbage: unopenable body", self.sign_raw(id, class, must_understand, &[7; 60])?)
            }
            Garbage::UnknownKind { must_understand } => {
                let (body, subject) =
                    (codec::encode(&(999u32, self.now)), ErasureSecret::of(b"later"));
                let draft = Draft { body, subject, must_understand, blobs: Vec::new() };
                ("garbage: unknown kind", self.write_meaningless(id, draft)?)
            }
            Garbage::WrongMark => {
                let subject =
                    ErasureSecret::of(&self.any_record(id)?.0[self.rng.random_range(0..2)..]);
                let edit = Edit { record: RecordId::random(&mut self.rng), ..self.odd_edit(id)? };
                let draft = Draft {
                    subject,
                    ..Event::Record(Kind::Task, Edit { previous: Vec::new(), ..edit })
                        .draft(self.now)
                };
                ("garbage: wrong mark", self.write_meaningless(id, draft)?)
            }
            Garbage::OddPrevious => {
                let edit = self.odd_edit(id)?;
                ("garbage: odd previous edits", self.write(id, &Event::Record(Kind::Task, edit))?)
            }
            Garbage::BadEnvelopes => {
                let readers = self.replica(id).roster().standing().readers().into_keys();
                let cheated: Vec<_> = readers.filter(|_| self.rng.random()).collect();
                ("garbage: bad envelopes", self.mint_cheating(id, &cheated)?)
            }
            Garbage::FalseGrant => {
                let (key, junk) = (self.key_in_use(id), SecretKey::generate(&mut self.rng));
                let era = self.replica(id).roster().standing().era();
                ("garbage: false grant", self.grant(id, key, era, |_| junk.clone())?)
            }
            Garbage::KeyFromTheFuture => {
                let informed =
                    self.machines().find(|&other| self.replica(other).roster().is_revoked(&key));
                let Some(informed) = informed else { return Ok(None) };
                let (era, secret) = (
                    self.replica(informed).roster().standing().era(),
                    SecretKey::generate(&mut self.rng),
                );
                (
                    "garbage: key from the future",
                    self.grant(id, secret.id(), era, |_| secret.clone())?,
                )
            }
            Garbage::NodeKeyApproval => {
                let target = self.rng.random_range(0..self.nodes.len());
                let (spec, signing) =
                    (self.spec(id, target), self.nodes[id].identity.signing.clone());
                self.propose(id, &spec)?;
                let approval = self.sign_approval(id, &signing, &spec);
                (
                    "garbage: node-key approval",
                    self.write_step(id, spec.id(), Step::Approved(approval))?,
                )
            }
            Garbage::ReplayedApproval => ("garbage: replayed approval", self.replay_approval(id)?),
            Garbage::NodeKeyStatement => {
                let (node, context) = (&self.nodes[id], self.replica(id).context());
                let (signing, person) = (node.identity.signing.clone(), node.here.owner);
                let stated =
                    self.state(id, context, &signing, person, Action::Revoke(vec![key]))?;
                ensure!(stated.is_none(), "a node key made a statement");
                self.note(id, "garbage: node-key statement", "");
                return Ok(None);
            }
            Garbage::BackdatedStatement => ("garbage: backdated statement", self.backdate(id)?),
        };
        Ok(entry.inspect(|entry| self.note(id, kind, format_args!("in {entry:?}"))))
    }

    /// Mints a key, and seals something else in its name to the `cheated`.
    pub fn mint_cheating(&mut self, id: Id, cheated: &[PublicKey]) -> Checked<Option<EntryId>> {
        let [secret, junk] = [(); 2].map(|()| SecretKey::generate(&mut self.rng));
        let era = self.replica(id).roster().standing().era();
        self.grant(id, secret.id(), era, |reader| {
            if cheated.contains(reader) { &junk } else { &secret }.clone()
        })
    }

    fn grant(
        &mut self,
        id: Id,
        key: KeyId,
        era: Era,
        content_for: impl Fn(&PublicKey) -> SecretKey,
    ) -> Checked<Option<EntryId>> {
        let context = codec::encode(&(self.space, key));
        let readers = self.replica(id).roster().standing().readers().into_iter();
        let envelopes = readers.filter_map(|(reader, recipient)| {
            Some((reader, recipient.seal(&mut self.rng, &context, &content_for(&reader))?))
        });
        let grant = Control::Grant(Grant { key, era, envelopes: envelopes.collect() });
        self.sign_raw(id, Class::Roster, false, &codec::encode(&grant))
    }

    fn sign_raw(
        &mut self,
        id: Id,
        class: Class,
        must_understand: bool,
        body: &[u8],
    ) -> Checked<Option<EntryId>> {
        let signing = self.nodes[id].identity.signing.clone();
        self.act(id, |ledger, replica, _, _| {
            let place = ledger.writer.next_place(replica)?;
            let entry = Verified::sign(&signing, place, class, must_understand, body);
            let at = replica.insert(entry.map_err(agents_log::LogError::from)?)?;
            Ok(replica.graph().id(at))
        })
    }

    fn write_meaningless(&mut self, id: Id, draft: Draft) -> Checked<Option<EntryId>> {
        let entry = self.act(id, |ledger, replica, rng, _| {
            let at = ledger.writer.write(replica, rng, draft)?;
            Ok(replica.graph().id(at))
        })?;
        if let Some(written) = entry.and_then(|entry| self.model.entries.get_mut(&entry)) {
            written.event = None;
        }
        Ok(entry)
    }

    /// It may name edits that the rogue has not seen, other records' edits, or no edits at all.
    fn odd_edit(&mut self, id: Id) -> Checked<Edit> {
        let (record, any_entry) = (self.any_record(id)?, self.rng.random_bool(0.3));
        let candidates = self.model.entries.iter().filter(|(_, written)| {
            any_entry || matches!(&written.event, Some(Event::Record(Kind::Task, edit)) if edit.record == record)
        });
        let count = self.rng.random_range(0..4);
        let mut previous = candidates.map(|(id, _)| *id).sample(&mut self.rng, count);
        previous.sort();
        let ops = vec![
            Op::Set(
                Register::Field("title".into()),
                Some(format!("odd {}", self.model.entries.len())),
            ),
            Op::Splice(Splice { at: self.rng.random_range(0..9), delete: 0, insert: "?".into() }),
        ];
        Ok(Edit { record, previous, ops })
    }

    fn replay_approval(&mut self, id: Id) -> Checked<Option<EntryId>> {
        let jobs: Vec<_> = self.nodes[id].ledger.view.jobs().collect::<Result<_, _>>()?;
        let approvals =
            jobs.iter().flat_map(|(id, job)| job.approvals().map(move |(_, it)| (*id, it)));
        let Some((own_job, approval)) = approvals.choose(&mut self.rng) else { return Ok(None) };
        let other_job = jobs.choose(&mut self.rng).filter(|_| self.rng.random());
        self.write_step(
            id,
            other_job.map_or(own_job, |(job, _)| *job),
            Step::Approved(approval.clone()),
        )
    }

    fn backdate(&mut self, id: Id) -> Checked<Option<EntryId>> {
        let action = if self.rng.random() {
            Action::Erase(ErasureSecret::of(&self.any_record(id)?.0))
        } else {
            Action::Admit(agents_shared::Identity::generate(&mut self.rng).public())
        };
        let node = &self.nodes[id];
        let (Some(key), Some(context)) = (node.approver.clone(), node.first_context.clone()) else {
            return Ok(None);
        };
        self.state(id, context, &key, node.here.owner, action)
    }

    fn any_record(&mut self, id: Id) -> Checked<RecordId> {
        Ok(self.tasks(id)?.choose(&mut self.rng).map(|task| task.id).unwrap_or_default())
    }

    fn key_in_use(&self, id: Id) -> KeyId {
        let graph = self.replica(id).graph();
        let key_of = |at| match self.model.entries[&graph.id(at)].entry.header().class {
            Class::Data { key, .. } => Some(key),
            Class::Roster | Class::Erasure => None,
        };
        (0..graph.end()).rev().find_map(key_of).unwrap_or_default()
    }
}
