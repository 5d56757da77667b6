//! Messages that are in a reply which has yet to be written. They count as read only once it is.

use std::sync::Arc;

use agents_api::{Client, message::Acknowledge};
use agents_shared::RecordId;
use parking_lot::Mutex;

/// Passes messages from the tool that took them to the transport.
#[derive(Default, Clone)]
pub(crate) struct Handover(Arc<Mutex<Option<Taken>>>);

/// Messages with the connection that took them. Dropping it puts them back.
pub(crate) struct Taken(Client, Vec<RecordId>);

impl Handover {
    pub(crate) fn hold(&self, client: Client, ids: Vec<RecordId>) {
        *self.0.lock() = (!ids.is_empty()).then_some(Taken(client, ids));
    }

    pub(crate) fn take(&self) -> Option<Taken> {
        self.0.lock().take()
    }
}

impl Taken {
    pub(crate) fn acknowledge(mut self) {
        // If this fails they come again, which is the lesser harm.
        let _ = self.0.call(&Acknowledge { ids: self.1 });
    }
}
