//! Finding agents and their logins.

use std::os::unix::fs::PermissionsExt;

use agents_harness::{Agent, Machine, Model, Turn, Vendor, World, world};
use serde_json::{Value, json};

use super::ask;

fn install(world: &World, path: &str, script: &str) {
    let file = world.file(path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(file, std::fs::Permissions::from_mode(0o755)).unwrap();
}

fn provider(from: &Machine, name: &str) -> Value {
    let providers = from.json(&["providers", "--node=server"]);
    providers.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
}

#[test]
fn an_agent_on_the_shells_path_alone_is_found_and_signed_in() {
    let world = world!();
    let (_relay, laptop, mut server) = world.pair();
    world.file("server/.bashrc", "echo 'PATH=/nowhere'; sleep 5 &\nPATH=~/.nvm/bin:$PATH");
    world.file("server/.profile", "PATH=~/.local/bin:$PATH; read -r answer");
    install(
        &world,
        "server/.nvm/bin/codex",
        r#"[ "$2" = --device-auth ] && echo '{}' >~/.codex/auth.json"#,
    );
    install(&world, "server/.local/bin/grok", "exit 0");
    world.file("server/.codex/config.toml", "\u{feff}model = 'small'\r\n");
    server.stop();
    server.env.extend(
        [("SHELL", "/bin/bash"), ("XAI_API_KEY", "the-daemons")].map(|(a, b)| (a.into(), b.into())),
    );
    server.ok(&["sync"]);

    let codex = provider(&laptop, "codex");
    assert!(codex["program"].as_str().unwrap().ends_with("server/.nvm/bin/codex"), "{codex}");
    assert!(codex["problem"].as_str().unwrap().contains("agents login codex"), "{codex}");
    server.ok(&["login", "codex"]);
    let codex = provider(&laptop, "codex");
    assert_eq!((&codex["logged_in"], &codex["protocol"]), (&json!(true), &json!("app-server")));
    assert_eq!(
        codex["hosts"],
        json!(["api.openai.com:443", "auth.openai.com:443", "chatgpt.com:443"])
    );

    server.fails(&["login", "grok"], "left nothing that a job can use");
    server.fails(&["login", "clod"], "there is no provider `clod`");
    world.file("server/.codex/config.toml", "key = 'sk-secret");
    let problem = provider(&laptop, "codex")["problem"].to_string();
    assert!(
        problem.contains("config.toml cannot be read") && !problem.contains("sk-secret"),
        "{problem}"
    );

    let id = laptop.propose(&server, None, &["--no-sandbox", "--approve"], "command -v codex");
    laptop.await_job(&id, "done");
}

#[test]
fn a_shell_that_never_starts_leaves_the_daemons_path() {
    let world = world!();
    let mut server = world.machine("server");
    install(&world, "shell", "sleep 600");
    server.env.insert("SHELL".into(), world.path("shell").display().to_string());
    server.enable(None);
    server.configure("[providers.own]\ncommand = 'sh'\nhosts = ['models.example.org:8443']");
    let own = provider(&server, "own");
    assert_eq!(
        (&own["problem"], &own["hosts"]),
        (&Value::Null, &json!(["models.example.org:8443"]))
    );
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn codex_uses_and_renews_the_users_login_with_and_without_a_sandbox() {
    let world = world!();
    let (server, model) = (world.machine("server"), Model::playing([]));
    server.enable(None);
    let config = format!(
        "model_provider = 'own'\napproval_policy = 'never'\n[model_providers.own]\nname = 'own'\nbase_url = '{}/v1'\nrequires_openai_auth = true\n",
        model.url
    );
    let file = world.file("server/.codex/config.toml", &config);
    world.file("server/.codex/history.jsonl", "what the owner typed");
    let login = world.file("server/.codex/auth.json", r#"{"OPENAI_API_KEY":"dummy-login"}"#);
    let program = Agent::program(Vendor::Codex);
    server.configure(&format!("[providers.codex]\ncommand = {program:?}"));
    server.configure("[review]\nallow = ['Bash']");

    for (sandbox, key) in [("--no-network", "second"), ("--no-sandbox", "third")] {
        let refresh = format!(
            "test ! -e $CODEX_HOME/history.jsonl && echo {key} | {program:?} login --with-api-key"
        );
        model.play([Turn::Run(refresh), Turn::Say("Refreshed.")]);
        server.await_job(&ask(&server, "codex", &[sandbox, "Work"]), "done");
        assert!(std::fs::read_to_string(&login).unwrap().contains(key));
    }
    assert_eq!(model.header("authorization").as_deref(), Some("Bearer dummy-login"));
    assert_eq!(std::fs::read_to_string(file).unwrap(), config);
}
