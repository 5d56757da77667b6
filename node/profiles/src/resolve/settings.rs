//! A vendor's own settings: each layer's file is a JSON Merge Patch (RFC 7396) over the one before.

use agents_providers::Vendor;
use serde_json::{Value, json};

use crate::{
    Mistake, Source, VENDORS, layout::is_readme, manifest::Layer, merge, server::SECRET_OPENS,
};

/// The table and key of the vendor's deny rules. Codex has none in its settings.
pub(crate) fn denial_list(vendor: Vendor) -> Option<[&'static str; 2]> {
    match vendor {
        Vendor::Claude => Some(["permissions", "deny"]),
        Vendor::Codex => None,
        Vendor::Gemini => Some(["tools", "exclude"]),
        Vendor::Grok => Some(["permission", "deny"]),
    }
}

/// A misnamed file is refused, since its deny rules would otherwise be missing without a word.
pub(super) fn check_names(source: &Source, layer: &Layer) -> Result<(), Mistake> {
    let folder = format!("{}/settings", layer.folder);
    let known = Vec::from_iter(VENDORS.iter().map(|vendor| format!("{vendor}.json")));
    let is_unknown = |name: &&str| !is_readme(name) && !known.iter().any(|it| it == name);
    let Some(name) = source.below(&folder).map(|(name, _)| name).find(is_unknown) else {
        return Ok(());
    };
    Err(Mistake::new(&format!("{folder}/{name}"), format!("expected one of {}", known.join(", ")))
        .with_hint("rename it, or move it out of this folder"))
}

/// The global layer's deny rules are the base ones, which are put back after every patch.
pub(super) fn resolve(source: &Source, layers: &[Layer], vendor: Vendor) -> Result<Value, Mistake> {
    let (mut settings, mut base) = (json!({}), Vec::new());
    for layer in layers {
        let file = format!("{}/settings/{vendor}.json", layer.folder);
        let Some(text) = source.text(&file)? else { continue };
        let mistake = |key: &str, problem: &str| {
            let line = text.lines().position(|line| line.contains(key)).unwrap_or_default();
            Mistake::new(&file, problem).on_line(line + 1)
        };
        let patch = jsonc_parser::parse_to_serde_value(&text, &Default::default())
            .map_err(|error| Mistake::new(&file, error.kind()).on_line(error.line_display()))?;
        match patch {
            Value::Null => continue,
            Value::Object(_) => json_patch::merge(&mut settings, &patch),
            _ => return Err(mistake("", "settings are an object, in braces")),
        }
        if text.contains(SECRET_OPENS) {
            let mistake = mistake(SECRET_OPENS, "a secret is never written into settings");
            return Err(mistake.with_hint("pass it in [env] of the layer's agents.toml"));
        }
        if matches!(vendor, Vendor::Codex | Vendor::Grok) && merge::to_toml(&settings).is_err() {
            return Err(mistake(
                "null",
                "these become TOML, which has no null and no integer this large",
            ));
        }
        // As an argument it would be a path, which could undo what we pin.
        let dotted = merge::fields(&patch).find(|(key, _)| key.contains('.'));
        if let Some((key, _)) = dotted.filter(|_| vendor == Vendor::Codex) {
            return Err(mistake(key, "write this as one object inside another").at_key(key));
        }
        if vendor == Vendor::Grok && !settings["permission"]["rules"].is_null() {
            let mistake =
                mistake("\"rules\"", "Grok passes over these once there is any other rule");
            return Err(mistake
                .at_key("permission.rules")
                .with_hint("use `allow`, `ask` and `deny`"));
        }
        let Some([table, key]) = denial_list(vendor) else { continue };
        let rules = &settings[table][key];
        if !rules.as_array().map_or(rules.is_null(), |all| all.iter().all(Value::is_string)) {
            let mistake = mistake(&format!("\"{key}\""), "this must be a list of strings");
            return Err(mistake.at_key(format!("{table}.{key}")));
        }
        if layer.folder == Layer::GLOBAL {
            base = rules.as_array().cloned().unwrap_or_default();
        } else if !base.is_empty() {
            merge::unite(&mut settings, &json!({ table: { key: base } }));
        }
    }
    Ok(settings)
}
