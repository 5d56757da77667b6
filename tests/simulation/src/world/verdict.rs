//! What must hold once the network has healed.

use std::collections::{BTreeMap, BTreeSet};

use agents_crdt::{Event, job::Step, record::Kind};
use agents_log::{Class, Writer, trust::Action};
use agents_shared::EntryId;

use super::{FOUNDER, Id, RELAY, World, name};
use crate::{
    Checked,
    model::{self, Roster},
    violation::ensure,
};

impl World {
    /// `judge` is the machine whose statements say who the members are.
    pub(super) fn check_outcome(&mut self, judge: Id) -> Checked {
        let members = self.members(judge);
        self.check_a_new_job_runs(&members)?;
        let keepers: Vec<_> = members.iter().copied().chain([judge]).collect();
        let held: BTreeSet<_> = keepers.iter().flat_map(|&id| self.storage(id).held()).collect();
        let (roster, counted) = (self.model.roster(&held), self.model.counted(&held));

        self.machines().try_for_each(|id| self.storage(id).check_promises(&self.model))?;
        self.check_logs(&keepers, &roster, &counted)?;
        self.check_views(&members, &roster, &counted)?;
        self.check_erasures(&keepers, &roster)?;
        self.check_secrecy()?;
        self.journal.tally.add("total: entries written", self.model.entries.len() as u64);
        self.journal
            .tally
            .add("total: entries that do not count", (held.len() - counted.len()) as u64);
        self.journal.tally.add("total: honest members compared", members.len() as u64);
        Ok(())
    }

    /// A reset is the way out of any dispute, so the relay must hear it even from a revoked machine.
    pub(super) fn check_resets_got_through(&self) -> Checked {
        for id in 0..self.nodes.len() {
            let in_force = self.model.roster(&self.storage(id).held()).in_force;
            let stuck = self.model.statements().find(|(statement, action)| {
                matches!(action, Action::Reset { .. })
                    && in_force.contains(statement)
                    && !self.replica(RELAY).roster().contains(statement)
            });
            let stuck = stuck.map(|(statement, _)| statement);
            ensure!(
                stuck.is_none(),
                "the reset {stuck:?} never got from {} to the relay",
                name(id)
            );
        }
        Ok(())
    }

    /// All have the same members and count the same entries: those that the model counts among
    /// everything that any of them holds. With the promises of each disk, no acknowledged write is lost.
    fn check_logs(&self, keepers: &[Id], roster: &Roster, counted: &BTreeSet<EntryId>) -> Checked {
        let is_kept = |id: &&EntryId| {
            !self.is_erased(id, roster)
                && keepers.iter().any(|&keeper| self.storage(keeper).has_body(id))
        };
        let with_body: Vec<_> = counted.iter().filter(is_kept).collect();
        for &id in keepers {
            let (storage, who) = (self.storage(id), name(id));
            let disputed = (0..self.nodes.len()).find(|&node| {
                self.is_member(node, id) != roster.is_node(&self.nodes[node].here.node)
            });
            ensure!(
                disputed.is_none(),
                "{who} and the model differ on whether node {disputed:?} is a member"
            );
            let own = storage.counted();
            let (lacking, extra) = (counted - &own, &own - counted);
            ensure!(lacking.is_empty(), "{who} does not count {lacking:?}, and should");
            ensure!(extra.is_empty(), "{who} counts {extra:?}, and should not");
            let hollow = with_body.iter().find(|entry| !storage.has_body(entry));
            ensure!(hollow.is_none(), "{who} never got the body of {hollow:?}");
        }
        Ok(())
    }

    fn check_views(
        &mut self,
        members: &[Id],
        roster: &Roster,
        counted: &BTreeSet<EntryId>,
    ) -> Checked {
        let Some(&first) = members.first() else { return Ok(()) };
        let mut edits = BTreeMap::new();
        for id in counted
            .iter()
            .filter(|id| !self.is_erased(id, roster) && self.storage(first).has_body(id))
        {
            let written = &self.model.entries[id];
            let readable = self.nodes[first].ledger.writer.open(&written.entry).is_ok();
            ensure!(
                readable || written.by_rogue || written.event.is_none(),
                "{} cannot open {id:?}, which an honest node wrote",
                name(first)
            );
            if let Some(Event::Record(Kind::Task, edit)) =
                written.event.as_ref().filter(|_| readable)
            {
                edits.insert(*id, edit);
            }
        }
        let (expected, tasks) = (model::tasks(&edits), self.tasks(first)?);
        let conflicts = tasks.iter().map(|task| task.conflicts.len() as u64).sum();
        self.journal.tally.add("total: conflicts shown", conflicts);
        let shown: BTreeMap<_, _> = tasks.into_iter().map(|task| (task.id, task.into())).collect();
        ensure!(
            shown == expected,
            "{} shows {shown:#?}\nand the model has {expected:#?}",
            name(first)
        );
        let digest = |id: Id| self.nodes[id].ledger.view.digest();
        let deviant = members.iter().find(|&&id| digest(id) != digest(first));
        ensure!(deviant.is_none(), "the digests of {} and node {deviant:?} differ", name(first));
        Ok(())
    }

    fn check_erasures(&mut self, keepers: &[Id], roster: &Roster) -> Checked {
        let erased = self.model.entries.iter().filter(|(id, _)| self.is_erased(id, roster));
        // Sixteen random bytes stand for a sealed body.
        let tails: BTreeMap<[u8; 16], _> = erased
            .filter_map(|(id, written)| Some((*written.entry.body()?.last_chunk()?, id)))
            .collect();
        let mut could_start = [false; 256];
        tails.keys().for_each(|tail| could_start[usize::from(tail[0])] = true);
        for &id in keepers.iter().filter(|_| !tails.is_empty()) {
            let bytes = self.storage(id).bytes();
            let mut candidates = bytes
                .array_windows()
                .filter(|window: &&[u8; 16]| could_start[usize::from(window[0])]);
            let found = candidates.find_map(|window| tails.get(window));
            ensure!(found.is_none(), "the erased body of {found:?} is on the disk of {}", name(id));
        }
        self.journal.tally.add("total: erased bodies searched for", tails.len() as u64);
        Ok(())
    }

    /// Gives each node every entry ever written, as a lying relay could. It must not open what was
    /// written in the knowledge that it is out, unless someone else let it in again.
    fn check_secrecy(&mut self) -> Checked {
        let mut spies = BTreeMap::new();
        let mut rosters = BTreeMap::new();
        let sealed = self.model.entries.values().filter(|written| {
            !written.by_rogue && matches!(written.entry.header().class, Class::Data { .. })
        });
        for written in sealed {
            let roster = rosters
                .entry(&written.knowing)
                .or_insert_with(|| self.model.roster(&written.knowing));
            for (id, node) in
                self.nodes.iter().enumerate().filter(|(_, node)| !roster.is_node(&node.here.node))
            {
                let is_guest = node.here.owner != self.nodes[FOUNDER].here.owner;
                let let_in_elsewhere = self.model.statements().any(|(statement, action)| {
                    !written.knowing.contains(statement)
                        && (action.nodes().contains(&node.identity.public())
                            || is_guest
                                && matches!(action, Action::Reset { .. } | Action::AddPerson(_)))
                });
                if let_in_elsewhere {
                    continue;
                }
                let spy = spies.entry(node.here.node).or_insert_with(|| {
                    let everything: Vec<_> =
                        self.model.entries.values().map(|it| it.entry.clone()).collect();
                    let mut spy = Writer::new(node.identity.clone());
                    spy.learn_from(self.space, &everything);
                    spy
                });
                self.journal.tally.add("total: reads tried by revoked nodes", 1);
                ensure!(
                    spy.open(&written.entry).is_err(),
                    "{} opens {:?}, whose writer knew it to be revoked",
                    name(id),
                    written.entry.id()
                );
            }
        }
        Ok(())
    }

    /// A gate that refused everything would pass all other checks.
    fn check_a_new_job_runs(&mut self, members: &[Id]) -> Checked {
        let Some(&id) = members.iter().rfind(|&&id| self.replica(id).stranded().len() == 0) else {
            return Ok(());
        };
        let held = self.storage(id).held();
        let roster = self.model.roster(&held);
        let approvers = &roster.households[&self.nodes[id].here.owner].approvers;
        let mut keys = self.nodes.iter().filter_map(|node| node.approver.clone());
        let Some(key) = keys.find(|key| approvers.contains(&key.public())) else { return Ok(()) };
        let blocked = held.iter().any(|entry| {
            let written = &self.model.entries[entry];
            let understood = written.event.is_some()
                && self.storage(id).has_body(entry)
                && self.nodes[id].ledger.writer.open(&written.entry).is_ok();
            written.entry.header().must_understand
                && roster.is_node(written.entry.author())
                && !(understood || self.is_erased(entry, &roster))
        });
        let spec = self.spec(id, id);
        self.propose(id, &spec)?;
        let approval = self.sign_approval(id, &key, &spec);
        self.write_step(id, spec.id(), Step::Approved(approval))?;
        self.run_until_quiet()?;
        let ran = self.has_run(spec.id());
        ensure!(!(ran && blocked), "{} ran a job past an entry that it must understand", name(id));
        ensure!(
            ran || blocked || !self.network.is_caught_up(id),
            "{} does not run a signed job",
            name(id)
        );
        self.journal.tally.add("total: gates rightly blocked at the end", blocked.into());
        Ok(())
    }

    fn is_erased(&self, id: &EntryId, roster: &Roster) -> bool {
        self.model.entries[id].entry.header().is_marked_by(roster.erasures())
    }
}
