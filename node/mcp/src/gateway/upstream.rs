//! One run of the real server, from opening its secrets to its end. All that comes out is masked.

use std::sync::Arc;

use agents_api::{Failure, Home, Result};
use tokio::{
    sync::{
        mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
        oneshot,
    },
    task::{JoinHandle, spawn_blocking},
};

use super::{
    catalog::Catalog, conversation::Conversation, definition::Transport, link::Hello, log::Log,
    message::Message, process, remote, secrets::Secrets,
};

pub(super) enum Report {
    /// Comes after the start, and after each change.
    Catalog(Catalog),
    Message(Message),
    /// The last: the server did not start, or has gone.
    Failed(Failure),
}

pub(super) struct Upstream {
    inbox: UnboundedSender<Message>,
    reports: UnboundedReceiver<Report>,
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

/// One end of the way to a server. Its transport stops the server once the other end is dropped.
pub(super) struct Wire {
    pub(super) sender: UnboundedSender<Message>,
    pub(super) receiver: UnboundedReceiver<Message>,
}

impl Upstream {
    pub(super) fn start(home: Home, hello: Hello) -> Self {
        let ((inbox, queued), (report, reports)) = (unbounded_channel(), unbounded_channel());
        let (stop, stopped) = oneshot::channel();
        let task = tokio::spawn(async move {
            if let Err(mut failure) = run(&home, &hello, queued, &report, stopped).await {
                failure.message =
                    format!("server `{}`: {}", hello.definition.name, failure.message);
                let _ = report.send(Report::Failed(failure));
            }
        });
        Self { inbox, reports, stop, task }
    }

    /// The message waits until the server is ready for it.
    pub(super) fn send(&self, message: Message) {
        let _ = self.inbox.send(message);
    }

    pub(super) async fn report(&mut self) -> Report {
        let lost = || Failure::new("the gateway lost its server", "the next call starts it again");
        self.reports.recv().await.unwrap_or_else(|| Report::Failed(lost()))
    }

    /// Returns when the server has gone.
    pub(super) async fn stop(self) {
        drop(self.stop);
        let _ = self.task.await;
    }
}

impl Wire {
    fn pair() -> (Self, Self) {
        let ((there, from_here), (back, from_there)) = (unbounded_channel(), unbounded_channel());
        (Self { sender: there, receiver: from_there }, Self { sender: back, receiver: from_here })
    }
}

async fn run(
    home: &Home,
    hello: &Hello,
    queued: UnboundedReceiver<Message>,
    report: &UnboundedSender<Report>,
    mut stopped: oneshot::Receiver<()>,
) -> Result<()> {
    let definition = &hello.definition;
    let opening = spawn_blocking({
        let (home, definition) = (home.clone(), definition.clone());
        move || Secrets::open(&home, &definition, &definition.secrets)
    });
    let secrets = tokio::select! {
        opened = opening => Arc::new(opened??),
        _ = &mut stopped => return Ok(()),
    };
    let log = Arc::new(Log::new(definition.log(home), secrets.clone())?);
    let (near, far) = Wire::pair();
    let carrying = async {
        match &definition.transport {
            Transport::Process(program) => process::carry(program, &secrets, &log, far).await,
            Transport::Remote(endpoint) => remote::carry(endpoint, &secrets, far).await,
        }
    };
    let cache = definition.cache(home);
    let conversation = Conversation { secrets: &secrets, log: &log, cache: &cache, report };
    let talking = async {
        tokio::select! {
            talked = conversation.hold(near, &hello.capabilities, queued) => talked,
            _ = stopped => Ok(()),
        }
    };
    let (carried, talked) = tokio::join!(carrying, talking);
    carried.and(talked).map_err(|failure| {
        log.write(&failure.message);
        let hint = failure.hint.unwrap_or_else(|| "check its definition".into());
        let hint = format!("{hint}; its log is {}", definition.log(home).display());
        Failure::new(secrets.mask(&failure.message), hint)
    })
}
