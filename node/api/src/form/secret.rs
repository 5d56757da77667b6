//! A version of a secret as its approver sees it. The value is never shown.

use agents_crdt::secret::{Sealed, Version};

use super::Form;
use crate::{node::Node, phrase::optional};

impl Form {
    /// For the version that follows `present`. The `machines` give its holders their names.
    pub fn of_secret(version: &Version, present: Option<&Version>, machines: &[Node]) -> Self {
        let Version { space: _, nonce: _, name, number, previous, value } = version;
        let change = match (value, present.filter(|it| it.value.is_some())) {
            (None, _) => "it is deleted",
            (Some(_), None) => "it gets a value",
            (Some(_), Some(present)) if present.number == *number => "it keeps its value",
            (Some(_), Some(_)) => "its value is replaced",
        };
        let settles = (previous.len() > 1).then(|| format!("{} versions", previous.len()));
        let mut form = Self::default();
        form.add_fields([
            ("Secret", name.clone()),
            ("Change", change.into()),
            ("Settles a conflict of", optional(settles)),
        ]);
        if let Some(Sealed { ciphertext: _, recovery: _, nodes }) = value {
            let holders = nodes.iter().map(|(key, _)| {
                let machine = machines.iter().find(|machine| machine.key == *key);
                let is_new = present.is_some_and(|it| it.holders().all(|holder| holder != key));
                let remark = match machine.is_some_and(|it| it.revoked) {
                    true => ", which is revoked and had it before",
                    false if is_new => ", from now on",
                    false => "",
                };
                format!("{} ({}){remark}", machine.map_or("unknown", |it| &it.name), key.short())
            });
            let openers = holders.chain(["your recovery code".into()]);
            form.add_fields(openers.map(|opener| ("Opens for", opener)));
        }
        form
    }
}
