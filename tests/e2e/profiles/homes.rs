//! What a launch does with the settings that it finds in a profile's home, or among its arguments.

use agents_harness::{files_with, world};
use serde_json::json;

use super::{put, read, read_json, stand_in, write};

const GEMINI: [&str; 3] = ["launch", "gemini", "--profile=work"];
const GEMINI_SETTINGS: &str = "homes/work/gemini/.gemini/settings.json";

#[test]
fn a_server_that_moves_into_a_layer_is_replaced_whole() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    let (file, aside) =
        (laptop.home.join(GEMINI_SETTINGS), laptop.home.join("homes/work/gemini/set-aside"));
    let old = json!({ "command": "npx", "args": ["-y"], "env": { "K": "old-key" }, "trust": true });
    let found =
        json!({ "mcpServers": { "shop": old, "own": { "command": "own" } }, "line": ["b"] });
    put(&file, found.to_string());
    write(&laptop, "profiles/work/agents.toml", "servers.shop.command = 'shop'");
    write(&laptop, "profiles/work/settings/gemini.json", r#"{ "line": ["a", "a"] }"#);
    for _ in 0..2 {
        laptop.ok(&GEMINI);
        let settings = read_json(&file);
        let shop = &settings["mcpServers"]["shop"];
        assert_eq!(shop["args"], json!(["mcp", "gateway", "shop", "--profile", "work"]));
        assert!(shop["trust"].is_null() && shop["env"]["K"].is_null(), "{shop}");
        assert_eq!(settings["mcpServers"]["own"], found["mcpServers"]["own"]);
        assert_eq!(settings["line"], json!(["a", "a"]));
        assert_eq!(files_with(&aside, "mcpServers").len(), 1);
    }
    assert_eq!(files_with(&aside, "old-key").len(), 1);
}

#[test]
fn a_list_that_keeps_profiles_apart_keeps_the_owners_items_too() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    write(&laptop, "profiles/work/settings/claude.json", r#"{ "claudeMdExcludes": ["mine"] }"#);
    laptop.ok(&["launch", "claude", "--profile=work"]);
    let settings = read_json(laptop.home.join("homes/work/claude/settings.json"));
    assert_eq!(settings["claudeMdExcludes"], json!(["mine", laptop.user_home.join(".claude/**")]));
}

#[test]
fn hooks_that_were_turned_off_in_a_home_come_back_with_a_guard() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    write(&laptop, "profiles/work/agents.toml", "guards.push = true");
    laptop.ok(&GEMINI);
    let file = laptop.home.join(GEMINI_SETTINGS);
    let mut settings = read_json(&file);
    let guard = &settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"];
    settings["hooksConfig"] = json!({ "enabled": false, "disabled": [guard] });
    put(&file, settings.to_string());
    laptop.ok(&GEMINI);
    assert_eq!(read_json(&file)["hooksConfig"], json!({ "enabled": true, "disabled": [] }));

    let list = laptop.home.join("homes/work/grok/disabled-hooks");
    put(&list, "global/profile:pre_tool_use[0].hooks[0]\n");
    laptop.ok(&["launch", "grok", "--profile=work"]);
    assert_eq!(read(list), "");
}

#[test]
fn settings_that_cannot_be_rewritten_are_refused_and_left_alone() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    write(&laptop, "profiles/work/settings/codex.json", r#"{ "model": "a" }"#);
    let launch = ["launch", "codex", "--profile=work"];
    let file = laptop.home.join("homes/work/codex/config.toml");
    for text in ["x = [inf]", "x = nan"] {
        put(&file, text);
        laptop.fails(&launch, "config.toml: it holds `inf` or `nan`");
        assert_eq!(read(&file), text);
    }

    let target = laptop.user_home.join("dotfiles/codex.toml");
    put(&target, "x = 1");
    std::fs::remove_file(&file).unwrap();
    std::os::unix::fs::symlink(&target, &file).unwrap();
    laptop.fails(&launch, "config.toml is a link");
    assert!(file.is_symlink() && read(target) == "x = 1");
}

#[test]
fn the_users_settings_for_codex_go_before_ours_unless_they_overlap() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    write(&laptop, "global/agents.toml", "guards.push = true");
    let launch = "launch codex -- exec -c a=1 -cb=2 -c=c=3 --config features.d=4 Go -- -c e=5";
    let printed = laptop.ok(&Vec::from_iter(launch.split(' ')));
    let moved = "--config=a=1\n--config=b=2\n--config=c=3\n--config=features.d=4\n";
    assert!(
        printed.starts_with(moved) && printed.contains("\nexec\nGo\n--\n-c\ne=5\n"),
        "{printed}"
    );
    for setting in ["--config=features.hooks=false", "-chooks={}"] {
        laptop.fails(&["launch", "codex", "--", "exec", setting], "would replace");
    }
}
