//! The product as people use it: real binaries, real git, on loopback.

#![expect(clippy::unwrap_used, reason = "a test that cannot go on should fail where it stands")]

mod approvals;
mod bad_input;
mod claude;
mod copies;
mod demo;
mod erasure;
mod jobs;
mod manual;
mod owner;
mod pairing;
mod relays;
mod sandbox;
mod sync;
mod tasks;
