//! The versions of one secret, and which is in force. Neither their order of arrival nor a clock
//! plays a part, and a version that is posted again changes nothing.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use agents_crdt::secret::{Signed, Version};
use agents_shared::{Digest, PublicKey};

/// Every version of one secret that one of the owner's approvers signed.
#[derive(Default)]
pub struct History {
    counting: BTreeMap<Digest, Signed>,
    /// These never open. But one may have been in force, so what it replaced must not come back.
    void: BTreeMap<Digest, Version>,
}

impl History {
    /// The versions that no other replaces. The first is in force, and any more are a conflict.
    ///
    /// The number decides, so that a grant of an old value cannot undo a new one. Of equal numbers a
    /// deletion goes first.
    pub fn heads(&self) -> Vec<&Signed> {
        let mut replaced = BTreeSet::new();
        let mut next = Vec::from_iter(self.counting.values().flat_map(|it| &it.version.previous));
        while let Some(id) = next.pop() {
            if replaced.insert(id) {
                next.extend(self.void.get(id).into_iter().flat_map(|it| &it.previous));
            }
        }
        let mut heads: Vec<_> =
            self.counting.iter().filter(|(id, _)| !replaced.contains(id)).collect();
        heads.sort_by_key(|(id, Signed { version, .. })| {
            Reverse((version.number, version.value.is_none(), **id))
        });
        heads.into_iter().map(|(_, signed)| signed).collect()
    }

    /// Whether a void version replaced or deleted the value in force. It goes by the value, so that
    /// a grant by someone who lacks that version does not open it again.
    pub fn is_superseded(&self) -> bool {
        let Some(present) = self.present() else { return false };
        let has_it = |version: &Version| ciphertext(version) == Some(present);
        let find = |id| self.counting.get(id).map(|it| &it.version).or_else(|| self.void.get(id));
        let changes = self.void.values().filter(|version| !has_it(version));
        changes.flat_map(|version| &version.previous).filter_map(find).any(has_it)
    }

    /// Every node that was given the value in force, even by a grant that lost or is void.
    pub fn exposed_to(&self) -> BTreeSet<&PublicKey> {
        let present = self.present();
        self.versions().filter(|it| ciphertext(it) == present).flat_map(Version::holders).collect()
    }

    /// Void ones included.
    pub(crate) fn versions(&self) -> impl Iterator<Item = &Version> {
        self.counting.values().map(|signed| &signed.version).chain(self.void.values())
    }

    pub(crate) fn add(&mut self, signed: Signed) {
        let id = signed.version.id();
        self.void.remove(&id);
        self.counting.entry(id).or_insert(signed);
    }

    pub(crate) fn add_void(&mut self, version: Version) {
        let id = version.id();
        if !self.counting.contains_key(&id) {
            self.void.insert(id, version);
        }
    }

    fn present(&self) -> Option<&[u8]> {
        self.heads().first().and_then(|head| ciphertext(&head.version))
    }
}

fn ciphertext(version: &Version) -> Option<&[u8]> {
    Some(&version.value.as_ref()?.ciphertext)
}
