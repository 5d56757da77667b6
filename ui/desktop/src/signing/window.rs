//! A window for one prompt. It never shows another, so an answer is to what was on the screen.

use std::{sync::mpsc, time::Duration};

use agents_api::{Failure, Result};
use tauri::{AppHandle, Manager, State, WebviewWindow, WindowEvent, async_runtime};

use super::{
    Desk, not_confirmed,
    prompt::{Answer, Prompt},
};
use crate::{console, dialog};

/// How soon a prompt is withdrawn once its errand has been abandoned.
const GLANCE: Duration = Duration::from_millis(100);

/// The prompt that waits for an answer.
#[derive(Clone)]
pub(super) struct Pending {
    label: String,
    prompt: Prompt,
    events: mpsc::Sender<Event>,
}

enum Event {
    /// An answer, and the way back for an objection to it.
    Answered(Answer, async_runtime::Sender<Failure>),
    Closed,
}

/// Shows `prompt` until `accept` takes an answer. What it objects is shown, and the person tries again.
pub(super) fn ask<T>(
    app: &AppHandle,
    prompt: Prompt,
    accept: impl Fn(Answer) -> Result<T>,
) -> Result<T> {
    let (desk, (events, happened)) = (app.state::<Desk>(), mpsc::channel());
    let can_be_declined = prompt.can_be_declined();
    let is_withdrawn = || can_be_declined && desk.is_abandoned();
    if is_withdrawn() {
        return Err(not_confirmed());
    }
    let pending = Pending { label: dialog::label("signing"), prompt, events };
    *desk.pending.lock() = Some(pending.clone());
    let outcome = open(app, pending).and_then(|window| {
        let outcome = loop {
            match happened.recv_timeout(GLANCE) {
                _ if is_withdrawn() => break Err(not_confirmed()),
                Ok(Event::Closed) => break Err(not_confirmed()),
                Ok(Event::Answered(answer, objection)) => match accept(answer) {
                    Ok(accepted) => break Ok(accepted),
                    Err(failure) => _ = objection.try_send(failure),
                },
                Err(_) => {}
            }
        };
        let _ = window.destroy();
        outcome
    });
    *desk.pending.lock() = None;
    outcome
}

/// Brings the prompt that waits to the front, if there is one.
pub(super) fn raise(app: &AppHandle) {
    let pending = app.state::<Desk>().pending.lock().clone();
    if let Some(window) = pending.and_then(|it| app.get_webview_window(&it.label)) {
        let _ = window.set_focus();
    }
}

#[tauri::command]
pub(crate) fn read_prompt(window: WebviewWindow, desk: State<'_, Desk>) -> Result<Prompt> {
    Ok(pending_in(&window, &desk)?.prompt)
}

#[tauri::command]
pub(crate) async fn answer_prompt(window: WebviewWindow, answer: Answer) -> Result<()> {
    let (objection, mut objected) = async_runtime::channel(1);
    pending_in(&window, &window.state())?.events.send(Event::Answered(answer, objection))?;
    objected.recv().await.map_or(Ok(()), Err)
}

fn pending_in(window: &WebviewWindow, desk: &Desk) -> Result<Pending> {
    desk.pending.lock().clone().filter(|it| it.label == window.label()).ok_or_else(not_confirmed)
}

fn open(app: &AppHandle, Pending { label, prompt, events }: Pending) -> Result<WebviewWindow> {
    let ((width, height), can_be_declined) = (prompt.size(), prompt.can_be_declined());
    let mut builder = dialog::builder(app, &label, "signing.html")
        .title(prompt.title())
        .inner_size(width, height)
        .min_inner_size(440.0, 340.0)
        .closable(can_be_declined);
    if let Some(console) = app.get_webview_window(console::LABEL) {
        builder = builder.transient_for(&console)?;
    }
    let window = builder.build()?;
    window.on_window_event(move |event| match event {
        WindowEvent::CloseRequested { api, .. } if !can_be_declined => api.prevent_close(),
        WindowEvent::Destroyed => _ = events.send(Event::Closed),
        _ => {}
    });
    Ok(window)
}
