//! Standard input and output, one request at a time.
//!
//! Left to itself, rmcp runs requests concurrently, and gives up on them five seconds after its input
//! ends. Holding each message back until the request before it is answered keeps calls in order.

use std::io;

use rmcp::{
    RoleServer,
    model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage},
    transport::{
        Transport,
        async_rw::AsyncRwTransport,
        io::{StdioReader, StdioWriter, stdio_pipes},
    },
};
use tokio::sync::watch;

pub(crate) struct InTurn {
    lines: AsyncRwTransport<RoleServer, StdioReader, StdioWriter>,
    owed: watch::Sender<Owed>,
}

#[derive(Default)]
struct Owed {
    /// Whether a request is being worked on.
    answer: bool,
    /// Messages that are not written yet. Reading does not wait for these, or a client that sends
    /// everything before it reads anything would block both sides.
    writes: usize,
}

impl InTurn {
    pub(crate) fn stdio() -> Self {
        let (input, output) = stdio_pipes();
        Self { lines: AsyncRwTransport::new(input, output), owed: watch::Sender::default() }
    }
}

impl Transport<RoleServer> for InTurn {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.owed.send_modify(|owed| {
            owed.answer &=
                !matches!(message, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_));
            owed.writes += 1;
        });
        let (writing, owed) = (self.lines.send(message), self.owed.clone());
        async move {
            let written = writing.await;
            owed.send_modify(|owed| owed.writes -= 1);
            written
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let mut owed = self.owed.subscribe();
        owed.wait_for(|owed| !owed.answer).await.ok()?;
        loop {
            match self.lines.receive().await {
                // This server asks nothing, and a stray answer would end rmcp's handshake.
                Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => {}
                Some(message) => {
                    let is_request = matches!(message, JsonRpcMessage::Request(_));
                    self.owed.send_modify(|owed| owed.answer = is_request);
                    return Some(message);
                }
                None => {
                    owed.wait_for(|owed| owed.writes == 0).await.ok()?;
                    return None;
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.lines.close().await
    }
}
