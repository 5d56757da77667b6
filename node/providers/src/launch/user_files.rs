//! Reads an agent's own settings. A file that is not there says nothing; one that cannot be understood
//! refuses, since it may name another endpoint or account.

use std::{io::ErrorKind, path::Path};

use serde_json::{Map, Value};

use super::Unavailable;

/// With or without comments.
pub(super) fn json(path: &Path) -> Result<Value, Unavailable> {
    let parsed = jsonc_parser::parse_to_serde_value(&text(path)?, &Default::default());
    parsed.map_err(|_| Unavailable::Unreadable(path.into()))
}

pub(super) fn toml(path: &Path) -> Result<Value, Unavailable> {
    toml::from_str(&text(path)?).map_err(|_| Unavailable::Unreadable(path.into()))
}

/// The variables with these `names` in a `.env` file.
pub(super) fn dotenv(path: &Path, names: &[&str]) -> Result<Vec<(String, String)>, Unavailable> {
    let assignment = |line: &str| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let name = Some(name.trim()).filter(|name| names.contains(name))?;
        Some((name.into(), shlex::split(value)?.into_iter().next()?))
    };
    // The last assignment counts, and a launch keeps the first that it is given.
    Ok(text(path)?.lines().rev().filter_map(assignment).collect())
}

/// The part of `settings` that has these `keys`.
pub(super) fn pick(settings: &Value, keys: &[&str]) -> Map<String, Value> {
    keys.iter().filter_map(|key| Some((key.to_string(), settings.get(key)?.clone()))).collect()
}

/// `ours`, which is TOML, with `theirs` added.
pub(super) fn toml_with(ours: &str, theirs: Map<String, Value>) -> String {
    let mut settings = theirs;
    settings.extend(toml::from_str::<Map<_, _>>(ours).expect("our own settings are valid"));
    toml::to_string(&settings).expect("all of it came from TOML")
}

fn text(path: &Path) -> Result<String, Unavailable> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').into()),
        // `.env` is a common name for a Python environment's folder.
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory) => {
            Ok(String::new())
        }
        Err(_) => Err(Unavailable::Unreadable(path.into())),
    }
}
