//! The real coding agents, after nothing but `agents connect`, against a scripted model.

use agents_harness::{Agent, Machine, Model, Turn, Vendor, converge, field, world};
use serde_json::{Value, json};

const TASK: &str = "Rotate the staging certificates";
const NOTE: &str = "Deploys go through the heron gateway";

/// What a command prints as JSON when it is run in `dir`.
fn json_in(machine: &Machine, dir: &str, args: &[&str]) -> Value {
    let output = machine.command(&[args, &["--json"]].concat()).current_dir(dir).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn connected(machine: &Machine, vendor: Vendor, model: &Model) -> Agent {
    let agent = Agent::on(machine, vendor, model);
    machine.ok(&["connect", &vendor.to_string()]);
    agent
}

fn mentions(prompt: &[String], text: &str) -> bool {
    prompt.iter().any(|part| part.contains(text))
}

/// Agents rewrap and escape what they pass on, so texts are compared by their letters and digits.
fn gist(text: &str) -> String {
    text.replace("&lt;", "")
        .replace("&gt;", "")
        .chars()
        .filter(|any| any.is_alphanumeric())
        .collect()
}

/// `writer` saves a task and a note on one node. `reader`, in another clone on another node, is given
/// the note unasked among more knowledge than fits in `budget`, and reads both.
fn share(writer: Vendor, reader: Vendor, budget: usize) {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let clone = world.path("elsewhere").display().to_string();
    repo.git(&["clone", ".", &clone]);
    for number in 0..40 {
        let (title, body) =
            (format!("Old finding {number}"), format!("filler{number} ").repeat(60));
        json_in(&laptop, repo.path(), &["knowledge", "add", &title, "--body", &body]);
    }
    let other = world.repo("other");
    other.git(&["commit", "--amend", "--message=Another start"]);
    json_in(&laptop, other.path(), &["knowledge", "add", "Of another project", "--body=Keep out"]);

    let model = Model::playing([
        Turn::Mcp("task_add", json!({ "title": TASK })),
        Turn::Mcp("knowledge_add", json!({ "title": "How we deploy", "body": NOTE })),
        Turn::Say("Saved."),
    ]);
    let printed = connected(&laptop, writer, &model).ask(repo.path(), "Write it down");
    assert_eq!(laptop.titles(), [TASK], "{printed}\n{:?}", model.prompts().last());
    converge(&[&laptop, &server]);

    let notes = json_in(&server, &clone, &["knowledge", "list"]);
    let note = notes.as_array().unwrap().iter().find(|note| note["title"] == "How we deploy");
    let model = Model::playing([
        Turn::Mcp("task_list", json!({})),
        Turn::Mcp("knowledge_show", json!({ "id": note.unwrap()["id"] })),
        Turn::Say("Read."),
    ]);
    // The session has to start the daemon.
    let agent = connected(&server, reader, &model);
    server.stop();
    agent.ask(&clone, "What is new?");

    let [unasked, listed, shown] = &model.prompts()[..] else { panic!("{}", model.heard()) };
    assert!(mentions(unasked, "Before you work on a new topic"), "{unasked:?}");
    assert!(mentions(unasked, NOTE) && !mentions(unasked, "Of another project"), "{unasked:?}");
    assert!(!mentions(unasked, "filler0 "), "{unasked:?}");
    // Grok cuts a server's instructions short.
    let context = json_in(&server, &clone, &["context", "--budget", &budget.to_string()]);
    let context = field(&context, "text");
    assert!(context.chars().count() <= budget, "{context}");
    assert!(
        gist(&unasked.concat()).contains(&gist(&context)),
        "{context}\nis not whole in {unasked:?}"
    );

    assert!(!mentions(unasked, TASK) && mentions(listed, TASK), "{listed:?}");
    let times = |prompt: &[String]| prompt.concat().matches(NOTE).count();
    assert!(times(shown) > times(listed), "{shown:?}");
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn codex_is_told_what_claude_wrote_on_another_node() {
    share(Vendor::Claude, Vendor::Codex, 16_000);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn claude_is_told_what_codex_wrote_on_another_node() {
    share(Vendor::Codex, Vendor::Claude, 10_000);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn gemini_is_told_what_grok_wrote_on_another_node() {
    share(Vendor::Grok, Vendor::Gemini, 16_000);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn grok_is_told_what_gemini_wrote_on_another_node() {
    share(Vendor::Gemini, Vendor::Grok, 1_600);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn every_agent_is_connected_in_a_moved_and_linked_folder_and_disconnected_again() {
    for vendor in [Vendor::Claude, Vendor::Codex, Vendor::Gemini, Vendor::Grok] {
        let world = world!();
        let (mut laptop, repo) = (world.machine("a laptop's home"), world.repo("project"));
        std::fs::create_dir(world.path("dotfiles")).unwrap();
        std::os::unix::fs::symlink("dotfiles", world.path("link")).unwrap();
        laptop.env.insert(vendor.home_variable().into(), world.path("link").display().to_string());
        laptop.name = "laptop".into();
        laptop.enable(None);
        json_in(&laptop, repo.path(), &["knowledge", "add", "How we deploy", "--body", NOTE]);

        let add = Turn::Mcp("task_add", json!({ "title": TASK }));
        let model = Model::playing([add, Turn::Say("Saved."), Turn::Say("Hello.")]);
        let agent = connected(&laptop, vendor, &model);
        agent.ask(repo.path(), "Write it down");
        assert_eq!(laptop.titles(), [TASK], "{vendor}");
        laptop.ok(&["disconnect", &vendor.to_string()]);
        agent.ask(repo.path(), "Hello");

        let [with, _, without] = &model.prompts()[..] else { panic!("{}", model.heard()) };
        for ours in [NOTE, "knowledge_add"] {
            assert!(mentions(with, ours) && !mentions(without, ours), "{vendor}: {ours}");
        }
    }
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn a_codex_hook_that_was_trusted_behind_ours_still_runs_after_disconnect() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    let model = Model::playing([Turn::Say("Hello.")]);
    let agent = connected(&laptop, Vendor::Codex, &model);
    let (hooks, config) = (agent.folder.join("hooks.json"), agent.folder.join("config.toml"));
    let mut all: Value = serde_json::from_slice(&std::fs::read(&hooks).unwrap()).unwrap();
    let own = json!({ "hooks": [{ "type": "command", "command": "echo the users own hook" }] });
    all["hooks"]["SessionStart"].as_array_mut().unwrap().push(own);
    std::fs::write(&hooks, all.to_string()).unwrap();
    let trust = format!(
        "{}[hooks.state.'{}:session_start:1:0']\ntrusted_hash = 'sha256:066d93d31a8639a6ae67bd30b037a3168d223a904ceb3ad87385a2ba7e450e3b'\n",
        std::fs::read_to_string(&config).unwrap(),
        hooks.display()
    );
    std::fs::write(&config, trust).unwrap();

    laptop.ok(&["disconnect", "codex"]);
    agent.ask(repo.path(), "Hello");
    assert!(mentions(&model.prompts()[0], "the users own hook"));
}
