//! Runs jobs: decides whether one may start, gives it a clone in a sandbox, and gathers what it made.
//!
//! The [`Docket`] reads job events from the log and puts each approval before the [`gate`]. Only the
//! gate makes a [`Permit`], and [`Runner::take`] accepts nothing else.

mod checkpoints;
mod clone;
mod context;
mod converse;
mod docket;
pub mod gate;
mod output;
mod policy;
mod process;
pub mod repository;
mod run;
mod runner;
pub mod sandbox;
mod taken;
mod transcript;
mod workspace;

pub use context::Clerk;
pub use docket::{Docket, Ruling, Unreadable};
pub use gate::Permit;
pub use output::Stream;
pub use policy::{Policy, REPOSITORY_POLICY, Rules};
pub use run::{Run, Stop};
pub use runner::{Places, Runner};
pub use taken::Taken;
