//! TOML, edited with its comments and layout kept.

use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, Decor, DocumentMut, Item, RawString, Table};

use super::{
    Cause,
    syntax::{Document, not_a},
};

pub(super) fn parse(text: &str) -> Result<DocumentMut, Cause> {
    text.parse().map_err(malformed)
}

impl Document for DocumentMut {
    fn get(&self, path: &[&str]) -> Result<Option<Value>, Cause> {
        let whole: Value = toml::from_str(&self.to_string()).map_err(malformed)?;
        let mut value = Some(&whole);
        for (depth, step) in path.iter().enumerate() {
            value = match (value, step.parse::<usize>()) {
                (None, _) => break,
                (Some(Value::Object(table)), _) => table.get(*step),
                (Some(Value::Array(list)), Ok(at)) => list.get(at),
                _ => return Err(not_a("a table", &path[..depth])),
            };
        }
        Ok(value.cloned())
    }

    fn set(&mut self, path: &[&str], value: &Value) {
        let closing = text(Some(self.trailing())).to_owned();
        self.set_trailing("");
        let before = self.to_string();
        set(self.as_item_mut(), path, convert(value));
        // A new table goes below the comments that close the file: they belong to the one above.
        let after = self.to_string();
        let added = after.strip_prefix(&before).filter(|added| added.trim_start().starts_with('['));
        let gap = if closing.is_empty() || closing.ends_with('\n') { "" } else { "\n" };
        match added.and_then(|added| [&before, &closing, gap, added].concat().parse().ok()) {
            Some(document) => *self = document,
            None => self.set_trailing(closing),
        }
    }

    fn remove(&mut self, path: &[&str]) {
        // A comment above a table's heading may as well be about the lines before it.
        let comments = remove(self.as_item_mut(), path);
        self.set_trailing(comments + text(Some(self.trailing())));
    }
}

fn set(parent: &mut Item, path: &[&str], value: toml_edit::Value) {
    let [step, rest @ ..] = path else { return };
    if let (Some(tables), Some(table)) = (parent.as_array_of_tables_mut(), value.as_inline_table())
    {
        return tables.push(table.clone().into_table());
    }
    if let Some(list) = parent.as_array_mut() {
        return push(list, value);
    }
    let Some(table) = parent.as_table_like_mut() else { return };
    if rest.is_empty() {
        table.insert(step, value.into());
        return;
    }
    if !table.contains_key(step) {
        let mut new = Table::new();
        new.set_implicit(true);
        table.insert(step, new.into());
    }
    set(&mut parent[step], rest, value);
}

/// Returns the comments that stood above what was removed.
fn remove(parent: &mut Item, path: &[&str]) -> String {
    let [step, rest @ ..] = path else { return String::new() };
    if let (Some(tables), Ok(at)) = (parent.as_array_of_tables_mut(), step.parse()) {
        return comments(tables.remove(at).decor());
    }
    if let (Some(list), Ok(at)) = (parent.as_array_mut(), step.parse()) {
        pull(list, at);
        return String::new();
    }
    let Some(table) = parent.as_table_like_mut() else { return String::new() };
    let Some((key, child)) = table.get_key_value_mut(step) else { return String::new() };
    let heading = child.as_table().map(|table| comments(table.decor()));
    let above = comments(key.leaf_decor()) + &heading.unwrap_or_default();
    if rest.is_empty() {
        table.remove(step);
        return above;
    }
    let rescued = remove(child, rest);
    let is_empty = child.as_table_like().is_some_and(|table| table.is_empty())
        || child.as_array().is_some_and(Array::is_empty)
        || child.as_array_of_tables().is_some_and(ArrayOfTables::is_empty);
    if is_empty && above.is_empty() && !child.to_string().contains('#') {
        table.remove(step);
    }
    rescued
}

/// In a list with one item on each line, the new one gets a line below the last one's comment.
fn push(list: &mut Array, value: toml_edit::Value) {
    let closing = text(Some(list.trailing())).to_owned();
    let Some(last) = list.iter_mut().last() else { return list.push(value) };
    let Some((_, indent)) = text(last.decor().prefix()).rsplit_once('\n') else {
        return list.push(value);
    };
    let closing = [text(last.decor().suffix()), &closing].concat();
    let (comment, bracket) = closing.split_at(closing.rfind('\n').unwrap_or(0));
    let value = value.decorated(format!("{comment}\n{indent}"), "");
    last.decor_mut().set_suffix("");
    list.set_trailing(bracket);
    list.push_formatted(value);
}

/// Removes an item, and leaves the comments around it in the list.
fn pull(list: &mut Array, at: usize) {
    let item = list.remove(at);
    let above = text(item.decor().prefix()).rsplit_once('\n').map(|(above, _)| above);
    let rest = list.get(at).map_or(Some(list.trailing()), |next| next.decor().prefix());
    let rest = [text(item.decor().suffix()), text(rest)].concat();
    // A comment has to end its line.
    let gap = if above.is_some() && !rest.contains('\n') { "\n" } else { "" };
    let kept = [above.unwrap_or_default(), gap, &rest].concat();
    match list.get_mut(at) {
        Some(next) => next.decor_mut().set_prefix(kept),
        None => list.set_trailing(kept),
    }
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

fn comments(decor: &Decor) -> String {
    let lines = text(decor.prefix()).lines().filter(|line| line.contains('#'));
    lines.map(|line| format!("{line}\n")).collect()
}

/// A connection holds no number and no null.
fn convert(value: &Value) -> toml_edit::Value {
    match value {
        Value::Bool(value) => (*value).into(),
        Value::String(value) => value.into(),
        Value::Array(items) => items.iter().map(convert).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name, convert(value))).collect()
        }
        other => other.to_string().into(),
    }
}

fn malformed(error: impl ToString) -> Cause {
    Cause::Malformed(error.to_string())
}
