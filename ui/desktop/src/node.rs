//! Finding the node. Only the app's launch and what a person does may start its daemon, so that one
//! that was stopped stays so.

use std::{path::PathBuf, time::Duration};

use agents_api::{Hint, Home, Result};
use agents_shared::Digest;

/// How often a daemon that is not running is looked for.
pub(crate) const RETRY: Duration = Duration::from_secs(1);

/// The `agents` beside this program, which is likely of the same release, or else the one on `PATH`.
pub(crate) fn find_program() -> Result<PathBuf> {
    let beside = std::env::current_exe()?.with_file_name("agents");
    which::which(beside).or_else(|_| which::which("agents")).explain(
        "the `agents` command is neither beside this app nor on PATH",
        "install it with `cargo install --locked --path .`",
    )
}

/// Tells one home from another, in a form that suits a file's name and a name on the bus.
pub(crate) fn tag(home: &Home) -> String {
    // Without a slash at the end, or two in a row.
    let path = PathBuf::from_iter(home.data.components());
    let digest = Digest::derive("agents desktop home v1", path.as_os_str().as_encoded_bytes());
    format!("home-{}", digest.short())
}
