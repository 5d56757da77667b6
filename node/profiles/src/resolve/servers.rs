//! The MCP servers. A later layer changes an earlier one's key by key, starts afresh with a `command`
//! or a `url`, and can never take back a `deny`.

use std::{collections::BTreeMap, time::Duration};

use super::{Values, Variables};
use crate::{
    Mistake, NAME_RULE, Server, Transport, is_name,
    manifest::{Layer, ServerEntry, is_variable},
};

const IDLE: Duration = Duration::from_mins(10);

/// What the layers say about one server, in their order.
struct Mentions<'a> {
    name: &'a str,
    all: Vec<(&'a Layer, &'a ServerEntry)>,
    /// The last that has a `command` or a `url`.
    defined_at: usize,
}

pub(super) fn resolve(
    layers: &[Layer],
    values: &Values,
) -> Result<BTreeMap<String, Server>, Mistake> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for layer in layers {
        for (name, entry) in &layer.manifest.servers {
            by_name.entry(name.as_str()).or_default().push((layer, entry));
        }
    }
    let mut servers = BTreeMap::new();
    for (name, all) in by_name {
        if all.iter().rev().find_map(|it| it.1.enabled) == Some(false) {
            continue;
        }
        let layer = all[0].0;
        let refuse = |problem: &str| layer.mistake(&["servers", name], problem);
        let defined_at = all.iter().rposition(|it| it.1.command.is_some() || it.1.url.is_some());
        let defined_at = defined_at.ok_or_else(|| refuse("it needs a `command` or a `url`"))?;
        let mentions = Mentions { name, all, defined_at };
        for (full_name, variables) in mentions.accounts() {
            if !is_name(&full_name) {
                return Err(refuse(&format!("`{full_name}`: {NAME_RULE}")));
            }
            if full_name == "agents" || servers.contains_key(&full_name) {
                return Err(refuse(&format!("another server is called `{full_name}`")));
            }
            servers.insert(full_name, mentions.server(values, &variables)?);
        }
    }
    Ok(servers)
}

impl<'a> Mentions<'a> {
    /// The servers that it stands for, each with its variables.
    fn accounts(&self) -> BTreeMap<String, Variables> {
        let mut accounts = BTreeMap::<String, Variables>::new();
        for (account, variables) in self.current().iter().flat_map(|it| &it.1.accounts) {
            let all = accounts.entry(format!("{}-{account}", self.name)).or_default();
            all.extend(variables.clone());
            all.insert("account".into(), account.as_str().into());
        }
        if accounts.is_empty() {
            accounts.insert(self.name.into(), Variables::new());
        }
        accounts
    }

    fn server(&self, values: &Values, variables: &Variables) -> Result<Server, Mistake> {
        let idle = self.last(|entry| entry.idle).map(|(layer, idle)| {
            Duration::try_from(idle)
                .map_err(|_| self.mistake(layer, "idle", "it cannot be negative"))
        });
        let [allow, ask, deny] = self.tool_lists()?;
        Ok(Server {
            transport: self.transport(values, variables)?,
            allow,
            ask,
            deny,
            gateway: self.last(|entry| entry.gateway).is_none_or(|it| it.1),
            idle: idle.transpose()?.unwrap_or(IDLE),
        })
    }

    fn transport(&self, values: &Values, variables: &Variables) -> Result<Transport, Mistake> {
        let plain = |layer, key: &str, text: &str| {
            values.plain(layer, &["servers", self.name, key], text, variables)
        };
        let table = |key: &str, of: fn(&ServerEntry) -> &BTreeMap<String, String>| {
            let mut filled = BTreeMap::new();
            for (layer, entry) in self.current() {
                for (name, text) in of(entry) {
                    let keys = ["servers", self.name, key, name];
                    if key == "env" && !is_variable(name) {
                        return Err(layer.mistake(&keys, "this is no name for a variable"));
                    }
                    filled.insert(name.clone(), values.secret(layer, &keys, text, variables)?);
                }
            }
            Ok(filled)
        };
        let (layer, defined) = self.all[self.defined_at];
        self.refuse_mixed(defined.url.is_some())?;
        if let Some(url) = &defined.url {
            let url = plain(layer, "url", url)?;
            if !url.starts_with("https://") && !url.starts_with("http://") {
                return Err(self.mistake(layer, "url", "it must start with https:// or http://"));
            }
            return Ok(Transport::Http { url, headers: table("headers", |entry| &entry.headers)? });
        }
        let (args_layer, args) = self.last(|entry| entry.args.as_deref()).unwrap_or((layer, &[]));
        let cwd = self.last(|entry| entry.cwd.as_ref());
        Ok(Transport::Stdio {
            command: plain(layer, "command", defined.command.as_deref().unwrap_or_default())?,
            args: args
                .iter()
                .map(|arg| plain(args_layer, "args", arg))
                .collect::<Result<_, _>>()?,
            env: table("env", |entry| &entry.env)?,
            cwd: cwd.map(|(layer, cwd)| plain(layer, "cwd", cwd)).transpose()?,
        })
    }

    fn refuse_mixed(&self, is_http: bool) -> Result<(), Mistake> {
        for (layer, entry) in self.current() {
            let given = [
                ("command", is_http && entry.command.is_some()),
                ("args", is_http && entry.args.is_some()),
                ("env", is_http && !entry.env.is_empty()),
                ("cwd", is_http && entry.cwd.is_some()),
                ("headers", !is_http && !entry.headers.is_empty()),
            ];
            if let Some((key, _)) = given.iter().find(|it| it.1) {
                let kind = if is_http { "url" } else { "command" };
                return Err(self.mistake(
                    layer,
                    key,
                    &format!("a server with a `{kind}` has none"),
                ));
            }
        }
        Ok(())
    }

    /// `allow`, `ask` and `deny`.
    fn tool_lists(&self) -> Result<[Vec<String>; 3], Mistake> {
        const LISTS: [&str; 3] = ["allow", "ask", "deny"];
        let mut list_of = BTreeMap::new();
        for (layer, entry) in &self.all {
            for (list, tools) in LISTS.into_iter().zip([&entry.allow, &entry.ask, &entry.deny]) {
                for tool in tools {
                    if !tool.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)) {
                        let problem = format!("`{tool}` is not the exact name of a tool");
                        return Err(self.mistake(layer, list, &problem));
                    }
                    // Within a layer, the strictest list comes last.
                    if list_of.get(tool) != Some(&"deny") {
                        list_of.insert(tool, list);
                    }
                }
            }
        }
        let tools_in =
            |list| list_of.iter().filter(move |it| *it.1 == list).map(|it| (*it.0).clone());
        Ok(LISTS.map(|list| tools_in(list).collect()))
    }

    fn current(&self) -> &[(&'a Layer, &'a ServerEntry)] {
        &self.all[self.defined_at..]
    }

    fn last<T>(&self, of: impl Fn(&'a ServerEntry) -> Option<T>) -> Option<(&'a Layer, T)> {
        self.current().iter().rev().find_map(|&(layer, entry)| Some((layer, of(entry)?)))
    }

    fn mistake(&self, layer: &Layer, key: &str, problem: &str) -> Mistake {
        layer.mistake(&["servers", self.name, key], problem)
    }
}
