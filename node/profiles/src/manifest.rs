//! A layer, and its `agents.toml` as it was written.

use std::{collections::BTreeMap, fmt::Display};

use agents_providers::Vendor;
use jiff::SignedDuration;
use serde::Deserialize;
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use crate::{Guard, Hook, Mistake, Source, mistake::line_at};

/// One of `global`, `profiles/NAME` and `projects/NAME`. Any of its files may be missing.
pub(crate) struct Layer {
    pub(crate) folder: String,
    pub(crate) manifest: Manifest,
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Manifest {
    pub(crate) description: Option<String>,
    pub(crate) providers: Option<Vec<Vendor>>,
    pub(crate) profile: Option<String>,
    pub(crate) secrets: Vec<String>,
    pub(crate) plugins: Vec<String>,
    pub(crate) vars: Map<String, Value>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) guards: BTreeMap<Guard, bool>,
    pub(crate) hooks: Vec<Hook>,
    pub(crate) servers: BTreeMap<String, ServerEntry>,
}

/// What one layer says about a server.
#[derive(Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ServerEntry {
    pub(crate) command: Option<String>,
    pub(crate) args: Option<Vec<String>>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) cwd: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) enabled: Option<bool>,
    pub(crate) allow: Vec<String>,
    pub(crate) ask: Vec<String>,
    pub(crate) deny: Vec<String>,
    pub(crate) gateway: Option<bool>,
    pub(crate) idle: Option<SignedDuration>,
    pub(crate) accounts: BTreeMap<String, Map<String, Value>>,
}

impl Layer {
    pub(crate) const GLOBAL: &str = "global";

    pub(crate) fn read(source: &Source, folder: String) -> Result<Self, Mistake> {
        let file = format!("{folder}/agents.toml");
        let text = source.text(&file)?.unwrap_or_default();
        let mistake = |error: &toml::de::Error| {
            let line = error.span().map(|span| line_at(&text, span.start));
            Mistake::new(&file, error.message()).on_line(line)
        };
        let document = toml::Deserializer::parse(&text).map_err(|error| mistake(&error))?;
        let manifest = serde_path_to_error::deserialize(document).map_err(|error| {
            let keys = error.path().iter().filter(|step| matches!(step, Segment::Map { .. }));
            mistake(error.inner()).at_key(Vec::from_iter(keys.map(Segment::to_string)).join("."))
        })?;
        let layer = Self { folder, manifest, text };
        layer.check()?;
        Ok(layer)
    }

    /// A mistake at `keys` in its `agents.toml`, or as near to them as that file goes.
    pub(crate) fn mistake(&self, keys: &[&str], problem: impl Display) -> Mistake {
        let line = toml_edit::Document::parse(&self.text).ok().and_then(|document| {
            let (mut item, mut span) = (document.as_item(), None);
            for key in keys {
                let next = key.parse::<usize>().ok().and_then(|number| item.get(number));
                let Some(next) = next.or_else(|| item.get(key)) else { break };
                (item, span) = (next, next.span().or(span));
            }
            span.map(|span| line_at(&self.text, span.start))
        });
        let file = format!("{}/agents.toml", self.folder);
        Mistake::new(&file, problem).on_line(line).at_key(keys.join("."))
    }

    /// What can be told wrong without the other layers.
    fn check(&self) -> Result<(), Mistake> {
        let Manifest { providers, profile, secrets, plugins, env, guards, hooks, .. } =
            &self.manifest;
        let is_project = self.folder.starts_with("projects/");
        let refuse = |keys: &[&str], problem: &str| Err(self.mistake(keys, problem));
        if providers.is_some() && !self.folder.starts_with("profiles/") {
            return refuse(&["providers"], "only a profile has this key");
        }
        if profile.is_some() && !is_project {
            return refuse(&["profile"], "only a project has this key");
        }
        if is_project && !secrets.is_empty() {
            return refuse(&["secrets"], "a project runs under any profile; list them in one");
        }
        if let Some((guard, _)) = guards.iter().find(|(_, on)| is_project && !**on) {
            return refuse(&["guards", &guard.to_string()], "a project can only turn a guard on");
        }
        if let Some(plugin) = plugins.iter().find(|plugin| !plugin.contains('@')) {
            return refuse(&["plugins"], &format!("write `{plugin}` as NAME@MARKETPLACE"));
        }
        if let Some(name) = env.keys().find(|name| !is_variable(name) || is_ours(name)) {
            return refuse(&["env", name], "a layer cannot set a variable of this name");
        }
        match hooks.iter().position(|hook| hook.matcher.is_some() && !hook.event.has_matcher()) {
            Some(at) => refuse(&["hooks", &at.to_string(), "matcher"], "this event has no matcher"),
            None => Ok(()),
        }
    }
}

/// Whether a profile, a server or an account can be called this.
pub fn is_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    (1..=40).contains(&name.len()) && !name.starts_with('-') && name.chars().all(is_plain)
}

/// [`is_name`] in words.
pub const NAME_RULE: &str = "a name has up to 40 lower-case letters, digits and inner hyphens";

pub(crate) fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// These say which node, profile and login a session has.
fn is_ours(name: &str) -> bool {
    name.starts_with("AGENTS_") || crate::VENDORS.iter().any(|it| it.home_variable() == name)
}
