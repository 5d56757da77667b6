//! An MCP server of the registry, with its templates filled in and its secrets still named.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

pub(crate) const SECRET_OPENS: &str = "${vault:";

/// One server. A server with accounts has become one of these for each.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Server {
    /// How it is reached.
    pub transport: Transport,
    /// Tools that need no permission, by their exact names.
    pub allow: Vec<String>,
    /// Tools that are always asked about.
    pub ask: Vec<String>,
    /// Tools that are neither listed nor called. No tool is in two lists.
    pub deny: Vec<String>,
    /// Whether a profile's sessions share one process. If not, each starts its own.
    pub gateway: bool,
    /// How long a shared process outlives its last call.
    pub idle: Duration,
}

/// How a server is reached. Only the values of `env` and `headers` may hold `${vault:NAME}`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Transport {
    /// A program that speaks on its standard input and output.
    Stdio {
        /// The program. A leading `~/` is still to be expanded, as in `args` and `cwd`.
        command: String,
        /// Its arguments.
        args: Vec<String>,
        /// Its variables.
        env: BTreeMap<String, String>,
        /// Its working folder.
        cwd: Option<String>,
    },
    /// Streamable HTTP.
    Http {
        /// The address.
        url: String,
        /// Headers for each request.
        headers: BTreeMap<String, String>,
    },
}

impl Server {
    /// The vault names that it needs, sorted. All are among its setup's `secrets`.
    pub fn secrets(&self) -> Vec<String> {
        let (Transport::Stdio { env: values, .. } | Transport::Http { headers: values, .. }) =
            &self.transport;
        let mut names: Vec<_> =
            values.values().flat_map(|it| secrets_in(it)).map(String::from).collect();
        names.sort();
        names.dedup();
        names
    }
}

/// `text` with each `${vault:NAME}` replaced, or `None` if `value` does not know one.
pub fn fill_secrets<'a>(text: &str, value: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
    let mut parts = text.split(SECRET_OPENS);
    let mut filled = parts.next()?.to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}')?;
        filled.extend([value(name)?, rest]);
    }
    Some(filled)
}

/// A reference that is not closed gives an empty name, which no secret has.
pub(crate) fn secrets_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(SECRET_OPENS).skip(1).map(|part| part.split_once('}').map_or("", |it| it.0))
}
