//! A tool's arguments: derived from a request type, listed in few bytes, and checked by name.

use std::collections::BTreeMap;

use agents_api::{Failure, Result};
use agents_shared::text;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Serialize)]
#[serde(tag = "type", rename = "object")]
pub(crate) struct Schema {
    pub(crate) properties: BTreeMap<String, Property>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) required: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Property {
    r#type: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    r#enum: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Box<Property>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) description: Option<String>,
    /// The field's own, since that of its type is for programmers.
    #[serde(skip)]
    pub(crate) comment: Option<String>,
}

impl Schema {
    /// What schemars says of `T`, without nulls, defaults, titles and references.
    pub(crate) fn of<T: JsonSchema>() -> Self {
        let root = schemars::schema_for!(T).to_value();
        let object = resolve(&root, &root);
        let fields = object["properties"].as_object().into_iter().flatten();
        let properties = fields.map(|(name, field)| (name.clone(), Property::of(&root, field)));
        Self { properties: properties.collect(), required: words(&object["required"]) }
    }

    /// Refuses what does not fit, naming it. Serde cannot, for a request that is made of flattened parts.
    pub(crate) fn check(&self, arguments: &mut Map<String, Value>) -> Result<()> {
        let refusal = |name: &str, problem: &str, hint: &str| {
            let message = format!("the argument `{}` {problem}", text::excerpt(name, 60));
            Failure::new(message, format!("nothing was done; {hint}"))
        };
        for (name, value) in arguments.iter_mut() {
            let Some(property) = self.properties.get(name) else {
                let known: Vec<_> = self.properties.keys().map(String::as_str).collect();
                return Err(refusal(name, "is unknown", &format!("use {}", known.join(", "))));
            };
            // It could mean either "leave as it is" or "clear".
            if value.is_null() {
                return Err(refusal(
                    name,
                    "is null",
                    "leave it out, or clear a field with \"none\"",
                ));
            }
            if !property.admit(value) {
                return Err(refusal(
                    name,
                    &format!("must be {}", property.expected()),
                    "correct it",
                ));
            }
        }
        let missing = self.required.iter().find(|name| !arguments.contains_key(*name));
        missing.map_or(Ok(()), |name| Err(refusal(name, "is missing", "add it")))
    }
}

impl Property {
    fn of(root: &Value, field: &Value) -> Self {
        let schema = resolve(root, field);
        Self {
            r#type: words(&schema["type"]).into_iter().find(|it| it != "null").unwrap_or_default(),
            r#enum: words(&schema["enum"]),
            items: schema.get("items").map(|items| Self::of(root, items).into()),
            description: None,
            comment: field["description"].as_str().map(Into::into),
        }
    }

    /// Whether `value` fits, once the two slips that can mean only one thing are put right: a whole
    /// number for a text, and one item for a list.
    fn admit(&self, value: &mut Value) -> bool {
        match (&*self.r#type, &self.items, &mut *value) {
            (_, Some(item), Value::Array(values)) => values.iter_mut().all(|it| item.admit(it)),
            // This is a list that was encoded twice.
            (_, Some(_), Value::String(text)) if text.starts_with('[') => false,
            (_, Some(_), _) => {
                *value = vec![value.take()].into();
                self.admit(value)
            }
            ("string", _, Value::Number(number)) if number.is_u64() => {
                *value = number.to_string().into();
                self.admit(value)
            }
            ("string", _, Value::String(text)) => {
                self.r#enum.is_empty() || self.r#enum.contains(text)
            }
            ("integer", _, value) => value.is_u64(),
            ("boolean", _, value) => value.is_boolean(),
            _ => false,
        }
    }

    fn expected(&self) -> String {
        match (&*self.r#type, &self.items) {
            (_, Some(item)) => format!("an array, each item {}", item.expected()),
            _ if !self.r#enum.is_empty() => format!("one of {}", self.r#enum.join(", ")),
            ("integer", _) => "a whole number from 0 up".into(),
            (other, _) => format!("a {other}"),
        }
    }
}

/// Follows references, and the `anyOf` that makes a type optional.
fn resolve<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    let referred = schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
    referred.or(schema["anyOf"].get(0)).map_or(schema, |inner| resolve(root, inner))
}

/// The strings in a list, or the one that stands in its place.
fn words(value: &Value) -> Vec<String> {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    values.iter().filter_map(Value::as_str).map(Into::into).collect()
}
