//! The one way into the view: reading the log. A local event and a remote one are alike here.

use std::collections::{BTreeMap, BTreeSet};

use agents_log::{Class, Entry, LogError, Position, Replica, Writer};
use agents_shared::{Digest, Millis, RecordId, codec};
use serde::Serialize;

use super::{Facet, Relation, Table, View, facet};
use crate::{
    Error, Event, Unusable,
    job::JobEvent,
    machine::Machine,
    record::{Content, Kind, Logged},
};

/// Entries folded in one go. Branches are merged once for each batch, not for each edit.
const BATCH: Position = 4096;

impl View {
    /// Folds one batch of what is new in `replica`. Returns whether the view is then up to date.
    pub(crate) fn fold(&mut self, replica: &Replica, writer: &Writer) -> Result<bool, Error> {
        let (folded, versions) = (self.state.versions, replica.versions());
        if folded.retractions != versions.retractions && self.state.cursor > 0 {
            self.clear()?;
        }
        let mut positions = Vec::new();
        if folded.revision != versions.revision {
            let may_have_changed = |_: &Position, why: &mut Unusable| {
                !matches!(why, Unusable::Garbled | Unusable::UnknownKind(_))
            };
            positions
                .extend(self.state.set_aside.extract_if(.., may_have_changed).map(|(at, _)| at));
        }
        let end = replica.graph().end().min(self.state.cursor.saturating_add(BATCH));
        positions.extend(self.state.cursor..end);

        let mut edits = BTreeMap::<_, Vec<_>>::new();
        for at in positions {
            let Some((entry, written, event)) = self.read(replica, writer, at)? else { continue };
            let last_write = self.state.last_writes.entry(*entry.author()).or_default();
            *last_write = written.max(*last_write);
            match event {
                Event::Machine(machine) => self.fold_machine(&entry, machine),
                Event::Job(event) => self.fold_job(&entry, written, event)?,
                Event::Message(letter) => self.fold_message(at, *letter)?,
                Event::Receipt(receipt) => self.fold_receipt(receipt)?,
                Event::Secret(_) => {}
                // What counts of these is read from the log itself.
                Event::Config(_) => self.toggle_digest(&entry.id()),
                Event::Record(kind, edit) => {
                    let of_record = edits.entry((kind, edit.record)).or_default();
                    of_record.push(Logged::new(replica, at, written, edit));
                }
            }
        }
        let reload = |at| Logged::load(replica, writer, at);
        let unblocked = |_: &Position, why: &mut Unusable| matches!(*why, Unusable::Waiting(kind, id) if edits.contains_key(&(kind, id)));
        for (at, why) in self.state.set_aside.extract_if(.., unblocked).collect::<Vec<_>>() {
            if let Unusable::Waiting(kind, id) = why {
                edits.entry((kind, id)).or_default().push(reload(at)?);
            }
        }
        for ((kind, id), edits) in edits {
            self.fold_record(kind, id, edits, reload)?;
        }
        (self.state.cursor, self.state.versions) = (end, versions);
        Ok(end == replica.graph().end())
    }

    /// The event at a position, unless there is none or it has to be set aside.
    fn read(
        &mut self,
        replica: &Replica,
        writer: &Writer,
        at: Position,
    ) -> Result<Option<(Entry, Millis, Event)>, LogError> {
        let entry = replica.read(at)?;
        let (header, erasures) = (entry.header(), replica.roster().standing().erasures());
        // Until the log is tended, it still calls a body erased whose erasure has turned out void.
        let is_erased = replica.is_erased(at) && header.is_marked_by(erasures);
        if is_erased || !matches!(header.class, Class::Data { .. }) {
            return Ok(None);
        }
        match if replica.graph().counts(at) {
            Event::read(writer, &entry)
        } else {
            Err(Unusable::Revoked)
        } {
            // Its body is still on disk only because the purge has not run yet.
            Ok((_, event)) if !erasures.is_empty() && erasures.contains(&event.subject()) => {}
            Ok((written, event)) => return Ok(Some((entry, written, event))),
            Err(why) => _ = self.state.set_aside.insert(at, why),
        }
        Ok(None)
    }

    fn fold_machine(&mut self, entry: &Entry, machine: Machine) {
        let (node, id) = (*entry.author(), entry.id());
        let known = self.state.machines.get(&node);
        if known.is_none_or(|(known_id, known)| (known.serial, *known_id) < (machine.serial, id)) {
            self.toggle_digest(&(node, &machine));
            if let Some((_, replaced)) = self.state.machines.insert(node, (id, machine)) {
                self.toggle_digest(&(node, &replaced));
            }
        }
    }

    fn fold_job(&mut self, entry: &Entry, written: Millis, event: JobEvent) -> Result<(), Error> {
        let key = Table::Jobs.key(&event.job().0);
        if let JobEvent::Proposed(spec) = &event
            && let Some(first) = spec.first
        {
            self.store.put(Table::Attempts.key(&[first.0, spec.id().0].concat()), Vec::new())?;
        }
        self.file_news(entry, written, &event)?;
        let known = self.job(event.job())?.inspect(|job| self.toggle_digest(&(&key, job)));
        let mut job = known.unwrap_or_default();
        job.add(entry.id(), *entry.author(), written, event);
        self.toggle_digest(&(&key, &job));
        Ok(self.store.put(key, codec::encode(&job))?)
    }

    fn fold_record(
        &mut self,
        kind: Kind,
        id: RecordId,
        edits: Vec<Logged>,
        reload: impl FnMut(Position) -> Result<Logged, LogError>,
    ) -> Result<(), Error> {
        let known = self.record(kind, id)?;
        let (ready, waiting) =
            sort_out(known.as_ref().map_or(&[], |known| &known.record.history), edits);
        let waiting = waiting.iter().map(|logged| (logged.position, Unusable::Waiting(kind, id)));
        self.state.set_aside.extend(waiting);
        if ready.is_empty() {
            return Ok(());
        }
        let (number, mut record) = known.map(|known| (known.number, known.record)).unzip();
        let before = record.as_ref().map_or_else(Vec::new, |record| {
            self.toggle_digest(&(kind, id, &record.content));
            facet::of(kind, &record.content)
        });
        let record = record.get_or_insert_default();
        record.merge(ready, reload)?;
        self.toggle_digest(&(kind, id, &record.content));

        let (shelf, after) =
            (&mut self.state.shelves[kind as usize], facet::of(kind, &record.content));
        let number = shelf.put(&mut *self.store, number, id, record)?;
        shelf.refile(number, &before, &after);
        if self.state.indexed {
            shelf.changed.insert(number);
        }
        let was_open = before.contains(&Facet::Open);
        self.relate(kind, id, &record.content, was_open != after.contains(&Facet::Open))
    }

    /// Updates what depends on several records: the webs, and which tasks are blocked.
    fn relate(
        &mut self,
        kind: Kind,
        id: RecordId,
        content: &Content,
        opened_or_closed: bool,
    ) -> Result<(), Error> {
        let mut affected = Vec::new();
        for relation in Relation::ALL.into_iter().filter(|relation| relation.kind() == kind) {
            let web = &mut self.state.webs[relation as usize];
            let changed = web.point(id, relation.targets(content));
            if relation == Relation::BlockedBy {
                affected.extend(changed.then_some(id));
                affected.extend(web.sources(id).filter(|_| opened_or_closed));
            }
        }
        for task in affected {
            let mut blocked = false;
            for blocker in self.web(Relation::BlockedBy).targets(task) {
                blocked = blocked || self.is_open(Kind::Task, blocker)?;
            }
            if let Some(number) = self.number(Kind::Task, task)? {
                self.state.shelves[Kind::Task as usize].mark(number, &Facet::Blocked, blocked);
            }
        }
        Ok(())
    }

    /// Adds an item to the digest, or takes it out again.
    pub(super) fn toggle_digest(&mut self, item: &impl Serialize) {
        let hash = Digest::derive("agents view digest v1", &codec::encode(item));
        self.state.digest.0.iter_mut().zip(hash.0).for_each(|(sum, byte)| *sum ^= byte);
    }
}

/// Splits `edits` into those that can follow `history`, in a fit order, and those that must wait.
fn sort_out(history: &[Position], mut edits: Vec<Logged>) -> (Vec<Logged>, Vec<Logged>) {
    let (mut ready, mut added) = (Vec::new(), BTreeSet::new());
    loop {
        let count = ready.len();
        ready.extend(edits.extract_if(.., |next| {
            // The edits that one names are nearly always the latest, so search from the end.
            let is_there = |at| added.contains(at) || history.iter().rev().any(|known| known == at);
            next.previous.iter().all(is_there) && added.insert(next.position)
        }));
        if ready.len() == count || edits.is_empty() {
            return (ready, edits);
        }
    }
}
