//! What a server said of itself when it last ran, which lets a session start without it.

use std::{collections::BTreeMap, io, path::Path};

use agents_log::files;
use rmcp::model::ProtocolVersion;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::message::{Fields, Raw};

/// One of the lists that a server may have.
#[derive(PartialEq)]
pub(super) struct List {
    pub(super) method: &'static str,
    /// What the server declares if it has this list.
    pub(super) capability: &'static str,
    /// Where a result has the items.
    pub(super) field: &'static str,
    /// Whether it is data, which changes unannounced and may have no end.
    pub(super) is_data: bool,
}

pub(super) const TOOLS: List =
    List { method: "tools/list", capability: "tools", field: "tools", is_data: false };
pub(super) const LISTS: [List; 4] = [
    TOOLS,
    List { method: "prompts/list", capability: "prompts", field: "prompts", is_data: false },
    List { method: "resources/list", capability: "resources", field: "resources", is_data: true },
    List {
        method: "resources/templates/list",
        capability: "resources",
        field: "resourceTemplates",
        is_data: true,
    },
];

/// It is made of masked answers, and so holds no secret.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Catalog {
    /// The result of `initialize`.
    pub(super) introduction: Fields,
    /// By method. A list that could not be read whole is missing.
    pub(super) lists: BTreeMap<String, Vec<Raw>>,
}

impl List {
    /// The notification that says it has changed.
    pub(super) fn changed(&self) -> String {
        format!("notifications/{}/list_changed", self.capability)
    }
}

impl Catalog {
    /// A damaged file is as good as none: the server is asked again.
    pub(super) fn load(path: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(path).ok()?).ok()
    }

    pub(super) fn save(&self, path: &Path) -> io::Result<()> {
        files::write(path, &serde_json::to_vec(self)?)
    }

    pub(super) fn declares(&self, capability: &str) -> bool {
        let capabilities = self.introduction.get::<Value>("capabilities");
        capabilities.is_some_and(|capabilities| capabilities[capability].is_object())
    }

    /// The answer to `initialize`. It declares only what works through the gateway.
    pub(super) fn greeting(&self, offered: Option<ProtocolVersion>) -> Fields {
        let version = offered.filter(is_spoken).unwrap_or(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let lists = LISTS.map(|list| (list.capability, json!({ "listChanged": true })));
        let passed = lists.into_iter().chain([("completions", json!({}))]);
        let capabilities: Value = passed.filter(|(name, _)| self.declares(name)).collect();
        self.introduction
            .clone()
            .with("protocolVersion", version)
            .with("capabilities", capabilities)
    }

    /// Each tool with its name.
    pub(super) fn tools(&self) -> impl Iterator<Item = (String, &Raw)> {
        let tools = self.lists.get(TOOLS.method).into_iter().flatten();
        tools.filter_map(|tool| Some((Fields::of(tool).get("name")?, tool)))
    }

    pub(super) fn differs_in(&self, list: &List, other: &Self) -> bool {
        let [ours, theirs] = [self, other]
            .map(|it| it.lists.get(list.method).into_iter().flatten().map(|item| item.get()));
        ours.ne(theirs)
    }
}

/// Whether it is a version that begins with `initialize`.
pub(super) fn is_spoken(version: &ProtocolVersion) -> bool {
    ProtocolVersion::KNOWN_VERSIONS.contains(version) && version.has_initialize()
}
