//! The skill that teaches an agent to use messages. Its file is all ours, or else not touched.

use super::Cause;

pub(super) const FILE: &str = "skills/agents-messages/SKILL.md";
pub(super) const TEXT: &str = include_str!("SKILL.md");
const MARK: &str = "<!-- `agents connect` rewrites this file";

pub(super) fn add(text: &str) -> Result<String, Cause> {
    if text.is_empty() || text.contains(MARK) {
        Ok(TEXT.into())
    } else {
        Err(Cause::Malformed("another skill has this name; move it to another folder".into()))
    }
}

pub(super) fn remove(text: &str) -> String {
    if text.contains(MARK) { String::new() } else { text.into() }
}
