//! What a person is shown before they sign. It is made from the very value that is signed, and no
//! pattern that takes one apart has a `..`, so a new field cannot be signed unseen.

mod edition;
mod request;
mod secret;
mod spec;
mod wording;

use agents_shared::text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::edition::Changes;
use crate::phrase;

/// In all of it, characters that a person would not see are written as escapes.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Form {
    /// Texts that someone else wrote, of any length. They must be set apart from the fields, and
    /// must not push those off the screen.
    pub texts: Vec<Field>,
    /// The rest, each on one line.
    pub fields: Vec<Field>,
}

/// One part of a form.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Field {
    /// What it is.
    pub name: String,
    /// What it says.
    pub value: String,
    /// Whether it gives up a protection.
    pub grave: bool,
}

impl Form {
    fn add_text(&mut self, name: &str, value: &str) {
        let name = text::line(&text::exact(name));
        self.texts.push(Field { name, value: text::exact(value), grave: false });
    }

    /// Its size goes among the fields, where no scrolling can hide it.
    fn add_measured_text(&mut self, name: &str, value: &str) {
        self.add_text(name, value);
        let lines = phrase::count(value.lines().count(), "line", "lines");
        self.add_fields([(name, format!("{lines}, {} bytes, shown above", value.len()))]);
    }

    /// One with an empty value is left out.
    fn add_fields<'a>(&mut self, fields: impl IntoIterator<Item = (&'a str, String)>) {
        let field = |(name, value): (&str, String)| Field {
            name: name.into(),
            value: text::line(&text::exact(&value)),
            grave: false,
        };
        self.fields.extend(fields.into_iter().filter(|(_, value)| !value.is_empty()).map(field));
    }

    fn mark_grave(&mut self, name: &str, grave: bool) {
        self.fields.iter_mut().filter(|it| it.name == name).for_each(|it| it.grave = grave);
    }
}
