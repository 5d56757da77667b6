//! Seals what passes between two nodes without entering the log.

use agents_shared::{KeyId, PublicKey, codec};
use rand::CryptoRng;

use super::Writer;
use crate::Replica;

impl Writer {
    /// The id of a clean space key, then `plain` sealed under it. Gives nothing if there is no such key.
    pub fn seal_signal(
        &self,
        replica: &Replica,
        rng: &mut impl CryptoRng,
        recipient: &PublicKey,
        plain: &[u8],
    ) -> Option<Vec<u8>> {
        let (id, key) = self
            .keys
            .iter()
            .find(|(id, _)| replica.custody().is_clean(id, replica.roster().standing()))?;
        Some([&id.0[..], &key.seal(rng, &context(replica, &self.key(), recipient), plain)].concat())
    }

    /// Undoes [`Self::seal_signal`], for a `sender` that is a member.
    pub fn open_signal(
        &self,
        replica: &Replica,
        sender: &PublicKey,
        sealed: &[u8],
    ) -> Option<Vec<u8>> {
        let (id, sealed) =
            sealed.split_first_chunk().filter(|_| replica.roster().standing().is_node(sender))?;
        self.keys.get(&KeyId(*id))?.open(&context(replica, sender, &self.key()), sealed).ok()
    }
}

fn context(replica: &Replica, sender: &PublicKey, recipient: &PublicKey) -> Vec<u8> {
    codec::encode(&("agents signal v1", replica.space(), sender, recipient))
}
