use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};

use super::*;

/// A history under construction. An edit's position is its index.
#[derive(Default)]
struct Edits(Vec<Logged>);

impl Edits {
    fn add(&mut self, previous: &[Position], ops: Vec<Op>) -> Position {
        let position = self.0.len() as Position;
        let id = EntryId::derive("test", &position.to_le_bytes());
        let edit = Edit { record: RecordId::default(), previous: Vec::new(), ops };
        self.0.push(Logged {
            position,
            id,
            at: 100 - u64::from(position),
            edit,
            previous: previous.to_vec(),
        });
        position
    }

    fn rewrite(&mut self, previous: &[Position], old: &str, new: &str) -> Position {
        self.add(previous, diff(old, new).into_iter().map(Op::Splice).collect())
    }

    fn fold<'a>(&self, batches: impl Iterator<Item = &'a [Logged]>) -> Content {
        let mut record = Record::default();
        for batch in batches {
            let Ok(()) = record.merge(batch.to_vec(), |at| Ok::<_, !>(self.0[at as usize].clone()));
        }
        record.content
    }

    fn content(&self) -> Content {
        self.fold(self.0.chunks(1))
    }
}

fn title(value: &str) -> Vec<Op> {
    vec![Op::Set(Register::Field("title".into()), Some(value.into()))]
}

fn titles(edits: &Edits) -> Vec<String> {
    edits.content().registers[&Register::Field("title".into())].iter().flatten().cloned().collect()
}

fn merge(base: &str, left: &str, right: &str) -> String {
    let mut edits = Edits::default();
    let root = edits.rewrite(&[], "", base);
    edits.rewrite(&[root], base, left);
    edits.rewrite(&[root], base, right);
    edits.content().body
}

#[test]
fn concurrent_values_stay_until_an_edit_that_saw_them_writes_the_field() {
    let mut edits = Edits::default();
    let root = edits.add(&[], title("first"));
    let left = edits.add(&[root], title("left"));
    let right = edits.add(&[root], vec![]);
    let deeper = edits.add(&[right], title("right"));
    assert_eq!(titles(&edits), ["right", "left"]);
    let unrelated = edits.add(&[left, deeper], vec![]);
    assert_eq!(titles(&edits), ["right", "left"]);
    edits.add(&[unrelated], title("settled"));
    assert_eq!(titles(&edits), ["settled"]);
}

#[test]
fn the_same_value_twice_is_no_conflict() {
    let mut edits = Edits::default();
    let root = edits.add(&[], title("first"));
    edits.add(&[root], title("same"));
    edits.add(&[root], title("same"));
    assert_eq!(titles(&edits), ["same"]);
}

#[test]
fn changes_in_different_places_both_survive() {
    assert_eq!(merge("één 🙂 two three", "ONE 🙂 two three", "één 🙂 two 3"), "ONE 🙂 two 3");
    assert_eq!(merge("今日は晴れです", "明日は晴れです", "今日は晴れです。"), "明日は晴れです。");
}

/// If this fails after an upgrade of Automerge, stored histories would change their meaning.
#[test]
fn ties_break_as_they_always_have() {
    assert_eq!(merge("a z", "a left z", "a right z"), "a left right z");
    assert_eq!(merge("the cat sat", "the dog sat", "the bird sat"), "the dogbird sat");
    assert_eq!(merge("keep this part", "keep", "keep this new part"), "keepnew ");
}

#[test]
fn two_creations_with_one_text_have_it_once() {
    let mut edits = Edits::default();
    let first = edits.rewrite(&[], "", "same text");
    edits.rewrite(&[], "", "same text");
    edits.rewrite(&[first], "same text", "same text, edited");
    assert_eq!(edits.content().body, "same text, edited");
}

#[test]
fn creations_with_different_texts_share_what_they_have_in_common() {
    let created = |left, right| {
        let mut edits = Edits::default();
        edits.rewrite(&[], "", left);
        edits.rewrite(&[], "", right);
        let content = edits.content();
        (content.body, content.clashes.len())
    };
    assert_eq!(
        created("Water them.", "Water them.\nAnd the fern."),
        ("Water them.\nAnd the fern.".into(), 0)
    );
    assert_eq!(created("a a", "a a a"), ("a a a".into(), 0));
    let (body, clashes) = created("In the hall now", "In the yard now");
    assert!(
        ["In the hallyard now", "In the yardhall now"].contains(&&*body) && clashes == 1,
        "{body}"
    );
}

#[test]
fn an_edit_overrides_a_creation_that_it_had_not_seen() {
    let mut edits = Edits::default();
    let first = edits.add(&[], title("next"));
    edits.add(&[first], title("renamed"));
    edits.add(&[], title("next"));
    assert_eq!(titles(&edits), ["renamed"]);
}

#[test]
fn two_replacements_of_one_word_clash_until_the_text_is_mended() {
    let mut edits = Edits::default();
    let root = edits.rewrite(&[], "", "the cat sat");
    let sides =
        ["the dog sat", "the bird sat"].map(|text| edits.rewrite(&[root], "the cat sat", text));
    let elsewhere = edits.rewrite(&sides, "the dogbird sat", "the dogbird sat down");
    assert_eq!(edits.content().clashes, [Clash("dog".into(), "bird".into())]);
    edits.rewrite(&[elsewhere], "the dogbird sat down", "the dog sat down");
    edits.rewrite(&[root], "the cat sat", "a cat sat");
    assert_eq!((edits.content().body, edits.content().clashes), ("a dog sat down".into(), vec![]));
}

#[test]
fn any_order_and_batching_of_any_history_gives_one_content() {
    for seed in 0..100 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let mut edits = Edits::default();
        for count in 0..rng.random_range(2..16u32) {
            let mut previous: Vec<_> =
                (count.saturating_sub(4)..count).filter(|_| rng.random_bool(0.4)).collect();
            previous.extend(
                (previous.is_empty() && count > 0 && rng.random_bool(0.9)).then(|| count - 1),
            );
            let mut ops = if rng.random() { title(&count.to_string()) } else { Vec::new() };
            for _ in 0..rng.random_range(0..3) {
                let (at, delete) = (rng.random_range(0..20), rng.random_range(0..3));
                ops.push(Op::Splice(Splice { at, delete, insert: format!("é{count}🙂") }));
            }
            edits.add(&previous, ops);
        }
        let (mut left, mut arrived) = (edits.0.clone(), Vec::<Logged>::new());
        while !left.is_empty() {
            left.shuffle(rng);
            let ready = |next: &Logged| {
                next.previous.iter().all(|at| arrived.iter().any(|there| there.position == *at))
            };
            arrived.push(left.swap_remove(left.iter().position(ready).unwrap()));
        }
        assert_eq!(
            edits.fold(arrived.chunks(rng.random_range(1..6))),
            edits.content(),
            "seed {seed}"
        );
    }
}

#[test]
fn a_change_to_every_other_word_still_fits_one_edit() {
    let text =
        |word| (0..3000).map(|index| format!("{word}{index} kept{index} ")).collect::<String>();
    let (mut old, new) = (text("old"), text("new"));
    let splices = diff(&old, &new);
    assert!(splices.len() < OPS);
    splice::apply(&mut old, splices.iter());
    assert_eq!(old, new);
}

proptest! {
    #[test]
    fn a_diff_turns_the_old_text_into_the_new(old in "[ab é🙂\n]{0,30}", new in "[ab é🙂\n]{0,30}") {
        let mut text = old.clone();
        splice::apply(&mut text, diff(&old, &new).iter());
        prop_assert_eq!(text, new);
    }
}
