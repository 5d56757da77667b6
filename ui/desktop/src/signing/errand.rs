//! The two commands that the page has, and the screen that its errands run on.

use std::{cell::RefCell, sync::atomic::Ordering, time::Duration};

use agents_api::{
    Failure, Home, Result,
    errand::{Errand, Screen, Update},
    form::Form,
};
use agents_cli::passphrase;
use agents_shared::{LockedKey, SecretKey};
use serde::Serialize;
use serde_json::Value;
use tauri::{AppHandle, Manager, State, ipc::Channel};
use zeroize::Zeroizing;

use super::{
    Desk, not_confirmed,
    prompt::{Answer, Ask, Prompt},
    window,
};
use crate::{dialog, in_background};

/// How long an errand waits for an abandoned one to wind up.
const PATIENCE: Duration = Duration::from_secs(5);

/// What the page hears.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum Report {
    /// The person has said no, which is no failure to show them.
    Declined,
    #[serde(untagged)]
    Update(Update),
}

/// The person's side of one errand: the page hears how it goes, and signing windows ask.
struct Sitting<'a> {
    app: &'a AppHandle,
    desk: &'a Desk,
    page: &'a Channel<Report>,
    form: RefCell<Option<Form>>,
    said: RefCell<Vec<Update>>,
}

/// Returns at once. The last report is `Done`, `Failed` or `Declined`.
#[tauri::command]
pub(crate) fn run_errand(app: AppHandle, errand: Errand, updates: Channel<Report>) {
    in_background(&app, move |app| {
        let _ = updates.send(match run(app, &errand, &updates) {
            Ok(()) => Report::Update(Update::Done),
            Err(failure) if failure.message == not_confirmed().message => Report::Declined,
            Err(failure) => Report::Update(Update::Failed(failure)),
        });
    });
}

#[tauri::command]
pub(crate) fn end_errand(desk: State<'_, Desk>) {
    desk.abandon();
}

fn run(app: &AppHandle, errand: &Errand, page: &Channel<Report>) -> Result<()> {
    if !errand.signs() {
        return Err(Failure::new("this errand signs nothing", "ask the daemon to run it"));
    }
    let desk = app.state::<Desk>().inner();
    let patience = if desk.is_abandoned() { PATIENCE } else { Duration::ZERO };
    let _turn = desk.turn.try_lock_for(patience).ok_or_else(|| {
        window::raise(app);
        Failure::new("something else is waiting for your signature", "finish or cancel that first")
    })?;
    let _founding = matches!(errand, Errand::Found { .. }).then(|| desk.founding.lock());
    desk.abandoned.store(false, Ordering::SeqCst);
    let sitting = Sitting { app, desk, page, form: RefCell::default(), said: RefCell::default() };
    agents_cli::run_errand(Home::clone(&app.state()), errand, &sitting)
}

impl Sitting<'_> {
    fn ask<T>(&self, ask: Ask, accept: impl Fn(Answer) -> Result<T>) -> Result<T> {
        let prompt = Prompt { form: self.form.borrow().clone(), said: self.said.take(), ask };
        window::ask(self.app, prompt, accept)
    }

    fn hand_over(&self, recovery_code: Zeroizing<String>) {
        if self.ask(Ask::Acknowledgement { recovery_code }, |_| Ok(())).is_err() {
            let hint = "unless you have it, delete this node and set the machine up again";
            let failure = Failure::new("the recovery code was not acknowledged", hint);
            dialog::show_problem(self.app, &failure);
        }
    }
}

impl Screen for Sitting<'_> {
    fn tell(&self, mut update: Update) {
        match &mut update {
            Update::Note { .. } | Update::Warning { .. } => {
                self.said.borrow_mut().push(update.clone());
            }
            Update::Value { value: Value::Object(fields) } => {
                if let Some(Value::String(code)) = fields.remove("recovery_code") {
                    self.hand_over(Zeroizing::new(code));
                }
            }
            _ => {}
        }
        let _ = self.page.send(Report::Update(update));
    }

    fn is_gone(&self) -> bool {
        self.desk.is_abandoned()
    }

    fn confirm(&self, question: &str) -> Result<()> {
        self.ask(Ask::Confirmation { question: question.into() }, |_| Ok(()))
    }

    fn show(&self, form: &Form) {
        self.form.replace(Some(form.clone()));
    }

    fn unlock(&self, question: &str, key: &LockedKey) -> Result<SecretKey> {
        let keyring = &self.desk.keyring;
        let ask = Ask::Signature { question: question.into(), unlocked: keyring.holds(key) };
        self.ask(ask, |answer| {
            let Some(typed) = answer.passphrase else {
                let locked = || Failure::new("the key is locked again", "type its passphrase");
                return keyring.seed(key).ok_or_else(locked);
            };
            let seed = passphrase::unlock(key, &typed)?;
            if let Some(minutes) = answer.keep_minutes {
                keyring.keep(key, &seed, Duration::from_mins(minutes.into()));
            }
            Ok(seed)
        })
    }

    fn new_passphrase(&self) -> Result<Zeroizing<String>> {
        self.ask(Ask::NewPassphrase, |answer| {
            let chosen = passphrase::choose(&answer.passphrase.unwrap_or_default())?;
            passphrase::check_repeated(&chosen, &answer.repeated).map(|()| chosen)
        })
    }
}
