//! The body of a record whose history has branches.
//!
//! The body at a set of heads is defined so: walk back in descending rank until one edit, the *base*,
//! is left; seed an Automerge document with the base's body; replay each later edit on the merge of
//! its parents' documents, as an actor named by its id; merge the heads. The documents are thrown
//! away, so Automerge's bytes are never stored or parsed. Its tie-breaking is part of the format.

use std::collections::{BTreeMap, BTreeSet};

use agents_log::Position;
use agents_shared::{Digest, codec};
use automerge::{
    ActorId, Automerge, ObjId, ObjType, ROOT, ReadDoc, TextEncoding, transaction::Transactable,
};

use super::{History, splice};

const SOUND: &str = "our own document accepts splices that fit it";

/// The edits between some heads and their base.
struct Span {
    heads: Vec<usize>,
    /// Absent if the branches go back to separate creations, and so to an empty body.
    base: Option<usize>,
    /// In ascending rank.
    edits: Vec<usize>,
}

/// One move on the way from a known body to a later one.
enum Step {
    Apply(usize),
    Merge(Span),
}

/// The body at the heads of `history`. `checkpoint` is a known body at one edit, and is moved up.
pub(super) fn merged(history: &History, checkpoint: &mut Option<(Position, String)>) -> String {
    // The base's own body may need an earlier merge, and so on: plan backwards, then go forwards.
    let (mut steps, mut heads, mut body) = (Vec::new(), history.heads(), String::new());
    loop {
        heads = match (&heads[..], &*checkpoint) {
            ([], _) => break,
            (&[head], Some((position, known))) if history.edits[head].position == *position => {
                body.clone_from(known);
                break;
            }
            (&[head], _) => {
                steps.push(Step::Apply(head));
                history.parents[head].clone()
            }
            _ => {
                let span = Span::behind(history, heads);
                let base = Vec::from_iter(span.base);
                steps.push(Step::Merge(span));
                base
            }
        };
    }
    for step in steps.into_iter().rev() {
        match step {
            Step::Apply(index) => splice::apply(&mut body, history.edits[index].edit.splices()),
            Step::Merge(span) => {
                *checkpoint = span.base.map(|base| (history.edits[base].position, body.clone()));
                if span
                    .edits
                    .iter()
                    .any(|&index| history.edits[index].edit.splices().next().is_some())
                {
                    body = span.replay(history, &body);
                }
            }
        }
    }
    body
}

impl Span {
    fn behind(history: &History, heads: Vec<usize>) -> Self {
        let ranked = |&index: &usize| Some((history.rank(index), index));
        let mut frontier: BTreeSet<_> = heads.iter().map(ranked).collect();
        let mut edits = Vec::new();
        while frontier.len() > 1
            && let Some(Some((_, index))) = frontier.pop_last()
        {
            edits.push(index);
            frontier.extend(history.parents[index].iter().map(ranked));
            frontier.extend(history.parents[index].is_empty().then_some(None));
        }
        edits.reverse();
        Self { heads, base: frontier.pop_last().flatten().map(|(_, index)| index), edits }
    }

    fn replay(&self, history: &History, base_body: &str) -> String {
        let (seed, text) = seed(base_body);
        let inputs = |index: usize| match &history.parents[index][..] {
            [] => vec![None],
            parents => parents.iter().copied().map(Some).collect(),
        };
        let heads: Vec<_> = self.heads.iter().copied().map(Some).collect();
        let mut branches = Branches::default();
        for input in self.edits.iter().flat_map(|&index| inputs(index)).chain(heads.iter().copied())
        {
            *branches.uses_left.entry(input).or_default() += 1;
        }
        branches.documents.insert(self.base, seed);

        for &index in &self.edits {
            let logged = &history.edits[index];
            let mut document = branches.join(&inputs(index));
            // Two machines that create one record with one text make the very same change.
            let actor = match logged.previous.is_empty() {
                true => {
                    Digest::derive(
                        "agents creation v1",
                        &codec::encode(&Vec::from_iter(logged.edit.splices())),
                    )
                    .0
                }
                false => logged.id.0,
            };
            let mut transaction = document.set_actor(ActorId::from(actor)).transaction();
            for splice in logged.edit.splices() {
                let (at, delete) = splice.clamped(transaction.length(&text));
                transaction.splice_text(&text, at, delete as isize, &splice.insert).expect(SOUND);
            }
            transaction.commit();
            branches.documents.insert(Some(index), document);
        }
        branches.join(&heads).text(&text).expect(SOUND)
    }
}

/// The document after each edit that still has a use, so one for each open branch.
#[derive(Default)]
struct Branches {
    documents: BTreeMap<Option<usize>, Automerge>,
    uses_left: BTreeMap<Option<usize>, usize>,
}

impl Branches {
    fn join(&mut self, inputs: &[Option<usize>]) -> Automerge {
        let documents = inputs.iter().filter_map(|input| {
            let uses_left = self.uses_left.get_mut(input)?;
            *uses_left -= 1;
            if *uses_left == 0 {
                self.documents.remove(input)
            } else {
                self.documents.get(input).cloned()
            }
        });
        let joined = documents.reduce(|mut joined, mut other| {
            joined.merge(&mut other).expect(SOUND);
            joined
        });
        joined.expect("every input was replayed before its use")
    }
}

fn seed(body: &str) -> (Automerge, ObjId) {
    let mut document =
        Automerge::new_with_encoding(TextEncoding::UnicodeCodePoint).with_actor(ActorId::from([0]));
    let mut transaction = document.transaction();
    let text = transaction.put_object(ROOT, "body", ObjType::Text).expect(SOUND);
    transaction.splice_text(&text, 0, 0, body).expect(SOUND);
    transaction.commit();
    (document, text)
}
