//! All edits of one record as a graph, and the registers that follow from it.

use std::collections::{BTreeMap, BTreeSet};

use agents_shared::EntryId;

use super::{Content, Logged, Register};

/// Edits are referred to by their index here. Each comes after its parents.
pub(super) struct History {
    pub(super) edits: Vec<Logged>,
    pub(super) parents: Vec<Vec<usize>>,
    depths: Vec<u32>,
}

impl History {
    pub(super) fn new(edits: Vec<Logged>) -> Self {
        let indexes: BTreeMap<_, _> =
            edits.iter().enumerate().map(|(index, logged)| (logged.position, index)).collect();
        let parents_of =
            |logged: &Logged| logged.previous.iter().map(|position| indexes[position]).collect();
        let parents: Vec<Vec<_>> = edits.iter().map(parents_of).collect();
        let mut depths = Vec::<u32>::with_capacity(edits.len());
        for parents in &parents {
            depths.push(parents.iter().map(|&parent| depths[parent] + 1).max().unwrap_or(0));
        }
        Self { edits, parents, depths }
    }

    /// The one order of edits that all nodes share. An edit ranks above all that it descends from.
    pub(super) fn rank(&self, index: usize) -> (u32, EntryId) {
        (self.depths[index], self.edits[index].id)
    }

    pub(super) fn heads(&self) -> Vec<usize> {
        let named: BTreeSet<_> = self.parents.iter().flatten().collect();
        (0..self.edits.len()).filter(|index| !named.contains(index)).collect()
    }

    /// The registers and the times. A value stays until an edit that descends from it writes the same
    /// register, and among those that stay the highest rank wins. Any edit counts as descending from
    /// every creation, since separate creations of one record stand for one and the same.
    pub(super) fn content(&self) -> Content {
        let mut order: Vec<_> = (0..self.edits.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(self.rank(index)));
        let mut written_later = vec![BTreeSet::<&Register>::new(); order.len()];
        let mut registers = BTreeMap::<_, Vec<_>>::new();
        let mut edited = BTreeSet::new();
        for index in order {
            let mut written = std::mem::take(&mut written_later[index]);
            for (register, value) in self.edits[index].edit.writes().rev() {
                let is_edited = self.parents[index].is_empty() && edited.contains(register);
                if !self.parents[index].is_empty() {
                    edited.insert(register);
                }
                if written.insert(register) && !is_edited {
                    let values = registers.entry(register.clone()).or_default();
                    if !values.contains(value) {
                        values.push(value.clone());
                    }
                }
            }
            // The set is handed on and not copied, or a long history would cost its square.
            let Some((&last, others)) = self.parents[index].split_last() else { continue };
            others.iter().for_each(|&parent| written_later[parent].extend(&written));
            if written_later[last].len() < written.len() {
                std::mem::swap(&mut written_later[last], &mut written);
            }
            written_later[last].extend(written);
        }
        let creations = self.edits.iter().filter(|logged| logged.previous.is_empty());
        Content {
            registers,
            created: creations.map(|logged| logged.at).min().unwrap_or(0),
            updated: self.edits.iter().map(|logged| logged.at).max().unwrap_or(0),
            ..Content::default()
        }
    }
}
