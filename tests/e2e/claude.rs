//! The real Claude Code, in the sandbox, against a scripted model.

use agents_harness::{Agent, Machine, Model, Turn, Vendor, field, world};
use serde_json::json;

use crate::providers::ask;

/// Puts the pinned copy on the machine's PATH, from its daemon's next start on.
fn install(machine: &mut Machine) {
    let bin = machine.user_home.join(".local/bin");
    std::fs::create_dir_all(&bin).unwrap();
    std::os::unix::fs::symlink(Agent::program(Vendor::Claude), bin.join("claude")).unwrap();
    machine.stop();
    machine.env.insert("PATH".into(), format!("{}:/usr/local/bin:/usr/bin:/bin", bin.display()));
    machine.env.insert("ANTHROPIC_API_KEY".into(), "the-daemons-own-key".into());
}

fn point_at(machine: &Machine, model: &Model, more: &str) {
    machine.configure(&format!(
        "[providers.claude.env]\nANTHROPIC_BASE_URL = {:?}\nCLAUDE_CODE_MAX_RETRIES = '0'\n{more}",
        model.url
    ));
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn claude_edits_a_file_on_the_server_under_its_subscription_while_the_laptop_is_off() {
    let world = world!();
    let ((_relay, laptop, mut server), repo) = (world.pair(), world.repo("project"));
    let model = Model::playing([
        Turn::Use("Read", json!({ "file_path": "/agents/work/README.md" })),
        Turn::Use(
            "Edit",
            json!({ "file_path": "/agents/work/README.md", "old_string": "A project", "new_string": "A fixed project" }),
        ),
        Turn::Use(
            "Bash",
            json!({ "command": "git commit -qam 'Fix it' && ls -A ~/.agent | tr a-z A-Z && cat ~/.agent/.credentials.json && test -w ~/.agent/.credentials.json && echo can-$((1+1))-refresh" }),
        ),
        Turn::Use("WebFetch", json!({ "url": "http://localhost:9/", "prompt": "Read it" })),
        Turn::Say("It is fixed."),
    ]);
    let login = json!({ "mcpOAuth": { "mail": "another-login" }, "claudeAiOauth": {
        "accessToken": "dummy-subscription", "refreshToken": "dummy", "expiresAt": agents_log::now() + 86_400_000,
        "scopes": ["user:inference"], "subscriptionType": "max",
    } });
    world.file("server/.claude/.credentials.json", login.to_string());
    world.file("server/.claude/history.jsonl", "what the owner typed");
    install(&mut server);
    point_at(&server, &model, "");
    server.configure("[review]\ndeny = ['WebFetch']");

    let id = ask(&laptop, "claude", &["--repo", repo.path(), "Fix the flaky login test"]);
    laptop.stop();
    assert_eq!(server.await_job(&id, "done")["answer"], "It is fixed.");
    server.ok(&["sync"]);
    server.stop();

    let branch = field(&laptop.json(&["job", "fetch", &id, "--repo", repo.path()]), "branch");
    assert_eq!(repo.git(&["log", "--format=%s", &branch]), "Fix it\nStart");
    assert_eq!(repo.git(&["show", &format!("{branch}:README.md")]), "A fixed project.");
    assert_eq!(
        (model.header("authorization").as_deref(), model.header("x-api-key")),
        (Some("Bearer dummy-subscription"), None)
    );
    let heard = model.heard();
    assert!(
        heard.contains("Fix the flaky login test")
            && heard.contains("can-2-refresh")
            && heard.contains("Go on without it")
    );
    assert!(heard.contains(".CREDENTIALS.JSON") && !heard.contains("HISTORY.JSONL"));
    assert!(heard.contains("subscriptionType") && !heard.contains("another-login"));
    let transcript = laptop.ok(&["job", "logs", &id, "--events"]);
    assert!(transcript.contains("[secret]") && !transcript.contains("dummy-subscription"));
    let logs = laptop.ok(&["job", "logs", &id]);
    assert!(
        logs.contains("> Edit /agents/work/README.md\n") && logs.contains("refused WebFetch"),
        "{logs}"
    );
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn claude_is_refused_without_a_login_and_with_an_api_key_reports_the_models_error() {
    let world = world!();
    let ((_relay, laptop, mut server), repo) = (world.pair(), world.repo("project"));
    install(&mut server);
    server.ok(&["node", "start"]);
    let id = ask(&laptop, "claude", &["--repo", repo.path(), "Hello"]);
    laptop.fails(&["job", "wait", &id], "not logged in");

    let model = Model::playing([Turn::Fail(400, "the prompt displeases the model")]);
    point_at(&server, &model, "ANTHROPIC_API_KEY = 'dummy-key'");
    laptop.ok(&["job", "approve", &id]);
    laptop.fails(&["job", "wait", &id], "the prompt displeases the model");
    assert_eq!(model.header("x-api-key").as_deref(), Some("dummy-key"));
}
