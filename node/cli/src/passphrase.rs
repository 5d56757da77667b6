//! What counts as a passphrase, wherever it is typed.

use agents_api::{Failure, Hint, Result};
use agents_shared::{LockedKey, SecretKey};
use zeroize::Zeroizing;

/// Returns the approver's seed.
pub fn unlock(locked: &LockedKey, typed: &str) -> Result<SecretKey> {
    let hint =
        "nothing was signed; if it is forgotten, set a new one with `agents owner add-approver`";
    locked.unlock(trimmed(typed)).hint(hint)
}

/// Takes a passphrase for a new key.
pub fn choose(typed: &str) -> Result<Zeroizing<String>> {
    match trimmed(typed) {
        "" => Err(Failure::new(
            "the passphrase is empty",
            "it is what keeps your agents from approving their own jobs, so choose one",
        )),
        passphrase => Ok(Zeroizing::new(passphrase.to_owned())),
    }
}

/// Checks that what was chosen has been typed once more.
pub fn check_repeated(chosen: &str, typed: &str) -> Result<()> {
    match trimmed(typed) == chosen {
        true => Ok(()),
        false => Err(Failure::new("the two passphrases differ", "nothing was changed; try again")),
    }
}

/// White space around it cannot be seen, and editors add it, so it is no part of the passphrase.
fn trimmed(typed: &str) -> &str {
    typed.split(['\r', '\n']).next().unwrap_or_default().trim()
}
