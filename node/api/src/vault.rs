//! Secrets, each sealed to the machines that may open it.

use std::collections::BTreeMap;

use agents_crdt::secret::is_name;
pub use agents_crdt::secret::{Signed, Version};
use agents_shared::{Millis, PublicIdentity, PublicKey};
use serde::{Deserialize, Serialize};

use crate::{Failure, Result};

crate::operations! {
    "vault.open": Open => Values, for Cli;
    "vault.list": List => Vec<Secret>, for Cli;
    "vault.audit": Audit => Vec<Secret>, for Cli;
    "vault.read": Read => Standing, for Cli;
    "vault.submit": Submit => Secret, for Cli;
}

/// Opens secrets with this machine's key: all of them, or none. Where [`crate::Origin::profile`] is
/// set, each must be among the `secrets` of that profile in the caller's project.
#[derive(Debug, Serialize, Deserialize)]
pub struct Open {
    /// Their names.
    pub names: Vec<String>,
}

/// Lists the secrets, or for a caller in a profile those of that profile.
#[derive(Debug, Serialize, Deserialize)]
pub struct List {}

/// Lists the secrets whatever the caller's profile, since a revocation concerns them all.
#[derive(Debug, Serialize, Deserialize)]
pub struct Audit {}

/// Reads what the next version of a secret builds on.
#[derive(Debug, Serialize, Deserialize)]
pub struct Read {
    /// The secret, which need not exist.
    pub name: String,
}

/// Adds a version to the log, if it replaces all that this machine knows.
#[derive(Debug, Serialize, Deserialize)]
pub struct Submit(pub Signed);

/// What each name stands for. It has no `Debug`, so that it cannot end up in a log.
#[derive(Default, Serialize, Deserialize)]
pub struct Values(pub BTreeMap<String, String>);

/// A secret's latest versions, and whom it can be sealed to.
#[derive(Debug, Serialize, Deserialize)]
pub struct Standing {
    /// With the one in force first.
    pub heads: Vec<Version>,
    /// The owner's machines.
    pub machines: Vec<PublicIdentity>,
}

/// All about a secret but its value.
#[derive(Debug, Serialize, Deserialize)]
pub struct Secret {
    /// Its name.
    pub name: String,
    /// The version in force.
    #[serde(flatten)]
    pub present: Summary,
    /// Whether this machine can open it.
    pub here: bool,
    /// Whether a version that is now void replaced or deleted this value, so that it opens nowhere.
    pub superseded: bool,
    /// The revoked machines that were given this very value.
    pub rotate: Vec<Machine>,
    /// Versions that were signed without knowing of the one in force, and lost to it.
    pub conflicts: Vec<Summary>,
}

/// One version.
#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    /// When, by its signer's clock.
    pub signed_at: Millis,
    /// Whether it is a deletion.
    pub deleted: bool,
    /// Whether its signer is no longer an approver, and so may have been a thief.
    pub signer_dismissed: bool,
    /// The members that can open it.
    pub nodes: Vec<Machine>,
}

/// A machine that a secret was sealed to.
#[derive(Debug, Serialize, Deserialize)]
pub struct Machine {
    /// What it calls itself.
    pub name: String,
    /// Its key, in hex.
    pub node: String,
}

impl Machine {
    /// Whether it has this key.
    pub fn is(&self, key: &PublicKey) -> bool {
        self.node == key.to_string()
    }
}

/// Refuses what cannot name a secret. The message does not quote it, since it may be a misplaced value.
pub fn check_name(name: &str) -> Result<()> {
    let hint = "use up to 128 letters, digits and `_`, such as GITHUB_TOKEN, with no digit and no `AGENTS_` at the start";
    is_name(name).then_some(()).ok_or_else(|| Failure::new("that cannot name a secret", hint))
}

/// For a name that has no value.
pub fn unknown(name: &str) -> Failure {
    Failure::new(
        format!("there is no secret `{name}`"),
        format!(
            "set it with `agents vault set {name}`; if that was done elsewhere, run `agents sync`"
        ),
    )
}
