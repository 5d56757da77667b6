//! The names of environment variables that several crates read or set.

/// Names the profile that a session, and whatever it starts, runs under.
pub const PROFILE: &str = "AGENTS_PROFILE";
