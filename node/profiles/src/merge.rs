//! Combines settings. All are held as JSON, whatever their file's syntax.

use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The vendors' keys for rules and hooks, in whose lists each item stands for itself.
const RULE_TABLES: [&str; 7] =
    ["claudeMdExcludes", "hooks", "permission", "permissions", "plugins", "skills", "tools"];
const SERVER_TABLES: [&str; 2] = ["mcpServers", "mcp_servers"];

/// Where a value stands, which decides how two of them combine.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Top,
    /// Lists are sets here.
    Rules,
    Servers,
    /// Half of one server's entry makes no sense with half of another's.
    Server,
    /// A list may be a command line here, so it is one value.
    Other,
}

impl Place {
    fn below(self, key: &str) -> Self {
        match self {
            Self::Top if RULE_TABLES.contains(&key) => Self::Rules,
            Self::Top if SERVER_TABLES.contains(&key) => Self::Servers,
            Self::Rules => Self::Rules,
            Self::Servers => Self::Server,
            Self::Top | Self::Server | Self::Other => Self::Other,
        }
    }
}

/// Puts all of `more` into `settings`. Lists of rules and hooks gain what they lack; any other value is
/// replaced, and a server's entry as a whole.
pub(crate) fn unite(settings: &mut Value, more: &Value) {
    unite_at(Place::Top, settings, more);
}

fn unite_at(place: Place, settings: &mut Value, more: &Value) {
    match (settings, more) {
        (Value::Object(fields), Value::Object(more)) if place != Place::Server => {
            for (key, more) in more {
                unite_at(place.below(key), fields.entry(key).or_insert(Value::Null), more);
            }
        }
        (Value::Array(items), Value::Array(more)) if place == Place::Rules => {
            let lacking = Vec::from_iter(more.iter().filter(|item| !items.contains(item)).cloned());
            items.extend(lacking);
        }
        (settings, more) => *settings = more.clone(),
    }
}

/// `new`, with the changes that someone else has made from `old` to `found`. Where both have changed
/// one value, `new` wins. Null stands for a missing key.
pub(crate) fn adopt(old: &Value, found: &Value, new: &Value) -> Value {
    adopt_at(Place::Top, old, found, new)
}

fn adopt_at(place: Place, old: &Value, found: &Value, new: &Value) -> Value {
    if found == old {
        return new.clone();
    }
    if new == old {
        return found.clone();
    }
    match (found, new) {
        (Value::Object(fields), Value::Object(_) | Value::Null) if place != Place::Server => {
            let keys = fields.keys().chain(new.as_object().into_iter().flat_map(Map::keys));
            let merged = keys.map(|key| {
                (key.clone(), adopt_at(place.below(key), &old[key], &found[key], &new[key]))
            });
            merged.filter(|(_, value)| !value.is_null()).collect()
        }
        (Value::Array(found), Value::Array(_) | Value::Null) if place == Place::Rules => {
            let (old, new) = (items(old), items(new));
            let kept = new.iter().filter(|item| found.contains(item) || !old.contains(item));
            let added = found.iter().filter(|item| !old.contains(item) && !new.contains(item));
            kept.chain(added).cloned().collect()
        }
        _ => new.clone(),
    }
}

/// Whether `merged` loses a server's entry that someone else has written between `old` and `found`.
pub(crate) fn displaces_server(old: &Value, found: &Value, merged: &Value) -> bool {
    SERVER_TABLES.into_iter().any(|table| {
        fields(&found[table])
            .any(|(name, entry)| *entry != old[table][name] && *entry != merged[table][name])
    })
}

/// The keys and values of `new` that `old` does not have.
pub(crate) fn beyond(old: &Value, new: &Value) -> Value {
    let differing = fields(new).filter(|(key, value)| old[key] != **value).map(|(key, value)| {
        let is_nested = old[key].is_object() && value.is_object();
        (key.clone(), if is_nested { beyond(&old[key], value) } else { value.clone() })
    });
    differing.filter(|(_, value)| *value != json!({})).collect()
}

/// The keys of `old` that `new` is without, or has a list for with an item less.
pub(crate) fn lacking(old: &Value, new: &Value) -> Value {
    let lacking = fields(old).filter_map(|(key, old)| {
        let lacks = match old {
            Value::Object(_) => return Some((key.clone(), lacking(old, &new[key]))),
            Value::Array(all) => !all.iter().all(|item| items(&new[key]).contains(item)),
            _ => new[key].is_null(),
        };
        lacks.then(|| (key.clone(), old.clone()))
    });
    lacking.collect()
}

/// The dotted names of all values that are no objects.
pub(crate) fn leaves(settings: &Value) -> Vec<String> {
    let below = |(key, value): (&String, &Value)| match value {
        Value::Object(_) => leaves(value).iter().map(|leaf| format!("{key}.{leaf}")).collect(),
        _ => vec![key.clone()],
    };
    fields(settings).flat_map(below).collect()
}

pub(crate) fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// By this way round, a date that was read from TOML becomes a date again.
pub(crate) fn to_toml(settings: &Value) -> serde_json::Result<toml::Value> {
    toml::Value::deserialize(settings)
}

/// The settings in a file that is called `name`. A blank file has none.
pub(crate) fn parse(name: &str, text: &str) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{feff}');
    // The libraries' own messages may quote a line, and that a key.
    let parsed = if name.ends_with(".toml") {
        let line = |at: std::ops::Range<usize>| crate::mistake::line_at(text, at.start);
        toml::from_str(text).map_err(|error| error.span().map_or(1, line))
    } else {
        jsonc_parser::parse_to_serde_value(text, &Default::default())
            .map_err(|it| it.line_display())
    };
    match parsed.map_err(|line| format!("line {line} cannot be understood"))? {
        Value::Null => Ok(json!({})),
        // JSON has only null for these, which could not be written back.
        settings if name.ends_with(".toml") && to_toml(&settings).is_err() => {
            Err("it holds `inf` or `nan`, which a rewrite cannot keep".into())
        }
        settings @ Value::Object(_) => Ok(settings),
        _ => Err("it holds no settings".into()),
    }
}

/// The text of a file that is called `name`.
pub(crate) fn print(name: &str, settings: &Value) -> String {
    if !name.ends_with(".toml") {
        return format!("{settings:#}\n");
    }
    let table = to_toml(settings).expect("resolving refuses what TOML cannot hold");
    toml::to_string(&table).expect("settings are a table")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_changes_are_kept_and_the_owner_wins_a_tie() {
        let old = json!({ "model": "a", "theme": "a", "gone": { "x": 1 }, "tools": [1, 2, 3] });
        let found =
            json!({ "model": "b", "theme": "b", "gone": { "x": 1, "y": 2 }, "tools": [2, 3, 4] });
        let new = json!({ "model": "c", "theme": "a", "tools": [1, 2, 5] });
        let merged = json!({ "model": "c", "theme": "b", "gone": { "y": 2 }, "tools": [2, 5, 4] });
        assert_eq!(adopt(&old, &found, &new), merged);
        // As after a crash between writing the file and noting that down.
        assert_eq!(adopt(&new, &merged, &new), merged);
    }

    #[test]
    fn a_date_in_toml_stays_a_date() {
        let text = "seen = 2027-01-02T03:04:05Z\n";
        assert_eq!(print("config.toml", &parse("config.toml", text).unwrap()), text);
    }
}
