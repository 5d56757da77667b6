//! Standard input and output, one request at a time.
//!
//! Left to itself, rmcp runs requests concurrently, and gives up on them five seconds after its input
//! ends. Holding each message back until the request before it is answered keeps calls in order.

use std::io;

use rmcp::{
    RoleServer,
    model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, ServerJsonRpcMessage},
    transport::{
        Transport,
        async_rw::AsyncRwTransport,
        io::{StdioReader, StdioWriter, stdio_pipes},
    },
};
use tokio::sync::watch;

use crate::handover::Handover;

pub(crate) struct InTurn {
    lines: AsyncRwTransport<RoleServer, StdioReader, StdioWriter>,
    owed: watch::Sender<Owed>,
    handover: Handover,
    /// What was read while looking out for a cancellation, and waits its turn.
    next: Option<ClientJsonRpcMessage>,
}

#[derive(Default)]
struct Owed {
    /// Whether a request is being worked on.
    answer: bool,
    /// Whether the client has cancelled it, and so will pass over the answer.
    is_cancelled: bool,
    /// Messages that are not written yet. Reading does not wait for these, or a client that sends
    /// everything before it reads anything would block both sides.
    writes: usize,
}

impl InTurn {
    pub(crate) fn stdio(handover: Handover) -> Self {
        let (input, output) = stdio_pipes();
        Self {
            lines: AsyncRwTransport::new(input, output),
            owed: watch::Sender::default(),
            handover,
            next: None,
        }
    }
}

impl Transport<RoleServer> for InTurn {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let is_answer = matches!(message, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_));
        let taken = is_answer.then(|| self.handover.take()).flatten();
        let taken = taken.filter(|_| !self.owed.borrow().is_cancelled);
        self.owed.send_modify(|owed| {
            owed.answer &= !is_answer;
            owed.writes += 1;
        });
        let (writing, owed) = (self.lines.send(message), self.owed.clone());
        async move {
            let written = writing.await;
            if let (Ok(()), Some(taken)) = (&written, taken) {
                taken.acknowledge();
            }
            owed.send_modify(|owed| owed.writes -= 1);
            written
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let mut owed = self.owed.subscribe();
        while self.next.is_none() {
            match self.lines.receive().await {
                // This server asks nothing, and a stray answer would end rmcp's handshake.
                Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => {}
                Some(JsonRpcMessage::Notification(it))
                    if matches!(it.notification, ClientNotification::CancelledNotification(_)) =>
                {
                    self.owed.send_modify(|owed| owed.is_cancelled = true);
                }
                Some(message) => self.next = Some(message),
                None => {
                    owed.wait_for(|owed| !owed.answer && owed.writes == 0).await.ok()?;
                    return None;
                }
            }
        }
        owed.wait_for(|owed| !owed.answer).await.ok()?;
        let is_request = matches!(self.next, Some(JsonRpcMessage::Request(_)));
        self.owed.send_modify(|owed| (owed.answer, owed.is_cancelled) = (is_request, false));
        self.next.take()
    }

    async fn close(&mut self) -> io::Result<()> {
        self.lines.close().await
    }
}
