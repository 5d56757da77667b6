//! A new node catching up on a long log, and what that log then costs to keep and to start on.

use std::{hint::black_box, os::unix::fs::MetadataExt, time::Duration};

use agents_harness::world;
use ed25519_dalek::{Signer, SigningKey};

use crate::{
    data::add_tasks,
    measure::{Figure, memory, percentile, report, time, time_command},
};

const STARTS: usize = 7;
const LIMIT: &str = "the limit";

/// The first size is the baseline for the start of the others. `edits` is the share of events that
/// change a task and do not add one.
pub(crate) fn run(sizes: &[usize], edits: f64) {
    let mut first_start = None;
    for &events in sizes {
        let log = format!("{events} events ({}% edits)", edits * 100.0);
        let world = world!();
        let (_relay, laptop, server) = world.pair();
        server.stop();
        add_tasks(&laptop, events, edits);
        laptop.ok(&["sync"]);
        let digest = laptop.status()["digest"].clone();
        laptop.stop();

        let catch_up = time_command(&mut server.command(&["sync"]));
        assert_eq!(server.status()["digest"], digest);
        let bare = ("bare `verify_strict`", Figure::Time(verify(events)));
        report(&format!("Catch up on {log}"), Figure::Time(catch_up), bare, Some(2.0));
        let after_catch_up = memory(server.pid(), "VmRSS");

        let starts = (0..STARTS).map(|_| {
            server.stop();
            time_command(&mut server.command(&["task", "list", "--limit=1"]))
        });
        let start = percentile(&starts.collect::<Vec<_>>(), 50);
        server.ok(&["sync"]);
        let first_start = *first_start.get_or_insert(start);
        if events > sizes[0] {
            let limit = (LIMIT, Figure::Bytes(150_000_000));
            report(
                &format!("Start and answer at {log}"),
                start,
                (&format!("itself at {}", sizes[0]), first_start),
                Some(10.0),
            );
            report(
                &format!("Resident at {log}, after the catch-up"),
                after_catch_up,
                limit,
                Some(1.0),
            );
            report(
                &format!("Resident at {log}, after a start"),
                memory(server.pid(), "VmRSS"),
                limit,
                Some(1.0),
            );
        }
        server.stop();
        let files = walkdir::WalkDir::new(&server.home)
            .into_iter()
            .map(|file| file.unwrap().path().symlink_metadata().unwrap());
        let on_disk: u64 = files.map(|file| file.blocks() * 512).sum();
        report(
            &format!("Disk for each of {log}"),
            Figure::Bytes(on_disk / events as u64),
            (LIMIT, Figure::Bytes(1000)),
            Some(1.0),
        );
    }
}

/// As many signatures over header-sized messages, on one core.
fn verify(count: usize) -> Duration {
    let key = SigningKey::from_bytes(&[7; 32]);
    let signed: Vec<_> = (0..=u8::MAX).map(|byte| ([byte; 180], key.sign(&[byte; 180]))).collect();
    let key = key.verifying_key();
    time(|| {
        signed.iter().cycle().take(count).for_each(|(message, signature)| {
            key.verify_strict(black_box(message), signature).unwrap()
        })
    })
}
