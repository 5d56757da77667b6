//! What this machine has notified of. It is a file of its own, so it outlasts any view.

use std::{collections::BTreeMap, path::PathBuf};

use agents_api::{Home, Result};
use agents_shared::{Digest, codec};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::stored::Stored;

const REMEMBERED: usize = 2048;

/// One reason to notify. It is known by its cause, since its time may move with the time zone.
#[derive(Debug, Clone, Copy)]
pub(super) struct Occasion {
    pub(super) at: Timestamp,
    cause: Digest,
}

impl Occasion {
    pub(super) fn new(at: Timestamp, cause: &impl Serialize) -> Self {
        Self { at, cause: Digest::derive("agents notification v1", &codec::encode(cause)) }
    }
}

/// The latest occasions. Only their number makes it forget one, so no clock can.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Fired {
    /// When each was, in seconds.
    causes: BTreeMap<Digest, i64>,
    /// Everything up to this second counts as fired.
    forgotten: Option<i64>,
}

impl Fired {
    /// A damaged file may have held anything until `now`.
    pub(super) fn open(home: &Home, now: Timestamp) -> Result<Self> {
        match Self::load(home) {
            Err(failure) if failure.hint.as_deref() == Some(Self::REMEDY) => {
                tracing::warn!(error = failure.message, "earlier reminders count as given");
                let fired = Self { forgotten: Some(now.as_second()), ..Self::default() };
                fired.save(home).and(Ok(fired))
            }
            loaded => Ok(loaded?.unwrap_or_default()),
        }
    }

    /// Nothing at or before this time can fire any more.
    pub(super) fn settled(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.forgotten?).ok()
    }

    pub(super) fn has(&self, occasion: &Occasion) -> bool {
        Some(occasion.at.as_second()) <= self.forgotten || self.causes.contains_key(&occasion.cause)
    }

    /// The same with `occasions`, and without the oldest if there are too many.
    pub(super) fn with(&self, occasions: impl IntoIterator<Item = Occasion>) -> Self {
        let mut causes = self.causes.clone();
        causes.extend(occasions.into_iter().map(|it| (it.cause, it.at.as_second())));
        let mut times: Vec<_> = causes.values().copied().collect();
        times.sort_unstable();
        let forgotten = times.into_iter().nth_back(REMEMBERED).max(self.forgotten);
        causes.retain(|_, at| Some(*at) > forgotten);
        Self { causes, forgotten }
    }
}

impl Stored for Fired {
    const KIND: &'static str = "notified";
    const REMEDY: &'static str = "the daemon replaces it when it starts";

    fn path(home: &Home) -> PathBuf {
        home.notified()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn occasion(second: i64, cause: usize) -> Occasion {
        Occasion::new(Timestamp::from_second(second).unwrap(), &cause)
    }

    #[test]
    fn an_occasion_is_known_by_its_cause() {
        let fired = Fired::default().with([occasion(100, 1)]);
        assert!(fired.has(&occasion(3700, 1)));
        assert!(!fired.has(&occasion(100, 2)) && !fired.has(&occasion(50, 3)));
    }

    #[test]
    fn what_is_forgotten_still_counts_as_fired() {
        let all: Vec<_> = (0..3 * REMEMBERED).map(|n| occasion(n as i64 / 3, n)).collect();
        let fired = all.chunks(500).fold(Fired::default(), |fired, new| fired.with(new.to_vec()));
        assert!(fired.causes.len() <= REMEMBERED);
        assert!(all.iter().all(|occasion| fired.has(occasion)));
        assert!(!fired.has(&occasion(REMEMBERED as i64 - 100, usize::MAX)));
    }

    #[test]
    fn after_damage_only_later_occasions_fire() {
        let dir = tempfile::tempdir().unwrap();
        let home = Home::at(dir.path().into());
        std::fs::write(Fired::path(&home), "scribbles").unwrap();
        for now in [100, 200] {
            let fired = Fired::open(&home, Timestamp::from_second(now).unwrap()).unwrap();
            assert!(fired.has(&occasion(100, 1)) && !fired.has(&occasion(101, 1)));
        }
    }
}
