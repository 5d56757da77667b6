//! A backup: a bundle of the whole space with the list of relays, sealed to the owner's root.
//!
//! Making one needs no secret, so it can run unattended. Only the recovery code opens it, and it holds
//! no key of the machine that made it.

use std::io::{self, Read, Write};

use agents_log::{
    Space,
    bundle::{self, BundleError, Counts},
    net::RelayTicket,
    stream::{Opener, Sealer},
};
use agents_shared::{Envelope, Identity, Recipient, SecretKey};

const MAGIC: &[u8; 16] = b"agents backup 1\n";

/// Why a backup cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    /// The file is something else.
    #[error("it is not a backup, or comes from a later release")]
    NotABackup,
    /// It is sealed to another root.
    #[error("this recovery code does not open it")]
    WrongCode,
    /// What it holds cannot be taken in.
    #[error(transparent)]
    Bundle(#[from] BundleError),
}

/// Writes all of `space`, sealed to `root`.
pub fn write(
    space: &Space,
    root: &Recipient,
    relays: &[RelayTicket],
    file: &mut dyn Write,
) -> Result<Counts, BundleError> {
    let key = SecretKey::generate(&mut rand::rng());
    let envelope = root
        .seal(&mut rand::rng(), MAGIC, &key)
        .ok_or_else(|| io::Error::other("the owner's root key cannot be sealed to"))?;
    file.write_all(MAGIC)?;
    bundle::write_frame(file, &envelope)?;
    let mut sealed = Sealer::new(key, file);
    bundle::write_frame(&mut sealed, &relays)?;
    let counts = bundle::write(space, &mut sealed)?;
    sealed.finish()?;
    Ok(counts)
}

/// Takes the backup into `space`, and returns the relays.
pub fn read(
    space: &Space,
    root: &Identity,
    file: &mut dyn Read,
) -> Result<Vec<RelayTicket>, BackupError> {
    let mut magic = [0; MAGIC.len()];
    file.read_exact(&mut magic).ok().filter(|()| magic == *MAGIC).ok_or(BackupError::NotABackup)?;
    let envelope: Envelope = bundle::read_frame(file)?;
    let mut opened =
        Opener::new(root.sealing.open(MAGIC, &envelope).map_err(|_| BackupError::WrongCode)?, file);
    let relays = bundle::read_frame(&mut opened)?;
    bundle::read(space, &mut opened)?;
    Ok(relays)
}
