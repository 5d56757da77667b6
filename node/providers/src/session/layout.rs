//! Where each vendor keeps a session, below its configuration folder.
//!
//! ```text
//! Claude  projects/FOLDER/     ID.jsonl, ID/subagents/, ID/tool-results/
//! Codex   sessions/Y/M/D/      rollout-TIME-ID.jsonl, and another such file for each subagent
//! Gemini  tmp/PROJECT/chats/   session-TIME-ID8.jsonl, ID/SUBAGENT.jsonl
//! Grok    sessions/FOLDER/     ID/, and another such folder for each subagent
//! ```
//!
//! The first column is a *place*. Paths in this module are relative to one.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Vendor;

const ID_SHAPE: &str = "00000000-0000-0000-0000-000000000000";
/// How much of an id Gemini puts in a file's name.
const SHORT_ID: usize = 8;
/// Grok's folder also holds its tools' settings and copies of files to write back, which stay behind.
const GROK_FILES: [&str; 6] = [
    "summary.json",
    "updates.jsonl",
    "chat_history.jsonl",
    "plan.json",
    "signals.json",
    "usage.json",
];

/// The folder that all places are in, and how deep.
pub(super) const fn places(vendor: Vendor) -> (&'static str, usize) {
    match vendor {
        Vendor::Claude => ("projects", 1),
        Vendor::Codex => ("sessions", 3),
        Vendor::Gemini => ("tmp", 2),
        Vendor::Grok => ("sessions", 1),
    }
}

/// All four use UUIDs, which can be neither a path nor an option.
pub(super) fn is_id(text: &str) -> bool {
    let fits = |(byte, shape): (u8, u8)| {
        if shape == b'-' { byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.len() == ID_SHAPE.len() && text.bytes().zip(ID_SHAPE.bytes()).all(fits)
}

/// Another UUID of the same version, with the same time if it holds one.
pub(super) fn id_like(id: &str, random_digits: &str) -> String {
    let time = if &id[14..15] == "7" { 13 } else { 0 };
    let pick =
        |(at, (old, new))| if at < time || at == 14 || at == 19 || old == '-' { old } else { new };
    id.chars().zip(random_digits.chars()).enumerate().map(pick).collect()
}

pub(super) fn renamed(path: &str, old: &str, new: &str) -> String {
    let ending = |id: &str| format!("-{}.jsonl", &id[..SHORT_ID]);
    path.replace(old, new).replace(&ending(old), &ending(new))
}

/// The id of the session that a file belongs to, or its start. Files that do not travel have none.
pub(super) fn owner(vendor: Vendor, path: &str) -> Option<&str> {
    let is_plain = |name: &&str| {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        (1..200).contains(&name.len()) && !name.starts_with('.') && name.bytes().all(is_allowed)
    };
    let parts: Vec<_> = path.split('/').collect();
    if !parts.iter().all(is_plain) {
        return None;
    }
    let is_record = path.ends_with(".jsonl") || path.ends_with(".json");
    let id = match (vendor, &parts[..]) {
        (Vendor::Claude, [file]) => file.strip_suffix(".jsonl")?,
        (Vendor::Claude, [id, "subagents", _, ..]) if is_record => id,
        (Vendor::Claude, [id, "tool-results", _]) => id,
        (Vendor::Codex, [file]) => {
            let stem = file.strip_prefix("rollout-")?.strip_suffix(".jsonl")?;
            &stem[stem.len().checked_sub(ID_SHAPE.len())?..]
        }
        (Vendor::Gemini, [file]) => {
            let (_, short) =
                file.strip_prefix("session-")?.strip_suffix(".jsonl")?.rsplit_once('-')?;
            return (short.len() == SHORT_ID).then_some(short);
        }
        (Vendor::Gemini, [id, _]) if is_record => id,
        (Vendor::Grok, [id, file]) if GROK_FILES.contains(file) => id,
        (
            Vendor::Grok,
            [id, "compaction_checkpoints", _] | [id, "subagents", _, "meta.json" | "output.json"],
        ) => id,
        _ => return None,
    };
    is_id(id).then_some(id)
}

pub(super) fn is_of(vendor: Vendor, path: &str, family: &BTreeSet<String>) -> bool {
    owner(vendor, path).is_some_and(|owner| family.iter().any(|id| id.starts_with(owner)))
}

/// Whether this is the file by which the agent finds session `id`.
pub(super) fn is_main(vendor: Vendor, path: &str, id: &str) -> bool {
    let is_in_front =
        if vendor == Vendor::Grok { path.ends_with("/summary.json") } else { !path.contains('/') };
    is_in_front && owner(vendor, path).is_some_and(|owner| id.starts_with(owner))
}

/// The ids of a parent and of its subagent, if this file ties two sessions together.
pub(super) fn descent(vendor: Vendor, path: &str, content: &[u8]) -> Option<(String, String)> {
    let owner = owner(vendor, path)?;
    match (vendor, &path.split('/').collect::<Vec<_>>()[..]) {
        (Vendor::Codex, _) => {
            let source = &first_line(content)?["payload"]["source"];
            Some((
                source["subagent"]["thread_spawn"]["parent_thread_id"].as_str()?.into(),
                owner.into(),
            ))
        }
        (Vendor::Grok, [_, "subagents", child, _]) if is_id(child) => {
            Some((owner.into(), child.to_string()))
        }
        _ => None,
    }
}

/// `id` and all that descend from it.
pub(super) fn family(id: &str, mut links: Vec<(String, String)>) -> BTreeSet<String> {
    let mut family = BTreeSet::from([id.to_owned()]);
    while let Some(at) = links.iter().position(|(parent, _)| family.contains(parent)) {
        family.insert(links.swap_remove(at).1);
    }
    family
}

pub(super) fn first_line(content: &[u8]) -> Option<Value> {
    serde_json::from_slice(content.split(|byte| *byte == b'\n').next()?).ok()
}

/// Claude Code adds a hash to a name that it has had to cut, but finds a session in any of its folders.
pub(super) fn claude_folder(cwd: &str) -> String {
    let letter =
        |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    cwd.encode_utf16().take(200).map(letter).collect()
}

/// From `rollout-2027-01-02T...`. Codex also finds a file that is in no folder.
pub(super) fn codex_folder(file: &str) -> String {
    let date = file
        .get(8..18)
        .filter(|date| date.split('-').map(|part| part.parse::<u16>().is_ok()).eq([true; 3]));
    date.unwrap_or_default().replace('-', "/")
}

pub(super) fn grok_folder(cwd: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    percent_encoding::utf8_percent_encode(cwd, RESERVED).to_string()
}
