//! The versions of one secret, and which is in force. Neither their order of arrival nor a clock
//! plays a part, and a version that is posted again changes nothing.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use agents_crdt::secret::{Signed, Version};
use agents_shared::{Digest, PublicKey};

/// Every version of one secret that counts.
#[derive(Default)]
pub struct History(BTreeMap<Digest, Signed>);

impl History {
    /// The versions that no other replaces. The first is in force, and any more are a conflict.
    ///
    /// The number decides, so that a grant of an old value cannot undo a new one. Of equal numbers a
    /// deletion goes first.
    pub fn heads(&self) -> Vec<&Signed> {
        let replaced: BTreeSet<_> = self.versions().flat_map(|it| &it.previous).collect();
        let mut heads: Vec<_> = self.0.iter().filter(|(id, _)| !replaced.contains(id)).collect();
        heads.sort_by_key(|(id, Signed { version, .. })| {
            Reverse((version.number, version.value.is_none(), **id))
        });
        heads.into_iter().map(|(_, signed)| signed).collect()
    }

    /// Every node that was given the value in force, even by a grant that lost to another.
    pub fn exposed_to(&self) -> BTreeSet<&PublicKey> {
        fn ciphertext(version: &Version) -> Option<&[u8]> {
            Some(&version.value.as_ref()?.ciphertext)
        }
        let present = self.heads().first().and_then(|head| ciphertext(&head.version));
        self.versions().filter(|it| ciphertext(it) == present).flat_map(Version::holders).collect()
    }

    pub(crate) fn versions(&self) -> impl Iterator<Item = &Version> {
        self.0.values().map(|signed| &signed.version)
    }

    pub(crate) fn add(&mut self, signed: Signed) {
        self.0.entry(signed.version.id()).or_insert(signed);
    }
}
