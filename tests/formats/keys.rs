//! Derived keys and ids, sealed streams, and the text that people carry.

use std::io::Write;

use agents_daemon::pairing::Ticket;
use agents_log::{ErasureSecret, net::RelayTicket, stream::Sealer};
use agents_shared::{Digest, Domain, EntryId, RecoveryCode, codec};

use crate::{
    cast::{CAST, Stream, recovery_code, seed},
    events, golden, pin,
    wire::{address, application, relay_ticket},
};

#[test]
fn each_derivation_is_written_as_pinned() {
    let (key, rng) = (seed("key"), &mut Stream::named("keys"));
    let signature = |domain| codec::encode(&CAST.approver.sign(domain, b"text"));
    let stream_hash = |length| {
        let mut sealer = Sealer::new(key.clone(), Vec::new());
        sealer.write_all(&vec![0; length]).unwrap();
        blake3::hash(&sealer.finish().unwrap()).as_bytes().to_vec()
    };
    let envelope = CAST.laptop.public().recipient.seal(rng, b"context", &key).unwrap();
    pin::values(
        "keys.txt",
        [
            ("root", codec::encode(&CAST.root.public())),
            ("home-space", CAST.space.0.into()),
            ("laptop-seed", seed("laptop").expose().into()),
            ("laptop", codec::encode(&CAST.laptop.public())),
            ("approver", codec::encode(&CAST.approver.public())),
            ("entry-signature", signature(Domain::Entry)),
            ("approval-signature", signature(Domain::JobApproval)),
            ("link-signature", signature(Domain::Link)),
            ("key-id", key.id().0.into()),
            ("envelope", codec::encode(&envelope)),
            ("sealed", key.seal(rng, b"context", b"text")),
            ("erasure-secret", codec::encode(&ErasureSecret::of(&[5; 16]))),
            ("job-id", events::spec().id().0.into()),
            ("pass-hash", relay_ticket().pass.hash().0.into()),
            ("empty-stream-hash", stream_hash(0)),
            ("full-chunk-stream-hash", stream_hash(65_536)),
            ("three-chunk-stream-hash", stream_hash(150_000)),
        ],
    );
}

#[test]
fn each_ticket_is_written_as_pinned() {
    pin::texts(
        "tickets.txt",
        &[
            ("recovery-code", recovery_code().to_string()),
            ("relay-ticket", relay_ticket().to_string()),
            ("pairing-ticket", pairing_ticket().to_string()),
            ("pairing-code", application().code()),
        ],
    );
}

#[test]
fn the_pinned_tickets_read_back() {
    let lines = golden::texts("tickets.txt");
    assert_eq!(lines[0].1.parse::<RecoveryCode>().unwrap().root().public(), CAST.root.public());
    assert_eq!(lines[1].1.parse::<RelayTicket>(), Ok(relay_ticket()));
    assert_eq!(lines[2].1.parse::<Ticket>(), Ok(pairing_ticket()));
}

fn pairing_ticket() -> Ticket {
    Ticket {
        space: CAST.space,
        owner: CAST.root.key(),
        root: CAST.guest.key(),
        heads: vec![EntryId([1; 32])],
        config: vec![Digest([3; 32])],
        inviter: address(),
        relay: Some((relay_ticket().url, relay_ticket().pass)),
        secret: Digest([2; 32]),
    }
}
