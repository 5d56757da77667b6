//! The desktop's side of the tray and of notifications.

use std::{collections::BTreeMap, sync::Arc};

use agents_harness::eventually;
use parking_lot::Mutex;
use zbus::{Connection, OwnedVariant, Variant, block_on, connection::Builder, interface};

use super::Desktop;

const WATCHER: &str = "org.kde.StatusNotifierWatcher";
const NOTIFICATIONS: &str = "org.freedesktop.Notifications";
const NOTIFICATIONS_PATH: &str = "/org/freedesktop/Notifications";
const MENU: Option<&str> = Some("com.canonical.dbusmenu");

type Properties = BTreeMap<String, OwnedVariant>;

pub(crate) struct Panel {
    bus: Connection,
    item: Arc<Mutex<Option<String>>>,
    shown: Arc<Mutex<Vec<Notification>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Notification {
    id: u32,
    pub(crate) heading: String,
    pub(crate) body: String,
    /// `notify-send` offers none.
    pub(crate) has_action: bool,
}

impl Panel {
    pub(crate) fn on(desktop: &Desktop) -> Self {
        let (item, shown) = (Arc::default(), Arc::default());
        let bus = Builder::address(desktop.address.as_str())
            .serve_at("/StatusNotifierWatcher", Watcher(Arc::clone(&item)))
            .serve_at(NOTIFICATIONS_PATH, Notifications(Arc::clone(&shown)))
            .name(WATCHER)
            .name(NOTIFICATIONS);
        Self { bus: block_on(bus.build()).unwrap(), item, shown }
    }

    /// Waits until the tray item has this title.
    #[track_caller]
    pub(crate) fn says(&self, title: &str) {
        let (item, of) = (self.item(), ("org.kde.StatusNotifierItem", "Title"));
        eventually(&format!("the tray says {title:?}"), || {
            super::property::<String>(&self.bus, &item, "/StatusNotifierItem", of)
                .filter(|it| it == title)
        });
    }

    /// Chooses from the item's menu, once the entry is enabled.
    #[track_caller]
    pub(crate) fn choose(&self, label: &str) {
        let item = self.item();
        eventually(&format!("{label:?} is chosen"), || {
            let click = (self.enabled_entry(label)?, "clicked", Variant::from(0), 0_u32);
            let call = self.bus.call_method(Some(&*item), "/MenuBar", MENU, "Event", &click);
            // An app that quits may not get to answer.
            Some(block_on(call).is_ok() || label == "Quit").filter(|done| *done)
        });
    }

    pub(crate) fn notifications(&self) -> Vec<Notification> {
        self.shown.lock().clone()
    }

    #[track_caller]
    pub(crate) fn await_notification(&self, text: &str) -> Notification {
        eventually(&format!("a notification has {text:?}"), || {
            self.notifications().into_iter().find(|it| it.body.contains(text))
        })
    }

    pub(crate) fn click(&self, notification: &Notification) {
        let (to, action) = (None::<&str>, (notification.id, "default"));
        let signal =
            self.bus.emit_signal(to, NOTIFICATIONS_PATH, NOTIFICATIONS, "ActionInvoked", &action);
        block_on(signal).unwrap();
    }

    #[track_caller]
    fn item(&self) -> String {
        eventually("there is a tray item", || self.item.lock().clone())
    }

    fn enabled_entry(&self, label: &str) -> Option<i32> {
        let (item, all) = (self.item(), (Vec::<i32>::new(), Vec::<String>::new()));
        let call = self.bus.call_method(Some(&*item), "/MenuBar", MENU, "GetGroupProperties", &all);
        let entries: Vec<(i32, Properties)> = block_on(call).ok()?.body().deserialize().ok()?;
        let has = |entry: &Properties, name: &str, value: Variant<'_>| {
            entry.get(name).is_some_and(|it| **it == value)
        };
        let (id, entry) = entries.iter().find(|(_, entry)| has(entry, "label", label.into()))?;
        (!has(entry, "enabled", false.into())).then_some(*id)
    }
}

struct Watcher(Arc<Mutex<Option<String>>>);

#[interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, item: String) {
        *self.0.lock() = Some(item);
    }
}

struct Notifications(Arc<Mutex<Vec<Notification>>>);

#[interface(name = "org.freedesktop.Notifications")]
impl Notifications {
    fn get_capabilities(&self) -> Vec<&str> {
        vec!["actions", "body", "body-markup"]
    }

    #[expect(clippy::too_many_arguments, reason = "the specification's")]
    fn notify(
        &self,
        _app: &str,
        _replaces: u32,
        _icon: &str,
        heading: String,
        body: String,
        actions: Vec<String>,
        _hints: Properties,
        _timeout: i32,
    ) -> u32 {
        let mut shown = self.0.lock();
        let id = shown.len() as u32 + 1;
        shown.push(Notification { id, heading, body, has_action: !actions.is_empty() });
        id
    }
}
