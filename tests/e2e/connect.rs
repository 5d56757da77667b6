//! `connect`, `disconnect` and the hook, on settings files as people really have them. No agent runs.

use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
};

use agents_harness::{Machine, field, files_with, world};
use serde_json::{Value, json};

const AGENTS: [&str; 4] = ["claude", "codex", "gemini", "grok"];
const PROGRAM: &str = env!("CARGO_BIN_EXE_agents");

/// Each agent's files after some use.
const LIVED_IN: [(&str, &str); 10] = [
    (
        ".claude.json",
        "{\n  \"primaryApiKey\": \"sk-private\",\n  \"cost\": 1.50,\n  \"mcpServers\": {}\n}\n",
    ),
    (
        ".claude/settings.json",
        "{\n\t\"permissions\": {\"allow\": [\"Bash(ls)\"], \"deny\": []},\n\t\"hooks\": {\n\t\t\"SessionStart\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"date\"}]}]\n\t}\n}\n",
    ),
    (".claude/CLAUDE.md", "# Mine\n\nBe brief, s'il vous plaît.\n\n\n"),
    (
        ".codex/config.toml",
        "# Mine\nmodel = 'big'   # for now\nfeatures.apps = false\nnote = \"\"\"\ntwo\nlines\"\"\"\nfeatures.plugins = false\n\n[mcp_servers.docs]\ncommand = \"docs\"\n\n[tui]\n# theme = \"dark\"\n",
    ),
    (".codex/hooks.json", "{\"hooks\":{\"SessionStart\":[]}}\n"),
    (".codex/AGENTS.md", "\n"),
    (
        ".gemini/settings.json",
        "// Mine\n{\n    \"mcpServers\": {\n        /* none yet */\n    },\n    \"ui\": { \"theme\": \"dark\" } // for now\n}\n",
    ),
    (".gemini/GEMINI.md", "Be brief.\n"),
    (
        ".grok/config.toml",
        "mcp_servers = { docs = { command = \"docs\" } }\n\n[permission]\nallow = [\n  \"Bash(ls)\", # harmless\n]\n",
    ),
    (".grok/AGENTS.md", "Be brief.\n"),
];

fn write(machine: &Machine, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = machine.user_home.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

fn read(machine: &Machine, name: &str) -> String {
    fs::read_to_string(machine.user_home.join(name)).unwrap()
}

fn read_json(machine: &Machine, name: &str) -> Value {
    serde_json::from_str(&read(machine, name)).unwrap()
}

/// Every file, folder and link of the user's, with its mode and content.
fn snapshot(machine: &Machine) -> BTreeMap<PathBuf, (u32, String)> {
    let all = walkdir::WalkDir::new(&machine.user_home).into_iter();
    let describe = |entry: walkdir::DirEntry| {
        let content = fs::read(entry.path()).unwrap_or_default().escape_ascii().to_string();
        (
            entry.path().to_owned(),
            (fs::symlink_metadata(entry.path()).unwrap().permissions().mode(), content),
        )
    };
    all.filter_entry(|entry| entry.path() != machine.home).flatten().map(describe).collect()
}

fn connected(machine: &Machine) -> Vec<String> {
    let agents = machine.json(&["connect"]);
    let agents = agents.as_array().unwrap().iter();
    agents.filter(|agent| agent["connected"] == true).map(|agent| field(agent, "agent")).collect()
}

/// Connects every agent twice and disconnects it twice, with a look at the files in between.
#[track_caller]
fn there_and_back(machine: &Machine, while_connected: impl FnOnce()) {
    let before = snapshot(machine);
    let each_twice = |command| {
        for agent in AGENTS {
            assert_ne!(machine.json(&[command, agent])["changes"], json!([]));
            let once = snapshot(machine);
            assert_eq!(machine.json(&[command, agent])["changes"], json!([]));
            assert_eq!(snapshot(machine), once);
        }
    };
    each_twice("connect");
    assert_eq!(connected(machine), AGENTS);
    while_connected();
    each_twice("disconnect");
    assert_eq!(connected(machine), [""; 0]);
    assert_eq!(snapshot(machine), before);
}

#[test]
fn an_empty_home_gets_the_server_and_is_empty_again_afterwards() {
    let world = world!();
    let laptop = world.machine("my laptop's home");
    there_and_back(&laptop, || {
        assert_eq!(
            read_json(&laptop, ".claude.json")["mcpServers"]["agents"],
            json!({ "type": "stdio", "command": PROGRAM, "args": ["mcp"], "env": { "AGENTS_HOME": laptop.home } })
        );
        assert!(read(&laptop, ".grok/AGENTS.md").contains("`knowledge_add`"));
    });
    let file = laptop.user_home.canonicalize().unwrap().join(".gemini/settings.json");
    assert_eq!(
        laptop.json(&["connect", "gemini"])["changes"][0],
        json!({ "file": file, "action": "created", "parts": ["server", "hook"] })
    );
}

#[test]
fn files_come_back_byte_for_byte_however_they_were_saved() {
    let savings: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replacen('\n', "\r\n", 1),
        |text| text.trim_end().to_owned(),
        |_| String::new(),
    ];
    for save in savings {
        let world = world!();
        let laptop = world.machine("laptop");
        for (name, text) in LIVED_IN {
            fs::set_permissions(write(&laptop, name, save(text)), Permissions::from_mode(0o640))
                .unwrap();
        }
        there_and_back(&laptop, || {
            assert_eq!(files_with(&laptop.home, "sk-private"), [""; 0].map(PathBuf::from));
            for (name, text) in LIVED_IN {
                let (before, now) = (save(text), read(&laptop, name));
                let kept = [
                    "Mine",
                    "for now",
                    "# theme",
                    "none yet",
                    ")\", # harmless",
                    "1.50",
                    "\u{feff}",
                ];
                assert!(
                    kept.iter().all(|kept| before.contains(kept) == now.contains(kept)),
                    "{now}"
                );
                if before.starts_with('\u{feff}') {
                    assert_eq!(now.matches('\n').count(), now.matches("\r\n").count(), "{now}");
                }
            }
        });
    }
}

#[test]
fn what_the_user_changed_while_connected_stays() {
    let world = world!();
    let laptop = world.machine("laptop");
    AGENTS.iter().for_each(|agent| _ = laptop.ok(&["connect", agent]));
    let mut state = read_json(&laptop, ".claude.json");
    state["mcpServers"]["docs"] = json!({ "command": "docs" });
    write(&laptop, ".claude.json", state.to_string());
    write(
        &laptop,
        ".claude/CLAUDE.md",
        format!("Above.\n{}Below.\n", read(&laptop, ".claude/CLAUDE.md")),
    );
    write(
        &laptop,
        ".grok/config.toml",
        format!("a = 1\n# b = 2\n{}", read(&laptop, ".grok/config.toml")),
    );

    AGENTS.iter().for_each(|agent| _ = laptop.ok(&["disconnect", agent]));
    assert_eq!(read(&laptop, ".claude.json"), r#"{"mcpServers":{"docs":{"command":"docs"}}}"#);
    assert_eq!(read(&laptop, ".claude/CLAUDE.md"), "Above.\nBelow.\n");
    assert_eq!(read(&laptop, ".grok/config.toml"), "a = 1\n# b = 2\n");
}

#[test]
fn links_stay_links_and_a_shared_instruction_file_serves_until_the_last_agent_goes() {
    let world = world!();
    let laptop = world.machine("laptop");
    let link = |target: &PathBuf, name| {
        let path = laptop.user_home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        symlink(target, path).unwrap();
    };
    let shared = write(&laptop, "dotfiles/rules.md", "Be brief.\n");
    link(&shared, ".claude/CLAUDE.md");
    link(&shared, ".codex/AGENTS.md");
    link(&write(&laptop, "dotfiles/codex.toml", ""), ".codex/config.toml");
    there_and_back(&laptop, || {
        assert!(read(&laptop, "dotfiles/codex.toml").contains("[mcp_servers.agents]"));
        assert_eq!(read(&laptop, "dotfiles/rules.md").matches("agents:begin").count(), 1);
        laptop.ok(&["disconnect", "claude"]);
        assert_eq!(connected(&laptop), AGENTS[1..]);
        laptop.ok(&["connect", "claude"]);
    });
}

#[test]
fn the_vendors_variables_move_their_files() {
    let world = world!();
    let mut laptop = world.machine("laptop");
    let variables = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "GROK_HOME"];
    laptop
        .env
        .extend(variables.into_iter().zip(AGENTS).map(|(name, dir)| (name.into(), dir.into())));
    there_and_back(&laptop, || {
        let files = files_with(&laptop.user_home, PROGRAM);
        let expected = [
            "claude/.claude.json",
            "claude/settings.json",
            "codex/config.toml",
            "codex/hooks.json",
            "gemini/.gemini/settings.json",
            "grok/config.toml",
            "grok/hooks/agents.json",
        ];
        assert_eq!(files, expected.map(|name| laptop.user_home.join(name)));
    });
}

#[test]
fn a_file_that_cannot_be_used_is_refused_before_anything_is_changed() {
    let cases: [(&str, &str, &[u8], &str); 9] = [
        ("claude", ".claude/settings.json", b"{\n  \"a\": 1,\n}", "line 2"),
        ("claude", ".claude/settings.json", b"// Claude would pass it over\n{}", "Comments"),
        ("claude", ".claude/settings.json", b"{\"hooks\": []}", "`hooks` should hold an object"),
        ("claude", ".claude/CLAUDE.md", b"<!-- agents:end -->", "do not pair up"),
        ("claude", ".claude.json", b"[]", "should hold an object"),
        ("codex", ".codex/config.toml", b"model = big", "line 1"),
        ("codex", ".codex/config.toml", b"mcp_servers.agents.command = 'other'", "already named"),
        ("gemini", ".gemini/GEMINI.md", b"\xff\xfeH\0i\0", "UTF-8"),
        ("grok", ".grok/config.toml", b"permission.allow = 'all'", "should hold a list"),
    ];
    for (agent, name, content, cause) in cases {
        let world = world!();
        let laptop = world.machine("laptop");
        write(&laptop, name, content);
        let before = snapshot(&laptop);
        assert!(laptop.fails(&["connect", agent], cause).contains(name));
        assert!(laptop.ok(&["connect"]).contains(name));
        assert_eq!(snapshot(&laptop), before);
    }

    let world = world!();
    let laptop = world.machine("laptop");
    let instructions = write(&laptop, ".claude/CLAUDE.md", "Be brief.\n");
    fs::set_permissions(&instructions, Permissions::from_mode(0o444)).unwrap();
    let before = snapshot(&laptop);
    laptop.fails(&["connect", "claude"], "CLAUDE.md: the file is read-only");
    assert_eq!(snapshot(&laptop), before);
    fs::remove_file(&instructions).unwrap();
    symlink("nowhere", &instructions).unwrap();
    laptop.fails(&["connect", "claude"], "links to nowhere");
}

#[test]
fn connecting_again_follows_a_program_that_moved_and_keeps_the_users_own_options() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.ok(&["connect", "gemini"]);
    let mut settings = read_json(&laptop, ".gemini/settings.json");
    settings["mcpServers"]["agents"]["excludeTools"] = json!(["job_propose"]);
    write(&laptop, ".gemini/settings.json", settings.to_string().replace(PROGRAM, "/old/agents"));
    assert!(laptop.ok(&["connect"]).contains("outdated; run `agents connect gemini`"));

    laptop.ok(&["connect", "gemini"]);
    assert_eq!(read_json(&laptop, ".gemini/settings.json"), settings);
}

#[test]
fn groks_long_rules_are_not_put_out_of_force_by_a_short_one() {
    let rules = [
        "[[permission.rules]]\naction = 'deny'\ntool = 'bash'\n",
        "permission.rules = [{ action = 'deny', tool = 'bash' }]\n",
    ];
    for config in rules {
        let world = world!();
        let laptop = world.machine("laptop");
        write(&laptop, ".grok/config.toml", config);
        there_and_back(&laptop, || {
            let config = read(&laptop, ".grok/config.toml");
            assert!(
                config.contains("pattern = \"agents__*\"") && !config.contains("allow ="),
                "{config}"
            );
        });
    }
}

fn session_start(machine: &Machine, agent: &str, input: &str) -> Value {
    let output = machine.feed(&["hook", "session-start", agent], input.as_bytes());
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_hook_never_fails_a_session() {
    let world = world!();
    let laptop = world.machine("laptop");
    for input in ["", "not JSON", "{}"] {
        let reply = session_start(&laptop, "claude", input);
        assert!(field(&reply, "systemMessage").contains("not set up"), "{reply}");
    }
}

#[test]
fn the_hook_gives_the_context_of_the_sessions_folder_within_the_agents_room() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    for number in 0..30 {
        let (title, body) = (format!("Crab {number}"), "🦀 ".repeat(300));
        let mut add =
            laptop.command(&["knowledge", "add", &title, "--body", &body, "--recall=always"]);
        assert!(add.current_dir(repo.path()).output().unwrap().status.success());
    }
    let told = |agent, folder: &str| {
        let reply = session_start(&laptop, agent, &json!({ "cwd": folder }).to_string());
        assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "SessionStart", "{reply}");
        field(&reply["hookSpecificOutput"], "additionalContext")
    };
    assert!((7_000..=10_000).contains(&told("claude", repo.path()).encode_utf16().count()));
    assert!((12_000..=16_000).contains(&told("codex", repo.path()).chars().count()));
    assert!(!told("claude", "/").contains("Crab"));
}
