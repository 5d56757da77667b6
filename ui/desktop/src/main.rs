//! The desktop app: the daemon's page in a window, a tray icon, and windows of its own to sign in.
//!
//! The page is not trusted with secrets. All that it can do here is to ask for an errand, which
//! [`signing`] then shows to the person and runs in this process. `docs/desktop.md` is the manual.

mod autostart;
mod console;
mod dialog;
mod node;
mod notices;
mod signing;
mod tray;

use std::process::ExitCode;

use agents_api::{Client, Failure, Home, Result};
use clap::Parser;
use tauri::{AppHandle, Manager, RunEvent};

use crate::{console::Console, signing::Desk, tray::Tray};

/// The agents console in a window, with a tray icon and a place to sign
#[derive(Parser)]
#[command(name = "agents-desktop", version)]
struct Args {
    /// Start in the tray, without a window
    #[arg(long)]
    hidden: bool,
}

fn main() -> ExitCode {
    run(Args::parse()).unwrap_or_else(|failure| {
        report(&failure);
        ExitCode::FAILURE
    })
}

fn run(args: Args) -> Result<ExitCode> {
    let (home, context) = (Home::locate()?, tauri::generate_context!());
    let one_instance = tauri_plugin_single_instance::Builder::new()
        .dbus_id(format!("{}.{}", context.config().identifier, node::tag(&home)))
        .callback(|app, words, _| {
            if Args::try_parse_from(words).is_ok_and(|args| !args.hidden) {
                console::open(app, None);
            }
        });
    let app = tauri::Builder::default()
        .plugin(one_instance.build())
        .manage(home)
        .manage(Console::default())
        .manage(Desk::default())
        .invoke_handler(tauri::generate_handler![
            signing::errand::run_errand,
            signing::errand::end_errand,
            signing::window::read_prompt,
            signing::window::answer_prompt,
            dialog::dismiss,
        ])
        .build(context)?;

    let found = node::find_program().map(Client::use_program);
    let exit_code = if found.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    app.run_return(move |app, event| match event {
        RunEvent::Ready => match &found {
            Ok(()) => start(app, &args),
            Err(failure) => dialog::show_problem(app, failure),
        },
        // The last window has closed.
        RunEvent::ExitRequested { code: None, api, .. } => {
            api.prevent_exit();
            if !Tray::is_on_a_panel(app) {
                quit(app);
            }
        }
        RunEvent::Exit => app.state::<Desk>().keyring.lock(),
        _ => {}
    });
    Ok(exit_code)
}

fn start(app: &AppHandle, args: &Args) {
    if let Err(failure) = Tray::show(app) {
        report(&failure);
    }
    in_background(app, tray::follow_node);
    in_background(app, signing::keyring::guard);
    in_background(app, |app| notices::relay(app).unwrap_or_else(|failure| report(&failure)));
    // At login the panel may come up later. If it never does, a second launch opens the window.
    if args.hidden && Tray::exists(app) {
        in_background(app, |app| _ = Client::start(&app.state::<Home>()).inspect_err(report));
    } else {
        console::open(app, None);
    }
}

fn quit(app: &AppHandle) {
    in_background(app, |app| {
        signing::wind_up(app);
        app.exit(0);
    });
}

/// The main thread draws the windows, so whatever may wait gets a thread of its own.
fn in_background(app: &AppHandle, work: impl FnOnce(&AppHandle) + Send + 'static) {
    let app = app.clone();
    std::thread::spawn(move || work(&app));
}

fn report(failure: &Failure) {
    eprintln!("error: {}", agents_shared::text::block(&failure.message));
    if let Some(hint) = &failure.hint {
        eprintln!("hint: {}", agents_shared::text::block(hint));
    }
}
