//! The desktop apps that wait for notices. Each notice goes to one of them.

use agents_api::notice::Notice;
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

#[derive(Default)]
pub(crate) struct Collectors {
    waiting: Mutex<Vec<oneshot::Sender<Vec<Notice>>>>,
    arrived: Notify,
}

impl Collectors {
    /// Waits as one of them.
    pub(crate) async fn collect(&self) -> Vec<Notice> {
        let (collector, notices) = oneshot::channel();
        self.waiting.lock().retain(|it| !it.is_closed());
        self.waiting.lock().push(collector);
        self.arrived.notify_one();
        notices.await.unwrap_or_default()
    }

    pub(super) async fn await_any(&self) {
        while self.waiting.lock().iter().all(oneshot::Sender::is_closed) {
            self.arrived.notified().await;
        }
    }

    /// Returns the notices if nobody takes them.
    pub(super) fn offer(&self, mut notices: Vec<Notice>) -> Vec<Notice> {
        let mut waiting = self.waiting.lock();
        while !notices.is_empty()
            && let Some(collector) = waiting.pop()
        {
            notices = collector.send(notices).err().unwrap_or_default();
        }
        notices
    }
}
