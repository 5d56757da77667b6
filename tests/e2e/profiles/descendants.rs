//! What a session's daemon, servers, peers and tools get of its launch.

use std::{
    fs,
    io::Write,
    process::{Command, Stdio},
};

use agents_harness::{Machine, Mcp, World, eventually, world};
use serde_json::json;

use super::{put_script, read, write};

const SECRET: &str = "cobalt-and-feldspar";

/// A node whose profile `work` has a secret and a guard, and whose Codex runs its arguments after `run`.
fn laptop(world: &World) -> Machine {
    let mut laptop = world.machine("laptop");
    laptop
        .env
        .extend([("CODEX_HOME", "/own/codex"), ("TZ", "UTC")].map(|(a, b)| (a.into(), b.into())));
    laptop.enable(None);
    assert!(laptop.feed(&["vault", "set", "GLAZE"], SECRET.as_bytes()).status.success());
    let manifest = "secrets = ['GLAZE']\nguards.push = true\n\
        [env]\nRECIPE = '${vault:GLAZE}'\nTZ = 'Asia/Tokyo'\n\
        [servers.kiln]\ncommand = 'sh'\nargs = ['-c', 'env > ~/new; mv ~/new ~/server']\n";
    write(&laptop, "profiles/work/agents.toml", manifest);
    let (codex, claude) = (laptop.user_home.join("codex"), laptop.user_home.join("claude"));
    put_script(&codex, "while [ \"$1\" != run ]; do shift; done; shift; exec \"$@\"\n");
    put_script(&claude, "{ printf '%s\\n' \"$@\"; env; } > ~/new; mv ~/new ~/peer\n");
    laptop.configure(&format!(
        "[providers.codex]\ncommand = {codex:?}\n[providers.claude]\ncommand = {claude:?}\n"
    ));
    laptop
}

/// `agents ARGS`, as run by a session that was launched with `options`.
fn in_session(laptop: &Machine, options: &[&str], args: &[&str]) -> Command {
    let mut command =
        laptop.command(&[&["launch", "codex", "--profile=work"], options, &["--", "run"]].concat());
    let agents = command.get_program().to_owned();
    command.arg(agents).args(args);
    command
}

fn await_file(laptop: &Machine, name: &str) -> String {
    eventually(name, || fs::read_to_string(laptop.user_home.join(name)).ok())
}

#[track_caller]
fn assert_outside_the_profile(variables: &str) {
    for sign in [SECRET, "homes/work", "AGENTS_PROFILE", "AGENTS_LAUNCH", "Tokyo"] {
        assert!(!variables.contains(sign), "{sign} in {variables}");
    }
    assert!(variables.contains("CODEX_HOME=/own/codex") && variables.contains("TZ=UTC"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_that_a_session_starts_is_outside_its_profile() {
    let world = world!();
    let laptop = laptop(&world);
    // The second launch must not take the first one's values for the user's.
    let mut command = in_session(&laptop, &[], &["launch", "codex", "--", "run", "sh", "-c"]);
    let agents = command.get_program().to_owned();
    command.arg("\"$0\" node stop >&2 && \"$0\" node start >&2 && \"$0\" --json node status");
    let output = command.arg(agents).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let status: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_outside_the_profile(&read(format!("/proc/{}/environ", status["pid"])));
}

#[test]
fn a_shared_server_has_nothing_of_the_session_that_started_it() {
    let world = world!();
    let laptop = laptop(&world);
    let mut gateway = in_session(&laptop, &[], &["mcp", "gateway", "kiln", "--profile=work"]);
    let mut gateway = gateway.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let client = json!({ "name": "test", "version": "1" });
    let params =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    let input = gateway.stdin.as_mut().unwrap();
    input.write_all(format!("{hello}\n").as_bytes()).unwrap();
    let variables = await_file(&laptop, "server");
    gateway.wait().unwrap();
    assert!(variables.contains("TZ=UTC"), "{variables}");
}

#[test]
fn a_peer_is_launched_under_the_profile_and_no_secret_is_written_for_it() {
    let world = world!();
    let laptop = laptop(&world);
    write(&laptop, "projects/kiln/agents.toml", "env.CONE = 'six'");
    let terminal = laptop.user_home.join("terminal");
    put_script(&terminal, "env > ~/window; cp \"$3/launch.json\" ~/saved; exec \"$@\"\n");
    laptop.configure(&format!("[spawn]\nterminal = [{terminal:?}]\n"));
    laptop.ok(&["project", "add", "kiln"]);
    let spawn = ["spawn", "claude", "bo", "Look", "--team=pots", "--timeout=10s"];
    let output = in_session(&laptop, &["--project=kiln"], &spawn).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("ended before"), "{output:?}");

    let peer = await_file(&laptop, "peer");
    let secret = format!("RECIPE={SECRET}");
    for part in ["--settings", "\n--\nYou are bo", "AGENTS_ROLE=pots/bo", "CONE=six", &secret] {
        assert!(peer.contains(part), "no {part} in {peer}");
    }
    assert_outside_the_profile(&await_file(&laptop, "window"));
    let saved = super::read_json(laptop.user_home.join("saved"))["variables"].to_string();
    let has = |text: &str| saved.contains(&json!(text.as_bytes()).to_string());
    assert!(has("/own/codex") && !has(SECRET) && !has("RECIPE"), "{saved}");
}

#[test]
fn the_skill_tool_serves_the_layer_that_the_launch_chose() {
    let world = world!();
    let (laptop, repo) = (laptop(&world), world.repo("kiln"));
    write(&laptop, "projects/Kiln/skills/fire/SKILL.md", "Fire it.");
    let skills = |command: &mut Command| {
        let listed = Mcp::start(command.current_dir(repo.path())).ok("skill", json!({}));
        listed.to_string().contains("fire")
    };
    let mut add = laptop.command(&["task", "add", "Make it a project"]);
    assert!(add.current_dir(repo.path()).output().unwrap().status.success());
    assert!(skills(&mut laptop.command(&["mcp"])));
    assert!(skills(&mut in_session(&laptop, &[], &["mcp"])));
    assert!(!skills(&mut in_session(&laptop, &["--project=none"], &["mcp"])));

    // The session keeps its layer in another folder.
    let mut moved = laptop.command(&["launch", "codex", "--profile=work", "--", "run", "sh", "-c"]);
    let agents = moved.get_program().to_owned();
    assert!(skills(moved.arg("cd / && exec \"$0\" mcp").arg(agents)));
}
