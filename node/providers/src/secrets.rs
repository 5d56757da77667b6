//! The keys, tokens and vault values that a job runs with. It can read them, and so print them by
//! accident, but what a job prints and says travels to every machine and is kept.

mod patterns;
mod sieve;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bstr::ByteSlice;
use serde_json::Value;

use self::patterns::Patterns;
pub use self::sieve::Sieve;
use crate::{Happening, Launch};

/// In the name of a variable, or of a field of a login file.
const TELLTALES: [&str; 6] = ["key", "token", "secret", "password", "header", "access"];
/// There, a shorter value is more likely a setting, and would be found in ordinary text.
const SHORTEST: usize = 12;

/// Clones share one set.
#[derive(Default, Clone)]
pub struct Secrets(Arc<Mutex<Patterns>>);

impl Secrets {
    /// Adds values that are known to be secret, however short.
    pub fn add(&self, values: impl IntoIterator<Item = impl AsRef<str>>) {
        self.patterns().add(values);
    }

    /// Adds those that `launch` has now. Earlier ones stay, since a refresh may not have ended them.
    pub fn learn(&self, launch: &Launch) {
        let login = launch.login_file.as_ref().and_then(|file| std::fs::read(file).ok());
        let login = login.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let variables =
            launch.env.iter().map(|(name, value)| (name.clone(), Value::from(&**value)));
        let mut fields: Vec<_> = variables.chain([(String::new(), login)]).collect();
        while let Some((name, value)) = fields.pop() {
            let is_telling = TELLTALES.iter().any(|word| name.to_lowercase().contains(word));
            match value {
                Value::Object(inner) => fields.extend(inner),
                Value::String(text) if is_telling && text.len() >= SHORTEST => self.add([text]),
                _ => {}
            }
        }
    }

    /// For one stream that arrives in pieces.
    pub fn sieve(&self) -> Sieve {
        Sieve::new(self.clone())
    }

    /// `bytes`, with each of them replaced.
    pub fn mask(&self, bytes: &[u8]) -> Vec<u8> {
        let mut sieve = self.sieve();
        [sieve.pass(bytes), sieve.finish()].concat()
    }

    /// The same for text. Mask before shortening it, since a value that was cut is not found.
    pub fn mask_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.mask(text.as_bytes())).into()
    }

    /// The same for JSON, which keeps its shape. A number goes only if all of it is a secret.
    pub fn mask_json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.mask_text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.mask_json(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(name, it)| (self.mask_text(name), self.mask_json(it))).collect()
            }
            Value::Number(number) if self.patterns().contains(&number.to_string()) => {
                sieve::MASK.into()
            }
            other => other.clone(),
        }
    }

    /// The same for a file of one JSON value, or of one on each line. What has none stays as it is.
    pub fn mask_json_file(&self, bytes: &[u8]) -> Vec<u8> {
        let as_json = |bytes: &[u8]| {
            let is_seen = self.patterns().find(bytes).next().is_some();
            // An escape can spell a secret in a way that no pattern has.
            if !is_seen && !bytes.contains(&b'\\') {
                return Some(bytes.to_vec());
            }
            let value = serde_json::from_slice(bytes).ok()?;
            let masked = self.mask_json(&value);
            Some(match is_seen || masked != value {
                true => format!("{masked}\n").into_bytes(),
                false => bytes.to_vec(),
            })
        };
        let line = |line: &[u8]| as_json(line).unwrap_or_else(|| self.mask(line));
        as_json(bytes).unwrap_or_else(|| bytes.lines_with_terminator().flat_map(line).collect())
    }

    /// The same for all that an agent or its tools chose to say.
    pub fn mask_happening(&self, happening: &Happening) -> Happening {
        let mut masked = happening.clone();
        match &mut masked {
            Happening::Prompt { text }
            | Happening::Message { text }
            | Happening::ToolResult { text, .. }
            | Happening::Notice { text } => *text = self.mask_text(text),
            Happening::ToolCall { tool, input, id: _ } => {
                (*tool, *input) = (self.mask_text(tool), self.mask_json(input));
            }
            Happening::Session { .. } | Happening::Usage { .. } => {}
        }
        masked
    }

    fn patterns(&self) -> MutexGuard<'_, Patterns> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
