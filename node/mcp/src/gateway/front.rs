//! What one session talks to. It answers what it can from the catalog, enforces `deny`, and
//! connects to the host only for the rest.

use std::{future::pending, mem};

use agents_api::{Failure, Home, Result};
use agents_shared::text;
use indexmap::IndexMap;
use rmcp::model::ErrorCode;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::{
    Definition,
    catalog::{Catalog, LISTS, List, TOOLS},
    lines::{self, Lines, TooLong},
    link::{FromHost, Hello, Link, ToHost},
    message::{CALL_TOOL, CANCELLED, Fields, INITIALIZE, INITIALIZED, LIMIT, Message},
};

/// With the lists, the requests that leave no state in a server for another session to find.
const RELAYED: [&str; 4] = [CALL_TOOL, "prompts/get", "resources/read", "completion/complete"];
/// What a client may be asked for, by a server that it has to itself.
const ASKABLE: [&str; 3] = ["elicitation", "roots", "sampling"];
/// Characters of a client's word that an error repeats.
const ECHO: usize = 100;

struct Front {
    home: Home,
    hello: Hello,
    client: UnboundedSender<Message>,
    catalog: Option<Catalog>,
    link: Option<Link>,
    /// Requests that wait for a catalog.
    waiting: Vec<Message>,
    /// The method of each request that the host has yet to answer.
    relayed: IndexMap<Value, String>,
    /// The server's requests, until the client has ended the handshake.
    held: Option<Vec<Message>>,
}

/// Serves one client until standard input ends. The host then cancels what is still open.
pub(super) async fn serve(home: Home, definition: Definition) -> Result<()> {
    let (input, output) = rmcp::transport::io::stdio_pipes();
    let (mut input, (client, queue)) = (Lines::new(input, LIMIT), unbounded_channel());
    let writing = tokio::spawn(lines::write(output, queue));
    let mut front = Front {
        catalog: Catalog::load(&definition.cache(&home)),
        home,
        hello: Hello { definition, capabilities: json!({}) },
        client,
        link: None,
        waiting: Vec::new(),
        relayed: IndexMap::new(),
        held: Some(Vec::new()),
    };
    loop {
        tokio::select! {
            line = input.next() => match line {
                Some(line) => front.handle_line(line).await,
                None => break,
            },
            news = next_news(&mut front.link) => front.handle_host(news).await,
        }
    }
    drop(front);
    // A client that has gone reads nothing more, which is no failure.
    let _ = writing.await?;
    Ok(())
}

impl Front {
    async fn handle_line(&mut self, line: std::result::Result<String, TooLong>) {
        let (id, problem) = match line {
            Err(TooLong) => (Value::Null, format!("a message may have {} MiB", LIMIT >> 20)),
            Ok(line) => match serde_json::from_str(&line) {
                Ok(message) => return self.handle_client(message).await,
                Err(error) => {
                    let fields = serde_json::from_str::<Fields>(&line).unwrap_or_default();
                    let Some(id) = fields.get("id") else { return };
                    (id, format!("this is no JSON-RPC message: {error}"))
                }
            },
        };
        self.tell(Message::refusal(id, ErrorCode::INVALID_REQUEST, &problem));
    }

    async fn handle_client(&mut self, message: Message) {
        match message.heading() {
            (Some(id), Some(method)) => {
                let method = method.to_owned();
                match self.handle_request(id.clone(), &method, message).await {
                    Ok(None) => {}
                    Ok(Some(answer)) => self.tell(answer),
                    Err(failure) => self.tell(Message::failure(id, &method, &failure)),
                }
            }
            (None, Some(INITIALIZED)) => {
                self.held.take().into_iter().flatten().for_each(|request| self.tell(request));
            }
            (None, Some(CANCELLED)) => {
                let id = message.param::<Value>("requestId");
                self.waiting.retain(|request| request.id != id);
                if id.is_some_and(|id| self.relayed.swap_remove(&id).is_some()) {
                    self.pass_on(message);
                }
            }
            _ if self.hello.definition.is_shared => {}
            // Without an id, a call must not get past `deny`.
            (None, Some(method)) if !method.starts_with("notifications/") => {}
            _ => self.pass_on(message),
        }
    }

    /// Returns the answer, unless that comes later.
    async fn handle_request(
        &mut self,
        id: Value,
        method: &str,
        request: Message,
    ) -> Result<Option<Message>> {
        let list = LISTS.iter().find(|list| list.method == method);
        if method == "ping" {
            return Ok(Some(Message::answer(id, json!({}))));
        } else if method == INITIALIZE {
            self.note_capabilities(&request);
        } else if list.is_none() && !RELAYED.contains(&method) {
            // To `server/discover`, this says to go on with `initialize`.
            let reason = format!("the gateway does not pass on `{}`", text::excerpt(method, ECHO));
            return Ok(Some(Message::refusal(id, ErrorCode::METHOD_NOT_FOUND, &reason)));
        }
        let Some(catalog) = &self.catalog else {
            self.connect().await?.send(ToHost::Describe);
            self.waiting.push(request);
            return Ok(None);
        };
        let known = match method {
            INITIALIZE => Some(catalog.greeting(request.param("protocolVersion"))),
            _ => list.and_then(|list| self.listed(catalog, list)),
        };
        if let Some(result) = known {
            return Ok(Some(Message::answer(id, result)));
        }
        let tool = request.param::<String>("name").unwrap_or_default();
        if method == CALL_TOOL && !self.may_call(catalog, &tool) {
            let tool = text::excerpt(&tool, ECHO);
            let reason = format!("the tool `{tool}` is denied or unknown; see tools/list");
            return Ok(Some(Message::refusal(id, ErrorCode::INVALID_PARAMS, &reason)));
        }
        self.connect().await?.send(ToHost::Message(request));
        self.relayed.insert(id, method.into());
        Ok(None)
    }

    async fn handle_host(&mut self, news: Option<FromHost>) {
        match news {
            Some(FromHost::Welcome) => {}
            Some(FromHost::Catalog(catalog)) => {
                self.announce_changes(&catalog);
                self.catalog = Some(catalog);
                for request in mem::take(&mut self.waiting) {
                    self.handle_client(request).await;
                }
            }
            Some(FromHost::Failed(failure)) => self.fail_waiting(&failure),
            Some(FromHost::Message(message)) => match (message.heading(), &mut self.held) {
                ((Some(id), None), _) if self.relayed.swap_remove(&id).is_none() => {}
                ((Some(_), Some(_)), Some(held)) => held.push(message),
                _ => self.tell(message),
            },
            None => {
                self.link = None;
                let failure = Failure::new(
                    format!("the gateway to `{}` ended", self.hello.definition.name),
                    "a call that was under way may have taken effect; the next one starts it again",
                );
                self.fail_waiting(&failure);
                for (id, method) in mem::take(&mut self.relayed) {
                    self.tell(Message::failure(id, &method, &failure));
                }
            }
        }
    }

    fn note_capabilities(&mut self, initialize: &Message) {
        if !self.hello.definition.is_shared {
            let mut capabilities: Fields = initialize.param("capabilities").unwrap_or_default();
            capabilities.0.retain(|name, _| ASKABLE.contains(&name.as_str()));
            self.hello.capabilities = json!(capabilities);
        }
    }

    /// A list's whole result, unless the server must be asked. It never is for tools.
    fn listed(&self, catalog: &Catalog, list: &List) -> Option<Fields> {
        let items = if *list == TOOLS {
            let deny = &self.hello.definition.deny;
            catalog.tools().filter(|(name, _)| !deny.contains(name)).map(|(_, it)| it).collect()
        } else if !catalog.declares(list.capability) {
            Vec::new()
        } else if list.is_data && self.link.is_some() {
            return None;
        } else {
            catalog.lists.get(list.method)?.iter().collect()
        };
        Some(Fields::default().with(list.field, items))
    }

    /// Where anything is denied, so is whatever is not listed: a server may know a tool by two names.
    fn may_call(&self, catalog: &Catalog, tool: &str) -> bool {
        let deny = &self.hello.definition.deny;
        deny.is_empty() || (!deny.contains(tool) && catalog.tools().any(|(name, _)| name == tool))
    }

    fn announce_changes(&self, new: &Catalog) {
        let Some(old) = self.catalog.as_ref().filter(|_| self.held.is_none()) else { return };
        let changed = LISTS.iter().filter(|list| old.differs_in(list, new));
        changed.for_each(|list| self.tell(Message::notification(&list.changed())));
    }

    fn fail_waiting(&mut self, failure: &Failure) {
        for request in mem::take(&mut self.waiting) {
            if let (Some(id), Some(method)) = request.heading() {
                self.tell(Message::failure(id, method, failure));
            }
        }
    }

    async fn connect(&mut self) -> Result<&Link> {
        let link = match self.link.take() {
            Some(link) => link,
            None => Link::open(&self.home, &self.hello).await?,
        };
        Ok(self.link.insert(link))
    }

    /// For what needs no answer, and is no reason to start a server.
    fn pass_on(&self, message: Message) {
        if let Some(link) = &self.link {
            link.send(ToHost::Message(message));
        }
    }

    fn tell(&self, message: Message) {
        let _ = self.client.send(message);
    }
}

async fn next_news(link: &mut Option<Link>) -> Option<FromHost> {
    match link {
        Some(link) => link.receive().await,
        None => pending().await,
    }
}
