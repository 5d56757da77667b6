//! What real processes make of crashes, damaged files, full disks and power cuts.
//!
//! The rule is the same throughout: every write that the command line acknowledged is there
//! afterwards, nobody repairs anything by hand, and `log verify` passes.

#![allow(clippy::unwrap_used, reason = "a test that cannot go on should fail where it stands")]

mod damaged_log;
mod damaged_view;
mod full_disk;
mod kills;
mod power_cut;
mod volume;
mod writers;
