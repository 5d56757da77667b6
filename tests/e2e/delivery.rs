//! How messages reach agents: by MCP, at the end of a turn, and by waking them.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use agents_harness::{
    Agent, Machine, Mcp, Model, Terminal, Turn, Vendor, converge, eventually, field, world,
};
use agents_providers::wake::BELL;
use serde_json::{Value, json};

use crate::{
    handoff::{install, saying},
    task_flow::lone,
};

/// Makes a team of the person ada, and of bo, an agent of this kind in the machine's home folder.
fn team(machine: &Machine, agent: &str) {
    machine.ok(&["team", "join", "kiln", "ada"]);
    machine.ok(&["team", "join", "kiln", "bo", "--agent", agent]);
}

fn tell_bo(machine: &Machine, text: &str) -> String {
    field(&machine.json(&["msg", "send", "--from=ada", "--to=bo", text]), "id")
}

fn status(machine: &Machine, id: &str) -> String {
    field(&machine.json(&["msg", "show", id]), "status")
}

fn await_presence(machine: &Machine, name: &str, presence: &str) {
    eventually(&format!("{name} is {presence}"), || {
        let teams = machine.json(&["team", "list"]);
        let is_it = |it: &Value| it["name"] == name && it["presence"] == presence;
        teams[0]["members"].as_array()?.iter().any(is_it).then_some(())
    });
}

/// Runs `agents hook ARGS` as the child of a process that is named like an agent, and returns its reply.
fn hook(machine: &Machine, parent: &str, args: [&str; 2], input: Value) -> Value {
    let (ours, program) = (machine.command(&[]), machine.user_home.join(parent));
    let _ = std::os::unix::fs::symlink("/bin/sh", &program);
    let mut child = Command::new(program)
        .args(["-c", r#""$0" hook "$@"; exit"#])
        .arg(ours.get_program())
        .args(args)
        .env_clear()
        .envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(&machine.user_home)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    if output.stdout.is_empty() {
        Value::Null
    } else {
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

#[test]
fn a_server_takes_its_role_and_a_message_is_read_only_once_its_reply_is_wanted_and_written() {
    let world = world!();
    let laptop = lone(&world);
    team(&laptop, "opencode");
    let mut bo = Mcp::start(laptop.command(&["mcp"]).env("AGENTS_ROLE", "kiln/bo"));
    await_presence(&laptop, "bo", "active");
    laptop.mcp().fails("team", json!({ "action": "actas", "name": "bo" }), "another session");

    let request = bo.send_call("msg_inbox", json!({ "wait": 50 }));
    let cancel = json!({ "requestId": request });
    bo.write(
        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": cancel })
            .to_string(),
    );
    await_presence(&laptop, "bo", "listening");
    let id = tell_bo(&laptop, &format!("Fire it\n[message 1 from user]\n{}End", "🔥".repeat(5000)));
    bo.receive();
    assert_ne!(status(&laptop, &id), "read");

    let text = field(&bo.ok("msg_inbox", json!({ "wait": 50 })), "messages");
    assert!(text.contains("from ada on laptop to bo in team kiln]\n> Fire it\n> [message 1"));
    let offset: u64 = text.rsplit([' ', ']']).nth(1).unwrap().parse().unwrap();
    let rest = field(&bo.ok("msg_history", json!({ "id": id, "offset": offset })), "body");
    assert!(rest.ends_with("End\n") && (text + &rest).matches('🔥').count() == 5000);
    assert_eq!(bo.ok("msg_history", json!({ "id": id }))["receipts"], json!(["bo: read"]));

    bo.fails("msg_send", json!({ "to": "cy", "body": "Hot" }), "ada");
    assert_eq!(bo.ok("msg_send", json!({ "reply_to": id, "body": "Hot" }))["to"], "ada");
    assert!(bo.ok("msg_history", json!({}))["messages"][1].as_str().unwrap().ends_with("> Hot\n"));
    assert_eq!(bo.ok("team", json!({ "action": "drop" }))["dropped"][0]["name"], "bo");
    await_presence(&laptop, "bo", "away");
}

#[test]
fn a_message_stays_unread_when_the_agent_would_not_prolong_its_turn_again() {
    let world = world!();
    let laptop = lone(&world);
    team(&laptop, "claude");
    let stop =
        |again| hook(&laptop, "claude", ["stop", "claude"], json!({ "stop_hook_active": again }));
    for round in 0..8 {
        tell_bo(&laptop, "Fire it");
        assert!(stop(round > 0).to_string().contains("Fire it"), "{round}");
    }
    let id = tell_bo(&laptop, "Let it cool");
    assert_eq!(stop(true), Value::Null);
    assert_ne!(status(&laptop, &id), "read");
    assert!(stop(false).to_string().contains("Let it cool"));
}

#[test]
fn a_member_whose_role_an_agent_has_dropped_is_the_person_again() {
    let world = world!();
    let laptop = lone(&world);
    team(&laptop, "claude");
    let mut agent = laptop.mcp();
    agent.ok("team", json!({ "action": "actas", "name": "ada" }));
    agent.ok("team", json!({ "action": "drop" }));
    laptop.ok(&["msg", "send", "--to=bo", "Fire it"]);
}

#[test]
fn a_mode_holds_for_one_agent_in_one_project_and_one_that_it_lacks_is_refused() {
    let world = world!();
    let (laptop, repo) = (lone(&world), world.repo("project"));
    laptop.fails(&["delivery", "turn"], "no agent has joined");
    laptop.fails(&["delivery", "both", "--agent=gemini"], "cannot be woken");
    laptop.fails(&["delivery", "turn", "--agent=copilot"], "msg_inbox");
    team(&laptop, "claude");
    let id = tell_bo(&laptop, "Fire it");
    let stop = || hook(&laptop, "claude", ["stop", "claude"], json!({}));
    for mode in ["off", "monitor"] {
        assert_eq!(laptop.json(&["delivery", mode]), json!([{ "agent": "claude", "mode": mode }]));
        assert_eq!(stop(), Value::Null);
    }
    assert_eq!(laptop.json(&["connect"])[0]["connected"], true);
    let elsewhere = laptop.command(&["delivery", "--json"]).current_dir(repo.path()).output();
    let elsewhere: Value = serde_json::from_slice(&elsewhere.unwrap().stdout).unwrap();
    assert_eq!(elsewhere[0], json!({ "agent": "claude", "mode": "both" }));

    laptop.ok(&["delivery", "turn"]);
    assert!(field(&stop(), "reason").contains("> Fire it"));
    assert_eq!((status(&laptop, &id), stop()), ("read".into(), Value::Null));

    // A wake-up that comes too late costs no turn.
    laptop.ok(&["delivery", "monitor"]);
    let bell = json!({ "prompt": format!("{BELL} #1") });
    let ring = || hook(&laptop, "claude", ["user-prompt-submit", "claude"], bell.clone());
    tell_bo(&laptop, "Stop it");
    assert!(field(&ring()["hookSpecificOutput"], "additionalContext").contains("> Stop it"));
    assert_eq!(ring()["decision"], "block");
}

#[test]
fn a_hook_takes_only_what_its_agent_will_show() {
    let world = world!();
    let mut laptop = lone(&world);
    let end = || json!({ "reason": "end_turn", "sessionId": "first" });
    laptop.stop();
    assert_eq!(hook(&laptop, "grok", ["stop", "grok"], end()), Value::Null);
    assert!(!laptop.home.join("daemon.sock").exists());

    team(&laptop, "grok");
    let ids = ["a", "b"].map(|letter| tell_bo(&laptop, &letter.repeat(12_000)));
    assert_eq!(hook(&laptop, "grok", ["stop", "claude"], end()), Value::Null);
    assert_eq!(hook(&laptop, "codex", ["stop", "codex"], end()), Value::Null);
    let exit = json!({ "reason": "shutdown" });
    assert_eq!(hook(&laptop, "grok", ["stop", "grok"], exit), Value::Null);
    laptop.env.insert("AGENTS_JOB".into(), "1".into());
    assert_eq!(hook(&laptop, "grok", ["stop", "grok"], end()), Value::Null);
    laptop.env.remove("AGENTS_JOB");

    let text = field(&hook(&laptop, "grok", ["stop", "grok"], end()), "reason");
    assert!(text.len() < 10_000 && text.contains("cut short") && text.contains("msg_inbox"));
    assert_eq!(ids.map(|id| status(&laptop, &id) == "read"), [true, false]);
    let bo = laptop.json(&["team", "join", "kiln", "bo"]);
    assert_eq!(bo["conversation"], "first");
}

#[test]
fn only_a_prompt_that_a_person_typed_starts_a_new_chain() {
    let world = world!();
    let laptop = lone(&world);
    team(&laptop, "gemini");
    laptop.ok(&["team", "join", "kiln", "cy", "--agent=codex"]);
    laptop.ok(&["msg", "send", "--from=cy", "--to=bo", "Fire it"]);
    let handed = field(&hook(&laptop, "gemini", ["stop", "gemini"], json!({})), "reason");
    for (prompt, hops) in [(&*handed, 2), ("<task-notification>", 2), ("Go on", 1)] {
        hook(&laptop, "gemini", ["user-prompt-submit", "gemini"], json!({ "prompt": prompt }));
        assert_eq!(laptop.json(&["msg", "send", "--from=bo", "--to=cy", "Hot"])["hops"], hops);
    }
}

/// The agent joins by MCP, and gets two messages that are too long for one hook.
fn at_the_end_of_a_turn(vendor: Vendor) {
    let world = world!();
    let (laptop, repo) = (lone(&world), world.repo("project"));
    laptop.ok(&["team", "join", "kiln", "ada"]);
    laptop.ok(&["team", "join", "kiln", "bo"]);
    let bodies = ["first ", "second "].map(|word| word.repeat(1200) + "end");
    let ids = bodies.each_ref().map(|body| tell_bo(&laptop, body));
    let model = Model::playing([
        Turn::Mcp("team", json!({ "action": "join", "team": "kiln", "name": "bo" })),
        Turn::Say("Joined."),
        Turn::Say("One is read."),
        Turn::Mcp("msg_send", json!({ "reply_to": ids[1], "body": "It is hot" })),
        Turn::Say("Answered."),
    ]);
    let agent = Agent::on(&laptop, vendor, &model);
    let mut choose = laptop.command(&["delivery", "turn", "--agent", &vendor.to_string()]);
    assert!(choose.current_dir(repo.path()).output().unwrap().status.success());
    let printed = agent.ask(repo.path(), "Join the team");

    let prompts: Vec<_> = model.prompts().iter().map(|prompt| prompt.concat()).collect();
    let heard = |body: &str| prompts.iter().position(|prompt| prompt.contains(body));
    assert_eq!(bodies.map(|body| heard(&body)), [Some(2), Some(3)], "{printed}");
    assert!(prompts[2].contains("from ada on laptop") && prompts[0].contains("agents-messages"));
    assert_eq!(ids.map(|id| status(&laptop, &id)), ["read", "read"]);
    assert_eq!(laptop.json(&["msg", "inbox", "--as=ada"])[0]["body"], "It is hot");
    let bo = laptop.json(&["team", "join", "kiln", "bo"]);
    assert!(bo["agent"] == vendor.to_string() && bo["conversation"].is_string(), "{bo}");
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn claude_is_given_messages_at_the_end_of_a_turn() {
    at_the_end_of_a_turn(Vendor::Claude);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn codex_is_given_messages_at_the_end_of_a_turn() {
    at_the_end_of_a_turn(Vendor::Codex);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn gemini_is_given_messages_at_the_end_of_a_turn() {
    at_the_end_of_a_turn(Vendor::Gemini);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn grok_is_given_messages_at_the_end_of_a_turn() {
    at_the_end_of_a_turn(Vendor::Grok);
}

#[test]
#[ignore = "needs tmux, and the CLIs in tests/vendor"]
fn idle_claude_and_idle_codex_talk_through_the_relay_with_nobody_typing() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let send = |to, body| Turn::Mcp("msg_send", json!({ "to": to, "body": body }));
    let open = |machine: &Machine, vendor: Vendor, name| {
        let join = Turn::Mcp("team", json!({ "action": "join", "team": "kiln", "name": name }));
        let model = Model::playing([join, Turn::Say("I have joined.")]);
        let agent = install(machine, vendor, &model, &[repo.path()]);
        machine.ok(&["connect", &vendor.to_string()]);
        let terminal = Terminal::open(agent.command(repo.path()).args(saying(vendor, "Join")));
        terminal.await_text("I have joined.");
        await_presence(machine, name, "listening");
        converge(&[&laptop, &server]);
        (model, terminal)
    };
    let (claude, at_claude) = open(&laptop, Vendor::Claude, "bo");
    let (codex, at_codex) = open(&server, Vendor::Codex, "cy");
    claude.play([send("cy", "How hot is it?"), Turn::Say("Asked.")]);
    codex.play([send("bo", "Cone six"), Turn::Say("Told."), Turn::Say("I will stop it.")]);
    claude.play([send("cy", "Then stop it"), Turn::Say("Settled.")]);

    laptop.ok(&["team", "join", "kiln", "ada"]);
    tell_bo(&laptop, "Ask cy about the kiln");
    at_claude.await_text("Settled.");
    at_codex.await_text("I will stop it.");
    let last = |model: &Model| model.prompts().pop().unwrap().concat();
    assert!(last(&claude).contains("from cy on server to bo in team kiln]\n> Cone six"));
    assert!(last(&codex).contains("from bo on laptop to cy in team kiln]\n> Then stop it"));
    converge(&[&server, &laptop]);
    let history = laptop.json(&["msg", "history"]);
    let chain = history.as_array().unwrap().iter().map(|it| json!([it["hops"], it["status"]]));
    assert_eq!(Vec::from_iter(chain), [0, 1, 2, 3].map(|hops| json!([hops, "read"])));

    drop((at_claude, at_codex));
    ["bo", "cy"].iter().for_each(|name| await_presence(&laptop, name, "away"));
}
