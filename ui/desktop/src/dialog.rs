//! The small windows whose pages are part of the app, and can go nowhere else.

use std::sync::atomic::{AtomicU64, Ordering};

use agents_api::{Failure, Result};
use tauri::{
    AppHandle, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Wry,
    webview::NewWindowResponse,
};

/// A label that no window has had. Its `kind` picks the window's capability.
pub(crate) fn label(kind: &str) -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!("{kind}-{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

pub(crate) fn builder<'a>(
    app: &'a AppHandle,
    label: &str,
    page: &str,
) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    WebviewWindowBuilder::new(app, label, WebviewUrl::App(page.into()))
        .on_navigation(|url| url.scheme() == "tauri")
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .disable_drag_drop_handler()
        .center()
}

/// For a failure that no page is there to show. Few people start the app from a terminal.
pub(crate) fn show_problem(app: &AppHandle, failure: &Failure) {
    crate::report(failure);
    if let Err(failure) = open_problem(app, failure) {
        crate::report(&failure);
    }
}

fn open_problem(app: &AppHandle, failure: &Failure) -> Result<()> {
    let earlier = app.webview_windows();
    builder(app, &label("problem"), "problem.html")
        .initialization_script(format!("window.failure = {}", serde_json::to_string(failure)?))
        .title("Problem – agents")
        .inner_size(460.0, 200.0)
        .build()?;
    let mut earlier = earlier.values().filter(|it| it.label().starts_with("problem-"));
    Ok(earlier.try_for_each(WebviewWindow::close)?)
}

/// Does what the window's own close button does.
#[tauri::command]
pub(crate) fn dismiss(window: WebviewWindow) -> Result<()> {
    Ok(window.close()?)
}
