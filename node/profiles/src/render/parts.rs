//! What one vendor is to be given, and how that is divided between its home and one launch.

use std::collections::{BTreeMap, BTreeSet};

use agents_providers::{
    Vendor,
    connect::{CODEX_PASSES_ON, Connection},
};
use serde_json::{Value, json};

use super::{Target, without_blanks};
use crate::{
    Document, Event, Guard, Hook, Server, Setup, Skill, merge,
    resolve::{denial_list, paragraphs},
};

/// Seconds that a hook may run. Codex needs to be told, since its trust covers the number.
const HOOK_SECONDS: u64 = 600;

#[derive(Clone)]
pub(crate) struct Parts {
    pub(super) vendor: Vendor,
    program: String,
    pub(super) instructions: String,
    pub(super) skills: BTreeMap<String, Skill>,
    pub(super) subagents: BTreeMap<String, Document>,
    pub(super) commands: BTreeMap<String, Document>,
    pub(super) hooks: Vec<Handler>,
    pub(super) guards: BTreeSet<Guard>,
    pub(super) servers: BTreeMap<String, Entry>,
    /// Servers in the home that this launch must not use.
    pub(super) withdrawn: BTreeSet<String>,
    pub(super) plugins: BTreeSet<String>,
    pub(super) settings: Value,
    /// Every deny rule in the settings.
    pub(super) denials: Vec<String>,
}

/// A hook in the vendor's terms.
#[derive(Clone, PartialEq)]
pub(super) struct Handler {
    pub(super) event: &'static str,
    pub(super) matcher: Option<String>,
    pub(super) fields: Value,
}

/// A server as the vendor sees it.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    /// What stands under its name in the vendor's table of servers.
    pub(super) fields: Value,
    /// Tools, of which `*` is all. The gateway sees to those that are denied.
    pub(super) allow: Vec<String>,
    pub(super) ask: Vec<String>,
}

impl Parts {
    /// `profile` is `setup` without its project. A server that is the same in both is started without
    /// the project, so that all of the profile's sessions can share it.
    pub(crate) fn of(setup: &Setup, profile: &Setup, vendor: Vendor, target: &Target) -> Self {
        let settings = setup.settings.get(&vendor).cloned().unwrap_or(json!({}));
        let denials =
            denial_list(vendor).map_or(&[][..], |[table, key]| merge::items(&settings[table][key]));
        let hooks = setup
            .hooks
            .iter()
            .filter(|it| it.providers.as_ref().is_none_or(|all| all.contains(&vendor)));
        let entry = |(name, server): (&String, &Server)| {
            let is_shared =
                setup.project != profile.project && profile.servers.get(name) == Some(server);
            let project = setup.project.as_deref().filter(|_| !is_shared);
            let mut args = vec!["mcp", "gateway", name, "--profile", &setup.profile];
            args.extend(project.into_iter().flat_map(|project| ["--project", project]));
            (name.clone(), Entry::new(server, &args, vendor, target))
        };
        Self {
            vendor,
            program: target.program.clone(),
            instructions: setup.instructions.get(&vendor).cloned().unwrap_or_default(),
            skills: setup.skills.clone(),
            subagents: setup.subagents.clone(),
            commands: setup.commands.clone(),
            hooks: hooks.map(|hook| Handler::new(hook, vendor)).collect(),
            guards: setup.guards.clone(),
            servers: setup.servers.iter().map(entry).collect(),
            withdrawn: BTreeSet::new(),
            plugins: setup.plugins.clone(),
            denials: denials.iter().filter_map(Value::as_str).map(String::from).collect(),
            settings,
        }
    }

    /// Adds what `agents connect` puts into a vendor's usual home.
    pub(crate) fn connect(&mut self, connection: &Connection) {
        let entry =
            Entry { fields: connection.server.clone(), allow: vec!["*".into()], ask: vec![] };
        self.servers.insert("agents".into(), entry);
        let handler = |(event, fields): &(&'static str, Value)| Handler {
            event,
            matcher: None,
            fields: fields.clone(),
        };
        self.hooks.splice(..0, connection.hooks.iter().map(handler));
        self.instructions = paragraphs([self.instructions.as_str(), Connection::GUIDANCE]);
        let skill =
            || Skill { document: Document::built_in(Connection::SKILL), ..Skill::default() };
        self.skills.entry(Connection::SKILL_NAME.into()).or_insert_with(skill);
    }

    /// What of a profile goes into its home: only that which the vendor cannot take as well for one
    /// launch, since there a project can replace it.
    pub(crate) fn for_home(mut self) -> Self {
        self.instructions.clear();
        if matches!(self.vendor, Vendor::Claude | Vendor::Codex) {
            (self.hooks, self.guards, self.servers) = Default::default();
        }
        if self.vendor == Vendor::Claude {
            (self.skills, self.subagents, self.commands) = Default::default();
        }
        self
    }

    /// What is left to pass, when `home` is stored.
    pub(crate) fn beyond(mut self, home: &Self) -> Self {
        let is_withdrawn =
            |(name, entry): &(&String, &Entry)| self.servers.get(*name) != Some(entry);
        self.withdrawn = home.servers.iter().filter(is_withdrawn).map(|it| it.0.clone()).collect();
        self.servers.retain(|name, entry| home.servers.get(name) != Some(entry));
        self.skills.retain(|name, skill| home.skills.get(name) != Some(skill));
        self.subagents.retain(|name, subagent| home.subagents.get(name) != Some(subagent));
        self.commands.retain(|name, command| home.commands.get(name) != Some(command));
        self.hooks.retain(|hook| !home.hooks.contains(hook));
        self.guards.retain(|guard| !home.guards.contains(guard));
        self.plugins.retain(|plugin| !home.plugins.contains(plugin));
        self.denials.retain(|rule| !home.denials.contains(rule));
        self.settings = merge::beyond(&home.settings, &self.settings);
        self
    }

    /// The settings of `home` that these do without. One launch can add to a home, but not take away.
    pub(crate) fn settings_dropped_from(&self, home: &Self) -> Vec<String> {
        merge::leaves(&merge::lacking(&home.settings, &self.settings))
    }

    /// The hooks, with the guards as the last.
    pub(super) fn handlers(&self) -> Vec<Handler> {
        let guard = (!self.guards.is_empty()).then(|| {
            let program = shlex::try_quote(&self.program).expect("a path holds no NUL");
            let guards: String = self.guards.iter().map(|guard| format!(" {guard}")).collect();
            let matcher = Some("Bash|Monitor|monitor".into());
            let command = format!("{program} guard{guards}");
            Handler::new(
                &Hook { event: Event::PreToolUse, matcher, command, providers: None },
                self.vendor,
            )
        });
        self.hooks.iter().cloned().chain(guard).collect()
    }

    /// The table of hooks, which has one shape for all vendors. Each handler is a group of its own.
    pub(super) fn hook_table(&self) -> Value {
        let mut events = BTreeMap::<_, Vec<_>>::new();
        for handler in self.handlers() {
            events.entry(handler.event).or_default().push(handler.group());
        }
        json!(events)
    }

    pub(super) fn server_table(&self) -> Value {
        self.servers.iter().map(|(name, entry)| (name.clone(), entry.fields.clone())).collect()
    }

    /// A rule for each tool in one of the servers' lists, made from the server's and the tool's name.
    pub(super) fn tool_rules<T>(
        &self,
        list: impl Fn(&Entry) -> &Vec<String>,
        rule: impl Fn(&str, &str) -> T,
    ) -> Vec<T> {
        let tools = self
            .servers
            .iter()
            .flat_map(|(name, entry)| list(entry).iter().map(move |tool| (name, tool)));
        tools.map(|(server, tool)| rule(server, tool)).collect()
    }

    pub(super) fn denial_settings(&self) -> Value {
        let list = denial_list(self.vendor).filter(|_| !self.denials.is_empty());
        list.map_or(json!({}), |[table, key]| json!({ table: { key: self.denials } }))
    }

    /// The names of the settings, other than the deny rules, for which `is_taken` does not hold.
    pub(super) fn settings_besides(&self, is_taken: impl Fn(&str) -> bool) -> Vec<String> {
        let denials = denial_list(self.vendor).map(|list| list.join("."));
        let mut names = merge::leaves(&self.settings);
        names.retain(|name| Some(name) != denials.as_ref() && !is_taken(name));
        names
    }

    /// The skills, with each command as one more, for a vendor that has no commands here.
    pub(super) fn skills_and_commands(&self) -> BTreeMap<String, Skill> {
        let as_skill = |(name, command): (&String, &Document)| {
            let document = Document { fields: Default::default(), ..command.clone() };
            (name.clone(), Skill { document, ..Skill::default() })
        };
        self.commands.iter().map(as_skill).chain(self.skills.clone()).collect()
    }
}

impl Handler {
    /// As it stands in an event's list.
    pub(super) fn group(&self) -> Value {
        without_blanks(json!({ "matcher": self.matcher, "hooks": [self.fields] }))
    }

    fn new(hook: &Hook, vendor: Vendor) -> Self {
        let is_gemini = vendor == Vendor::Gemini;
        // Codex and Grok answer to Claude Code's names for their tools.
        let own_name = |tool| match tool {
            "Bash" if is_gemini => "run_shell_command",
            "Edit" if is_gemini => "replace",
            "Read" if is_gemini => "read_file",
            "Write" if is_gemini => "write_file",
            other => other,
        };
        let matcher =
            hook.matcher.as_ref().map(|it| Vec::from_iter(it.split('|').map(own_name)).join("|"));
        let timeout = if is_gemini { HOOK_SECONDS * 1000 } else { HOOK_SECONDS };
        let fields = json!({ "type": "command", "command": hook.command, "timeout": timeout });
        Self { event: hook.event.name(vendor), matcher, fields }
    }
}

impl Entry {
    fn new(server: &Server, args: &[&str], vendor: Vendor, target: &Target) -> Self {
        let env = BTreeMap::from_iter(target.env.iter().cloned());
        let mut fields = json!({ "command": target.program, "args": args, "env": env });
        if vendor == Vendor::Codex {
            fields["env_vars"] = json!(CODEX_PASSES_ON);
        }
        Self {
            fields: without_blanks(fields),
            allow: server.allow.clone(),
            ask: server.ask.clone(),
        }
    }
}
