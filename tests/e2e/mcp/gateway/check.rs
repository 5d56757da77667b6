//! `agents mcp check`.

use agents_harness::world;
use serde_json::{Value, json};

use super::{Studio, is_running};
use crate::mcp::{column, laptop};

#[test]
fn a_check_names_missing_programs_and_secrets_and_starts_nothing() {
    let world = world!();
    let laptop = laptop(&world);
    assert!(laptop.ok(&["mcp", "check"]).contains("There are no servers"));
    let servers = "secrets = ['MAIL']\n\
        [servers.absent]\ncommand = 'no-such-program'\n\
        [servers.fine]\ncommand = 'touch'\nargs = ['~/started']\n\
        [servers.insecure]\nurl = 'http://example.invalid/mcp'\n\
        [servers.locked]\ncommand = 'sh'\nenv = { KEY = '${vault:MAIL}' }";
    world.file("laptop/node/profiles/work/agents.toml", servers);
    let said = laptop.fails(&["mcp", "check"], "found 3 problems");
    assert!(said.contains("work/insecure: its `url` is not encrypted"), "{said}");
    assert!(said.contains("work/absent: the program `no-such-program` is not installed"), "{said}");
    assert!(said.contains("work/locked: there is no secret `MAIL`"), "{said}");
    let found: Value =
        serde_json::from_slice(&laptop.run(&["--json", "mcp", "check"]).stdout).unwrap();
    assert_eq!(column(&found, "name"), ["absent", "fine", "insecure", "locked"]);
    assert_eq!(found[1]["problems"], json!([]));
    assert!(!laptop.user_home.join("started").exists());
    laptop.fails(&["mcp", "check", "--profile", "none"], "there is no profile `none`");
}

#[test]
#[ignore = "needs Node.js, and `npm ci --ignore-scripts` in tests/mcp-client"]
fn a_probe_names_tools_that_the_lists_mention_and_the_server_lacks() {
    let studio = Studio::new("allow = ['echo']\ndeny = ['erase', 'erase_all']");
    studio.laptop.ok(&["mcp", "check", "--profile", "work"]);
    let said = studio.laptop.fails(&["mcp", "check", "--profile", "work", "--probe"], "1 problem");
    assert!(said.contains("`deny` names the tool `erase_all`"), "{said}");
    assert!(!is_running(&studio.recorded("starts")[0].parse().unwrap()));
    let found = studio.laptop.json(&["mcp", "check", "--profile", "work"]);
    let tools = found[0]["tools"].as_array().unwrap();
    assert!(tools.contains(&json!("echo")) && !tools.contains(&json!("erase")));
}

#[test]
fn the_example_servers_are_well_formed() {
    let world = world!();
    let laptop = laptop(&world);
    let example = include_str!("../../../../config.example/global/agents.toml");
    let servers = example[example.find("#[servers.").unwrap()..].lines();
    let servers: Vec<_> = servers
        .filter(|line| !line.starts_with("# "))
        .map(|line| line.trim_start_matches('#'))
        .collect();
    world.file("laptop/node/global/agents.toml", servers.join("\n"));
    let secrets = "secrets = ['CALDAV_PASSWORD', 'MAIL_CLUB', 'MAIL_HOME']";
    world.file("laptop/node/profiles/default/agents.toml", secrets);
    let found = serde_json::from_slice(&laptop.run(&["--json", "mcp", "check"]).stdout).unwrap();
    assert_eq!(column(&found, "name"), ["calendar", "files", "mail-club", "mail-home"]);
}
