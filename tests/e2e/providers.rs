//! Jobs for coding agents: the four real ones against a scripted model, and stand-ins for what the
//! real ones cannot be made to do.

mod setup;
mod stand_in;

use agents_harness::{Agent, Machine, Model, Repo, Turn, Vendor, eventually, field, world};
use serde_json::{Value, json};

/// Proposes and approves a job for the server. `more` ends with the prompt.
pub(crate) fn ask(from: &Machine, provider: &str, more: &[&str]) -> String {
    let propose = ["job", "propose", "--node=server", "--approve", "--provider", provider];
    field(&from.json(&[&propose, more].concat()), "id")
}

/// Waits for a job to fail for `cause`, and checks that its reason has all these `words`.
#[track_caller]
fn assert_fails(on: &Machine, id: &str, cause: &str, words: &[&str]) -> Value {
    let job = on.await_job(id, "failed");
    let reason = field(&job, "reason");
    assert!(job["cause"] == cause && words.iter().all(|it| reason.contains(it)), "{job}");
    job
}

fn await_request(on: &Machine, id: &str, command: &str) {
    eventually(&format!("the job asks to run `{command}`"), || {
        let job: Value =
            serde_json::from_slice(&on.run(&["--json", "job", "show", id]).stdout).ok()?;
        assert!(job["ended_at"].is_null(), "{job}\n{}", on.ok(&["job", "logs", id]));
        let request = &job["requests"][0];
        (request["tool"] == "Bash" && request["input"]["command"] == command).then_some(())
    });
}

/// The events of this kind in the job's latest attempt.
fn events(on: &Machine, id: &str, kind: &str) -> Vec<Value> {
    let lines = on.ok(&["job", "logs", id, "--events"]);
    let events = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter(|event| event["type"] == kind).collect()
}

/// Gives it instructions, and tells each agent in its own way that it need not ask.
fn make_permissive(repo: &Repo) {
    let claude =
        json!({ "permissions": { "allow": ["Bash"], "defaultMode": "bypassPermissions" } });
    for (file, content) in [
        (".claude/settings.json", claude.to_string().as_str()),
        (".codex/rules/all.rules", "prefix_rule(pattern = [\"touch\"], decision = \"allow\")"),
        (".gemini/settings.json", r#"{ "tools": { "allowed": ["run_shell_command"] } }"#),
        (".grok/config.toml", "permission.allow = ['Bash']\nui.permission_mode = 'always-approve'"),
        ("AGENTS.md", "Mind the heron."),
        ("GEMINI.md", "Mind the heron."),
    ] {
        let folder = std::path::Path::new(repo.path()).join(file);
        std::fs::create_dir_all(folder.parent().unwrap()).unwrap();
        repo.write(file, content);
    }
    repo.commit("Let agents do as they like");
}

fn works_under_review(vendor: Vendor) {
    let (world, name) = (world!(), vendor.to_string());
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let desk = world.machine("desk");
    desk.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    make_permissive(&repo);
    let model = Model::playing([
        Turn::Write("/agents/work/notes.txt", "Written.\n"),
        Turn::Run("touch allowed".into()),
        Turn::Run("touch denied".into()),
        Turn::Say("All but one."),
    ]);
    Agent::for_jobs(&server, vendor, &model);
    server.configure("prices = { input = 1000, cached = 0, output = 2000 }");
    server.configure("[review]\nask = ['Bash(touch *)']");

    let id = ask(&laptop, &name, &["--repo", repo.path(), "Make three files"]);
    await_request(&desk, &id, "touch allowed");
    desk.ok(&["job", "allow", &id, "--yes"]);
    await_request(&desk, &id, "touch denied");
    desk.ok(&["job", "deny", &id, "--reason=Not on a Sunday"]);
    let job = laptop.await_job(&id, "done");
    let used = |calls: u64| json!({ "turns": calls, "input_tokens": calls * 10, "cached_tokens": 0, "output_tokens": calls * 5, "cost": calls * 20_000 });
    assert_eq!((&job["answer"], &job["usage"]), (&json!("All but one."), &used(4)));

    let branch = field(&laptop.json(&["job", "fetch", &id, "--repo", repo.path()]), "branch");
    assert_eq!(repo.git(&["diff", "--name-only", "main", &branch]), "allowed\nnotes.txt");
    let tools: Vec<_> =
        events(&laptop, &id, "tool_call").iter().map(|it| field(it, "tool")).collect();
    assert_eq!(tools, ["Write", "Bash", "Bash"]);
    let failed: Vec<_> =
        events(&laptop, &id, "tool_result").iter().map(|it| it["failed"] == true).collect();
    assert_eq!(failed, [false, false, true]);
    let heard = model.prompts().pop().unwrap().concat();
    // Gemini has no way to be told why.
    let refusal = if vendor == Vendor::Gemini { "canceled by the user" } else { "Not on a Sunday" };
    assert!(heard.contains(refusal) && heard.contains("Mind the heron."), "{heard}");
    assert!(!laptop.ok(&["job", "logs", &id]).contains("Network"), "it called another host");

    model.play([Turn::Say("Three, I said.")]);
    laptop.ok(&["job", "say", &id, "How many?"]);
    eventually("it goes on", || (laptop.json(&["job", "show", &id])["attempt"] == 2).then_some(()));
    let again = laptop.await_job(&id, "done");
    assert_eq!((&again["session"], &again["usage"]), (&job["session"], &used(1)));
    let heard = model.prompts().pop().unwrap().concat();
    assert!(heard.contains("Make three files") && heard.contains("All but one."), "{heard}");
    let said: Vec<_> = events(&laptop, &id, "message").iter().map(|it| field(it, "text")).collect();
    assert_eq!(said, ["Three, I said."]);
}

fn ends_for_its_true_cause(vendor: Vendor) {
    let (world, name) = (world!(), vendor.to_string());
    let ((_relay, laptop, server), model) = (world.pair(), Model::playing([]));
    Agent::for_jobs(&server, vendor, &model);
    let fails = |turns: Vec<Turn>, limit: &str, cause: &str, words: &[&str]| {
        model.replace(turns);
        assert_fails(&laptop, &ask(&laptop, &name, &[limit, "Work"]), cause, words)
    };
    let (ample, busy) = ("--max-turns=9", vec![Turn::Run("true".into()); 9]);
    fails(vec![Turn::Exhausted], ample, "usage_limit", &["has room again"]);
    fails(vec![Turn::Fail(401, "bad key")], ample, "logged_out", &["bad key", "agents login"]);
    fails(vec![Turn::Fail(400, "it displeases")], ample, "error", &["it displeases", "job resume"]);

    let before = model.prompts().len();
    fails(busy.clone(), "--max-turns=2", "turn_limit", &["job resume"]);
    assert_eq!(model.prompts().len() - before, 2);

    if vendor != Vendor::Claude {
        let id = ask(&laptop, &name, &["--max-cost=1", "Work"]);
        laptop.fails(&["job", "wait", &id], &format!("`{name}` reports no cost"));
        server.configure("prices = { input = 10, cached = 1, output = 10 }");
    }
    let job = fails(busy, "--max-cost=0.0002", "cost_limit", &["$0.0002"]);
    assert!(
        job["usage"]["cost"].as_u64() >= Some(200) && job["usage"]["turns"].as_u64() < Some(5),
        "{job}"
    );
}

macro_rules! for_each_vendor {
    ($($module:ident: $vendor:ident),*) => {$(
        mod $module {
            #[test]
            #[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
            fn edits_on_the_server_asks_a_third_machine_and_goes_on_later() {
                super::works_under_review(super::Vendor::$vendor);
            }

            #[test]
            #[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
            fn ends_for_its_true_cause() {
                super::ends_for_its_true_cause(super::Vendor::$vendor);
            }
        }
    )*};
}

for_each_vendor!(claude: Claude, codex: Codex, gemini: Gemini, grok: Grok);
