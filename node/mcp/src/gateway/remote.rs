//! The transport to a server at a URL: Streamable HTTP, in which each message is a POST.

use std::{sync::Arc, time::Duration};

use agents_api::{Failure, Hint, Result};
use parking_lot::Mutex;
use reqwest::{
    Client, Method, RequestBuilder, Response, StatusCode, Url,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
    redirect,
};
use tokio::{sync::mpsc::UnboundedSender, task::JoinSet};

use super::{
    definition::Endpoint,
    events::Events,
    message::{Fields, INITIALIZE, LIMIT, Message},
    secrets::Secrets,
    upstream::Wire,
};

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
/// For a connection, and for a message that has no answer.
const PATIENCE: Duration = Duration::from_secs(15);
const FAREWELL: Duration = Duration::from_secs(2);

struct Remote {
    client: Client,
    url: Url,
    /// The handshake adds the session and the version.
    headers: Mutex<HeaderMap>,
    incoming: UnboundedSender<Message>,
}

/// Carries messages until the other end of `wire` is dropped, or the server will take no more.
pub(super) async fn carry(endpoint: &Endpoint, secrets: &Secrets, wire: Wire) -> Result<()> {
    let Wire { sender, mut receiver } = wire;
    let remote = Arc::new(Remote::new(endpoint, secrets, sender)?);
    let mut requests = JoinSet::new();
    loop {
        tokio::select! {
            message = receiver.recv() => match message {
                Some(message) if message.id.is_some() && message.method.is_some() => {
                    requests.spawn(remote.clone().request(message));
                }
                // Awaited, since no request may overtake the end of the handshake.
                Some(message) => _ = remote.post(&message).timeout(PATIENCE).send().await,
                None => break,
            },
            Some(done) = requests.join_next() => done??,
        }
    }
    if remote.headers.lock().contains_key(SESSION) {
        let _ = remote.build(Method::DELETE).timeout(FAREWELL).send().await;
    }
    Ok(())
}

/// The URL, if headers can be sent there unseen.
pub(super) fn address(endpoint: &Endpoint) -> Result<Url> {
    let url =
        Url::parse(&endpoint.url).explain("its `url` is not one", "begin it with https://")?;
    if url.scheme() == "https" || (url.scheme() == "http" && is_local(&url)) {
        return Ok(url);
    }
    Err(Failure::new("its `url` is not encrypted", "use https://, or http:// to this machine"))
}

impl Remote {
    fn new(
        endpoint: &Endpoint,
        secrets: &Secrets,
        incoming: UnboundedSender<Message>,
    ) -> Result<Self> {
        let url = address(endpoint)?;
        let mut headers = HeaderMap::new();
        for (name, template) in &endpoint.headers {
            let (attempt, hint) = (format!("the header `{name}`"), "keep it to one line");
            let mut value =
                HeaderValue::from_str(&secrets.fill(template)).explain(&attempt, hint)?;
            value.set_sensitive(true);
            headers.insert(HeaderName::try_from(name).explain(attempt, "correct it")?, value);
        }
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        // It fails if an earlier run has installed it.
        #[expect(deprecated, reason = "it is the provider that iroh links already")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would take the headers to a host that the user did not name.
        let client = Client::builder().redirect(redirect::Policy::none()).connect_timeout(PATIENCE);
        let client = if is_local(&url) { client.no_proxy() } else { client };
        let client = client.build().map_err(described)?;
        Ok(Self { client, url, headers: Mutex::new(headers), incoming })
    }

    /// Fails if the whole run is over, so that the next has a new session and the current secrets.
    async fn request(self: Arc<Self>, request: Message) -> Result<()> {
        let answered = match self.post(&request).send().await {
            Ok(response) => {
                self.check_standing(response.status())?;
                self.read(&request, response).await
            }
            Err(error) => Err(described(error)),
        };
        match (answered, request.heading()) {
            (Err(failure), (Some(id), Some(method))) if method != INITIALIZE => {
                let _ = self.incoming.send(Message::failure(id, method, &failure));
                Ok(())
            }
            (answered, _) => answered,
        }
    }

    fn check_standing(&self, status: StatusCode) -> Result<()> {
        let hint = match status {
            StatusCode::UNAUTHORIZED => "check the secret in `headers`; OAuth is not supported",
            StatusCode::NOT_FOUND if self.headers.lock().contains_key(SESSION) => {
                "its session has expired; the next call starts another"
            }
            _ => return Ok(()),
        };
        Err(Failure::new(format!("it answered {status}"), hint))
    }

    /// Passes on what the response holds, up to the answer.
    async fn read(&self, request: &Message, mut response: Response) -> Result<()> {
        let status = response.status();
        if let Some(session) = response.headers().get(SESSION).filter(|_| status.is_success()) {
            self.headers.lock().entry(SESSION).or_insert_with(|| session.clone());
        }
        let kind = response.headers().get(CONTENT_TYPE).map(HeaderValue::as_bytes);
        let is_stream = kind.is_some_and(|kind| kind.starts_with(b"text/event-stream"));
        let (mut body, mut events) = (Vec::new(), Events::default());
        while let Some(chunk) = response.chunk().await.map_err(described)? {
            if !is_stream {
                body.extend_from_slice(&chunk);
            } else if events.feed(&chunk).iter().any(|data| self.pass_on(request, data)) {
                return Ok(());
            }
            if body.len() + events.held() > LIMIT {
                let message = format!("the server sent a message of over {} MiB", LIMIT >> 20);
                return Err(Failure::new(message, "ask it for less at a time"));
            }
        }
        if self.pass_on(request, &body) {
            return Ok(());
        }
        Err(Failure::new(
            format!("the server's response ({status}) held no answer"),
            "a call may have taken effect; check that `url` is a Streamable HTTP endpoint",
        ))
    }

    /// Returns whether it was the answer to `request`.
    fn pass_on(&self, request: &Message, data: &[u8]) -> bool {
        let Ok(message) = serde_json::from_slice::<Message>(data) else { return false };
        let is_answer = message.method.is_none() && message.id == request.id;
        if is_answer && request.method.as_deref() == Some(INITIALIZE) {
            let result = message.result.as_deref().map(Fields::of).unwrap_or_default();
            if let Some(Ok(version)) =
                result.get::<String>("protocolVersion").map(TryInto::try_into)
            {
                self.headers.lock().insert(VERSION, version);
            }
        }
        let _ = self.incoming.send(message);
        is_answer
    }

    fn post(&self, message: &Message) -> RequestBuilder {
        self.build(Method::POST).json(message)
    }

    fn build(&self, method: Method) -> RequestBuilder {
        self.client.request(method, self.url.clone()).headers(self.headers.lock().clone())
    }
}

fn is_local(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

/// The error itself says only that a request failed. Its last source says why.
fn described(error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let causes = std::iter::successors(Some::<&dyn std::error::Error>(&error), |it| it.source());
    let cause = causes.last().unwrap_or(&error);
    let hint = if error.is_connect() {
        "check the network and `url`"
    } else {
        "a call may have taken effect; check the network"
    };
    Failure::new(format!("the connection to the server failed: {cause}"), hint)
}
