//! The main window, which shows the daemon's page or, before there is a daemon, the first-run page.
//!
//! Closing it frees its web process. Each new one gets in by a fresh link.

mod site;

use std::{
    os::unix::fs::DirBuilderExt,
    time::{Duration, SystemTime},
};

use agents_api::{Client, Hint, Home, Result, console::Open, notice::View};
use agents_daemon::console::Setup;
use agents_shared::limits;
use parking_lot::Mutex;
use tauri::{
    AppHandle, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent,
    webview::{NewWindowResponse, PageLoadEvent},
};

use self::site::{Destination, Site};
use crate::{dialog, in_background, node, report, signing::Desk};

pub(crate) const LABEL: &str = "console";
/// A session is replaced well before it expires.
const RENEWAL: Duration = Duration::from_millis(limits::CONSOLE_SESSION / 2);

#[derive(Default)]
pub(crate) struct Console {
    /// Never held while waiting, since the main thread needs it for each navigation.
    visit: Mutex<Option<Visit>>,
    /// Held while the window is opened or sent elsewhere.
    steering: Mutex<()>,
}

struct Visit {
    site: Site,
    since: SystemTime,
    /// The first-run page's server, which ends with the visit.
    setup: Option<Setup>,
}

/// Brings the window up, starting the daemon if need be.
pub(crate) fn open(app: &AppHandle, view: Option<View>) {
    in_background(app, move |app| {
        if let Err(failure) = bring_up(app, view) {
            dialog::show_problem(app, &failure);
        }
    });
}

fn bring_up(app: &AppHandle, view: Option<View>) -> Result<()> {
    let (home, console) = (app.state::<Home>(), app.state::<Console>());
    let _steering = console.steering.lock();
    let window = match (app.get_webview_window(LABEL), home.identity().exists()) {
        (Some(window), false) if console.is_in_setup() => window,
        (window, false) => {
            let setup = Setup::open(Home::clone(&home), agents_cli::run_errand, 0);
            let setup = tauri::async_runtime::block_on(setup)?;
            enter(app, window, setup.link.url.parse()?, Some(setup))?
        }
        (window, true) => {
            let mut link = new_link(Client::start(&home)?)?;
            link.set_fragment(view.map(route));
            match window {
                Some(window) if console.has_session(&link) => {
                    if let Some(route) = link.fragment() {
                        window.eval(format!("location.hash = '{route}'"))?;
                    }
                    window
                }
                window => enter(app, window, link, None)?,
            }
        }
    };
    window.unminimize()?;
    Ok(window.set_focus()?)
}

/// Gets back in if the console was closed or has moved. A daemon that was stopped is left alone.
fn renew(app: &AppHandle) -> Result<()> {
    let console = app.state::<Console>();
    let _steering = console.steering.lock();
    let window = app.get_webview_window(LABEL).filter(|_| !console.is_in_setup());
    if let Some((window, client)) = window.zip(Client::connect(&app.state::<Home>())) {
        let link = new_link(client)?;
        if !console.has_session(&link) {
            enter(app, Some(window), link, None)?;
        }
    }
    Ok(())
}

fn enter(
    app: &AppHandle,
    window: Option<WebviewWindow>,
    link: Url,
    setup: Option<Setup>,
) -> Result<WebviewWindow> {
    app.state::<Console>().begin_visit(&link, setup);
    match window {
        Some(window) => Ok(window.navigate(link).map(|()| window)?),
        None => build(app, link),
    }
}

fn build(app: &AppHandle, link: Url) -> Result<WebviewWindow> {
    // It holds the session's cookie, and is shared with no signing window.
    let storage = app.path().app_local_data_dir()?.join(node::tag(&app.state::<Home>()));
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&storage)?;

    let [navigating, linking, watching] = [app; 3].map(AppHandle::clone);
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::External(link))
        .title("agents")
        .inner_size(1180.0, 780.0)
        .min_inner_size(380.0, 480.0)
        .data_directory(storage)
        // It would swallow the page's own dragging.
        .disable_drag_drop_handler()
        .on_navigation(move |url| follow(&navigating, url))
        .on_new_window(move |url, _| {
            follow(&linking, &url);
            NewWindowResponse::Deny
        })
        .on_download(|_, _| false)
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Started {
                window.state::<Desk>().abandon();
            }
        })
        .build()?;
    window.on_window_event(move |event| match event {
        WindowEvent::Focused(true) => {
            in_background(&watching, |app| _ = renew(app).inspect_err(report));
        }
        WindowEvent::Destroyed => watching.state::<Desk>().abandon(),
        _ => {}
    });
    Ok(window)
}

/// Whether the window may go to `url`. A link to the outside is given to the user's browser.
fn follow(app: &AppHandle, url: &Url) -> bool {
    let (home, console) = (app.state::<Home>(), app.state::<Console>());
    // The first-run page ends by going to the new daemon, whose address only the daemon can vouch for.
    if console.is_in_setup()
        && let Some(Ok(link)) = Client::connect(&home).map(new_link)
        && Site::of(&link).judge(url) == Destination::Inside
    {
        console.begin_visit(&link, None);
    }
    let destination = console.visit.lock().as_ref().map(|visit| visit.site.judge(url));
    if destination == Some(Destination::Outside) {
        let url = url.to_string();
        in_background(app, move |app| {
            let opened =
                open::that_detached(url).explain("cannot open a link", "install xdg-utils");
            opened.unwrap_or_else(|failure| dialog::show_problem(app, &failure));
        });
    }
    destination == Some(Destination::Inside)
}

impl Console {
    fn begin_visit(&self, link: &Url, setup: Option<Setup>) {
        *self.visit.lock() = Some(Visit { site: Site::of(link), since: SystemTime::now(), setup });
    }

    fn is_in_setup(&self) -> bool {
        self.visit.lock().as_ref().is_some_and(|visit| visit.setup.is_some())
    }

    /// Whatever signs browsers out also gives the console another address.
    fn has_session(&self, link: &Url) -> bool {
        self.visit.lock().as_ref().is_some_and(|visit| {
            visit.site == Site::of(link) && visit.since.elapsed().unwrap_or_default() < RENEWAL
        })
    }
}

fn new_link(mut client: Client) -> Result<Url> {
    Ok(client.call(&Open::default())?.url.parse()?)
}

fn route(view: View) -> &'static str {
    match view {
        View::Waiting => "/waiting",
        View::Tasks => "/tasks",
        View::Jobs => "/jobs",
    }
}
