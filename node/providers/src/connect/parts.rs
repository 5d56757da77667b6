//! The parts of a connection: how each is added, recognised and removed.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::{
    Cause, Connector, Result, SERVER, about,
    files::{File, Files},
    guidance, skill,
    syntax::Syntax,
    trust,
};
use crate::hook::Hook;

const HOME_VARIABLE: &str = "AGENTS_HOME";

/// One thing that we put in one file.
pub(super) struct Part {
    pub(super) file: PathBuf,
    pub(super) syntax: Syntax,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    /// The MCP server. Fields and variables that the user adds to it are left alone.
    Server { table: &'static str, fields: Map<String, Value>, env: Map<String, Value> },
    /// A rule in the list `allow`, so that our tools need no permission.
    ///
    /// Grok also has a `long` form, in the list `rules`. It passes over that whole list, denials
    /// included, once there is a short rule, so ours must never be the first.
    Rule { table: &'static str, short: Value, long: Option<Value> },
    /// A hook, with the file in which Codex is told to trust it.
    Hook { hook: Hook, event: &'static str, handler: Map<String, Value>, trust: Option<PathBuf> },
    /// The lines on when to use the tools. They are added only to a file that the agent reads.
    Guidance { read: bool },
    /// The skill on messages.
    Skill,
}

/// Where a hook's handler stands: the number of its group, and its own number in that.
pub(super) type Place = [String; 2];

impl Part {
    pub(super) fn add(&self, to: &Connector, files: &mut Files) -> Result<()> {
        let file = self.open(files)?;
        match &self.kind {
            Kind::Server { table, fields, env } => {
                if file.get(&[table, SERVER])?.is_some_and(|server| !is_our_server(to, &server)) {
                    return Err(about(&file.path)(Cause::NameTaken));
                }
                // The command goes first, where a reader looks for it.
                file.set(&[table, SERVER, "command"], &fields["command"])?;
                for (name, value) in fields {
                    file.set(&[table, SERVER, name], value)?;
                }
                for (name, value) in env {
                    file.set(&[table, SERVER, "env", name], value)?;
                }
                if !env.contains_key(HOME_VARIABLE) {
                    file.remove(&[table, SERVER, "env", HOME_VARIABLE])?;
                }
            }
            Kind::Rule { table, short, long } => {
                let rules = file.get(&[table])?.unwrap_or_default();
                let has_short =
                    ["allow", "ask", "deny"].iter().any(|list| rules.get(list).is_some());
                let (list, rule) = match long {
                    Some(long) if !has_short => ("rules", long),
                    _ => ("allow", short),
                };
                if !file.list(&[table, list])?.contains(rule) {
                    file.push(&[table, list], rule.clone())?;
                }
            }
            Kind::Hook { hook, event, handler, trust } => {
                let place = match our_handler(to, file, *hook, event)? {
                    Some(place) => {
                        let [group, number] = &place;
                        let path = ["hooks", event, group, "hooks", number];
                        file.set(&path, &json!(handler))?;
                        place
                    }
                    None => {
                        let group = file.push(&["hooks", event], json!({ "hooks": [handler] }))?;
                        [group.to_string(), 0.to_string()]
                    }
                };
                if let Some(config) = trust {
                    let group = file.get(&["hooks", event, &place[0]])?.unwrap_or_default();
                    trust::Records::open(files, config, &self.file, *hook)?.grant(
                        &place,
                        &group["matcher"],
                        handler,
                    )?;
                }
            }
            Kind::Guidance { read: true } => file.edit(guidance::add)?,
            Kind::Guidance { read: false } => {}
            Kind::Skill => file.edit(skill::add)?,
        }
        Ok(())
    }

    pub(super) fn remove(&self, from: &Connector, files: &mut Files) -> Result<()> {
        let file = self.open(files)?;
        match &self.kind {
            Kind::Server { table, .. } => {
                if file.get(&[table, SERVER])?.is_some_and(|server| is_our_server(from, &server)) {
                    file.remove(&[table, SERVER])?;
                }
            }
            Kind::Rule { table, short, long } => {
                for (list, rule) in
                    long.iter().map(|long| ("rules", long)).chain([("allow", short)])
                {
                    if let Some(at) = file.list(&[table, list])?.iter().position(|any| any == rule)
                    {
                        file.remove(&[table, list, &at.to_string()])?;
                    }
                }
            }
            Kind::Hook { hook, event, trust, .. } => {
                let Some(ours) = our_handler(from, file, *hook, event)? else { return Ok(()) };
                let (before, [group, number]) = (handlers(file, event)?, &ours);
                let path = ["hooks", event, group, "hooks", number];
                let is_alone = file.list(&path[..4])?.len() == 1;
                file.remove(if is_alone { &path[..3] } else { &path })?;
                let after = handlers(file, event)?;
                if let Some(config) = trust {
                    let mut records = trust::Records::open(files, config, &self.file, *hook)?;
                    records.withdraw(&ours)?;
                    let others = before.iter().filter(|(place, _)| *place != ours);
                    for ((old, _), (new, _)) in others.zip(&after) {
                        records.follow(old, new)?;
                    }
                }
            }
            Kind::Guidance { .. } => file.edit(guidance::remove)?,
            Kind::Skill => file.edit(|text| Ok(skill::remove(text)))?,
        }
        Ok(())
    }

    fn open<'a>(&self, files: &'a mut Files) -> Result<&'a mut File> {
        let name = match self.kind {
            Kind::Server { .. } => "server",
            Kind::Rule { .. } => "permission",
            Kind::Hook { .. } => "hook",
            Kind::Guidance { .. } => "instructions",
            Kind::Skill => "skill",
        };
        files.open(&self.file, self.syntax, name)
    }
}

fn is_our_server(connector: &Connector, server: &Value) -> bool {
    server["command"].as_str().is_some_and(|command| connector.is_program(command))
        && server["args"][0] == "mcp"
}

fn our_handler(
    connector: &Connector,
    file: &File,
    hook: Hook,
    event: &str,
) -> Result<Option<Place>> {
    let is_ours = |handler: &Value| {
        let words = handler["command"].as_str().and_then(shlex::split).unwrap_or_default();
        words.array_windows().any(|[program, command, name]| {
            connector.is_program(program) && command == "hook" && *name == hook.to_string()
        })
    };
    Ok(handlers(file, event)?.into_iter().find(|(_, handler)| is_ours(handler)).map(|ours| ours.0))
}

fn handlers(file: &File, event: &str) -> Result<Vec<(Place, Value)>> {
    let mut all = Vec::new();
    for (group, members) in file.list(&["hooks", event])?.iter().enumerate() {
        for (number, handler) in members["hooks"].as_array().into_iter().flatten().enumerate() {
            all.push(([group.to_string(), number.to_string()], handler.clone()));
        }
    }
    Ok(all)
}
