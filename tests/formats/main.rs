//! Pins every signed, stored or sent format to the bytes in `golden/`, and feeds the decoders
//! damaged ones. `docs/format.md` and `docs/sync.md` describe the formats.
//!
//! A golden file changes only together with a format's version. After adding to one, write it with
//! `UPDATE_GOLDEN=1 cargo test --test formats is_written`.

#![allow(clippy::unwrap_used, reason = "a test that cannot go on should fail where it stands")]
#![allow(missing_docs, reason = "three modules are public only so that `fuzz/` can share them")]

pub mod cast;
pub mod checks;
pub mod golden;

mod events;
mod home;
mod keys;
mod pin;
mod properties;
mod small_files;
mod story;
mod wire;
