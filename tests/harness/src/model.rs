//! A scripted stand-in for Anthropic's Messages API, on loopback.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use serde_json::{Value, json};

/// What the model answers to one request.
#[derive(Debug, Clone)]
pub enum Turn {
    /// Ends its turn with these words.
    Say(&'static str),
    /// Calls a tool with this input.
    Use(&'static str, Value),
    /// Answers this and every later request with an HTTP error and this message.
    Fail(u16, &'static str),
}

#[derive(Default)]
struct Script {
    turns: VecDeque<Turn>,
    requests: Vec<(HeaderMap, Value)>,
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
        let script = Arc::new(Mutex::new(Script {
            turns: turns.into_iter().collect(),
            ..Script::default()
        }));
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new()
            .route("/v1/messages", post(answer))
            .layer(DefaultBodyLimit::disable())
            .with_state(script.clone());
        runtime.spawn(async { axum::serve(listener, routes).await });
        Self { url, script, _runtime: runtime }
    }

    /// All that it was sent, as text.
    pub fn heard(&self) -> String {
        self.script.lock().unwrap().requests.iter().map(|(_, body)| body.to_string()).collect()
    }

    /// A header of the first request.
    pub fn header(&self, name: &str) -> Option<String> {
        Some(
            self.script.lock().unwrap().requests.first()?.0.get(name)?.to_str().unwrap().to_owned(),
        )
    }
}

async fn answer(
    State(script): State<Arc<Mutex<Script>>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let mut script = script.lock().unwrap();
    // A request without tools is an aside, such as naming the session, and uses up no turn.
    let is_aside = request["tools"].as_array().is_none_or(Vec::is_empty);
    let turn = match script.turns.front().cloned() {
        Some(failure @ Turn::Fail(..)) => failure,
        _ if is_aside => Turn::Say("ok"),
        _ => script.turns.pop_front().unwrap_or(Turn::Fail(400, "the script has no more turns")),
    };
    let (model, number) = (request["model"].clone(), script.requests.len());
    script.requests.push((headers, request));

    let (block, delta, stop_reason) = match turn {
        Turn::Say(text) => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": text }),
            "end_turn",
        ),
        Turn::Use(name, input) => (
            json!({ "type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        Turn::Fail(status, message) => {
            let error = json!({ "type": "error", "error": { "type": "invalid_request_error", "message": message } });
            return (StatusCode::from_u16(status).unwrap(), Json(error)).into_response();
        }
    };
    let usage = json!({ "input_tokens": 10, "output_tokens": 5 });
    let message = json!({ "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage });
    let events = [
        ("message_start", json!({ "message": message })),
        ("content_block_start", json!({ "index": 0, "content_block": block })),
        ("content_block_delta", json!({ "index": 0, "delta": delta })),
        ("content_block_stop", json!({ "index": 0 })),
        ("message_delta", json!({ "delta": { "stop_reason": stop_reason }, "usage": usage })),
        ("message_stop", json!({})),
    ];
    let stream = events.map(|(kind, mut data)| {
        data["type"] = kind.into();
        format!("event: {kind}\ndata: {data}\n\n")
    });
    ([(header::CONTENT_TYPE, "text/event-stream")], stream.concat()).into_response()
}
