//! Shows a record of any size in bounded replies.
//!
//! At first each long text and list is cut, and `more` has the offset at which each was. Any field can
//! then be read on as a `part`. Offsets count the characters of a text, and the items of a list.

use agents_api::{
    Failure, Result,
    record::{History, Kind, Related},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    reply::{self, PAGE},
    session::Session,
};

/// Bytes of a text at first sight. It has room for any title of printable characters.
const TEXT: usize = 6000;
/// Bytes of a list at first sight.
const LIST: usize = 2000;

/// A request for a record, and which part of it to show.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Reading<S> {
    #[serde(flatten)]
    pub(crate) show: S,
    #[serde(flatten)]
    pub(crate) part: Part,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Part {
    part: Option<String>,
    offset: usize,
}

impl Part {
    /// This part of a task or a note. Its history is one more part.
    pub(crate) fn of_record(
        self,
        session: &Session,
        kind: Kind,
        mut record: Value,
        related: &[Related],
    ) -> Result<Value> {
        let fields = ["relation", "id", "title", "status"];
        record["related"] = related.iter().map(|it| reply::row(it, &fields)).collect();
        if self.part.as_deref() == Some("history") {
            let id = record["id"].as_str().unwrap_or_default().into();
            let (versions, fields) =
                (session.call(&History { kind, id })?, ["revision", "at", "machine", "summary"]);
            record["history"] = versions.iter().rev().map(|it| reply::row(it, &fields)).collect();
        }
        self.of(record)
    }

    /// This part of anything with an `id`.
    pub(crate) fn of(self, record: impl Serialize) -> Result<Value> {
        let record = json!(record);
        let part = self.part.or_else(|| (self.offset > 0).then(|| "body".into()));
        if let Some(part) = part.as_ref().filter(|part| record.get(part).is_none()) {
            return Err(Failure::new(
                format!("there is no part `{part}`"),
                "as `part`, name a field that an earlier reply had under `more`",
            ));
        }
        let (mut shown, mut more) = (Map::new(), Map::new());
        for (name, value) in rmcp::model::object(reply::compact(record)) {
            let (value, next) = match &part {
                Some(part) if *part == name => stretch(value, self.offset, PAGE),
                Some(_) if name == "id" || name == "revision" => (value, None),
                Some(_) => continue,
                // A list's first item may be long, and there are many lists.
                None if value.get(0).is_some_and(|first| reply::size(first) > LIST) => {
                    (json!([]), Some(0))
                }
                None if value.is_array() => stretch(value, 0, LIST),
                None => stretch(value, 0, TEXT),
            };
            more.extend(next.map(|next| (name.clone(), next.into())));
            shown.insert(name, value);
        }
        Ok(reply::with(shown.into(), "more", more))
    }
}

/// Splits a text into pieces that each fit in a reply.
pub(crate) fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece = start(text, TEXT);
        text = &text[piece.len()..];
        (!piece.is_empty()).then_some(piece)
    })
}

/// What fits in `room` from `offset` on, and the offset of the rest if there is any.
pub(crate) fn stretch(value: Value, offset: usize, room: usize) -> (Value, Option<usize>) {
    match value {
        Value::String(text) => {
            let rest = text.char_indices().nth(offset).map_or("", |(at, _)| &text[at..]);
            let shown = start(rest, room);
            (shown.into(), (shown.len() < rest.len()).then(|| offset + shown.chars().count()))
        }
        Value::Array(items) => {
            let total = items.len();
            let shown = reply::fit(items.into_iter().skip(offset), room);
            let next = offset + shown.len();
            (shown.into(), (next < total).then_some(next))
        }
        other => (other, None),
    }
}

/// As much of `text` as takes up `room` bytes of JSON.
fn start(text: &str, room: usize) -> &str {
    let mut used = 0;
    let overflows = |c: char| {
        used += match c {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            '\0'..' ' => 6,
            _ => c.len_utf8(),
        };
        used > room
    };
    text.find(overflows).map_or(text, |end| &text[..end])
}
