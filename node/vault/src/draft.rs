//! Making the next version of a secret.

use agents_crdt::secret::{Sealed, Version};
use agents_shared::{Digest, Identity, PublicIdentity, SecretKey, SpaceId};
use rand::CryptoRng;

use crate::{Value, value};

/// The next version of one secret, which replaces all that are known.
pub struct Draft<'a> {
    /// The space.
    pub space: SpaceId,
    /// The secret.
    pub name: &'a str,
    /// Its latest versions, with the one in force first.
    pub heads: &'a [Version],
}

/// Whose keys open the present value for a grant.
pub enum Holder {
    /// A node that was granted it.
    Node(Identity),
    /// The root, from the recovery code.
    Root(Identity),
}

impl Draft<'_> {
    /// A new value under a new key. Gives nothing if someone's key is one that nothing can be sealed to.
    pub fn set(
        &self,
        rng: &mut impl CryptoRng,
        value: &Value,
        root: &PublicIdentity,
        nodes: &[PublicIdentity],
    ) -> Option<Version> {
        let (key, context) = (SecretKey::generate(rng), value::context(self.space, self.name));
        let sealed = Sealed {
            ciphertext: value.seal(rng, &key, &context),
            recovery: root.recipient.seal(rng, &context, &key)?,
            nodes: Vec::new(),
        };
        let sealed = self.share(rng, sealed, &key, nodes)?;
        Some(self.version(rng, self.number().saturating_add(1), Some(sealed)))
    }

    /// The present value, for `nodes` too. Gives nothing if `holder` cannot open it.
    pub fn grant(
        &self,
        rng: &mut impl CryptoRng,
        holder: &Holder,
        nodes: &[PublicIdentity],
    ) -> Option<Version> {
        let sealed = self.heads.first()?.value.as_ref()?;
        let (keys, envelope) = match holder {
            Holder::Node(node) => (node, sealed.envelope_for(&node.key())?),
            Holder::Root(root) => (root, &sealed.recovery),
        };
        let key = keys.sealing.open(&value::context(self.space, self.name), envelope).ok()?;
        let sealed = self.share(rng, sealed.clone(), &key, nodes)?;
        Some(self.version(rng, self.number(), Some(sealed)))
    }

    /// No value.
    pub fn delete(&self, rng: &mut impl CryptoRng) -> Version {
        self.version(rng, self.number().saturating_add(1), None)
    }

    fn share(
        &self,
        rng: &mut impl CryptoRng,
        mut sealed: Sealed,
        key: &SecretKey,
        nodes: &[PublicIdentity],
    ) -> Option<Sealed> {
        let context = value::context(self.space, self.name);
        for node in nodes {
            if sealed.envelope_for(&node.key).is_none() {
                sealed.nodes.push((node.key, node.recipient.seal(rng, &context, key)?));
            }
        }
        Some(sealed)
    }

    fn number(&self) -> u64 {
        self.heads.first().map_or(0, |version| version.number)
    }

    fn version(&self, rng: &mut impl CryptoRng, number: u64, value: Option<Sealed>) -> Version {
        let (nonce, previous) = (Digest::random(rng), self.heads.iter().map(Version::id).collect());
        Version { space: self.space, nonce, name: self.name.into(), number, previous, value }
    }
}
