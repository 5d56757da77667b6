//! The body of a record whose history has branches.
//!
//! The body at a set of heads is defined so: walk back in descending rank until one edit, the *base*,
//! is left; seed an Automerge document with the base's body; replay each later edit on the merge of
//! its parents' documents, as an actor named by its id; merge the heads. The documents are thrown
//! away, so Automerge's bytes are never stored or parsed. Its tie-breaking is part of the format.

use std::collections::{BTreeMap, BTreeSet};

use agents_log::Position;
use agents_shared::Digest;
use automerge::{
    ActorId, Automerge, ObjId, ObjType, ROOT, ReadDoc, TextEncoding, transaction::Transactable,
};

use serde::{Deserialize, Serialize};

use super::{Clash, History, Splice, clash, splice};

const SOUND: &str = "our own document accepts splices that fit it";

/// How far into a replaced stretch another branch's replacement is noticed, in code points.
const WATCHED: usize = 1024;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub(super) struct Body {
    pub(super) text: String,
    pub(super) clashes: Vec<Clash>,
}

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
pub(super) fn merged(history: &History, checkpoint: &mut Option<(Position, Body)>) -> Body {
    // The base's own body may need an earlier merge, and so on: plan backwards, then go forwards.
    let (mut steps, mut heads, mut body) = (Vec::new(), history.heads(), Body::default());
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
            Step::Apply(index) => {
                splice::apply(&mut body.text, history.edits[index].edit.splices())
            }
            Step::Merge(span) => {
                *checkpoint = span.base.map(|base| (history.edits[base].position, body.clone()));
                if span.is_one_after_another(history) {
                    let splices =
                        span.edits.iter().flat_map(|&index| history.edits[index].edit.splices());
                    splice::apply(&mut body.text, splices);
                } else {
                    span.replay(history, &mut body);
                }
            }
        }
        clash::forget_mended(&mut body.clashes, &body.text);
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

    /// Whether each edit that changes the body had seen all earlier ones that do, as is usual.
    fn is_one_after_another(&self, history: &History) -> bool {
        let (mut seen, mut count) = (BTreeMap::new(), 0);
        self.edits.iter().all(|&index| {
            let before = history.parents[index].iter().filter_map(|parent| seen.get(parent)).max();
            let (before, splices) =
                (*before.unwrap_or(&0), history.edits[index].edit.splices().next().is_some());
            let saw_all = before == count;
            count += usize::from(splices);
            seen.insert(index, before + usize::from(splices));
            saw_all || !splices
        })
    }

    fn replay(&self, history: &History, body: &mut Body) {
        let creations = Creations::within(self, history);
        let (seed, text) = seed(if self.base.is_some() { &body.text } else { &creations.shared });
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

        // For each character that was replaced, what took its place on each branch.
        let mut replacements = BTreeMap::<_, Vec<&str>>::new();
        for &index in &self.edits {
            let logged = &history.edits[index];
            let mut document = branches.join(&inputs(index));
            // Two machines that create one record with one text make the very same change.
            let (actor, splices) = match creations.own.get(&index) {
                Some(own) => {
                    (Digest::derive("agents creation v1", own.insert.as_bytes()).0, vec![own])
                }
                None => (logged.id.0, logged.edit.splices().collect()),
            };
            let mut transaction = document.set_actor(ActorId::from(actor)).transaction();
            for splice in splices {
                let (at, delete) = splice.clamped(transaction.length(&text));
                for place in
                    (at..at + delete).take(if splice.insert.is_empty() { 0 } else { WATCHED })
                {
                    let character = transaction.get_cursor(&text, place, None).expect(SOUND);
                    replacements.entry(character.to_bytes()).or_default().push(&splice.insert);
                }
                transaction.splice_text(&text, at, delete as isize, &splice.insert).expect(SOUND);
            }
            transaction.commit();
            branches.documents.insert(Some(index), document);
        }
        body.text = branches.join(&heads).text(&text).expect(SOUND);

        let openings =
            creations.own.values().map(|own| own.insert.as_str()).filter(|it| !it.is_empty());
        let openings = Vec::from_iter(BTreeSet::from_iter(openings));
        for rivals in BTreeSet::from_iter(replacements.into_values().chain([openings])) {
            clash::find(&mut body.clashes, &rivals, &body.text);
        }
    }
}

/// Separate creations of one record, such as a repeating task's next occurrence. The words that they all
/// start and end with are there once, and each puts its own between.
struct Creations {
    shared: String,
    own: BTreeMap<usize, Splice>,
}

impl Creations {
    fn within(span: &Span, history: &History) -> Self {
        let text = |&index: &usize| {
            let mut text = String::new();
            splice::apply(&mut text, history.edits[index].edit.splices());
            (index, text)
        };
        let texts: Vec<_> = span
            .edits
            .iter()
            .filter(|&&index| history.parents[index].is_empty())
            .map(text)
            .collect();
        let mut rests: Vec<Vec<_>> = texts.iter().map(|(_, text)| words(text)).collect();
        let first = rests.first().cloned().unwrap_or_default();
        let start = (0..first.len())
            .take_while(|&at| rests.iter().all(|it| it.get(at) == Some(&first[at])))
            .count();
        rests.iter_mut().for_each(|rest| _ = rest.drain(..start));
        let is_shared = |(back, word): &(usize, &&str)| {
            rests.iter().all(|it| it.iter().nth_back(*back) == Some(word))
        };
        let end = first.iter().rev().enumerate().take_while(is_shared).count();

        let opening = first[..start].concat();
        let own = texts.iter().zip(&rests).map(|((index, _), rest)| {
            (
                *index,
                Splice {
                    at: opening.chars().count() as u32,
                    delete: 0,
                    insert: rest[..rest.len() - end].concat(),
                },
            )
        });
        Self { own: own.collect(), shared: opening + &first[first.len() - end..].concat() }
    }
}

/// Stretches of ASCII white space and of all else, in turn. No Unicode table has a say in the format.
fn words(text: &str) -> Vec<&str> {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_whitespace() == b.is_ascii_whitespace());
    runs.filter_map(|run| str::from_utf8(run).ok()).collect()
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
