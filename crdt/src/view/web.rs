//! Which records point at which. One machine refuses to close a loop, but two that are apart can each
//! draw half of one, so loops are found here and shown.

use std::{cell::OnceCell, collections::BTreeMap};

use agents_shared::RecordId;
use petgraph::{
    Direction::Incoming,
    algo::{has_path_connecting, kosaraju_scc},
    graphmap::DiGraphMap,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    knowledge,
    record::{Content, Kind},
    task,
};

/// A way in which one record points at others, and that should form no loop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Relation {
    /// An open task waits for another.
    BlockedBy,
    /// A task is part of another.
    Parent,
    /// Knowledge has given way to other knowledge.
    ReplacedBy,
}

impl Relation {
    pub(crate) const ALL: [Self; 3] = [Self::BlockedBy, Self::Parent, Self::ReplacedBy];

    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::BlockedBy | Self::Parent => Kind::Task,
            Self::ReplacedBy => Kind::Knowledge,
        }
    }

    pub(super) fn targets(self, content: &Content) -> Vec<RecordId> {
        match self {
            Self::BlockedBy if task::Status::of(content).is_open() => content.ids(task::BLOCKED_BY),
            Self::BlockedBy => Vec::new(),
            Self::Parent => Vec::from_iter(content.field(task::PARENT)),
            Self::ReplacedBy => content.ids(knowledge::REPLACED_BY),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Web {
    graph: DiGraphMap<RecordId, ()>,
    /// Each record that is in a loop, with the lowest id in that loop. Worked out when asked for.
    #[serde(skip)]
    loops: OnceCell<BTreeMap<RecordId, RecordId>>,
}

impl Web {
    /// Has `source` point at just these, which are in ascending order. Returns whether that is new.
    pub(super) fn point(&mut self, source: RecordId, targets: Vec<RecordId>) -> bool {
        let mut known: Vec<_> = self.targets(source).collect();
        known.sort();
        if known == targets {
            return false;
        }
        // Nothing points at a new record, so it neither closes a loop nor leaves one.
        if self.sources(source).next().is_some() || targets.contains(&source) {
            self.loops.take();
        }
        known.iter().for_each(|&target| _ = self.graph.remove_edge(source, target));
        targets.iter().for_each(|&target| _ = self.graph.add_edge(source, target, ()));
        for id in known.into_iter().chain([source]) {
            if self.targets(id).chain(self.sources(id)).next().is_none() {
                self.graph.remove_node(id);
            }
        }
        true
    }

    pub(crate) fn targets(&self, source: RecordId) -> impl Iterator<Item = RecordId> {
        self.graph.neighbors(source)
    }

    pub(crate) fn sources(&self, target: RecordId) -> impl Iterator<Item = RecordId> {
        self.graph.neighbors_directed(target, Incoming)
    }

    /// Whether an arrow from `source` to `target` would close a loop.
    pub(crate) fn would_loop(&self, source: RecordId, target: RecordId) -> bool {
        source == target
            || (self.sources(source).next().is_some()
                && has_path_connecting(&self.graph, target, source, None))
    }

    /// What names the loop that `id` is in, if it is in one.
    pub(crate) fn loop_of(&self, id: RecordId) -> Option<RecordId> {
        self.targets(id).next().and_then(|_| self.loops().get(&id).copied())
    }

    pub(crate) fn loops(&self) -> &BTreeMap<RecordId, RecordId> {
        self.loops.get_or_init(|| {
            let mut loops = BTreeMap::new();
            for mut members in kosaraju_scc(&self.graph) {
                members.sort();
                if members.len() > 1 || self.graph.contains_edge(members[0], members[0]) {
                    loops.extend(members.iter().map(|&member| (member, members[0])));
                }
            }
            loops
        })
    }
}
