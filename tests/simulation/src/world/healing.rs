//! The faults stop, and the machines are left to put things right.
//!
//! Sound sessions stay open, so that healing cannot lean on reconnecting. The owner steps in only where
//! the design needs them: when no machine is a member any more, or none holds a key.

use agents_log::{sync::Peer, trust::home_space};
use agents_shared::{EntryId, Identity};

use super::{FOUNDER, Id, RELAY, World, name};
use crate::{Checked, Violation, violation::ensure};

impl World {
    /// Heals by way of the relay, and checks everything that is promised about the outcome.
    pub fn heal_and_check(&mut self) -> Checked {
        self.stop_faults()?;
        self.settle_by_relay()?;
        self.check_resets_got_through()?;
        if self.members(RELAY).is_empty() {
            self.recover_roster()?;
        }
        for id in self.members(RELAY) {
            if self.replica(id).stranded().len() > 0 {
                self.salvage(id)?;
                self.settle_by_relay()?;
            }
        }
        self.recover_keys()?;
        self.check_outcome(RELAY)
    }

    /// The same with the relay gone for good. The founder's roster must be beyond dispute.
    pub fn heal_and_check_without_relay(&mut self) -> Checked {
        self.stop_faults()?;
        self.hang_up(RELAY);
        self.journal.note("", "heal: without the relay", "");
        let count = self.nodes.len();
        self.settle(&Vec::from_iter((0..count).flat_map(|a| (0..a).map(move |b| (a, b)))))?;
        self.check_outcome(FOUNDER)
    }

    /// Has a node write its stranded events anew. Returns how many it saved.
    pub fn salvage(&mut self, id: Id) -> Checked<usize> {
        let stranded: Vec<_> = self.replica(id).stranded().collect::<Result<_, _>>()?;
        let saved =
            self.act(id, |ledger, replica, rng, _| ledger.salvage(replica, rng))?.unwrap_or(0);
        if self.replica(id).stranded().len() == 0 {
            self.note(id, "heal: salvage", format_args!("of {saved} events"));
            let own = stranded.iter().filter(|entry| {
                *entry.author() == self.nodes[id].here.node
                    && entry.body().is_some()
                    && self.model.entries[&entry.id()].event.is_some()
            });
            let own = own.count();
            ensure!(saved == own, "{} gave up {own} events of its own and saved {saved}", name(id));
            self.storage_mut(id).forgive(&stranded);
        }
        Ok(saved)
    }

    /// The honest nodes that are members by the statements that `judge` holds.
    pub(super) fn members(&self, judge: Id) -> Vec<Id> {
        let roster = self.model.roster(&self.storage(judge).held());
        let is_member =
            |&id: &Id| !self.nodes[id].rogue && roster.is_node(&self.nodes[id].here.node);
        (0..self.nodes.len()).filter(is_member).collect()
    }

    fn stop_faults(&mut self) -> Checked {
        self.journal.note("", "heal: the faults stop", "");
        self.mend_partition();
        self.network.relay_lies = false;
        self.network.links.retain(|link| !link.tainted);
        self.machines().try_for_each(|id| self.scrub(id))
    }

    fn settle_by_relay(&mut self) -> Checked {
        self.settle(&Vec::from_iter((0..self.nodes.len()).map(|id| (id, RELAY))))
    }

    /// Keeps these pairs connected until another try changes nothing.
    fn settle(&mut self, pairs: &[(Id, Id)]) -> Checked {
        self.run_until_quiet()?;
        for _ in 0..20 {
            let before = self.changes();
            pairs.iter().for_each(|&(a, b)| self.connect(a, b));
            self.run_until_quiet()?;
            if before == self.changes() {
                return Ok(());
            }
        }
        Err(Violation("the logs never stop changing".into()))
    }

    /// The recovery code fetches the log to a new machine, and resets the roster to that alone.
    fn recover_roster(&mut self) -> Checked {
        let id = self.new_node(self.nodes[FOUNDER].here.owner)?;
        self.note(id, "heal: recovery of the roster", "");
        let (_, founding) = home_space(&self.roots(id)[0]);
        self.act(id, |_, replica, _, _| Ok(replica.insert(founding)?))?;
        self.sync(id, RELAY)?;
        self.settle_by_relay()?;
        self.hang_up(id);
        let roster = self.model.roster(&self.relay.held());
        let root = roster.households.get(&self.nodes[id].here.owner).and_then(|own| own.root);
        let root =
            root.ok_or_else(|| Violation("the relay did not take the founding entry".into()))?;
        self.open_link([(id, Peer::Mailbox), (RELAY, Peer::Key(root))]);
        self.run_until_quiet()?;
        self.hang_up(id);
        self.reset(id, &[id], false)?;
        self.settle_by_relay()?;
        ensure!(self.is_member(id, RELAY), "the recovery code did not bring the space back");
        Ok(())
    }

    /// If an honest write is under a key that no member has, the recovery codes must have it.
    fn recover_keys(&mut self) -> Checked {
        let members = self.members(RELAY);
        let is_locked = |id: &EntryId| {
            let written = &self.model.entries[id];
            let opens =
                |&member: &Id| self.nodes[member].ledger.writer.open(&written.entry).is_ok();
            written.event.is_some() && !written.by_rogue && !members.iter().any(opens)
        };
        if let Some(&heir) = members.first().filter(|_| self.relay.counted().iter().any(is_locked))
        {
            self.note(heir, "heal: recovery of keys", "");
            let roots: Vec<Identity> = self.roots(FOUNDER).to_vec();
            self.act(heir, |ledger, replica, _, _| {
                roots.into_iter().for_each(|root| ledger.writer.inherit(root, replica));
                Ok(())
            })?;
            self.settle_by_relay()?;
        }
        Ok(())
    }
}
