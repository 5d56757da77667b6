//! A node's keys at work: opening bodies, sealing and signing new ones, and passing space keys on.

mod signal;

use std::collections::{BTreeMap, BTreeSet};

use agents_shared::{Identity, KeyId, PublicKey, RecordId, SecretKey, SpaceId, codec, limits};
use rand::CryptoRng;

use crate::{
    BlobRef, Class, Entry, ErasureSecret, LogError, Place, Position, Replica, Verified,
    trust::{Control, Era, Grant},
};

/// An event that is about to be written.
pub struct Draft {
    /// The plain body.
    pub body: Vec<u8>,
    /// The record that it belongs to.
    pub subject: ErasureSecret,
    /// See [`crate::Header::must_understand`].
    pub must_understand: bool,
    /// The blobs that it refers to.
    pub blobs: Vec<BlobRef>,
}

/// Why a body cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unreadable {
    /// The entry came without it.
    NoBody,
    /// No member has sealed its key to this node yet.
    NoKey,
    /// Its author did not seal it with the key that it names.
    Garbled,
}

/// One node's identity and the space keys that it holds.
pub struct Writer {
    identity: Identity,
    keys: BTreeMap<KeyId, SecretKey>,
    /// Keys that only open, because their grants may not be in the log. Then neither are the
    /// revocations before those, and passing such a key on could hand it to a revoked node.
    strays: BTreeMap<KeyId, SecretKey>,
    /// Keys that were promised to this node in an envelope that held something else.
    denied: BTreeSet<KeyId>,
    /// The generation of the log, and how many of its grants were looked at.
    learned: (u32, usize),
    /// The revision at which keys were last shared, and the key that was clean then.
    settled: Option<(u32, Option<KeyId>)>,
}

impl Writer {
    /// A writer that holds no space key yet.
    pub fn new(identity: Identity) -> Self {
        Self {
            identity,
            keys: BTreeMap::new(),
            strays: BTreeMap::new(),
            denied: BTreeSet::new(),
            learned: (0, 0),
            settled: None,
        }
    }

    /// The node's key.
    pub fn key(&self) -> PublicKey {
        self.identity.key()
    }

    /// Opens the space keys that were sealed to this node since the last call.
    pub fn learn(&mut self, replica: &Replica) {
        let (generation, grants) = (replica.versions().generation, &replica.custody().grants);
        if self.learned.0 != generation {
            self.strays.append(&mut self.keys);
            self.learned.1 = 0;
        }
        grants[self.learned.1..].iter().for_each(|(_, grant)| self.accept(replica.space(), grant));
        self.learned = (generation, grants.len());
    }

    /// Opens the space keys in entries that are not in the replica.
    pub fn learn_from(&mut self, space: SpaceId, entries: &[Entry]) {
        let mut finder = Self::new(self.identity.clone());
        for entry in entries {
            if let Ok(Some(Control::Grant(grant))) = Control::of(entry) {
                finder.accept(space, &grant);
            }
        }
        self.strays.append(&mut finder.keys);
    }

    /// Takes over every key that was sealed to `root`, as a recovered machine does.
    pub fn inherit(&mut self, root: Identity, replica: &Replica) {
        let mut root = Self::new(root);
        root.learn(replica);
        self.learn(replica);
        self.keys.append(&mut root.keys);
        self.settled = None;
    }

    /// Opens the body of a data entry.
    pub fn open(&self, entry: &Entry) -> Result<Vec<u8>, Unreadable> {
        let Class::Data { key, .. } = &entry.header().class else {
            return Err(Unreadable::Garbled);
        };
        let body = entry.body().ok_or(Unreadable::NoBody)?;
        let key = self.keys.get(key).or_else(|| self.strays.get(key)).ok_or(Unreadable::NoKey)?;
        key.open(&codec::encode(&entry.header().place), body).map_err(|_| Unreadable::Garbled)
    }

    /// An id that every member derives alike from `cause`, and that nobody outside can guess. It is
    /// keyed by the space's first key, which was minted before there was a second member.
    pub fn derive_id(&self, replica: &Replica, cause: &[u8]) -> Option<RecordId> {
        let first = self.keys.get(&replica.custody().grants.first()?.1.key)?;
        Some(RecordId::derive("agents derived id v1", &codec::encode(&(first, cause))))
    }

    /// Seals, signs and inserts an event, under a key that nobody outside the roster can have.
    pub fn write(
        &mut self,
        replica: &mut Replica,
        rng: &mut impl CryptoRng,
        draft: Draft,
    ) -> Result<Position, LogError> {
        self.share_keys(replica, rng)?;
        let key = match self.settled {
            Some((_, Some(clean))) => self.seal_to_roots(replica, rng, clean).map(|()| clean)?,
            _ => self.mint(replica, rng)?,
        };
        let place = self.next_place(replica)?;
        let context = codec::encode(&place);
        let body = self.keys[&key].seal(rng, &context, &draft.body);
        let class = Class::Data { key, mark: draft.subject.mark(&context), blobs: draft.blobs };
        replica.insert(Verified::sign(
            &self.identity.signing,
            place,
            class,
            draft.must_understand,
            &body,
        )?)
    }

    /// Seals each key held here to the members that lack it, and asks for those that this node lacks.
    /// It writes nothing when all is in order, or on a node that is not a member.
    pub fn share_keys(
        &mut self,
        replica: &mut Replica,
        rng: &mut impl CryptoRng,
    ) -> Result<(), LogError> {
        if self.settled.is_some_and(|(revision, _)| revision == replica.versions().revision) {
            return Ok(());
        }
        self.learn(replica);
        let (me, custody, standing) = (self.key(), replica.custody(), replica.roster().standing());
        let mut controls = Vec::new();
        if standing.is_node(&me) {
            for (key, secret) in &self.keys {
                // Others may never see the grant that shows this node why the key is not clean.
                let era = if custody.is_clean(key, standing) { standing.era() } else { Era::SPENT };
                let grant = grant(replica, rng, era, secret, |member| {
                    custody.owes(&me, key, member, standing)
                });
                controls.extend((!grant.envelopes.is_empty()).then_some(Control::Grant(grant)));
            }
            let unreported = |key: &&KeyId| {
                !self.keys.contains_key(key) && !custody.lacking.contains(&(**key, me))
            };
            controls
                .extend(self.denied.iter().filter(unreported).map(|key| Control::Lacking(*key)));
        }
        controls.iter().try_for_each(|control| self.publish(replica, control))?;
        let clean = self
            .keys
            .keys()
            .find(|key| replica.custody().is_clean(key, replica.roster().standing()));
        self.settled = Some((replica.versions().revision, clean.copied()));
        Ok(())
    }

    /// Where this node's next entry goes: after its last one and after everything that counts.
    pub fn next_place(&self, replica: &Replica) -> Result<Place, LogError> {
        let (author, graph, standing) = (self.key(), replica.graph(), replica.roster().standing());
        if !standing.is_node(&author) {
            return Err(LogError::NotAMember);
        }
        let previous = graph.chain_end(&author);
        let tips = graph.tips().filter(|&tip| Some(tip) != previous).take(limits::PARENTS - 1);
        let mut seen: BTreeSet<_> = tips.map(|tip| graph.id(tip)).collect();
        if previous.is_none() {
            seen.extend(
                standing.effective().iter().find(|id| replica.roster().admits(id, &author)),
            );
        }
        let previous = previous.map(|at| graph.id(at));
        Ok(Place {
            space: Some(replica.space()),
            author,
            previous,
            seen: seen.into_iter().collect(),
        })
    }

    fn accept(&mut self, space: SpaceId, grant: &Grant) {
        let Some(envelope) =
            grant.envelope_for(&self.key()).filter(|_| !self.keys.contains_key(&grant.key))
        else {
            return;
        };
        match self.identity.sealing.open(&envelope_context(space, grant.key), envelope) {
            Ok(secret) if secret.id() == grant.key => _ = self.keys.insert(grant.key, secret),
            _ => _ = self.denied.insert(grant.key),
        }
    }

    fn mint(&mut self, replica: &mut Replica, rng: &mut impl CryptoRng) -> Result<KeyId, LogError> {
        let (secret, era) = (SecretKey::generate(rng), replica.roster().standing().era());
        let (key, grant) = (secret.id(), grant(replica, rng, era, &secret, |_| true));
        self.publish(replica, &Control::Grant(grant))?;
        self.keys.insert(key, secret);
        Ok(key)
    }

    /// A root cannot complain of a bad envelope. So nobody's word is taken that the recovery code will
    /// open what this node writes.
    fn seal_to_roots(
        &self,
        replica: &mut Replica,
        rng: &mut impl CryptoRng,
        key: KeyId,
    ) -> Result<(), LogError> {
        let (me, standing) = (self.key(), replica.roster().standing());
        let roots = standing.people().map(|(_, household)| household.root.key);
        let owed: Vec<_> =
            roots.filter(|root| !replica.custody().has_sealed(&me, &key, root)).collect();
        if owed.is_empty() {
            return Ok(());
        }
        let grant = grant(replica, rng, standing.era(), &self.keys[&key], |to| owed.contains(to));
        if grant.envelopes.is_empty() {
            Ok(())
        } else {
            self.publish(replica, &Control::Grant(grant))
        }
    }

    fn publish(&self, replica: &mut Replica, control: &Control) -> Result<(), LogError> {
        let place = self.next_place(replica)?;
        replica.insert(Verified::sign(
            &self.identity.signing,
            place,
            control.class(),
            false,
            &codec::encode(control),
        )?)?;
        Ok(())
    }
}

fn grant(
    replica: &Replica,
    rng: &mut impl CryptoRng,
    era: Era,
    secret: &SecretKey,
    to: impl Fn(&PublicKey) -> bool,
) -> Grant {
    let key = secret.id();
    let context = envelope_context(replica.space(), key);
    let readers =
        replica.roster().standing().readers().into_iter().filter(|(member, _)| to(member));
    let envelopes = readers
        .filter_map(|(member, recipient)| Some((member, recipient.seal(rng, &context, secret)?)));
    Grant { key, era, envelopes: envelopes.collect() }
}

fn envelope_context(space: SpaceId, key: KeyId) -> Vec<u8> {
    codec::encode(&(space, key))
}
