//! JSON, edited in its concrete syntax tree.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use serde_json::Value;

use super::{
    Cause,
    syntax::{Document, not_a},
};

/// As strict as the agents are: a connection in a file that they pass over would do nothing.
pub(super) fn parse(text: &str, allow_comments: bool) -> Result<CstRootNode, Cause> {
    let options = ParseOptions {
        allow_comments,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    CstRootNode::parse(text, &options).map_err(|error| Cause::Malformed(error.to_string()))
}

impl Document for CstRootNode {
    fn get(&self, path: &[&str]) -> Result<Option<Value>, Cause> {
        let mut node = self.value();
        for (depth, step) in path.iter().enumerate() {
            let Some(parent) = node else { break };
            let is_item = parent.as_array().is_some() && step.parse::<usize>().is_ok();
            if parent.as_object().is_none() && !is_item {
                return Err(not_a("an object", &path[..depth]));
            }
            node = child(&parent, step);
        }
        Ok(node.and_then(|node| node.to_serde_value()))
    }

    fn set(&mut self, path: &[&str], value: &Value) {
        set(&self.object_value_or_set().into(), path, value);
    }

    fn remove(&mut self, path: &[&str]) {
        if let Some(root) = self.value() {
            remove(&root, path);
        }
    }
}

fn set(parent: &CstNode, path: &[&str], value: &Value) {
    let [step, rest @ ..] = path else { return };
    if let Some(child) = child(parent, step).filter(|_| !rest.is_empty()) {
        return set(&child, rest, value);
    }
    let nest = |inner, key: &&str| CstInputValue::Object(vec![(key.to_string(), inner)]);
    let value = rest.iter().rfold(input(value), nest);
    if let Some(object) = parent.as_object() {
        match property(&object, step) {
            Some(property) => property.set_value(value),
            None => _ = object.append(step, value),
        }
    } else if let (Some(list), Ok(at)) = (parent.as_array(), step.parse()) {
        let old = child(parent, step);
        list.insert(at, value);
        old.into_iter().for_each(CstNode::remove);
    }
}

fn remove(parent: &CstNode, path: &[&str]) {
    let [step, rest @ ..] = path else { return };
    let Some(child) = child(parent, step) else { return };
    remove(&child, rest);
    let is_bare = |part: &CstNode| part.is_token() || part.is_whitespace() || part.is_newline();
    if rest.is_empty() || child.children().iter().all(is_bare) {
        match parent.as_object().and_then(|object| property(&object, step)) {
            Some(property) => property.remove(),
            None => child.remove(),
        }
    }
}

fn child(parent: &CstNode, step: &str) -> Option<CstNode> {
    match parent.as_object() {
        Some(object) => property(&object, step)?.value(),
        None => parent.as_array()?.elements().into_iter().nth(step.parse().ok()?),
    }
}

/// Of two with one name, JavaScript takes the last.
fn property(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|any| any.decoded_name().as_deref() == Some(name))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(value) => CstInputValue::Number(value.to_string()),
        Value::String(value) => CstInputValue::String(value.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), input(value))).collect(),
        ),
    }
}
