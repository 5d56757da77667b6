//! Runs each check on its valid inputs, on mutations of them, and on noise. The seed is fixed;
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed, TestRunner, contextualize_config},
};

use crate::checks::{self, Target};

#[test]
fn any_entry_leaves_replicas_in_agreement() {
    explore(&checks::ENTRIES, 300);
}

#[test]
fn any_file_is_read_or_refused() {
    explore(&checks::FILES, 200);
}

#[test]
fn any_frames_leave_a_session_sound() {
    explore(&checks::FRAMES, 500);
}

#[test]
fn any_ticket_that_parses_prints_and_parses_again() {
    explore(&checks::TICKETS, 3000);
}

#[derive(Debug, Clone)]
enum Mutation {
    Flip(u8),
    Set(u8),
    Insert(Vec<u8>),
    Remove(usize),
    Repeat(usize),
    Truncate,
}

fn explore(target: &Target, cases: u32) {
    let seeds = (target.seeds)();
    seeds.iter().for_each(|seed| (target.check)(seed));

    let mutation = prop_oneof![
        4 => (0..8u8).prop_map(Mutation::Flip),
        4 => select(&[0, 1, 2, 0x7f, 0x80, 0xff][..]).prop_map(Mutation::Set),
        1 => vec(any::<u8>(), 1..8).prop_map(Mutation::Insert),
        1 => (1..64usize).prop_map(Mutation::Remove),
        1 => (1..512usize).prop_map(Mutation::Repeat),
        1 => Just(Mutation::Truncate),
    ];
    let mutated = (select(seeds), vec((any::<Index>(), mutation), 1..4))
        .prop_map(|(seed, mutations)| mutations.into_iter().fold(seed, mutate));
    let noise =
        (0..8u8, vec(any::<u8>(), 0..300)).prop_map(|(tag, rest)| [vec![tag], rest].concat());

    let rng_seed = RngSeed::Fixed(1);
    let config = Config { cases, rng_seed, failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(contextualize_config(config)).run(
        &prop_oneof![4 => mutated, 1 => noise],
        |input| {
            (target.check)(&input);
            Ok(())
        },
    );
    outcome.unwrap_or_else(|failure| panic!("{}: {failure}", target.name));
}

fn mutate(mut bytes: Vec<u8>, (at, mutation): (Index, Mutation)) -> Vec<u8> {
    if bytes.is_empty() {
        return bytes;
    }
    let (at, end) = (at.index(bytes.len()), bytes.len());
    match mutation {
        Mutation::Flip(bit) => bytes[at] ^= 1 << bit,
        Mutation::Set(byte) => bytes[at] = byte,
        Mutation::Insert(more) => _ = bytes.splice(at..at, more),
        Mutation::Remove(count) => _ = bytes.drain(at..end.min(at + count)),
        Mutation::Repeat(count) => {
            let again = bytes[at..end.min(at + count)].to_vec();
            bytes.splice(at..at, again);
        }
        Mutation::Truncate => bytes.truncate(at),
    }
    bytes
}
