//! Codex silently skips a hook unless its `config.toml` has the hook's hash, filed under the hook's
//! file and place.

use std::path::Path;

use data_encoding::HEXLOWER;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{
    Result,
    files::{File, Files},
    parts::Place,
    syntax::Syntax,
};
use crate::hook::Hook;

/// What Codex has on record about the handlers of one hook in one file.
pub(super) struct Records<'a> {
    config: &'a mut File,
    hooks_file: &'a Path,
    event: String,
}

impl<'a> Records<'a> {
    pub(super) fn open(
        files: &'a mut Files,
        config: &Path,
        hooks_file: &'a Path,
        hook: Hook,
    ) -> Result<Self> {
        let config = files.open(config, Syntax::Toml, "hook trust")?;
        Ok(Self { config, hooks_file, event: hook.to_string().replace('-', "_") })
    }

    pub(super) fn grant(
        &mut self,
        place: &Place,
        matcher: &Value,
        handler: &Map<String, Value>,
    ) -> Result<()> {
        let hash = trusted_hash(&self.event, matcher, &json!(handler));
        self.config.set(&["hooks", "state", &self.key(place), "trusted_hash"], &hash.into())
    }

    pub(super) fn withdraw(&mut self, place: &Place) -> Result<()> {
        self.config.remove(&["hooks", "state", &self.key(place)])
    }

    /// Keeps the user's own hook trusted when it moves up.
    pub(super) fn follow(&mut self, old: &Place, new: &Place) -> Result<()> {
        let record = self.config.get(&["hooks", "state", &self.key(old)])?;
        let Some(Value::Object(record)) = record.filter(|_| old != new) else { return Ok(()) };
        for (name, value) in &record {
            self.config.set(&["hooks", "state", &self.key(new), name], value)?;
        }
        self.withdraw(old)
    }

    fn key(&self, [group, number]: &Place) -> String {
        format!("{}:{}:{group}:{number}", self.hooks_file.display(), self.event)
    }
}

/// The hash is over compact JSON with sorted keys, and with the handler's defaults filled in.
pub fn trusted_hash(event: &str, matcher: &Value, handler: &Value) -> String {
    let mut identity = json!({ "event_name": event, "hooks": [handler] });
    identity["hooks"][0]["async"] = false.into();
    if matcher.is_string() {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    format!("sha256:{}", HEXLOWER.encode(&Sha256::digest(identity.to_string())))
}
