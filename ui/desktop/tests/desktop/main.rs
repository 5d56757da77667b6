//! The real app on a desktop of its own, worked by mouse and keyboard, against real nodes.
//!
//! The `agents` and `agents-relay` beside the app are used, so build those first.

#![expect(clippy::unwrap_used, reason = "a test that cannot go on should fail where it stands")]

mod first_run;
mod job;
mod page;
mod rig;
mod signing;
mod tray;
