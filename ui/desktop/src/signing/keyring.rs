//! The approver's seed, for the minutes that its owner has asked to keep it unlocked.

use std::time::Duration;

use agents_api::Home;
use agents_daemon::stored::Stored;
use agents_shared::{LockedKey, SecretKey, codec};
use parking_lot::{Condvar, Mutex, MutexGuard};
use rustix::{
    process::{DumpableBehavior, set_dumpable_behavior},
    time::{ClockId, clock_gettime},
};
use tauri::{AppHandle, Manager};

use super::Desk;
use crate::tray::Tray;

const LONGEST: Duration = Duration::from_hours(1);
/// Timers stand still while a laptop sleeps, so the clock is read this often.
const GLANCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Keyring {
    kept: Mutex<Option<Kept>>,
    filled: Condvar,
}

struct Kept {
    /// Boxed, so that no move leaves a copy behind.
    seed: Box<SecretKey>,
    /// The whole locked key, which a new passphrase changes too.
    unlocked_from: Vec<u8>,
    /// On the clock of [`uptime`].
    until: Duration,
}

/// Wipes a seed as soon as its time is up or the approver key has changed, and keeps the tray told.
pub(crate) fn guard(app: &AppHandle) {
    let (home, keyring) = (app.state::<Home>(), &app.state::<Desk>().inner().keyring);
    loop {
        keyring.filled.wait_while(&mut keyring.kept.lock(), |kept| kept.is_none());
        Tray::update(app, |tray| tray.unlocked = true);
        while LockedKey::load(&home).ok().flatten().is_some_and(|key| keyring.holds(&key)) {
            std::thread::sleep(GLANCE);
        }
        keyring.lock();
        Tray::update(app, |tray| tray.unlocked = false);
    }
}

impl Keyring {
    pub(crate) fn lock(&self) {
        *self.kept.lock() = None;
    }

    pub(super) fn keep(&self, key: &LockedKey, seed: &SecretKey, time: Duration) {
        let mut kept = self.kept.lock();
        *kept = Some(Kept {
            seed: Box::new(seed.clone()),
            unlocked_from: codec::encode(key),
            until: uptime() + time.min(LONGEST),
        });
        // It stays out of core dumps, and out of reach of the user's other processes.
        let _ = set_dumpable_behavior(DumpableBehavior::NotDumpable);
        self.filled.notify_one();
    }

    pub(super) fn holds(&self, key: &LockedKey) -> bool {
        self.valid(key, uptime()).is_some()
    }

    pub(super) fn seed(&self, key: &LockedKey) -> Option<SecretKey> {
        self.valid(key, uptime()).as_ref().map(|kept| SecretKey::clone(&kept.seed))
    }

    fn valid(&self, key: &LockedKey, now: Duration) -> MutexGuard<'_, Option<Kept>> {
        let mut kept = self.kept.lock();
        kept.take_if(|it| now >= it.until || it.unlocked_from != codec::encode(key));
        kept
    }
}

/// Unlike `Instant` it counts the time asleep, and unlike the wall clock it cannot be set back.
fn uptime() -> Duration {
    clock_gettime(ClockId::Boottime).try_into().expect("the machine has booted")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_is_wiped_when_its_time_is_up_or_its_key_has_changed() {
        let (keyring, seed) = (Keyring::default(), SecretKey::generate(&mut rand::rng()));
        let [key, relocked] = ["old", "new"].map(|it| LockedKey::lock(&mut rand::rng(), &seed, it));
        let minutes = Duration::from_mins;

        for (asked, granted) in [(5, 5), (200, 60)] {
            keyring.keep(&key, &seed, minutes(asked));
            assert!(keyring.valid(&key, uptime() + minutes(granted - 1)).is_some());
            assert_eq!(keyring.seed(&key).as_ref(), Some(&seed));
            assert!(keyring.valid(&key, uptime() + minutes(granted)).is_none());
            assert_eq!(keyring.seed(&key), None);
        }

        keyring.keep(&key, &seed, minutes(5));
        assert_eq!(keyring.seed(&relocked), None);
        assert_eq!(keyring.seed(&key), None);
    }
}
