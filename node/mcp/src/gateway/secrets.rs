//! The secrets of one run of a server: opened at its start, and masked in all that it says.

use agents_api::{
    Client, Home, Origin, Result,
    vault::{Open, Values},
};
use agents_profiles::fill_secrets;
use serde_json::{Value, value::RawValue};
use zeroize::Zeroizing;

use super::{
    Definition,
    message::{Raw, raw},
};

#[derive(Default)]
pub(super) struct Secrets {
    values: Values,
    masker: agents_providers::Secrets,
}

impl Secrets {
    /// The daemon checks the names against the profile as it is now, which a long session cannot.
    pub(super) fn open(home: &Home, definition: &Definition, names: &[String]) -> Result<Self> {
        let mut secrets = Self::default();
        if !names.is_empty() {
            let mut client = Client::start(home)?;
            let (profile, project) = (Some(definition.profile.clone()), definition.project.clone());
            client.origin = Origin { profile, project, ..Origin::default() };
            secrets.values = client.call(&Open { names: names.into() })?;
            secrets.masker.add(secrets.values.0.values().map(|value| value.as_str()));
        }
        Ok(secrets)
    }

    /// A value of `env` or `headers`, as the server gets it.
    pub(super) fn fill(&self, template: &str) -> Zeroizing<String> {
        let filled = fill_secrets(template, |name| Some(self.values.0.get(name)?.as_str()));
        filled.expect("every secret that the definition names was opened").into()
    }

    pub(super) fn mask(&self, text: &str) -> String {
        self.masker.mask_text(text)
    }

    /// JSON that holds no secret stays as it is, byte for byte.
    pub(super) fn mask_json(&self, json: &mut Raw) {
        if self.values.0.is_empty() {
            return;
        }
        // Decoded, since there are many ways to escape a character.
        if let Ok(value) = serde_json::from_str::<Value>(json.get()) {
            let masked = self.masker.mask_json(&value);
            if masked != value {
                *json = raw(masked);
            }
        } else {
            // It is nested too deeply, or has half a surrogate pair.
            let masked = self.mask(json.get());
            *json = RawValue::from_string(masked.clone()).unwrap_or_else(|_| raw(masked));
        }
    }
}
