//! Makes replies small: no empty fields, short ids, readable times, and lists a page at a time.

use agents_api::{Result, record::Page};
use agents_shared::text;
use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};
use serde::Serialize;
use serde_json::{Value, json};

/// Bytes of rows, or of one part of a record, in one reply.
pub(crate) const PAGE: usize = 16_000;
/// Rows in a page, unless the caller asks for another number.
pub(crate) const ROWS: usize = 20;
/// The most rows that a page can be asked to have.
pub(crate) const MAX_ROWS: usize = 200;
/// Characters of a text in a row.
const ROW_TEXT: usize = 200;
/// Items of a list in a row.
const ROW_ITEMS: usize = 8;

/// Fields that hold ids.
const IDS: &[&str] = &["id", "parent", "blocked_by", "links", "replaced_by"];
/// Fields that hold a time in milliseconds, besides those that end in `_at`.
const TIMES: &[&str] = &["at", "until", "created", "updated", "closed"];

/// All of `value` that says something.
pub(crate) fn compact(value: impl Serialize) -> Value {
    let mut value = json!(value);
    tidy("", &mut value);
    value
}

/// Some fields of a record, each cut short, to recognise it by.
pub(crate) fn row(record: impl Serialize, fields: &[&str]) -> Value {
    let mut record = json!(record);
    let field = |&name: &&str| {
        let mut value = record.get_mut(name)?.take();
        match &mut value {
            Value::String(words) => *words = text::excerpt(words, ROW_TEXT),
            Value::Array(items) if items.len() > ROW_ITEMS => {
                items.truncate(ROW_ITEMS);
                items.push("…".into());
            }
            _ => {}
        }
        Some((name.to_owned(), value))
    };
    compact(fields.iter().filter_map(field).collect::<Value>())
}

/// `reply` with one more field, unless that would be empty.
pub(crate) fn with(mut reply: Value, name: &str, value: impl Serialize) -> Value {
    let value = json!(value);
    if !is_empty(&value) {
        reply[name] = value;
    }
    reply
}

/// A page of a list under `name`, with the offset of the `next` if there is one.
pub(crate) fn page<T>(
    name: &str,
    asked: Page,
    fetch: impl FnOnce(Page) -> Result<Vec<T>>,
    to_row: impl Fn(&T) -> Value,
) -> Result<Value> {
    let limit = asked.limit.unwrap_or(ROWS).clamp(1, MAX_ROWS);
    // One row more shows whether there is another page.
    let found = fetch(Page { offset: asked.offset, limit: Some(limit + 1), abridged: true })?;
    let rows = fit(found.iter().take(limit).map(to_row), PAGE);
    let next = (rows.len() < found.len()).then(|| asked.offset + rows.len());
    Ok(with(json!({ name: rows }), "next", next))
}

/// The first of `items`, as many as take up no more than `room` bytes of JSON. That is never none,
/// so that paging always gets on.
pub(crate) fn fit(items: impl IntoIterator<Item = Value>, room: usize) -> Vec<Value> {
    let mut used = 0;
    let fits = |item: &Value| {
        let is_first = used == 0;
        used += size(item) + 1;
        is_first || used <= room
    };
    items.into_iter().take_while(fits).collect()
}

pub(crate) fn size(value: &Value) -> usize {
    value.to_string().len()
}

fn tidy(name: &str, value: &mut Value) {
    match value {
        Value::Object(fields) => fields.retain(|name, value| {
            tidy(name, value);
            !is_empty(value)
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| tidy(name, item)),
        Value::String(id) if IDS.contains(&name) && id.len() >= 32 => {
            *id = id.chars().take(8).collect()
        }
        Value::Number(millis) if TIMES.contains(&name) || name.ends_with("_at") => {
            *value = json!(millis.as_i64().and_then(local_time));
        }
        _ => {}
    }
}

fn local_time(millis: i64) -> Option<String> {
    let time = ZonedDateTime::new(Timestamp::from_millisecond(millis).ok()?, TimeZone::system());
    Some(time.strftime("%Y-%m-%dT%H:%M%:z").to_string())
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    }
}
