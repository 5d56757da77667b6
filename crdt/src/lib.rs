//! What the log's bodies mean: events, how they merge, and the view that they fold into.
//!
//! Data flows one way: command, event, log, view, query. A [`Ledger`] is where a node enters that
//! flow, and nothing but its fold over the log writes the view. Queries are methods of a [`Reader`],
//! and commands of a [`Desk`]; each kind of record adds its own. No sockets or processes are used here.

/// Declares a closed set of lower-case words, as they are typed, stored and shown.
macro_rules! words {
    ($(#[$attribute:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[derive(strum::EnumString, strum::Display, strum::VariantNames, strum::VariantArray)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase", ascii_case_insensitive)]
        #[allow(missing_docs, reason = "the words speak for themselves, and a tool's schema stays short")]
        $(#[$attribute])*
        pub enum $name { $($variants)* }
    };
}

pub mod config;
pub mod conflict;
mod desk;
pub mod document;
mod event;
pub mod history;
mod invalid;
pub mod job;
pub mod knowledge;
mod ledger;
pub mod links;
pub mod machine;
pub mod message;
mod patch;
pub mod project;
mod reader;
pub mod record;
mod salvage;
pub mod secret;
pub mod span;
pub mod task;
pub mod team;
pub mod view;
mod window;

pub use desk::{Desk, Target};
pub use event::{Event, Unusable};
pub use invalid::Invalid;
pub use ledger::{Error, Ledger};
pub use reader::Reader;
pub use window::{Span, Window};
