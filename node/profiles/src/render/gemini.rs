//! Gemini CLI, which for one launch takes only more instructions and a policy.

use serde_json::{Value, json};

use super::{Parts, Rendering, without_blanks};
use crate::{Document, merge};

const SHELL: &str = "run_shell_command";

pub(super) fn stored(parts: &Parts) -> Rendering {
    let ours = json!({ "hooks": parts.hook_table(), "mcpServers": parts.server_table() });
    let mut rendering = Rendering::with_settings(".gemini/settings.json", parts, ours);
    // A guard is a hook, and either of these could turn it off.
    if let Some(settings) = rendering.settings.as_mut().filter(|_| !parts.guards.is_empty()) {
        settings.fixed["hooksConfig"] = json!({ "enabled": true, "disabled": [] });
    }
    rendering.file(".gemini/GEMINI.md", parts.instructions.clone());
    rendering.skills(".gemini/skills", &parts.skills);
    for (name, subagent) in &parts.subagents {
        let plain = Document { fields: Default::default(), ..subagent.clone() };
        rendering.file(format!(".gemini/agents/{name}.md"), plain.to_markdown(name));
    }
    for (name, command) in &parts.commands {
        let prompt = command.body.replace("$ARGUMENTS", "{{args}}");
        let path = format!(".gemini/commands/{name}.toml");
        let command = json!({ "description": command.description, "prompt": prompt });
        rendering.file(&path, merge::print(&path, &command));
    }
    let allowed =
        parts.tool_rules(|it| &it.allow, |server, tool| tool_rule(server, tool, "allow", 500));
    let asked =
        parts.tool_rules(|it| &it.ask, |server, tool| tool_rule(server, tool, "ask_user", 990));
    rendering.file(".gemini/policies/agents.toml", policy(&[allowed, asked].concat()));
    rendering.omit_subagent_fields(parts);
    rendering.omit("plugins", &parts.plugins);
    rendering
}

pub(super) fn passed(parts: &Parts, folder: &str) -> Rendering {
    let (mut content, mut rendering) = (Rendering::default(), Rendering::default());
    let (skills, included) = (parts.skills_and_commands(), format!("{folder}/content"));
    let instructions = content.instructions_with_skills(&parts.instructions, &skills, &included);
    content.file("GEMINI.md", instructions);
    // An included folder can be edited by the agent, so the policy lies outside it.
    rendering
        .files
        .extend(content.files.into_iter().map(|(path, it)| (format!("content/{path}"), it)));
    if !rendering.files.is_empty() {
        rendering.args.push(format!("--include-directories={included}"));
    }
    let refusals = refusals(parts);
    if !refusals.is_empty() {
        rendering.file("policy/agents.toml", policy(&refusals));
        rendering.args.push(format!("--admin-policy={folder}/policy"));
    }
    rendering.omit("servers", parts.servers.keys());
    rendering.omit("hooks", parts.hooks.iter().map(|hook| hook.event));
    rendering.omit("subagents", parts.subagents.keys());
    rendering.omit("plugins", &parts.plugins);
    rendering.omit("settings", parts.settings_besides(|_| false));
    rendering
}

/// The guards, the deny rules and the withdrawn servers, as rules of a policy.
fn refusals(parts: &Parts) -> Vec<Value> {
    let mut rules = Vec::new();
    for guard in &parts.guards {
        for (program, rest) in guard.commands().filter_map(|command| command.split_once(' ')) {
            // It refuses a pattern in which a repetition is itself repeated or optional.
            for options in ["", r#"[-+][^"]* "#] {
                let pattern = format!(r#"{program} {options}{rest}[ "]"#);
                let message = guard.refusal();
                rules.push(
                    json!({ "toolName": SHELL, "commandRegex": pattern, "denyMessage": message }),
                );
            }
        }
    }
    for rule in &parts.denials {
        rules.push(match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
            Some((_, command)) => json!({ "toolName": SHELL, "commandPrefix": command }),
            None => json!({ "toolName": rule }),
        });
    }
    rules
        .extend(parts.withdrawn.iter().map(|server| json!({ "mcpName": server, "toolName": "*" })));
    rules
        .iter_mut()
        .for_each(|it| merge::unite(it, &json!({ "decision": "deny", "priority": 999 })));
    rules
}

fn tool_rule(server: &str, tool: &str, decision: &str, priority: u16) -> Value {
    json!({ "mcpName": server, "toolName": tool, "decision": decision, "priority": priority })
}

fn policy(rules: &[Value]) -> String {
    merge::print("policy.toml", &without_blanks(json!({ "rule": rules })))
}
