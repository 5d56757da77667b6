//! The first few hundred seeds. `cargo run --release --bin simulate FIRST END` plays more.

use agents_simulation::{Tally, run};

const SEEDS: u64 = 300;

fn play(seed: u64) -> Tally {
    run(seed).unwrap_or_else(|failure| panic!("{failure}"))
}

#[test]
fn every_promise_holds_through_every_kind_of_fault() {
    let mut total = Tally::default();
    (0..SEEDS).for_each(|seed| total += play(seed));
    let must_occur = [
        "clock: years off",
        "disk: clone",
        "disk: crash that cuts the tail",
        "disk: damage",
        "disk: flipped bit",
        "disk: relay rollback",
        "disk: relay wipe",
        "disk: restore",
        "garbage: bad envelopes",
        "garbage: node-key approval",
        "garbage: odd previous edits",
        "garbage: replayed approval",
        "garbage: unknown kind",
        "garbage: unopenable body",
        "garbage: wrong mark",
        "heal: without the relay",
        "job: refuse",
        "job: run",
        "lie: bodies stripped",
        "lie: entry withheld",
        "lie: false Checked",
        "lie: false Known",
        "lie: forgery",
        "lie: replay",
        "owner: admission during a revocation",
        "owner: mutual revocation",
        "owner: reset",
        "total: conflicts shown",
        "total: erased bodies searched for",
        "total: reads tried by revoked nodes",
        "wire: duplication",
        "wire: loss",
        "wire: partition",
        "wire: reordering",
    ];
    for kind in must_occur {
        assert!(total.of(kind) > 0, "no seed had `{kind}`:\n{total}");
    }
}

#[test]
fn a_seed_plays_out_the_same_every_time() {
    (0..5).for_each(|seed| assert_eq!(play(seed), play(seed)));
}
