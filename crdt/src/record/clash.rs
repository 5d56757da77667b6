//! Words that two branches both replaced. The merge keeps both replacements side by side, so that
//! `30` becomes `4560`, and that must not pass for something that anyone wrote.

use serde::{Deserialize, Serialize};

/// The most that one record keeps.
const CLASHES: usize = 16;

/// Two replacements, as they stand next to each other. It is over once the body no longer has them so.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Clash(pub String, pub String);

impl Clash {
    /// The text in the body.
    pub(crate) fn fused(&self) -> String {
        [&*self.0, &self.1].concat()
    }
}

/// Adds each two of `rivals` that stand side by side in `body`.
pub(super) fn find(clashes: &mut Vec<Clash>, rivals: &[&str], body: &str) {
    let rivals = || rivals.iter().take(CLASHES).enumerate();
    for ((one, left), (other, right)) in
        rivals().flat_map(|one| rivals().map(move |other| (one, other)))
    {
        let clash = Clash((*left).into(), (*right).into());
        if one != other
            && clashes.len() < CLASHES
            && !clashes.contains(&clash)
            && body.contains(&clash.fused())
        {
            clashes.push(clash);
        }
    }
}

pub(super) fn forget_mended(clashes: &mut Vec<Clash>, body: &str) {
    clashes.retain(|clash| body.contains(&clash.fused()));
}
