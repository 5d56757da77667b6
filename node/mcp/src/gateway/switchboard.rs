//! Lets many sessions talk to a server that believes it has one client. No I/O.
//!
//! Every session numbers its requests from 1, so each request gets a number of the switchboard's own,
//! which is also its progress token. What a server sends reaches only the session that it belongs to.

use std::collections::BTreeMap;

use agents_api::Failure;
use rmcp::model::ErrorCode;
use serde_json::{Value, json};

use super::message::{CANCELLED, Fields, Message, PROGRESS, raw};

const TOKEN: &str = "progressToken";
const CANCELLED_ID: &str = "requestId";

pub(super) type SessionId = u64;

#[derive(Default)]
pub(super) struct Switchboard {
    /// Never reused, so that nothing late can be taken for part of a later request.
    last_number: u64,
    calls: BTreeMap<u64, Call>,
    /// The server's own ids for its open requests.
    questions: BTreeMap<u64, Value>,
}

/// A session's request, as the session knows it.
struct Call {
    session: SessionId,
    id: Value,
    method: String,
    token: Option<Value>,
}

pub(super) enum Route {
    Session(SessionId, Message),
    Server(Message),
}

impl Switchboard {
    pub(super) fn is_busy(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Returns what the server is to get.
    pub(super) fn handle_session(
        &mut self,
        session: SessionId,
        mut message: Message,
    ) -> Option<Message> {
        match message.heading() {
            (Some(id), Some(method)) => {
                let (number, method) = (self.next_number(), method.to_owned());
                let meta: Fields = message.param("_meta").unwrap_or_default();
                let token = meta.get(TOKEN);
                if token.is_some() {
                    message = message.with_param("_meta", meta.with(TOKEN, number));
                }
                self.calls.insert(number, Call { session, id, method, token });
                Some(message.with_id(number))
            }
            (None, Some(CANCELLED)) => {
                let id: Value = message.param(CANCELLED_ID)?;
                let is_meant = |_: &u64, call: &mut Call| call.session == session && call.id == id;
                let (number, _) = self.calls.extract_if(.., is_meant).next()?;
                Some(message.with_param(CANCELLED_ID, number))
            }
            (Some(number), None) => {
                Some(message.with_id(self.questions.remove(&number.as_u64()?)?))
            }
            (None, _) => Some(message),
        }
    }

    /// `owner` is the session that has the server to itself, if one does.
    pub(super) fn handle_server(
        &mut self,
        mut message: Message,
        owner: Option<SessionId>,
    ) -> Option<Route> {
        match (message.heading(), owner) {
            ((Some(number), None), _) => {
                let call = self.calls.remove(&number.as_u64()?)?;
                if message.error.is_none() {
                    message.result.get_or_insert_with(|| raw(json!({})));
                }
                Some(Route::Session(call.session, message.with_id(call.id)))
            }
            ((None, Some(PROGRESS)), _) => {
                let call = self.calls.get(&message.param(TOKEN)?)?;
                Some(Route::Session(call.session, message.with_param(TOKEN, call.token.as_ref()?)))
            }
            // Nothing in a request says which call it arose from, and a guess could show one
            // session's question to another.
            ((Some(id), Some(_)), None) => {
                let reason = "a shared server cannot ask its client; set `gateway = false` for it";
                Some(Route::Server(Message::refusal(id, ErrorCode::METHOD_NOT_FOUND, reason)))
            }
            ((Some(id), Some(_)), Some(owner)) => {
                let number = self.next_number();
                self.questions.insert(number, id);
                Some(Route::Session(owner, message.with_id(number)))
            }
            ((None, Some(CANCELLED)), Some(owner)) => {
                let id: Value = message.param(CANCELLED_ID)?;
                let (number, _) = self.questions.extract_if(.., |_, asked| *asked == id).next()?;
                Some(Route::Session(owner, message.with_param(CANCELLED_ID, number)))
            }
            ((None, Some(_)), Some(owner)) => Some(Route::Session(owner, message)),
            ((None, _), _) => None,
        }
    }

    /// Returns the cancellation of each call that the session left open.
    pub(super) fn handle_departure(&mut self, session: SessionId) -> Vec<Message> {
        let left = self.calls.extract_if(.., |_, call| call.session == session);
        left.map(|(number, _)| Message::notification(CANCELLED).with_param(CANCELLED_ID, number))
            .collect()
    }

    /// Fails every open call. None is repeated, since it may have taken effect.
    pub(super) fn handle_end(&mut self, failure: &Failure) -> Vec<Route> {
        self.questions.clear();
        let fail = |call: Call| {
            Route::Session(call.session, Message::failure(call.id, &call.method, failure))
        };
        std::mem::take(&mut self.calls).into_values().map(fail).collect()
    }

    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }
}
