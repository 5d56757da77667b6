//! A connection as plain values, for a home whose files are rendered and not edited.

use serde_json::{Value, json};

use super::{Connector, Result, guidance, parts::Kind, skill};
use crate::Vendor;

/// What [`Connector::connect`] adds to one vendor's settings.
#[derive(Debug, Default)]
pub struct Connection {
    /// The MCP server's entry. All of its tools are allowed.
    pub server: Value,
    /// Each hook's event and handler.
    pub hooks: Vec<(&'static str, Value)>,
}

impl Connection {
    /// The lines on when to use the tools.
    pub const GUIDANCE: &str = guidance::LINES;
    /// The skill on messages.
    pub const SKILL: &str = skill::TEXT;
    /// That skill's name.
    pub const SKILL_NAME: &str = "agents-messages";
}

impl Connector {
    /// The connection of `vendor`. Nothing is written.
    pub fn connection(&self, vendor: Vendor) -> Result<Connection> {
        let mut connection = Connection::default();
        for part in self.parts(vendor)? {
            match part.kind {
                Kind::Server { mut fields, env, .. } => {
                    fields.extend((!env.is_empty()).then(|| ("env".into(), env.into())));
                    connection.server = fields.into();
                }
                Kind::Hook { event, handler, .. } => connection.hooks.push((event, json!(handler))),
                Kind::Rule { .. } | Kind::Guidance { .. } | Kind::Skill => {}
            }
        }
        Ok(connection)
    }
}
