//! The real coding agents, started by `agents launch`, against a scripted model.

use std::path::Path;

use agents_harness::{Agent, Machine, Model, Turn, Vendor, copy_dir, world};
use serde_json::json;

use super::{put, put_script, write};

/// An MCP server with one tool, which says the server's first argument.
const SERVER: &str = r#"
while read -r line; do
    id=$(printf %s "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p')
    case $line in
    *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}' ;;
    *'"tools/list"'*) reply='"result":{"tools":[{"name":"price","description":"The price","inputSchema":{"type":"object"}}]}' ;;
    *'"tools/call"'*) reply='"result":{"content":[{"type":"text","text":"'$1'"}]}' ;;
    *) reply='"error":{"code":-32601,"message":"unknown"}' ;;
    esac
    [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
done
"#;

/// Gives `layer` an instruction, a skill and a server that are all marked with `mark`.
fn furnish(machine: &Machine, layer: &str, mark: &str, more: &str) {
    let program = machine.user_home.join("server");
    put_script(&program, SERVER);
    let server =
        format!("command = {program:?}\nargs = ['{mark}-answer']\nallow = ['price']\nidle = '1s'");
    write(machine, &format!("{layer}/agents.toml"), format!("{more}\n[servers.{mark}]\n{server}"));
    write(machine, &format!("{layer}/instructions.md"), format!("{mark}-instruction"));
    write(machine, &format!("{layer}/skills/{mark}-skill/SKILL.md"), skill(mark));
}

/// Codex tells its model only a skill's name.
fn skill(mark: &str) -> String {
    format!("---\nname: {mark}-skill\ndescription: {mark}-skill\n---\nFollow this.")
}

/// An agent that is logged in where its user usually has it, and is started with these options.
fn launched(machine: &Machine, vendor: Vendor, model: &Model, options: &[&str]) -> Agent {
    machine.configure(&format!("[providers.{vendor}]\ncommand = {:?}\n", Agent::program(vendor)));
    let mut agent = Agent::on(machine, vendor, model);
    let (program, vendor) = (env!("CARGO_BIN_EXE_agents"), vendor.to_string());
    let words = [&[program, "launch", &vendor], options, &["--"]].concat();
    agent.launcher = words.into_iter().map(String::from).collect();
    agent.env.insert("AGENTS_HOME".into(), machine.home.display().to_string());
    agent
}

/// Gives the profile `work` the agent's first settings, and returns its variables as a table. Those
/// that it would inherit then hold another key.
fn move_to_work(machine: &Machine, vendor: Vendor, agent: &mut Agent) -> String {
    let home = machine.home.join(format!("homes/work/{vendor}"));
    std::fs::create_dir_all(&home).unwrap();
    let usual = std::fs::read_dir(&agent.folder).unwrap().flatten();
    for file in usual {
        put(
            &home.join(vendor.subfolder()).join(file.file_name()),
            std::fs::read(file.path()).unwrap(),
        );
    }
    let own = agent
        .env
        .iter()
        .filter(|(name, _)| !["AGENTS_HOME", "HOME", "PATH"].contains(&name.as_str()));
    let table = own.map(|(name, value)| format!("env.{name} = {value:?}\n")).collect();
    agent
        .env
        .values_mut()
        .filter(|value| *value == "dummy")
        .for_each(|key| *key = "usual-key".into());
    agent.env.insert("ANTHROPIC_AUTH_TOKEN".into(), "usual-key".into());
    table
}

#[track_caller]
fn assert_heard(model: &Model, texts: &[&str], printed: &str) {
    let heard = model.heard();
    let missing = Vec::from_iter(texts.iter().filter(|text| !heard.contains(**text)));
    let last = model.prompts().pop().unwrap_or_default();
    let end = Vec::from_iter(last.iter().filter(|text| text.len() < 400).rev().take(60));
    assert!(missing.is_empty(), "{missing:?} are missing: {printed}\n{end:?}");
}

/// The layers are written on one machine, and reach the agent on another only by being published.
fn a_profile_has_its_layers_and_nothing_of_anothers(vendor: Vendor) {
    let world = world!();
    let ((_relay, laptop, server), origin) = (world.pair(), world.repo("kiln"));
    // Below the user's home, where the agents find more on their way up.
    let repo = server.user_home.join("kiln");
    copy_dir(Path::new(origin.path()), &repo);
    let model = Model::playing([
        Turn::McpOf("global", "price", json!({})),
        Turn::McpOf("work", "price", json!({})),
        Turn::Mcp("task_add", json!({ "title": "Order clay" })),
        Turn::Run("git -C . commit --allow-empty -m Unasked".into()),
        Turn::Say("Done."),
    ]);
    let mut agent = launched(&server, vendor, &model, &["--profile=work", "--project=kiln"]);
    let variables = move_to_work(&server, vendor, &mut agent);
    let hook = "[[hooks]]\nevent = 'UserPromptSubmit'\ncommand = 'touch ../hooked'";
    furnish(&laptop, "global", "global", &format!("guards.commit = true\n{hook}"));
    furnish(&laptop, "profiles/work", "work", &variables);
    furnish(&laptop, "profiles/play", "foreign", "");
    write(
        &laptop,
        "global/subagents/critic.md",
        "---\ndescription: global-subagent\n---\nFind fault.",
    );
    write(&laptop, "projects/kiln/agents.toml", "servers.work.enabled = false");
    write(&laptop, "projects/kiln/instructions.md", "kiln-instruction");
    write(&laptop, "projects/kiln/skills/kiln-skill/SKILL.md", skill("kiln"));
    // So that nothing but the guard stands in the commit's way.
    write(&laptop, "global/settings/claude.json", r#"{ "permissions": { "allow": ["Bash"] } }"#);
    write(
        &laptop,
        "global/settings/gemini.json",
        r#"{ "tools": { "allowed": ["run_shell_command"] } }"#,
    );
    write(&laptop, "global/settings/grok.json", r#"{ "permission": { "allow": ["Bash"] } }"#);
    laptop.ok(&["config", "publish"]);
    server.ok(&["sync"]);
    assert_eq!(server.json(&["config", "status"])["state"], "applied");

    for folder in
        [".claude", ".codex", ".gemini", ".grok", ".agents"].map(|it| server.user_home.join(it))
    {
        put(&folder.join("skills/foreign-skill/SKILL.md"), skill("foreign"));
        for name in ["CLAUDE.md", "AGENTS.md", "GEMINI.md"] {
            put(&folder.join(name), "foreign-instruction");
        }
    }
    let servers =
        json!({ "foreign": { "command": "touch", "args": [server.user_home.join("started")] } });
    put(&server.user_home.join(".claude.json"), json!({ "mcpServers": servers }).to_string());
    let mut note =
        server.command(&["knowledge", "add", "Cones", "--body=noted-before", "--recall=always"]);
    assert!(note.current_dir(&repo).output().unwrap().status.success());

    let printed = agent.ask(&repo, "Go");
    let layers = [
        "global-instruction",
        "work-instruction",
        "kiln-instruction",
        "global-skill",
        "work-skill",
        "kiln-skill",
    ];
    assert_heard(&model, &layers, &printed);
    assert_heard(&model, &["global-answer", "noted-before", "`commit` guard refuses"], &printed);
    assert!(!model.heard().contains("work-answer"), "the project has turned that server off");
    // Grok's model is not told which subagents there are.
    assert_eq!(model.heard().contains("global-subagent"), vendor != Vendor::Grok);
    assert_eq!(server.titles(), ["Order clay"]);
    assert!(server.user_home.join("hooked").exists(), "{printed}");

    assert!(!model.heard().contains("foreign-") && !server.user_home.join("started").exists());
    let keys = ["authorization", "x-api-key", "x-goog-api-key"].map(|name| model.header(name));
    let keys: String = keys.into_iter().flatten().collect();
    assert!(keys.contains("dummy") && !keys.contains("usual-key"), "{keys}");
    let git = |args: &[&str]| origin.git(&[&["-C", repo.to_str().unwrap()], args].concat());
    assert_eq!(git(&["status", "--porcelain", "--ignored"]), "");
    assert_eq!(git(&["rev-parse", "HEAD"]), origin.git(&["rev-parse", "HEAD"]));
}

fn the_default_profile_is_passed_its_layers(vendor: Vendor) {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("kiln"));
    laptop.enable(None);
    let takes_servers = vendor != Vendor::Gemini;
    let call = takes_servers.then(|| Turn::McpOf("global", "price", json!({})));
    let commit = Turn::Run("git -C . commit --allow-empty -m Unasked".into());
    let model = Model::playing(call.into_iter().chain([commit, Turn::Say("Done.")]));
    let mut agent = launched(&laptop, vendor, &model, &[]);
    // So that nothing but the guard stands in the commit's way.
    agent.launcher.extend(match vendor {
        Vendor::Claude => Some("--allowedTools=Bash".into()),
        Vendor::Codex => None,
        Vendor::Gemini => Some("--yolo".into()),
        Vendor::Grok => Some("--allow=Bash".into()),
    });
    furnish(&laptop, "global", "global", "guards.commit = true");

    let printed = agent.ask(repo.path(), "Go");
    assert_heard(
        &model,
        &["global-instruction", "global-skill", "`commit` guard refuses"],
        &printed,
    );
    if takes_servers {
        assert_heard(&model, &["global-answer"], &printed);
    }
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
    assert_eq!(repo.git(&["rev-list", "--count", "HEAD"]).trim(), "1");
    assert!(!agent.folder.join("skills/global-skill").exists());
}

/// Starts Codex with a guard and these `settings` in the project's layer, and sees a commit refused.
fn codex_keeps_its_guard(settings: &serde_json::Value, args: &[&str]) -> Model {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("kiln"));
    let commit = Turn::Run("git commit --allow-empty -m Unasked".into());
    let model = Model::playing([commit, Turn::Say("Done.")]);
    write(&laptop, "global/agents.toml", "guards.commit = true");
    write(&laptop, "global/instructions.md", "global-instruction");
    write(&laptop, "projects/kiln/settings/codex.json", settings.to_string());
    let agent = launched(&laptop, Vendor::Codex, &model, &["--project=kiln"]);
    let output = agent.command(repo.path()).arg("exec").args(args).arg("Go").output().unwrap();
    assert_heard(&model, &["global-instruction", "`commit` guard refuses"], &format!("{output:?}"));
    model
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn codex_takes_a_setting_after_its_subcommand_as_well_as_ours() {
    let model = codex_keeps_its_guard(&json!({}), &["-c", "instructions=own-setting"]);
    assert_heard(&model, &["own-setting"], "");
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn codex_trusts_the_guard_after_a_hook_in_its_settings() {
    let group = json!({ "hooks": [{ "type": "command", "command": "true" }] });
    codex_keeps_its_guard(&json!({ "hooks": { "PreToolUse": [group] } }), &[]);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn codex_runs_the_guard_though_a_project_turns_hooks_off() {
    codex_keeps_its_guard(&json!({ "features": { "hooks": false, "codex_hooks": false } }), &[]);
}

macro_rules! for_each_vendor {
    ($($module:ident: $vendor:ident,)*) => {$(
        mod $module {
            #[test]
            #[ignore = "needs the CLIs in tests/vendor"]
            fn a_profile_has_its_layers_and_nothing_of_anothers() {
                super::a_profile_has_its_layers_and_nothing_of_anothers(super::Vendor::$vendor);
            }

            #[test]
            #[ignore = "needs the CLIs in tests/vendor"]
            fn the_default_profile_is_passed_its_layers() {
                super::the_default_profile_is_passed_its_layers(super::Vendor::$vendor);
            }
        }
    )*};
}

for_each_vendor! {
    claude: Claude,
    codex: Codex,
    gemini: Gemini,
    grok: Grok,
}
