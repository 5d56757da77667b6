//! The process that sessions share. It lives while a session is connected or the server runs.

use std::{
    collections::{BTreeMap, BTreeSet},
    future::pending,
    path::Path,
    time::Duration,
};

use agents_api::{Failure, Home, Result};
use tokio::{
    net::{UnixListener, UnixStream},
    signal::unix::{SignalKind, signal},
    sync::mpsc::{UnboundedSender, unbounded_channel},
    time::{Instant, sleep},
};

use super::{
    catalog::Catalog,
    lines::{self, Lines},
    link::{FromHost, Hello, ToHost},
    switchboard::{Route, SessionId, Switchboard},
    upstream::{Report, Upstream},
};

/// How often it looks whether a running server is still wanted.
const TICK: Duration = Duration::from_millis(500);

/// What a session said, or `None` once it has gone.
type Heard = (SessionId, Option<ToHost>);

struct Host {
    home: Home,
    sessions: BTreeMap<SessionId, Session>,
    last_session: SessionId,
    /// The sessions that wait for a catalog.
    waiting: BTreeSet<SessionId>,
    catalog: Option<Catalog>,
    switchboard: Switchboard,
    running: Option<Running>,
}

struct Session {
    sender: UnboundedSender<FromHost>,
    hello: Option<Box<Hello>>,
}

struct Running {
    upstream: Upstream,
    /// The session that has it to itself, if one does.
    owner: Option<SessionId>,
    idle: Option<Duration>,
    last_used: Instant,
}

pub(super) async fn serve(home: Home, listener: UnixListener, socket: &Path) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let (hear, mut heard) = unbounded_channel();
    let mut host = Host::new(home);
    // The session that started it has connected already.
    host.admit(listener.accept().await?.0, &hear);
    while !host.sessions.is_empty() || host.running.is_some() {
        let is_running = host.running.is_some();
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => host.admit(stream, &hear),
                // Out of descriptors, which is no reason to drop the sessions that it has.
                Err(_) => sleep(TICK).await,
            },
            Some((session, said)) = heard.recv() => host.handle_session(session, said),
            report = next_report(&mut host.running) => host.handle_report(report),
            () = sleep(TICK), if is_running => {}
            _ = terminate.recv() => break,
        }
        // Without its socket, no session can come again.
        if host.is_idle() || (host.sessions.is_empty() && !socket.exists()) {
            host.stop().await;
        }
    }
    host.stop().await;
    Ok(())
}

impl Host {
    fn new(home: Home) -> Self {
        Self {
            home,
            sessions: BTreeMap::new(),
            last_session: 0,
            waiting: BTreeSet::new(),
            catalog: None,
            switchboard: Switchboard::default(),
            running: None,
        }
    }

    fn admit(&mut self, stream: UnixStream, hear: &UnboundedSender<Heard>) {
        if !stream.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::getuid().as_raw()) {
            return;
        }
        self.last_session += 1;
        let (session, hear) = (self.last_session, hear.clone());
        let ((reader, writer), (sender, queue)) = (stream.into_split(), unbounded_channel());
        self.sessions.insert(session, Session { sender, hello: None });
        tokio::spawn(lines::write(writer, queue));
        tokio::spawn(async move {
            let mut lines = Lines::unbounded(reader);
            while let Some(said) = lines.next_value().await {
                let _ = hear.send((session, Some(said)));
            }
            let _ = hear.send((session, None));
        });
    }

    fn handle_session(&mut self, session: SessionId, said: Option<ToHost>) {
        self.note_use();
        match said {
            Some(ToHost::Hello(hello)) => {
                self.sessions.entry(session).and_modify(|it| it.hello = Some(hello));
                self.tell(session, FromHost::Welcome);
                self.offer_catalog(session);
            }
            Some(ToHost::Describe) if self.catalog.is_some() => self.offer_catalog(session),
            Some(ToHost::Describe) => {
                self.waiting.insert(session);
                self.start(session);
            }
            Some(ToHost::Message(message)) => {
                if let (Some(_), Some(_)) = message.heading() {
                    self.start(session);
                }
                if let Some(message) = self.switchboard.handle_session(session, message) {
                    self.deliver(Route::Server(message));
                }
            }
            None => {
                self.sessions.remove(&session);
                self.waiting.remove(&session);
                for cancellation in self.switchboard.handle_departure(session) {
                    self.deliver(Route::Server(cancellation));
                }
            }
        }
    }

    fn handle_report(&mut self, report: Report) {
        self.note_use();
        match report {
            Report::Catalog(catalog) => {
                self.catalog = Some(catalog);
                self.waiting.clear();
                self.sessions.keys().for_each(|&session| self.offer_catalog(session));
            }
            Report::Message(message) => {
                let owner = self.running.as_ref().and_then(|running| running.owner);
                if let Some(route) = self.switchboard.handle_server(message, owner) {
                    self.deliver(route);
                }
            }
            Report::Failed(failure) => {
                self.running = None;
                self.fail_all(&failure);
            }
        }
    }

    /// Starts the server for a session, unless it runs.
    fn start(&mut self, session: SessionId) {
        let hello = self.sessions.get(&session).and_then(|session| session.hello.as_deref());
        if let (None, Some(hello)) = (&self.running, hello) {
            self.running = Some(Running {
                upstream: Upstream::start(self.home.clone(), hello.clone()),
                owner: (!hello.definition.is_shared).then_some(session),
                idle: hello.definition.idle,
                last_used: Instant::now(),
            });
        }
    }

    /// Sessions wait meanwhile, so that the next process never meets this one's files and ports.
    async fn stop(&mut self) {
        if let Some(running) = self.running.take() {
            running.upstream.stop().await;
            self.fail_all(&Failure::new("the server was stopped", "the next call starts it again"));
        }
    }

    fn fail_all(&mut self, failure: &Failure) {
        for route in self.switchboard.handle_end(failure) {
            self.deliver(route);
        }
        for session in std::mem::take(&mut self.waiting) {
            self.tell(session, FromHost::Failed(failure.clone()));
        }
    }

    fn is_in_use(&self) -> bool {
        self.switchboard.is_busy() || !self.waiting.is_empty()
    }

    /// Idle time counts from the event that ends the last call.
    fn note_use(&mut self) {
        if let (true, Some(running)) = (self.is_in_use(), &mut self.running) {
            running.last_used = Instant::now();
        }
    }

    fn is_idle(&self) -> bool {
        let is_due = |it: &Running| it.idle.is_some_and(|idle| it.last_used.elapsed() >= idle);
        !self.is_in_use() && self.running.as_ref().is_some_and(is_due)
    }

    fn offer_catalog(&self, session: SessionId) {
        if let Some(catalog) = &self.catalog {
            self.tell(session, FromHost::Catalog(catalog.clone()));
        }
    }

    fn deliver(&self, route: Route) {
        match (route, &self.running) {
            (Route::Session(session, message), _) => self.tell(session, FromHost::Message(message)),
            (Route::Server(message), Some(running)) => running.upstream.send(message),
            (Route::Server(_), None) => {}
        }
    }

    /// A session hears nothing before its welcome.
    fn tell(&self, session: SessionId, news: FromHost) {
        if let Some(Session { sender, hello: Some(_) }) = self.sessions.get(&session) {
            let _ = sender.send(news);
        }
    }
}

async fn next_report(running: &mut Option<Running>) -> Report {
    match running {
        Some(running) => running.upstream.report().await,
        None => pending().await,
    }
}
