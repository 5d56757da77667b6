//! A real agent as a member of a team on another machine.

use agents_harness::{Agent, Machine, Model, Repo, Turn, Vendor, eventually, field, world};
use serde_json::{Value, json};

use crate::moving::assert_hears;

const SEND: &str = "/agents/agents msg send";

/// Runs `spawn` for `bob` of `kiln` in the repository, and returns the job or the error.
fn spawn(laptop: &Machine, repo: &Repo, vendor: Vendor, more: &[&str]) -> Result<Value, String> {
    let provider = vendor.to_string();
    let spawn = ["--json", "spawn", &provider, "bob", "--team=kiln", "--node=server"];
    let passphrase = laptop.user_home.join("passphrase");
    let signed = ["--passphrase-file", passphrase.to_str().unwrap()];
    let output = laptop
        .command(&[&spawn[..], &signed, more].concat())
        .current_dir(repo.path())
        .output()
        .unwrap();
    match output.status.success() {
        true => Ok(serde_json::from_slice(&output.stdout).unwrap()),
        false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
    }
}

fn tell_bob(laptop: &Machine, text: &str) -> String {
    field(&laptop.json(&["msg", "send", "--team=kiln", "--from=ada", "--to=bob", text]), "id")
}

fn status(laptop: &Machine, message: &str) -> String {
    field(&laptop.json(&["msg", "show", message]), "status")
}

/// Waits until the model was asked so many times, and bob waits again.
fn await_idle(laptop: &Machine, model: &Model, calls: usize) {
    eventually("bob listens", || {
        let job = &laptop.json(&["job", "list"])[0];
        assert!(job["ended_at"].is_null(), "{job}");
        let was_asked = model.prompts().len() == calls;
        let members = &laptop.json(&["team", "list", "kiln"])[0]["members"];
        let bob = members.as_array()?.iter().find(|member| member["name"] == "bob")?;
        (was_asked && bob["presence"] == "listening").then_some(())
    });
}

fn history(laptop: &Machine, team: &str) -> Vec<Value> {
    laptop.json(&["msg", "history", "--team", team]).as_array().unwrap().clone()
}

fn answers_and_comes_back(vendor: Vendor) {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let model = Model::playing([Turn::Say("Ready to fire.")]);
    Agent::for_jobs(&server, vendor, &model);
    laptop.ok(&["team", "join", "kiln", "ada"]);
    let id = field(&spawn(&laptop, &repo, vendor, &["Mind the kiln"]).unwrap(), "id");
    assert_hears(&model, &["Mind the kiln", "You are bob in the team kiln", SEND]);
    assert!(spawn(&laptop, &repo, vendor, &[]).unwrap_err().contains("which is running"));

    let reply = format!("echo cone > glaze.txt; {SEND} --to ada \"It is $((600*2)) degrees\"");
    model.play([Turn::Run(reply), Turn::Say("I told her.")]);
    let asked = tell_bob(&laptop, "How hot is it?");
    await_idle(&laptop, &model, 3);
    assert_hears(
        &model,
        &["Ready to fire.", "not from your user", "from ada on laptop", "> How hot"],
    );
    let answer = eventually("the answer arrives", || history(&laptop, "kiln").get(1).cloned());
    assert_eq!(
        ["from", "machine", "body", "hops"].map(|key| &answer[key]),
        [&json!("bob"), &json!("server"), &json!("It is 1200 degrees"), &json!(1)]
    );
    assert_eq!(status(&laptop, &asked), "read");

    assert_eq!(laptop.json(&["despawn", "bob"])["cause"], "yielded");
    let waiting = tell_bob(&laptop, "Is it cool yet?");
    model.play([
        Turn::Run("cat glaze.txt | tr a-z A-Z".into()),
        Turn::Say("Back."),
        Turn::Say("Not yet."),
    ]);
    let again = spawn(&laptop, &repo, vendor, &[]).unwrap();
    assert_eq!((field(&again, "id"), &again["attempt"]), (id.clone(), &json!(2)));
    await_idle(&laptop, &model, 6);
    assert_hears(&model, &["Mind the kiln", "How hot", "I told her.", "CONE", "> Is it cool yet?"]);
    eventually("it is read", || (status(&laptop, &waiting) == "read").then_some(()));

    // What the model never answered is not read.
    model.play([Turn::Fail(400, "the model is away")]);
    let unanswered = tell_bob(&laptop, "And now?");
    assert_eq!(laptop.await_job(&id, "failed")["usage"]["turns"], 3);
    assert_ne!(status(&laptop, &unanswered), "read");
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn claude_answers_and_comes_back() {
    answers_and_comes_back(Vendor::Claude);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn codex_answers_and_comes_back() {
    answers_and_comes_back(Vendor::Codex);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn gemini_answers_and_comes_back() {
    answers_and_comes_back(Vendor::Gemini);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn grok_answers_and_comes_back() {
    answers_and_comes_back(Vendor::Grok);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn it_starts_only_when_signed_and_is_only_the_member_that_was_signed() {
    let (world, vendor) = (world!(), Vendor::Claude);
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    for (team, name) in [("kiln", "ada"), ("forge", "eve"), ("forge", "bob")] {
        laptop.ok(&["team", "join", team, name]);
    }
    let foreign =
        laptop.json(&["msg", "send", "--team=forge", "--from=eve", "--to=bob", "Of the forge"]);
    let (foreign, task) = (field(&foreign, "id"), laptop.add_task("Private"));
    let refused = [
        ("msg send --from ada --to bob x".into(), "can only be bob in kiln"),
        ("msg send --team forge --to eve x".into(), "can only be bob in kiln"),
        (format!("msg send --reply-to {foreign} x"), "can only be bob in kiln"),
        (format!("msg send --team kiln --reply-to {foreign} x"), "a reply stays in the team"),
        ("msg send --to eve x".into(), "ada, bob"),
        (format!("msg send --to ada --link {task} x"), "cannot link"),
        ("msg history --team forge".into(), "cannot be used from here"),
        ("task list".into(), "cannot be used from here"),
    ];
    let tries = refused.iter().map(|(command, _)| Turn::Run(format!("/agents/agents {command}")));
    let model = Model::playing(tries.chain([Turn::Say("Ready."), Turn::Say("Heard.")]));
    Agent::for_jobs(&server, vendor, &model);

    let id = field(&spawn(&laptop, &repo, vendor, &["--no-approve"]).unwrap(), "id");
    let early = tell_bob(&laptop, "Wake up");
    [&laptop, &server, &laptop].iter().for_each(|machine| _ = machine.ok(&["sync"]));
    assert_eq!(server.json(&["job", "show", &id])["status"], "proposed");
    assert_eq!((model.heard(), status(&laptop, &early)), (String::new(), "sent".into()));

    let form = String::from_utf8(laptop.run(&["job", "approve", &id]).stderr).unwrap();
    assert!(form.contains("bob (") && form.contains(") in kiln ("), "{form}");
    await_idle(&laptop, &model, refused.len() + 2);
    let told =
        |call: usize, text| model.prompts()[call].iter().filter(|it| it.contains(text)).count();
    for (call, (command, cause)) in refused.iter().enumerate() {
        assert!(told(call + 1, *cause) > told(call, *cause), "`{command}` was not refused");
    }
    [&server, &laptop].iter().for_each(|machine| _ = machine.ok(&["sync"]));
    assert_eq!(["kiln", "forge"].map(|team| history(&laptop, team).len()), [1, 1]);
    assert!(!model.heard().contains("Of the forge"));
    server.fails(&["actas", "bob", "--team=kiln"], "a job is acting as bob");

    laptop.ok(&["despawn", "bob", "--team=kiln", "--force"]);
    laptop.await_job(&id, "cancelled");
    model.play([Turn::Say("New here.")]);
    assert_ne!(field(&spawn(&laptop, &repo, vendor, &["--fresh"]).unwrap(), "id"), id);
    assert!(!model.prompts().pop().unwrap().concat().contains("Wake up"));
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn it_keeps_its_role_through_a_move_and_its_limits_across_turns() {
    let (world, vendor) = (world!(), Vendor::Claude);
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let model = Model::playing([Turn::Say("Ready."), Turn::Fail(400, "the model is away")]);
    [&laptop, &server].iter().for_each(|machine| _ = Agent::for_jobs(machine, vendor, &model));
    laptop.ok(&["team", "join", "kiln", "ada"]);
    let id = field(&spawn(&laptop, &repo, vendor, &["--max-turns=3"]).unwrap(), "id");

    tell_bob(&laptop, "First");
    laptop.await_job(&id, "failed");
    model.replace([Turn::Say("Again."), Turn::Say("Got the first.")]);
    let calls = model.prompts().len();
    laptop.ok(&["job", "say", &id, "Carry on"]);
    await_idle(&laptop, &model, calls + 2);
    assert_hears(&model, &["Carry on", "> First"]);

    model.play(["Moved.", "Got the second.", "Got the third."].map(Turn::Say));
    laptop.ok(&["job", "move", &id, "--to=laptop"]);
    await_idle(&laptop, &model, calls + 3);
    tell_bob(&laptop, "Second");
    await_idle(&laptop, &model, calls + 4);
    tell_bob(&laptop, "Third");
    let job = laptop.await_job(&id, "failed");
    assert_eq!(
        [&job["node"], &job["cause"], &job["usage"]["turns"]],
        [&json!("laptop"), &json!("turn_limit"), &json!(3)]
    );
    assert_hears(&model, &["Got the first.", "> Second", "> Third"]);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn it_cannot_keep_itself_awake_past_the_budget_and_waiting_is_no_silence() {
    let (world, vendor) = (world!(), Vendor::Claude);
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let echo = |number| [Turn::Run(format!("{SEND} --to bob echo-{number}")), Turn::Say("Sent.")];
    let model = Model::playing((1..=3).flat_map(echo).chain([Turn::Say("Hello.")]));
    server.configure("[messages]\nbudget = 2\n[jobs]\nsilence = '15s'");
    Agent::for_jobs(&server, vendor, &model);
    laptop.ok(&["team", "join", "kiln", "ada"]);
    spawn(&laptop, &repo, vendor, &[]).unwrap();
    await_idle(&laptop, &model, 6);

    std::thread::sleep(std::time::Duration::from_secs(16));
    tell_bob(&laptop, "Still there?");
    await_idle(&laptop, &model, 7);
    assert_hears(&model, &["> echo-2", "> Still there?"]);
    assert!(!model.heard().contains("> echo-3"));
}
