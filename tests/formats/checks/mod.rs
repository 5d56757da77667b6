//! What must hold for any input to the decoders of outside bytes. Each check panics if it does not.
//!
//! The property tests and the libFuzzer targets in `fuzz/` call these same functions. Mutated bytes
//! seldom pass a signature or a checksum, so each check can also sign or sum them first.

mod entries;
mod files;
mod frames;
mod tickets;

use agents_log::Replica;
use agents_shared::codec;
use serde::{Serialize, de::DeserializeOwned};

pub use self::files::seal_backup;
use self::{entries::entries, files::files, frames::frames, tickets::tickets};
use crate::golden;

/// A check, with valid inputs that are made from the golden files.
pub struct Target {
    pub name: &'static str,
    pub check: fn(&[u8]),
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const ENTRIES: Target = Target { name: "entries", check: entries, seeds: entries::seeds };
pub const FILES: Target = Target { name: "files", check: files, seeds: files::seeds };
pub const FRAMES: Target = Target { name: "frames", check: frames, seeds: frames::seeds };
pub const TICKETS: Target = Target { name: "tickets", check: tickets, seeds: tickets::seeds };

/// Parts an input into pieces. A length prefix would not survive an inserted byte.
const SEPARATOR: &[u8] = b"\n--\n";

fn pieces(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(input);
    std::iter::from_fn(move || {
        let input = rest?;
        let end = input.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
        rest = end.map(|end| &input[end + SEPARATOR.len()..]);
        Some(&input[..end.unwrap_or(input.len())])
    })
}

fn tagged(tag: u8, bytes: &[u8]) -> Vec<u8> {
    [&[tag], bytes].concat()
}

/// Decodes a value, which must come back the same from its own encoding.
fn round_trip<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let value: T = codec::decode(bytes).ok()?;
    let encoded = codec::encode(&value);
    assert_eq!(codec::encode(&codec::decode::<T>(&encoded).unwrap()), encoded);
    Some(value)
}

/// Without a key, no change to signed bytes may give an entry that a replica takes.
fn assert_nothing_forged(replica: &Replica) {
    for at in 0..replica.graph().end() {
        let held = replica.read(at).unwrap();
        let signed = golden::ENTRIES.iter().find(|signed| signed.id() == held.id());
        assert!(signed.is_some_and(|signed| signed.bytes().starts_with(held.bytes())), "{held:?}");
    }
}
