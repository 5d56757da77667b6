//! JSON-RPC, as far as a client with one call of each kind open needs it.

use serde_json::{Value, json};

use super::text;

/// What a peer has sent. Its requests have ids of their own, which may equal ours.
pub(super) enum Message<'a> {
    /// The answer to our call of this method.
    Reply(&'a str, Result<&'a Value, &'a Value>),
    /// A call of this method that waits for a reply.
    Request(&'a str, &'a Value),
    /// One that does not.
    Notification(&'a str, &'a Value),
}

/// The methods that were called, by their ids.
#[derive(Default)]
pub(super) struct Calls(Vec<&'static str>);

impl Calls {
    pub(super) fn make(&mut self, method: &'static str, params: Value) -> Value {
        self.0.push(method);
        json!({ "jsonrpc": "2.0", "id": self.0.len() - 1, "method": method, "params": params })
    }

    pub(super) fn read<'a>(&self, message: &'a Value) -> Option<Message<'a>> {
        let (id, params) = (&message["id"], &message["params"]);
        Some(match message["method"].as_str() {
            Some(method) if id.is_null() => Message::Notification(method, params),
            Some(method) => Message::Request(method, params),
            None => {
                let error = Some(&message["error"]).filter(|error| !error.is_null());
                Message::Reply(
                    self.0.get(id.as_u64()? as usize)?,
                    error.map_or(Ok(&message["result"]), Err),
                )
            }
        })
    }
}

pub(super) fn reply(request: &Value, result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })
}

/// Left unanswered, a request would wait for ever.
pub(super) fn unsupported(request: &Value) -> Value {
    let error = json!({ "code": -32601, "message": "not supported in an unattended job" });
    json!({ "jsonrpc": "2.0", "id": request["id"], "error": error })
}

/// An error's own words, which agents put in several places, some as JSON within JSON.
pub(super) fn words(error: &Value) -> String {
    let data = &error["data"];
    let detail = [data, &data["message"], &data["details"], &data["detail"]]
        .into_iter()
        .find_map(Value::as_str);
    let message = text(&error["message"]);
    let inner: Value = serde_json::from_str(message).unwrap_or_default();
    let message = inner["error"]["message"].as_str().unwrap_or(message);
    detail.map_or_else(|| message.into(), |detail| format!("{message}: {detail}"))
}
