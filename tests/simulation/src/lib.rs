//! A seeded simulation: the real sync, trust, merge and gate code on up to eight nodes and a relay,
//! checked against a small reference model.
//!
//! A [`World`] holds the machines and offers everything that can happen to them. [`run`] picks such
//! things by chance, then lets the network heal and checks the outcome. The scenario tests pick them
//! by hand. Time, randomness, disks and wires are all simulated, so a seed always plays out the same.

mod chance;
mod journal;
mod model;
mod node;
mod storage;
mod violation;
mod world;

pub use chance::{Failure, run};
pub use journal::Tally;
pub use node::Node;
pub use storage::Storage;
pub use violation::{Checked, Violation};
pub use world::{FOUNDER, Garbage, Id, RELAY, World};
