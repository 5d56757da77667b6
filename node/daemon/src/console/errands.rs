//! Runs a browser's errand, and streams its updates as lines of JSON.

use std::cell::Cell;

use agents_api::{
    Failure, Home, Result,
    errand::{Order, Run, Screen, Update},
};
use axum::body::Body;
use tokio::sync::mpsc;

/// Updates that may wait for a slow page before the errand does.
const BACKLOG: usize = 8;

struct Page {
    updates: mpsc::Sender<Update>,
    yes: bool,
    /// What it was asked and could not answer.
    question: Cell<Option<String>>,
}

pub(super) fn start(run: Run, home: Home, Order { errand, yes }: Order) -> Body {
    let (updates, mut told) = mpsc::channel(BACKLOG);
    std::thread::spawn(move || {
        let page = Page { updates, yes, question: Cell::default() };
        if errand.signs() {
            // Later the page has it from the pulse.
            let prefix = if home.identity().exists() { String::new() } else { home.prefix() };
            return page.tell(Update::Command { text: prefix + &errand.command() });
        }
        page.tell(match (run(home, &errand, &page), page.question.take()) {
            (Ok(()), _) => Update::Done,
            (Err(_), Some(text)) => Update::Question { text },
            (Err(failure), None) => Update::Failed(failure),
        });
    });
    let line = |update| Ok::<_, !>([crate::ops::encode(&update), vec![b'\n']].concat());
    Body::from_stream(futures_util::stream::poll_fn(move |task| {
        told.poll_recv(task).map(|update| update.map(line))
    }))
}

impl Screen for Page {
    fn tell(&self, update: Update) {
        let _ = self.updates.blocking_send(update);
    }

    fn is_gone(&self) -> bool {
        self.updates.is_closed()
    }

    fn confirm(&self, question: &str) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        self.question.set(Some(question.into()));
        Err(Failure::new("not confirmed", "nothing was changed"))
    }
}
