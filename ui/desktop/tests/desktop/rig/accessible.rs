//! The screen as a screen reader has it, through AT-SPI. Whatever has just gone gives nothing.

use serde::{Serialize, de::DeserializeOwned};
use zbus::{Connection, OwnedObjectPath, Type, block_on};

/// Bits of the first word of a state set.
const FOCUSED: u32 = 1 << 12;
const SENSITIVE: u32 = 1 << 24;
const SCREEN_COORDINATES: u32 = 0;

#[derive(Clone, Copy)]
pub(super) enum Role {
    CheckBox = 7,
    Password = 40,
    Button = 43,
    RadioButton = 44,
    Entry = 79,
    Link = 88,
    Row = 90,
}

#[derive(Clone)]
pub(super) struct Accessible<'a> {
    bus: &'a Connection,
    owner: String,
    path: String,
}

/// Those of all programs.
pub(super) fn windows(bus: &Connection) -> Option<Vec<Accessible<'_>>> {
    let (owner, path) = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root");
    let programs = Accessible { bus, owner: owner.into(), path: path.into() }.children()?;
    Some(programs.iter().filter_map(Accessible::children).flatten().collect())
}

impl Accessible<'_> {
    /// Itself and all that is in it, in the order of reading.
    pub(super) fn tree(&self) -> Vec<Self> {
        let within = self.children().into_iter().flatten().flat_map(|child| child.tree());
        [self.clone()].into_iter().chain(within).collect()
    }

    pub(super) fn name(&self) -> String {
        self.property("Name").unwrap_or_default()
    }

    pub(super) fn is(&self, roles: &[Role]) -> bool {
        let role = self.call("Accessible", "GetRole", &());
        roles.iter().any(|it| role == Some(*it as u32))
    }

    /// Its own, without the marks that stand for its children.
    pub(super) fn text(&self) -> String {
        let interfaces: Vec<String> =
            self.call("Accessible", "GetInterfaces", &()).unwrap_or_default();
        let has_text = interfaces.iter().any(|it| it == "org.a11y.atspi.Text");
        let text: Option<String> =
            has_text.then(|| self.call("Text", "GetText", &(0, -1))).flatten();
        text.unwrap_or_default().replace('\u{fffc}', "")
    }

    pub(super) fn words(&self) -> String {
        format!("{} {}", self.name(), self.text())
    }

    pub(super) fn is_enabled(&self) -> bool {
        self.has_state(SENSITIVE)
    }

    pub(super) fn is_focused(&self) -> bool {
        self.has_state(FOCUSED)
    }

    pub(super) fn centre(&self) -> Option<(i32, i32)> {
        let (x, y, width, height): (i32, i32, i32, i32) =
            self.call("Component", "GetExtents", &SCREEN_COORDINATES)?;
        (width > 0).then_some((x + width / 2, y + height / 2))
    }

    /// Whether this window is still open.
    pub(super) fn is_open(&self) -> bool {
        let is_self = |it: &Self| (&it.owner, &it.path) == (&self.owner, &self.path);
        windows(self.bus).is_some_and(|windows| windows.iter().any(is_self))
    }

    fn has_state(&self, bit: u32) -> bool {
        self.call("Accessible", "GetState", &()).is_some_and(|set: Vec<u32>| set[0] & bit != 0)
    }

    /// One at a time, since `GetChildren` leaves out a page, which is in another process.
    fn children(&self) -> Option<Vec<Self>> {
        let child = |index: i32| {
            let (owner, path): (String, OwnedObjectPath) =
                self.call("Accessible", "GetChildAtIndex", &index)?;
            Some(Self { bus: self.bus, owner, path: path.to_string() })
        };
        Some((0..self.property("ChildCount")?).filter_map(child).collect())
    }

    fn property<T: DeserializeOwned + Type>(&self, name: &str) -> Option<T> {
        super::property(self.bus, &self.owner, &self.path, ("org.a11y.atspi.Accessible", name))
    }

    fn call<R: DeserializeOwned + Type>(
        &self,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + Type),
    ) -> Option<R> {
        let (owner, interface) = (Some(&*self.owner), format!("org.a11y.atspi.{interface}"));
        let call = self.bus.call_method(owner, &*self.path, Some(&*interface), method, arguments);
        block_on(call).ok()?.body().deserialize().ok()
    }
}
