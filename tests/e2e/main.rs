//! The product as people use it: real binaries, real git, on loopback.

#![allow(clippy::unwrap_used, reason = "a test that cannot go on should fail where it stands")]

mod approvals;
mod attempts;
mod bad_input;
mod claude;
mod connect;
mod console;
mod context;
mod copies;
mod delivery;
mod demo;
mod erasure;
mod fence;
mod handoff;
mod jobs;
mod knowledge;
mod manual;
mod mcp;
mod messages;
mod moving;
mod owner;
mod pairing;
mod policy;
mod processes;
mod profiles;
mod projects;
mod providers;
mod publish;
mod pushes;
mod relays;
mod reminders;
mod remote_spawn;
mod repositories;
mod review;
mod sandbox;
mod search;
mod spawn;
mod sync;
mod task_flow;
mod task_merges;
mod tasks;
mod toolchains;
mod vault;
mod vendors;
