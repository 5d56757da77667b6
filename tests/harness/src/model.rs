//! A scripted stand-in for the model APIs of all four vendors, on loopback.

mod chat;
mod gemini;
mod messages;
mod responses;

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodRouter, post},
};
use serde_json::{Value, json};

/// What the model answers to one request.
#[derive(Debug, Clone)]
pub enum Turn {
    /// Ends its turn with these words.
    Say(&'static str),
    /// Answers a request that offers no tools with these words.
    Aside(&'static str),
    /// Calls one of the agent's own tools with this input.
    Use(&'static str, Value),
    /// Runs a shell command, with the tool that whichever agent asks has for that.
    Run(String),
    /// Writes a new file at this absolute path, likewise.
    Write(&'static str, &'static str),
    /// Calls a tool of the MCP server `agents`, in the way of whichever agent asks.
    Mcp(&'static str, Value),
    /// The same for another server, whose name comes first.
    McpOf(&'static str, &'static str, Value),
    /// Answers this and every later request with an HTTP error and this message.
    Fail(u16, &'static str),
    /// Answers this and every later request as its vendor does when an account is used up.
    Exhausted,
}

/// A [`Turn`] that is no failure.
enum Answer {
    Text(&'static str),
    Call { tool: &'static str, input: Value, server: Option<&'static str> },
}

/// One vendor's wire format.
struct Api {
    /// Whether a request is the agent's turn. An aside, such as naming the session, uses up none.
    is_turn: fn(request: &Value) -> bool,
    /// The server-sent events for an answer, with a number for its ids.
    stream: fn(Answer, request: &Value, number: usize) -> String,
    /// The tool and input that run a command.
    run: fn(command: &str) -> (&'static str, Value),
    /// Those that write a file.
    write: fn(path: &str, content: &str) -> (&'static str, Value),
}

#[derive(Default)]
struct Script {
    turns: VecDeque<Turn>,
    requests: Vec<Request>,
}

struct Request {
    headers: HeaderMap,
    body: Value,
    is_turn: bool,
}

/// The server, which stops when this is dropped.
pub struct Model {
    /// Its base URL.
    pub url: String,
    script: Arc<Mutex<Script>>,
    _runtime: tokio::runtime::Runtime,
}

impl Model {
    /// Starts a server that gives these answers in order.
    pub fn playing(turns: impl IntoIterator<Item = Turn>) -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new()
            .route("/v1/messages", serve(&messages::API))
            .route("/v1/responses", serve(&responses::API))
            .route("/v1/chat/completions", serve(&chat::API))
            .route("/v1beta/models/{call}", serve(&gemini::API))
            .layer(DefaultBodyLimit::disable())
            .with_state(script.clone());
        runtime.spawn(async { axum::serve(listener, routes).await });
        let model = Self { url, script, _runtime: runtime };
        model.play(turns);
        model
    }

    /// Adds answers to the end of its script.
    pub fn play(&self, turns: impl IntoIterator<Item = Turn>) {
        self.script.lock().unwrap().turns.extend(turns);
    }

    /// Drops what is left of its script, and gives these answers instead.
    pub fn replace(&self, turns: impl IntoIterator<Item = Turn>) {
        self.script.lock().unwrap().turns = turns.into_iter().collect();
    }

    /// All that it was sent, as text.
    pub fn heard(&self) -> String {
        self.script
            .lock()
            .unwrap()
            .requests
            .iter()
            .map(|request| request.body.to_string())
            .collect()
    }

    /// For each turn that it was asked for, every text in the request.
    pub fn prompts(&self) -> Vec<Vec<String>> {
        let script = self.script.lock().unwrap();
        let turns = script.requests.iter().filter(|request| request.is_turn);
        turns.map(|request| texts(&request.body)).collect()
    }

    /// A header of the first request.
    pub fn header(&self, name: &str) -> Option<String> {
        let script = self.script.lock().unwrap();
        Some(script.requests.first()?.headers.get(name)?.to_str().unwrap().to_owned())
    }
}

fn serve(api: &'static Api) -> MethodRouter<Arc<Mutex<Script>>> {
    post(
        move |State(script): State<Arc<Mutex<Script>>>,
              headers: HeaderMap,
              Json(body): Json<Value>| async move {
            script.lock().unwrap().answer(api, headers, body)
        },
    )
}

impl Script {
    fn answer(&mut self, api: &Api, headers: HeaderMap, body: Value) -> Response {
        let (is_turn, number) = ((api.is_turn)(&body), self.requests.len());
        self.requests.push(Request { headers, body, is_turn });
        let turn = match self.turns.front().cloned() {
            Some(failure @ (Turn::Fail(..) | Turn::Exhausted)) => failure,
            Some(Turn::Aside(text)) if !is_turn => {
                self.turns.pop_front();
                Turn::Say(text)
            }
            _ if !is_turn => Turn::Say("ok"),
            _ => self.turns.pop_front().unwrap_or(Turn::Fail(400, "the script has no more turns")),
        };
        let own = |(tool, input)| Answer::Call { tool, input, server: None };
        let answer = match turn {
            Turn::Say(text) => Answer::Text(text),
            Turn::Aside(_) => return StatusCode::BAD_REQUEST.into_response(),
            Turn::Use(tool, input) => own((tool, input)),
            Turn::Run(command) => own((api.run)(&command)),
            Turn::Write(path, content) => own((api.write)(path, content)),
            Turn::Exhausted => return exhausted(),
            Turn::Mcp(tool, input) => Answer::Call { tool, input, server: Some("agents") },
            Turn::McpOf(server, tool, input) => Answer::Call { tool, input, server: Some(server) },
            Turn::Fail(status, message) => {
                // Every vendor finds the message here.
                let error = json!({ "type": "invalid_request_error", "message": message });
                let body = json!({ "type": "error", "error": error });
                return (StatusCode::from_u16(status).unwrap(), Json(body)).into_response();
            }
        };
        let stream = (api.stream)(answer, &self.requests[number].body, number);
        ([(header::CONTENT_TYPE, "text/event-stream")], stream).into_response()
    }
}

/// Each vendor's agent finds its own signs in this, and so does not try again.
fn exhausted() -> Response {
    let quota = json!({
        "@type": "type.googleapis.com/google.rpc.QuotaFailure",
        "violations": [{ "quotaId": "GenerateRequestsPerDayPerProjectPerModel" }],
    });
    let error = json!({
        "code": 429, "type": "usage_limit_reached", "message": "the account is used up", "details": [quota],
    });
    let headers = [("anthropic-ratelimit-unified-status", "rejected")];
    (StatusCode::TOO_MANY_REQUESTS, headers, Json(json!({ "error": error }))).into_response()
}

fn offers_tools(request: &Value) -> bool {
    request["tools"].as_array().is_some_and(|tools| !tools.is_empty())
}

/// Events that each say their kind twice: as their name and as their `type`.
fn named_events(events: impl IntoIterator<Item = (&'static str, Value)>) -> String {
    let event = |(kind, mut data): (&str, Value)| {
        data["type"] = kind.into();
        format!("event: {kind}\ndata: {data}\n\n")
    };
    events.into_iter().map(event).collect()
}

fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
