//! One window. It is read through AT-SPI, and worked by the X server's own pointer and keyboard.

use agents_harness::eventually;

use super::{
    Desktop,
    accessible::{self, Accessible, Role},
};

const CONTROLS: &[Role] = &[Role::Button, Role::Link, Role::CheckBox, Role::RadioButton];
const FIELDS: &[Role] = &[Role::Entry, Role::Password];

pub(crate) struct Window<'a> {
    desktop: &'a Desktop,
    frame: Accessible<'a>,
}

impl<'a> Window<'a> {
    pub(super) fn find(desktop: &'a Desktop, title: &str) -> Option<Self> {
        let frame = accessible::windows(&desktop.bus)?.into_iter().find(|it| it.name() == title)?;
        Some(Self { desktop, frame })
    }

    pub(crate) fn text(&self) -> String {
        Vec::from_iter(self.frame.tree().iter().map(Accessible::words)).join("\n")
    }

    /// Waits until it has `wanted`, and returns all of its text.
    #[track_caller]
    pub(crate) fn shows(&self, wanted: &str) -> String {
        eventually(&format!("it shows {wanted:?}"), || {
            Some(self.text()).filter(|text| text.contains(wanted))
        })
    }

    pub(crate) fn takes_a_secret(&self) -> bool {
        self.frame.tree().iter().any(|it| it.is(&[Role::Password]))
    }

    /// Clicks the control whose name starts with `name`, once that is enabled.
    #[track_caller]
    pub(crate) fn click(&self, name: &str) {
        self.point_at(name, named(name, CONTROLS));
        self.xdotool(&["click", "1"]);
    }

    /// Clicks the row of a list that has `text`.
    #[track_caller]
    pub(crate) fn open_row(&self, text: &str) {
        let has_text = |row: &Accessible| row.tree().iter().any(|it| it.words().contains(text));
        self.point_at(text, |it| it.is(&[Role::Row]) && has_text(it));
        self.xdotool(&["click", "1"]);
    }

    /// Moves the keyboard's focus to a control, once that is enabled.
    #[track_caller]
    pub(crate) fn tab_to(&self, name: &str) {
        let control = self.point_at(name, named(name, CONTROLS));
        eventually(&format!("{name:?} has the focus"), || {
            let focus = || self.frame.tree().iter().rposition(Accessible::is_focused);
            let before = focus();
            self.press("Tab");
            eventually("the focus moves", || (focus() != before).then_some(()));
            control.is_focused().then_some(())
        });
    }

    /// Replaces what a field has.
    #[track_caller]
    pub(crate) fn fill(&self, name: &str, text: &str) {
        let field = self.point_at(name, named(name, FIELDS));
        self.xdotool(&["click", "1"]);
        eventually(&format!("{name:?} has the focus"), || field.is_focused().then_some(()));
        self.press("ctrl+a");
        self.xdotool(&["type", "--", text]);
        // A click would overtake the keys that WebKit still has in its queue.
        eventually("all is typed", || {
            [text, &"•".repeat(text.len())].contains(&&*field.text()).then_some(())
        });
    }

    pub(crate) fn press(&self, key: &str) {
        self.xdotool(&["key", key]);
    }

    /// Has the window manager ask the window that is in front to close.
    pub(crate) fn ask_to_close(&self) {
        self.press("alt+F4");
    }

    /// Takes the focus away and gives it back, as a visit to a terminal would.
    pub(crate) fn leave_and_return(&self) {
        let id = self.xdotool(&["getactivewindow"]);
        self.xdotool(&["windowminimize", "--sync", id.trim()]);
        self.xdotool(&["windowactivate", "--sync", id.trim()]);
    }

    #[track_caller]
    pub(crate) fn closes(self) {
        eventually("the window closes", || (!self.frame.is_open()).then_some(()));
    }

    /// Saves a picture of the screen, if `SCREENSHOTS` names a folder. That takes ImageMagick.
    pub(crate) fn photograph(&self, name: &str) {
        if let Ok(folder) = std::env::var("SCREENSHOTS") {
            let file = format!("{folder}/desktop-{name}.png");
            self.desktop.run("import", &["-pause", "1", "-window", "root", &file]);
        }
    }

    #[track_caller]
    fn point_at(&self, name: &str, is_it: impl Fn(&Accessible) -> bool) -> Accessible<'a> {
        eventually(&format!("the pointer is on {name:?}"), || {
            let target = self.frame.tree().into_iter().find(&is_it).filter(|it| it.is_enabled())?;
            let (x, y) = target.centre()?;
            self.xdotool(&["mousemove", &x.to_string(), &y.to_string()]);
            (target.centre()? == (x, y)).then_some(target)
        })
    }

    #[track_caller]
    fn xdotool(&self, args: &[&str]) -> String {
        self.desktop.run("xdotool", args)
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let text = self.text();
            eprintln!("a window had: {}", Vec::from_iter(text.split_whitespace()).join(" "));
            self.photograph(std::thread::current().name().unwrap_or("failure"));
        }
    }
}

fn named(name: &str, roles: &[Role]) -> impl Fn(&Accessible) -> bool {
    move |it| it.name().starts_with(name) && it.is(roles)
}
