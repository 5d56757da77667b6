//! The keys and tokens that an agent runs with. It can read them, and so print them by accident, but
//! what a job prints and says travels to every machine and is kept.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, PoisonError},
};

use bstr::ByteSlice;
use serde_json::Value;

use crate::Launch;

/// In the name of a variable, or of a field of a login file.
const TELLTALES: [&str; 6] = ["key", "token", "secret", "password", "header", "access"];
/// A shorter value is more likely a setting, and would be found in ordinary text.
const SHORTEST: usize = 12;
const MASK: &str = "[secret]";

/// Clones share one set.
#[derive(Debug, Default, Clone)]
pub struct Secrets(Arc<Mutex<BTreeSet<String>>>);

impl Secrets {
    /// Adds those that `launch` has now. Earlier ones stay, since a refresh may not have ended them.
    pub fn learn(&self, launch: &Launch) {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let login = launch.login_file.as_ref().and_then(|file| std::fs::read(file).ok());
        let login = login.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let variables =
            launch.env.iter().map(|(name, value)| (name.clone(), Value::from(&**value)));
        let mut fields: Vec<_> = variables.chain([(String::new(), login)]).collect();
        while let Some((name, value)) = fields.pop() {
            let is_telling = TELLTALES.iter().any(|word| name.to_lowercase().contains(word));
            match value {
                Value::Object(inner) => fields.extend(inner),
                Value::String(text) if is_telling && text.len() >= SHORTEST => {
                    _ = known.insert(text)
                }
                _ => {}
            }
        }
    }

    /// `bytes`, with each of them replaced.
    pub fn mask(&self, bytes: &[u8]) -> Vec<u8> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().rev().fold(bytes.to_vec(), |bytes, secret| bytes.replace(secret, MASK))
    }
}
