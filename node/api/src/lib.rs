//! Every operation of a node as a typed request and reply, and the client that sends them.
//!
//! On the daemon's Unix socket a request is one line of JSON, `{"op": NAME, "args": {...}}` with an
//! optional `origin`, and is answered by one line, `{"Ok": ...}` or `{"Err": {"message": ..., "hint": ...}}`.

mod catalog;
mod client;
pub mod config;
pub mod console;
pub mod delivery;
pub mod errand;
mod failure;
pub mod form;
mod home;
pub mod job;
pub mod knowledge;
mod launched;
pub mod log;
pub mod message;
pub mod node;
pub mod notice;
mod origin;
pub mod phrase;
pub mod project;
pub mod record;
pub mod request;
pub mod roster;
mod scratch;
pub mod search;
pub mod sync;
pub mod task;
pub mod team;
pub mod vault;

use std::borrow::Cow;

pub use catalog::Catalog;
pub use client::Client;
pub use failure::{Failure, Hint, Result};
pub use home::Home;
pub use launched::Launched;
pub use origin::{Caller, Origin};
pub use scratch::Scratch;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Bytes in one request.
pub const REQUEST_LIMIT: u64 = 16 << 20;

/// A request. This one definition is what every interface is built from.
pub trait Operation: Serialize + DeserializeOwned {
    /// Its name on the socket.
    const NAME: &'static str;
    /// The interfaces that may use it. One that is not listed is refused.
    const CALLERS: &'static [Caller];
    /// What it returns.
    type Reply: Serialize + DeserializeOwned;
}

/// A request on the socket.
#[derive(Serialize, Deserialize)]
pub struct Request<'a, A> {
    /// An [`Operation::NAME`].
    pub op: &'a str,
    /// The operation.
    pub args: A,
    /// Who asks, and from where.
    #[serde(default)]
    pub origin: Cow<'a, Origin>,
}

/// How each module adds to a [`Catalog`].
const MODULES: &[fn(&mut Catalog)] = &[
    config::register,
    console::register,
    delivery::register,
    job::register,
    knowledge::register,
    log::register,
    message::register,
    node::register,
    notice::register,
    project::register,
    record::register,
    request::register,
    roster::register,
    search::register,
    sync::register,
    task::register,
    team::register,
    vault::register,
];

macro_rules! operations {
    ($($name:literal: $request:ty => $reply:ty, for $($caller:ident),*;)*) => {
        $(impl $crate::Operation for $request {
            const NAME: &'static str = $name;
            const CALLERS: &'static [$crate::Caller] = &[$($crate::Caller::$caller),*];
            type Reply = $reply;
        })*

        pub(crate) fn register(_catalog: &mut $crate::Catalog) {
            $($($crate::operations!(@register $caller, _catalog, $request);)*)*
        }
    };
    (@register Console, $catalog:ident, $request:ty) => { $catalog.add::<$request>() };
    (@register $other:ident, $catalog:ident, $request:ty) => {};
}
use operations;
