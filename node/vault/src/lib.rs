//! Secrets, each sealed to the machines that may open it.
//!
//! A [`Draft`] makes the next version of a secret in the process that signs it, so a value reaches
//! the daemon only sealed. A [`Vault`] reads the signed versions from the log, and opens those that
//! were sealed to its node. Nothing here does I/O of its own. `docs/vault.md` has the rules.

mod draft;
mod history;
mod value;
mod vault;

pub use draft::{Draft, Holder};
pub use history::History;
pub use value::{BadValue, Value};
pub use vault::{Closed, Vault};
