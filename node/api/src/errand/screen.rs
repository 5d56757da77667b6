//! The window that an errand has in place of a terminal.

use agents_shared::{LockedKey, SecretKey};
use zeroize::Zeroizing;

use super::{Errand, Update};
use crate::{Failure, Home, Result, form::Form};

/// Runs an errand to its end. The command line has the one such function, and lends it to the daemon.
pub type Run = fn(Home, &Errand, &dyn Screen) -> Result<()>;

/// Its methods block until the person has answered. One that fails ends the errand.
pub trait Screen {
    /// Passes on anything but an errand's last update.
    fn tell(&self, update: Update);

    /// Whether the person has left, so that there is no point in waiting for anything.
    fn is_gone(&self) -> bool;

    /// Asks before something that cannot be undone.
    fn confirm(&self, question: &str) -> Result<()>;

    /// Takes what the next signature will cover.
    fn show(&self, _form: &Form) {}

    /// Asks for one signature, with the form and the notes so far in view, and returns the key's seed.
    fn unlock(&self, _question: &str, _key: &LockedKey) -> Result<SecretKey> {
        Err(takes_no_passphrase())
    }

    /// Asks for the passphrase of a new key.
    fn new_passphrase(&self) -> Result<Zeroizing<String>> {
        Err(takes_no_passphrase())
    }
}

fn takes_no_passphrase() -> Failure {
    Failure::new("no passphrase is taken here", "use a terminal or the desktop app")
}
