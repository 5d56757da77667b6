//! Secrets in jobs.

use agents_harness::{Agent, Model, Turn, Vendor, converge, eventually, field, files_with, world};
use serde_json::Value;

use super::{ROTATED, TOKEN, set};
use crate::providers::ask;

const KEY: &str = "-----BEGIN KEY-----\nbW9vcmhlbiBhbmQgY29vdA\n\"x\"\n-----END KEY-----";

#[test]
fn a_job_needs_a_grant_gets_only_what_it_names_and_prints_it_masked() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    set(&laptop, "TOKEN", TOKEN, &[]);
    for (name, value) in [("PIN", "47"), ("KEY", KEY), ("OTHER", ROTATED)] {
        set(&laptop, name, value, &["server"]);
    }
    let propose = ["job", "propose", "--node=server", "--secret=TYPO", "--", "true"];
    laptop.fails(&propose, "there is no secret `TYPO`");

    let script = r#"
        echo "${#TOKEN} ${OTHER-none} $PIN"
        printf %s "$TOKEN" | head -c 9; sleep 0.3; printf '%s\n' "$TOKEN" | tail -c +10
        echo "$KEY"; echo "$KEY" | grep -n bW9
        printf 'last: %s' "$TOKEN"; exit 1"#;
    let secrets = ["--secret=TOKEN", "--secret=PIN", "--secret=KEY"];
    let options = [&secrets[..], &["--no-sandbox", "--setup", "echo setup $PIN"]].concat();
    let id = laptop.propose(&server, None, &options, script);
    let screen = String::from_utf8(laptop.run(&["job", "approve", &id]).stderr).unwrap();
    assert!(screen.contains("KEY, PIN, TOKEN") && screen.contains("would refuse"), "{screen}");
    let reason = field(&laptop.await_job(&id, "refused"), "reason");
    assert!(reason.contains("agents vault grant TOKEN server"), "{reason}");

    laptop.ok(&["vault", "grant", "TOKEN", "server"]);
    laptop.ok(&["job", "approve", &id]);
    assert!(field(&laptop.await_job(&id, "failed"), "reason").ends_with("last: [secret]"));
    assert_eq!(
        laptop.ok(&["job", "logs", &id]).trim_end(),
        "setup [secret]\n20 none [secret]\n[secret]\n[secret]\n2:[secret]\nlast: [secret]"
    );
    [laptop, server].iter().for_each(|machine| machine.stop());
    assert_eq!(files_with(&world.path(""), TOKEN), Vec::<std::path::PathBuf>::new());
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_secret_is_in_no_argument_and_means_nothing_to_the_sandboxs_launcher() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    converge(&[&laptop, &server]);
    // The loader complains once in each program that starts with this variable.
    let library = format!("/{TOKEN}.so");
    set(&laptop, "LD_PRELOAD", &library, &["server"]);
    let script = "unset LD_PRELOAD; env | grep -c SECRET_ || :; echo ready; sleep 600";
    let id = laptop.propose(&server, Some(&repo), &["--secret=LD_PRELOAD", "--approve"], script);
    let printed = eventually("it is ready", || {
        String::from_utf8(laptop.run(&["job", "logs", &id]).stdout)
            .ok()
            .filter(|it| it.contains("ready"))
    });
    assert_eq!(printed.matches("'[secret]' from LD_PRELOAD").count(), 1, "{printed}");
    assert!(printed.ends_with("\n0\nready\n"), "{printed}");

    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let lines = processes.filter_map(|it| std::fs::read_to_string(it.path().join("cmdline")).ok());
    let own = Vec::from_iter(lines.filter(|line| line.contains(script)));
    assert!(own.iter().any(|line| line.starts_with("bwrap")), "{own:?}");
    assert!(!own.iter().any(|line| line.contains(TOKEN)), "{own:?}");
}

/// The model is made to repeat the value, as one that has read it might.
fn keeps_it_to_itself(vendor: Vendor) {
    let (world, name) = (world!(), vendor.to_string());
    let (_relay, laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    set(&laptop, "API_TOKEN", TOKEN, &["server"]);
    set(&laptop, "PEM", KEY, &["server"]);
    // The value lies across the place where a summary of the command is cut.
    let asked = format!("touch {}{TOKEN}", "x ".repeat(142));
    let model = Model::playing([
        Turn::Run("printenv API_TOKEN PEM".into()),
        Turn::Run(asked),
        Turn::Say("It is heron-4f9c2a7e-first."),
    ]);
    Agent::for_jobs(&server, vendor, &model);
    server.configure("[review]\nask = ['Bash(touch *)']");

    let id = ask(&laptop, &name, &["--secret=API_TOKEN", "--secret=PEM", "Look around"]);
    let request = eventually("it asks", || {
        let job: Value =
            serde_json::from_slice(&laptop.run(&["--json", "job", "show", &id]).stdout).ok()?;
        assert!(job["ended_at"].is_null(), "{job}");
        job["requests"].get(0).map(|request| field(&request["input"], "command"))
    });
    assert!(request.ends_with("x [secret]"), "{request}");
    laptop.ok(&["job", "deny", &id]);
    assert_eq!(laptop.await_job(&id, "done")["answer"], "It is [secret].");
    let heard = model.prompts()[1].concat();
    assert!(heard.contains(TOKEN) && heard.contains("bW9vcmhlbi"), "{heard}");
    let shown =
        [&["job", "logs", &id][..], &["job", "logs", &id, "--events"], &["--json", "review", &id]];
    let mut shown = shown.map(|command| laptop.ok(command)).concat();

    model.play([Turn::Say("Still here.")]);
    laptop.ok(&["job", "say", &id, "And now?"]);
    eventually("it goes on", || (laptop.json(&["job", "show", &id])["attempt"] == 2).then_some(()));
    laptop.await_job(&id, "done");
    let resumed = model.prompts().pop().unwrap().concat();
    assert!(resumed.contains("Look around") && resumed.contains("It is [secret]."), "{resumed}");
    shown += &resumed;
    assert!(!shown.contains("heron-4f") && !shown.contains("bW9vcmhlbi"), "{shown}");
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn claude_has_its_secrets_and_all_that_it_leaves_is_masked() {
    keeps_it_to_itself(Vendor::Claude);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn codex_has_its_secrets_and_all_that_it_leaves_is_masked() {
    keeps_it_to_itself(Vendor::Codex);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn gemini_has_its_secrets_and_all_that_it_leaves_is_masked() {
    keeps_it_to_itself(Vendor::Gemini);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn grok_has_its_secrets_and_all_that_it_leaves_is_masked() {
    keeps_it_to_itself(Vendor::Grok);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn a_member_sends_it_masked_and_a_crash_after_a_rotation_leaves_it_masked() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    converge(&[&laptop, &server]);
    set(&laptop, "TOKEN", TOKEN, &["server"]);
    let send = r#"printenv TOKEN; /agents/agents msg send --to ada "Take $TOKEN""#;
    let model = Model::playing([Turn::Run(send.into()), Turn::Say("Sent.")]);
    Agent::for_jobs(&server, Vendor::Claude, &model);
    laptop.ok(&["team", "join", "kiln", "ada"]);
    let passphrase = laptop.user_home.join("passphrase").display().to_string();
    let spawn = [
        "--json",
        "spawn",
        "claude",
        "bob",
        "--team=kiln",
        "--node=server",
        "--secret=TOKEN",
        "--passphrase-file",
        &passphrase,
        "Share it",
    ];
    let spawned = laptop.command(&spawn).current_dir(repo.path()).output().unwrap();
    let id = field(&serde_json::from_slice(&spawned.stdout).unwrap(), "id");
    let sent = eventually("it is sent", || {
        laptop.json(&["msg", "history", "--team=kiln"]).get(0).cloned()
    });
    assert_eq!(sent["body"], "Take [secret]");
    eventually("it waits", || {
        laptop.ok(&["job", "logs", &id]).contains("waiting for").then_some(())
    });

    set(&laptop, "TOKEN", ROTATED, &[]);
    converge(&[&laptop, &server]);
    server.kill();
    server.ok(&["node", "start"]);
    laptop.await_job(&id, "interrupted");
    model.play([Turn::Say("Back.")]);
    laptop.ok(&["job", "say", &id, "And now?"]);
    let resumed = eventually("it goes on", || model.prompts().get(2).map(|parts| parts.concat()));
    assert!(resumed.contains("[secret]") && !resumed.contains(TOKEN), "{resumed}");
}
