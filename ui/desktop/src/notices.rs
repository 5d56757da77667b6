//! Shows the daemon's notices, and opens the console at a click on one.
//!
//! The daemon decides what to say and says it once. It hands a notice to the app only while the app
//! is waiting for one, and the app holds it until there is a desktop to show it.

use std::{collections::BTreeMap, sync::Arc, thread::sleep};

use agents_api::{
    Client, Hint, Home, Result,
    notice::{Collect, Notice, View},
};
use futures_util::StreamExt;
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};
use zbus::{Connection, Message, Proxy, Variant, block_on};

use crate::{console, in_background, node, report};

const SERVICE: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";
/// The action of a click on the notification itself, and its name.
const ACTIONS: &[&str] = &["default", "Open"];
/// A desktop need not say that a notification has gone, so only the latest are remembered.
const REMEMBERED: usize = 100;

struct Desktop {
    service: Proxy<'static>,
    /// Where each notification leads, by its id.
    shown: Mutex<BTreeMap<u32, View>>,
}

pub(crate) fn relay(app: &AppHandle) -> Result<()> {
    let bus = block_on(Connection::session());
    let bus = bus.explain("there can be no notifications", "start D-Bus")?;
    let service = block_on(Proxy::new(&bus, SERVICE, PATH, SERVICE))?;
    let mut clicks = block_on(service.receive_signal("ActionInvoked"))?;
    let desktop = Arc::new(Desktop { service, shown: Mutex::default() });
    let clicked = desktop.clone();
    in_background(app, move |app| {
        while let Some(click) = block_on(clicks.next()) {
            if let Some(view) = clicked.view_of(&click) {
                console::open(app, Some(view));
            }
        }
    });
    loop {
        if let Some(mut client) = Client::connect(&app.state::<Home>()) {
            desktop.await_capabilities();
            while let Ok(notices) = client.call(&Collect {}) {
                notices.iter().for_each(|notice| _ = desktop.show(notice).inspect_err(report));
            }
        }
        sleep(node::RETRY);
    }
}

impl Desktop {
    /// Returns once something on the bus shows notifications, as at login it may not yet.
    fn await_capabilities(&self) -> Vec<String> {
        loop {
            match block_on(self.service.call("GetCapabilities", &())) {
                Ok(capabilities) => return capabilities,
                Err(_) => sleep(node::RETRY),
            }
        }
    }

    /// Tries once: a call that fails may have shown the notice all the same.
    fn show(&self, notice: &Notice) -> Result<()> {
        let reads_markup = self.await_capabilities().iter().any(|it| it == "body-markup");
        let body = if reads_markup { notice.escaped_body() } else { notice.body() };
        let (replaces, icon, timeout) = (0_u32, "agents-desktop", -1_i32);
        let hints = BTreeMap::from([("desktop-entry", Variant::from("agents-desktop"))]);
        let arguments = ("agents", replaces, icon, &notice.heading, body, ACTIONS, hints, timeout);
        let mut shown = self.shown.lock();
        if shown.len() >= REMEMBERED {
            shown.pop_first();
        }
        shown.insert(block_on(self.service.call("Notify", &arguments))?, notice.view);
        Ok(())
    }

    /// Gives nothing for a click on another program's notification.
    fn view_of(&self, click: &Message) -> Option<View> {
        let (id, _action): (u32, String) = click.body().deserialize().ok()?;
        self.shown.lock().get(&id).copied()
    }
}
