//! A JSON-RPC message, opened no further than routing needs.
//!
//! Arguments and results stay text, so that the order of keys, long numbers and fields from a later
//! protocol all arrive as they were sent.

use std::collections::BTreeMap;

use agents_api::Failure;
use rmcp::model::{ErrorCode, JsonRpcVersion2_0};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};

pub(super) const INITIALIZE: &str = "initialize";
pub(super) const INITIALIZED: &str = "notifications/initialized";
pub(super) const CALL_TOOL: &str = "tools/call";
pub(super) const CANCELLED: &str = "notifications/cancelled";
pub(super) const PROGRESS: &str = "notifications/progress";

/// Bytes of one message from a client or a server.
pub(super) const LIMIT: usize = 32 << 20;

pub(super) type Raw = Box<RawValue>;

/// An object whose values are left unread.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Fields(pub(super) BTreeMap<String, Raw>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Message {
    jsonrpc: JsonRpcVersion2_0,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) params: Option<Fields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) result: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<Raw>,
}

impl Fields {
    pub(super) fn of(object: &RawValue) -> Self {
        serde_json::from_str(object.get()).unwrap_or_default()
    }

    /// A field, if it is there and has this type.
    pub(super) fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    pub(super) fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.0.insert(name.into(), raw(value));
        self
    }
}

impl Message {
    pub(super) fn notification(method: &str) -> Self {
        Self { method: Some(method.into()), ..Self::default() }
    }

    pub(super) fn answer(id: Value, result: impl Serialize) -> Self {
        Self { id: Some(id), result: Some(raw(result)), ..Self::default() }
    }

    pub(super) fn refusal(id: Value, code: ErrorCode, message: &str) -> Self {
        let error = raw(json!({ "code": code, "message": message }));
        Self { id: Some(id), error: Some(error), ..Self::default() }
    }

    /// The answer to a request that came to nothing. For a tool it is a result, which the model sees.
    pub(super) fn failure(id: Value, method: &str, failure: &Failure) -> Self {
        let text = crate::server::explain(failure.clone());
        if method != CALL_TOOL {
            return Self::refusal(id, ErrorCode::INTERNAL_ERROR, &text);
        }
        Self::answer(id, json!({ "isError": true, "content": [{ "type": "text", "text": text }] }))
    }

    /// Its id and method, which together tell a request from a notification and an answer.
    pub(super) fn heading(&self) -> (Option<Value>, Option<&str>) {
        (self.id.clone(), self.method.as_deref())
    }

    pub(super) fn with_id(self, id: impl Into<Value>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    pub(super) fn param<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.params.as_ref()?.get(name)
    }

    pub(super) fn with_param(self, name: &str, value: impl Serialize) -> Self {
        Self { params: Some(self.params.unwrap_or_default().with(name, value)), ..self }
    }

    /// Everything in it that its sender was free to word.
    pub(super) fn contents(&mut self) -> impl Iterator<Item = &mut Raw> {
        let params = self.params.iter_mut().flat_map(|params| params.0.values_mut());
        params.chain(&mut self.result).chain(&mut self.error)
    }
}

pub(super) fn raw(value: impl Serialize) -> Raw {
    serde_json::value::to_raw_value(&value).expect("every map here has text for keys")
}
