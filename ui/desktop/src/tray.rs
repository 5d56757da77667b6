//! The tray icon and its menu.

mod icon;
mod standing;

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use agents_api::{Client, Hint, Home, Result, console::AwaitPulse, notice::View};
use ksni::{
    MenuItem, OfflineReason,
    blocking::{Handle, TrayMethods},
    menu::{CheckmarkItem, StandardItem},
};
use tauri::{AppHandle, Manager};

use self::standing::Standing;
use crate::{autostart, console, dialog, node, signing::Desk};

/// The least time between two redrawings, so that a burst of entries costs one.
const REST: Duration = Duration::from_millis(250);

pub(crate) struct Tray {
    app: AppHandle,
    standing: Standing,
    waiting: usize,
    pub(crate) unlocked: bool,
}

/// Whether the desktop has a panel that shows the icon. It is kept apart from the [`Tray`], whose
/// lock the main thread must not wait for.
struct Panel(AtomicBool);

/// Keeps the icon true to the node, through any number of its daemons.
pub(crate) fn follow_node(app: &AppHandle) {
    let home = app.state::<Home>();
    let show = |standing, waiting| {
        Tray::update(app, |tray| (tray.standing, tray.waiting) = (standing, waiting));
    };
    loop {
        if let Some(mut client) = Client::connect(&home) {
            let mut seen = None;
            while let Ok(pulse) = client.call(&AwaitPulse { seen }) {
                show(Standing::Running(pulse.state), pulse.waiting);
                seen = Some(pulse.beat);
                std::thread::sleep(REST);
            }
        }
        show(Standing::without_daemon(&home), 0);
        std::thread::sleep(node::RETRY);
    }
}

impl Tray {
    pub(crate) fn show(app: &AppHandle) -> Result<()> {
        let standing = Standing::without_daemon(&app.state());
        let tray = Self { app: app.clone(), standing, waiting: 0, unlocked: false };
        app.manage(Panel(true.into()));
        let handle = tray.assume_sni_available(true).spawn();
        app.manage(handle.explain("there is no tray icon", "the app ends with its window")?);
        Ok(())
    }

    pub(crate) fn exists(app: &AppHandle) -> bool {
        app.try_state::<Handle<Self>>().is_some()
    }

    pub(crate) fn is_on_a_panel(app: &AppHandle) -> bool {
        Self::exists(app) && app.state::<Panel>().0.load(Ordering::Relaxed)
    }

    pub(crate) fn update(app: &AppHandle, change: impl FnOnce(&mut Self)) {
        app.try_state::<Handle<Self>>().and_then(|handle| handle.update(change));
    }

    fn summary(&self) -> String {
        match self.waiting {
            0 => self.standing.to_string(),
            waiting => format!("{}, {waiting} waiting", self.standing),
        }
    }

    fn toggle_autostart(&mut self) {
        if let Err(failure) = autostart::toggle(&self.app.state()) {
            dialog::show_problem(&self.app, &failure);
        }
    }
}

impl ksni::Tray for Tray {
    fn id(&self) -> String {
        "agents-desktop".into()
    }

    fn title(&self) -> String {
        format!("agents: {}", self.summary())
    }

    fn tool_tip(&self) -> ksni::ToolTip {
        ksni::ToolTip { title: "agents".into(), description: self.summary(), ..Default::default() }
    }

    fn icon_pixmap(&self) -> Vec<ksni::Icon> {
        vec![icon::draw(self.standing, self.waiting)]
    }

    fn activate(&mut self, _x: i32, _y: i32) {
        console::open(&self.app, None);
    }

    fn watcher_online(&self) {
        self.app.state::<Panel>().0.store(true, Ordering::Relaxed);
    }

    fn watcher_offline(&self, _reason: OfflineReason) -> bool {
        self.app.state::<Panel>().0.store(false, Ordering::Relaxed);
        // Go on, since a panel may yet come.
        true
    }

    fn menu(&self) -> Vec<MenuItem<Self>> {
        let item = |label: &str, enabled, act: fn(&mut Self)| {
            let (label, activate) = (label.into(), Box::new(act));
            StandardItem { label, enabled, activate, ..Default::default() }.into()
        };
        let waiting = match self.waiting {
            0 => "Nothing is waiting".into(),
            waiting => format!("{waiting} waiting"),
        };
        let at_login = CheckmarkItem {
            label: "Start at login".into(),
            checked: autostart::is_on(&self.app.state()),
            activate: Box::new(Self::toggle_autostart),
            ..Default::default()
        };
        vec![
            item(&self.standing.to_string(), false, |_| {}),
            MenuItem::Separator,
            item("Open agents", true, |tray| console::open(&tray.app, None)),
            item(&waiting, self.waiting > 0, |tray| console::open(&tray.app, Some(View::Waiting))),
            MenuItem::Separator,
            item("Lock now", self.unlocked, |tray| tray.app.state::<Desk>().keyring.lock()),
            at_login.into(),
            item("Quit", true, |tray| crate::quit(&tray.app)),
        ]
    }
}
