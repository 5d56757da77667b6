//! Errands that sign. They run in this process, so neither the daemon nor its page sees a secret.
//!
//! 1. The page names an [`errand`], and the command line's own code runs it.
//! 2. Whatever that code would ask on a terminal becomes a [`prompt`], with the form that it made
//!    from the bytes to be signed.
//! 3. Each prompt gets a [`window`] of its own, and only that window can answer it.

pub(crate) mod errand;
pub(crate) mod keyring;
mod prompt;
pub(crate) mod window;

use std::sync::atomic::{AtomicBool, Ordering};

use agents_api::Failure;
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

use self::{keyring::Keyring, window::Pending};

/// Where one errand at a time is dealt with.
#[derive(Default)]
pub(crate) struct Desk {
    pub(crate) keyring: Keyring,
    /// Held by the errand that runs.
    turn: Mutex<()>,
    /// Held by an errand that makes a recovery code, too.
    founding: Mutex<()>,
    abandoned: AtomicBool,
    pending: Mutex<Option<Pending>>,
}

impl Desk {
    /// Ends the errand at its next question or wait, because the page that asked for it has left.
    pub(crate) fn abandon(&self) {
        self.abandoned.store(true, Ordering::SeqCst);
    }

    fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::SeqCst)
    }
}

/// Returns once the app may end, which is not while it has the only copy of a recovery code.
pub(crate) fn wind_up(app: &AppHandle) {
    let desk = app.state::<Desk>();
    desk.abandon();
    window::raise(app);
    drop(desk.founding.lock());
}

fn not_confirmed() -> Failure {
    Failure::new("not confirmed", "nothing was changed")
}
