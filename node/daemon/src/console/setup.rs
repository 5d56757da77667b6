//! The first-run page. There is no daemon yet, so the process that asks for it serves it.

use std::{sync::Arc, time::Duration};

use agents_api::{
    Client, Failure, Home, Operation, Result,
    console::{Greet, Greeting, Link, Open},
    errand::Run,
};
use serde_json::value::RawValue;
use tokio::{
    sync::Notify,
    task::{JoinSet, block_in_place},
};

use super::{
    door::{Admissions, Door},
    http::{Backend, Site},
};
use crate::ops;

/// How long the last greeting is given to reach the page.
const FAREWELL: Duration = Duration::from_secs(1);

/// The page is served until this is dropped.
pub struct Setup {
    /// The way in.
    pub link: Link,
    moved: Arc<Notify>,
    _server: JoinSet<()>,
}

struct Greeter {
    home: Home,
    moved: Arc<Notify>,
}

impl Setup {
    /// Serves the page for a home that is not enabled. Port 0 stands for any.
    pub async fn open(home: Home, errands: Run, port: u16) -> Result<Self> {
        let (door, listener) = Door::open(Admissions::new(port), None).await?;
        let (link, moved) = (door.link(), Arc::<Notify>::default());
        let backend = Greeter { home: home.clone(), moved: moved.clone() };
        let site = Site { door, home, errands, backend };
        Ok(Self { link, moved, _server: JoinSet::from_iter([site.serve(listener)]) })
    }

    /// Returns once the home is enabled, by whatever means, and the page has been sent to its daemon.
    pub async fn finish(self) {
        self.moved.notified().await;
        tokio::time::sleep(FAREWELL).await;
    }
}

impl Backend for Greeter {
    async fn perform(&self, op: &str, _: &RawValue) -> Result<Vec<u8>> {
        if op != Greet::NAME {
            return Err(Failure::new("this machine is not set up", "finish setting it up first"));
        }
        Ok(ops::encode(&Result::Ok(block_in_place(|| self.greet())?)))
    }
}

impl Greeter {
    fn greet(&self) -> Result<Greeting> {
        if !self.home.identity().exists() {
            let host = rustix::system::uname().nodename().to_string_lossy().to_lowercase();
            let name = host.split('.').next().filter(|name| agents_crdt::machine::is_name(name));
            return Ok(Greeting::Fresh { name: name.unwrap_or("laptop").into() });
        }
        let Link { url } = Client::start(&self.home)?.call(&Open::default())?;
        self.moved.notify_one();
        Ok(Greeting::Moved { url })
    }
}
