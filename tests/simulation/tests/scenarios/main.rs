//! Seeds played by chance, and one short story for each rule.

mod cast;
mod gate;
mod keys;
mod repair;
mod seeds;
mod sync;
mod trust;
