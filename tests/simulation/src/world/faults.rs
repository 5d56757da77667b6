//! What goes wrong with disks and wires.

use agents_shared::{EntryId, Incarnation};
use rand::{RngExt, seq::IteratorRandom};

use super::{Id, RELAY, World, name};
use crate::{Checked, Node, Storage, Violation, storage::Image};

impl World {
    /// The power fails, and `surviving` of the bytes that were not synced are left.
    pub fn crash(&mut self, id: Id, surviving: usize) -> Checked {
        let unsynced = self.storage(id).unsynced();
        let kind =
            if surviving < unsynced { "disk: crash that cuts the tail" } else { "disk: crash" };
        self.note(id, kind, format_args!("keeping {surviving} of {unsynced} bytes"));
        self.boot(id, self.storage(id).image(surviving))
    }

    /// Copies the machine's files, for [`Self::restore`].
    pub fn back_up(&mut self, id: Id) {
        self.note(id, "disk: backup", "");
        let image = self.storage(id).image(0);
        match self.nodes.get_mut(id) {
            Some(node) => node.backup = Some((image, node.taken.clone())),
            None => self.relay_backup = Some(image),
        }
    }

    /// Puts the last backup in place of the machine's files, if there is one.
    pub fn restore(&mut self, id: Id) -> Checked {
        let Some(node) = self.nodes.get_mut(id) else {
            let Some(image) = self.relay_backup.clone() else { return Ok(()) };
            self.note(RELAY, "disk: relay rollback", "");
            return self.boot(RELAY, image);
        };
        let Some((image, taken)) = node.backup.clone() else { return Ok(()) };
        (node.taken, node.here.incarnation) = (taken, Incarnation::random(&mut self.rng));
        self.note(id, "disk: restore", "");
        self.boot(id, image)
    }

    /// Copies a home to a second machine.
    pub fn clone_node(&mut self, id: Id) -> Checked<Id> {
        let original = &self.nodes[id];
        let storage = Storage::load(self.space, original.storage.image(0), &self.model)?;
        let mut here = original.here;
        here.incarnation = Incarnation::random(&mut self.rng);
        self.nodes.push(Node {
            approver: original.approver.clone(),
            rogue: original.rogue,
            taken: original.taken.clone(),
            ..Node::new(original.identity.clone(), here, storage)?
        });
        let copy = self.nodes.len() - 1;
        self.note(id, "disk: clone", format_args!("as {}", name(copy)));
        Ok(copy)
    }

    /// The relay starts afresh.
    pub fn wipe_relay(&mut self) -> Checked {
        self.note(RELAY, "disk: relay wipe", "");
        self.boot(RELAY, Image::default())
    }

    /// Destroys one entry under the running machine, which notices when it next reads it.
    pub fn destroy(&mut self, id: Id, entry: EntryId) -> Checked {
        let record = self.storage(id).records().into_iter().find(|(found, _)| *found == entry);
        let (_, range) =
            record.ok_or_else(|| Violation(format!("{entry:?} is not on that disk")))?;
        self.damage(id, range.start + 20, &[0xff; 4])
    }

    /// Reads the whole log, as `log verify` does, and so finds any damage.
    pub fn scrub(&mut self, id: Id) -> Checked {
        let replica = self.replica(id);
        (0..replica.graph().end()).for_each(|at| _ = replica.read_bytes(at));
        replica.stranded().for_each(drop);
        self.commit(id)
    }

    pub(crate) fn damage_anywhere(&mut self, id: Id) -> Checked {
        let start = self.rng.random_range(0..self.replica(id).size() as usize);
        let mask: Vec<u8> = (0..self.rng.random_range(2..400)).map(|_| self.rng.random()).collect();
        self.damage(id, start, &mask)
    }

    /// One flipped bit in a log that is otherwise sound must cost nothing, even with no peer.
    pub(crate) fn flip_a_bit(&mut self, id: Id) -> Checked {
        if !self.storage(id).is_intact() {
            return Ok(());
        }
        let bit = self.rng.random_range(0..self.replica(id).size() as usize * 8);
        self.note(id, "disk: flipped bit", bit);
        self.storage_mut(id).flip(bit / 8, &[1 << (bit % 8)])?;
        self.boot(id, self.storage(id).image(usize::MAX / 2))
    }

    pub(crate) fn partition(&mut self) {
        self.network.cut_off = self.machines().filter(|_| self.rng.random_bool(0.4)).collect();
        let far_side: Vec<_> = self.network.cut_off.iter().copied().map(name).collect();
        self.journal.note("", "wire: partition", far_side.join(", "));
    }

    pub(crate) fn mend_partition(&mut self) {
        if !std::mem::take(&mut self.network.cut_off).is_empty() {
            self.journal.note("", "wire: partition ends", "");
        }
    }

    pub(crate) fn cut_a_link(&mut self) {
        if let Some(index) = (0..self.link_count()).choose(&mut self.rng) {
            let [a, b] = self.network.links.remove(index).ends;
            self.note(a.machine, "wire: link cut", format_args!("to {}", name(b.machine)));
        }
    }

    /// Loses, repeats or reorders messages that are on their way.
    pub(crate) fn mangle_a_stream(&mut self) -> Checked {
        for link in (0..self.link_count()).rev() {
            _ = self.send(link, 0)? && self.send(link, 1)?;
        }
        let streams = (0..self.link_count()).flat_map(|link| [(link, 0), (link, 1)]);
        let busy =
            streams.filter(|&(link, to)| !self.network.links[link].ends[to].inbox.is_empty());
        let Some((link, to)) = busy.choose(&mut self.rng) else { return Ok(()) };
        let link = &mut self.network.links[link];
        link.tainted = true;
        let (receiver, inbox) = (link.ends[to].machine, &mut link.ends[to].inbox);
        let index = self.rng.random_range(0..inbox.len());
        let kind = if index > 0 && self.rng.random() {
            inbox.swap(0, index);
            "wire: reordering"
        } else if self.rng.random() {
            inbox.push_back(inbox[index].clone());
            "wire: duplication"
        } else {
            inbox.remove(index);
            "wire: loss"
        };
        self.note(receiver, kind, "");
        Ok(())
    }

    /// Starts a machine anew on this disk.
    pub(super) fn boot(&mut self, id: Id, image: Image) -> Checked {
        self.hang_up(id);
        *self.storage_mut(id) = Storage::load(self.space, image, &self.model)?;
        self.nodes.get_mut(id).map_or(Ok(()), Node::restart)
    }

    fn damage(&mut self, id: Id, start: usize, mask: &[u8]) -> Checked {
        self.note(id, "disk: damage", format_args!("of {} bytes at {start}", mask.len()));
        self.storage_mut(id).spoil(start, mask)
    }
}
