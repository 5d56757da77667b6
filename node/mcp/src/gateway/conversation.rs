//! The gateway as the server's one client: it shakes hands, keeps the catalog, and relays the rest.

use std::{path::Path, time::Duration};

use agents_api::{Failure, Result};
use rmcp::model::{ErrorCode, ProtocolVersion};
use serde_json::{Value, json};
use tokio::{
    sync::{
        Notify,
        mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    },
    time::timeout,
};

use super::{
    catalog::{Catalog, LISTS, List, TOOLS, is_spoken},
    log::Log,
    message::{Fields, INITIALIZE, INITIALIZED, Message, Raw},
    secrets::Secrets,
    upstream::{Report, Wire},
};

/// For the handshake, and for the tools. `npx` or `uvx` may first have to download the server.
const PATIENCE: Duration = Duration::from_secs(120);
/// For a list that sessions can as well ask the server for.
const SHORT_PATIENCE: Duration = Duration::from_secs(5);
const PAGES: usize = 100;

pub(super) struct Conversation<'a> {
    pub(super) secrets: &'a Secrets,
    pub(super) log: &'a Log,
    pub(super) cache: &'a Path,
    pub(super) report: &'a UnboundedSender<Report>,
}

/// Makes the gateway's own requests, one at a time. Their ids are text, and those of sessions numbers.
struct Asker<'a> {
    server: &'a UnboundedSender<Message>,
    answers: UnboundedReceiver<Message>,
    asked: u64,
}

impl Conversation<'_> {
    /// Returns once the transport has ended, or the server has proved unusable.
    pub(super) async fn hold(
        &self,
        wire: Wire,
        capabilities: &Value,
        mut queued: UnboundedReceiver<Message>,
    ) -> Result<()> {
        let Wire { sender: server, mut receiver } = wire;
        let ((answer, answers), changed) = (unbounded_channel(), Notify::new());
        let listening = async {
            while let Some(mut message) = receiver.recv().await {
                message.contents().for_each(|json| self.secrets.mask_json(json));
                match message.heading() {
                    (Some(Value::String(_)), None) => _ = answer.send(message),
                    (Some(id), Some("ping")) => _ = server.send(Message::answer(id, json!({}))),
                    (None, Some("notifications/message")) => {
                        self.log
                            .write(&message.param::<Value>("data").unwrap_or_default().to_string());
                    }
                    (None, Some(method)) if method.ends_with("/list_changed") => {
                        changed.notify_one()
                    }
                    _ => _ = self.report.send(Report::Message(message)),
                }
            }
        };
        let speaking = async {
            let mut asker = Asker { server: &server, answers, asked: 0 };
            let introduction = asker.shake_hands(capabilities).await?;
            let relaying = async {
                while let Some(message) = queued.recv().await {
                    let _ = server.send(message);
                }
            };
            tokio::select! {
                () = relaying => Ok(()),
                kept = self.keep_catalog(asker, introduction, &changed) => kept,
            }
        };
        tokio::select! {
            () = listening => Ok(()),
            spoken = speaking => spoken,
        }
    }

    async fn keep_catalog(
        &self,
        mut asker: Asker<'_>,
        introduction: Fields,
        changed: &Notify,
    ) -> Result<()> {
        let mut catalog = Catalog { introduction, lists: Default::default() };
        loop {
            for list in &LISTS {
                if !catalog.declares(list.capability) {
                    continue;
                }
                let patience = if *list == TOOLS { PATIENCE } else { SHORT_PATIENCE };
                match within(patience, list.method, asker.list(list)).await {
                    Ok(items) => _ = catalog.lists.insert(list.method.into(), items),
                    Err(_) if *list != TOOLS => _ = catalog.lists.remove(list.method),
                    // Calls are under way by now, and the earlier tools will do.
                    Err(failure) if catalog.lists.contains_key(list.method) => {
                        self.log.write(&failure.message);
                    }
                    Err(failure) => return Err(failure),
                }
            }
            if let Err(error) = catalog.save(self.cache) {
                self.log.write(&format!("cannot cache its lists: {error}"));
            }
            let _ = self.report.send(Report::Catalog(catalog.clone()));
            changed.notified().await;
        }
    }
}

impl Asker<'_> {
    async fn shake_hands(&mut self, capabilities: &Value) -> Result<Fields> {
        let client = json!({ "name": "agents", "version": env!("CARGO_PKG_VERSION") });
        let offer = Message::notification(INITIALIZE)
            .with_param("protocolVersion", ProtocolVersion::LATEST_WITH_INITIALIZE)
            .with_param("capabilities", capabilities)
            .with_param("clientInfo", client);
        let asking = async { result_of(INITIALIZE, self.ask(offer).await) };
        let introduction = within(PATIENCE, INITIALIZE, asking).await?;
        if !introduction.get("protocolVersion").is_some_and(|version| is_spoken(&version)) {
            let latest = ProtocolVersion::LATEST_WITH_INITIALIZE;
            return Err(Failure::new(
                "it speaks an unknown version of MCP",
                format!("use a release of it that speaks {latest} or earlier"),
            ));
        }
        let _ = self.server.send(Message::notification(INITIALIZED));
        Ok(introduction)
    }

    async fn list(&mut self, list: &List) -> Result<Vec<Raw>> {
        let (mut items, mut request) = (Vec::new(), Message::notification(list.method));
        for _ in 0..if list.is_data { 1 } else { PAGES } {
            let answer = self.ask(request.clone()).await;
            let code = answer.error.as_deref().and_then(|error| Fields::of(error).get("code"));
            // Many a server declares resources, and has no templates.
            if code == Some(ErrorCode::METHOD_NOT_FOUND) {
                return Ok(items);
            }
            let page = result_of(list.method, answer)?;
            items.extend(page.get::<Vec<Raw>>(list.field).unwrap_or_default());
            match page.get::<String>("nextCursor").filter(|cursor| !cursor.is_empty()) {
                Some(cursor) => request = request.with_param("cursor", cursor),
                None => return Ok(items),
            }
        }
        Err(Failure::new(format!("`{}` has too many pages", list.method), "have it list less"))
    }

    async fn ask(&mut self, request: Message) -> Message {
        self.asked += 1;
        let id = Value::from(format!("gateway-{}", self.asked));
        let _ = self.server.send(request.with_id(id.clone()));
        while let Some(answer) = self.answers.recv().await {
            if answer.id.as_ref() == Some(&id) {
                return answer;
            }
        }
        Message::default()
    }
}

fn result_of(method: &str, answer: Message) -> Result<Fields> {
    answer.result.as_deref().map(Fields::of).ok_or_else(|| {
        let said = answer.error.and_then(|error| Fields::of(&error).get::<String>("message"));
        let message = format!("`{method}` failed: {}", said.unwrap_or_default());
        Failure { message, hint: None }
    })
}

async fn within<T>(
    patience: Duration,
    method: &str,
    asking: impl Future<Output = Result<T>>,
) -> Result<T> {
    timeout(patience, asking).await.unwrap_or_else(|_| {
        let message = format!("no answer to `{method}` in {} seconds", patience.as_secs());
        Err(Failure::new(message, "check that it is an MCP server, and waits for no login"))
    })
}
