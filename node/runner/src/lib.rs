//! Runs jobs: decides whether one may start, gives it a clone in a sandbox, and gathers what it made.
//!
//! The [`Docket`] reads job events from the log and puts each approval before the [`gate`]. Only the
//! gate makes a [`Permit`], and [`Runner::take`] accepts nothing else.

mod checkpoints;
mod clone;
mod context;
mod conversation;
mod converse;
mod docket;
mod fence;
pub mod gate;
pub mod init;
mod leftovers;
mod member;
mod output;
mod policy;
pub mod probe;
mod process;
mod profile;
mod push;
mod registries;
pub mod repository;
pub mod review;
mod run;
mod runner;
pub mod sandbox;
mod search_path;
mod taken;
mod transcript;
mod workspace;

pub use context::Clerk;
pub use docket::{Docket, Ruling, Unreadable};
pub use fence::{Domain, NotADomain};
pub use gate::Permit;
pub use member::{Mailbox, POST_VARIABLE};
pub use output::Stream;
pub use policy::{Policy, REPOSITORY_POLICY, Rules};
pub use profile::{Outfit, Unfit};
pub use push::bridge;
pub use run::{Run, Stop};
pub use runner::{Places, Runner};
pub use search_path::SearchPath;
pub use taken::Taken;
