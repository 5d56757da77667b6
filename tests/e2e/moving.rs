//! The real agents go on with one conversation on one machine after another.

use std::path::PathBuf;

use agents_harness::{
    Agent, Machine, Model, Repo, Turn, Vendor, eventually, field, files_with, world,
};
use serde_json::{Value, json};

/// Leaves a commit, a change and a new file, and then keeps its tool call open.
pub(crate) const WORK: &str = "echo one > committed.txt && git add committed.txt && git commit -qm 'Halfway' \
    && echo changed >> README.md && echo two > new.txt && sleep 600";
/// Prints what [`ARRIVED`] is, if all that [`WORK`] left is there and in the same state.
const LOOK: &str =
    "echo $(git log -1 --format=%s; git status --short; cat committed.txt new.txt README.md)";
const ARRIVED: &str = "Halfway M README.md ?? new.txt one two A project. changed";
/// With no sandbox, each command would be asked for.
const ALLOW_SHELL: &str = "[review]\nallow = ['Bash']";

pub(crate) fn shell(vendor: Vendor, command: &str) -> Turn {
    match vendor {
        Vendor::Claude => Turn::Use("Bash", json!({ "command": command })),
        Vendor::Codex => {
            Turn::Use("exec_command", json!({ "cmd": command, "yield_time_ms": 30_000 }))
        }
        Vendor::Gemini => Turn::Use("run_shell_command", json!({ "command": command })),
        Vendor::Grok => {
            Turn::Use("run_terminal_command", json!({ "command": command, "description": "Work" }))
        }
    }
}

/// Waits until a job on this machine has done all of [`WORK`] but the waiting, and its agent has
/// put `written` in its session, which it does in its own time.
pub(crate) fn await_work(machine: &Machine, written: &str) {
    let has_worked = |job: std::fs::DirEntry| {
        // Grok has a file for the screen too, beside the one for the model.
        let is_history = |file: &PathBuf| {
            file.extension().is_some_and(|it| it == "jsonl") && !file.ends_with("updates.jsonl")
        };
        let histories = ["projects", "sessions", ".gemini/tmp"]
            .map(|dir| job.path().join("home/.agent").join(dir));
        job.path().join("work/new.txt").exists()
            && histories
                .iter()
                .flat_map(|dir| files_with(dir, written))
                .any(|file| is_history(&file))
    };
    eventually("the job has done its work", || {
        let job = &machine.json(&["job", "list"])[0];
        assert!(
            job["ended_at"].is_null(),
            "{}",
            machine.ok(&["job", "logs", &field(job, "id")]) + &job.to_string()
        );
        std::fs::read_dir(machine.home.join("jobs")).ok()?.flatten().any(has_worked).then_some(())
    });
}

/// Checks that the model's latest request holds each of these texts.
#[track_caller]
pub(crate) fn assert_hears(model: &Model, texts: &[&str]) {
    let heard = model.prompts().pop().unwrap();
    for text in texts {
        let start = |it: &String| it.chars().take(100).collect::<String>();
        let shown = || heard.iter().map(start).take(100).collect::<Vec<_>>();
        assert!(heard.iter().any(|it| it.contains(text)), "{text:?} is not among {:#?}", shown());
    }
}

pub(crate) fn finish(from: &Machine, id: &str) -> Value {
    let waited = from.run(&["--json", "job", "wait", id, "--timeout=80"]);
    let logs = || String::from_utf8_lossy(&from.run(&["job", "logs", id]).stdout).into_owned();
    assert!(waited.status.success(), "{}\n{}", String::from_utf8_lossy(&waited.stderr), logs());
    from.json(&["job", "show", id])
}

fn start(from: &Machine, repo: &Repo, agent: impl std::fmt::Display, options: &[&str]) -> String {
    let provider = format!("--provider={agent}");
    let propose = [
        "job",
        "propose",
        "--node=server",
        "--approve",
        "--repo",
        repo.path(),
        &provider,
        "Mend the gate",
    ];
    field(&from.json(&[&propose, options].concat()), "id")
}

/// From the server to the laptop in the middle of a tool call, back for a follow-up, and into a terminal.
fn moves_and_is_told_more(vendor: Vendor, options: &[&str]) {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let model = Model::playing([shell(vendor, "echo hinge-$((6*7))"), shell(vendor, WORK)]);
    [&laptop, &server].iter().for_each(|machine| machine.configure(ALLOW_SHELL));
    let [agent, _] = [&laptop, &server].map(|machine| Agent::for_jobs(machine, vendor, &model));
    let id = start(&laptop, &repo, vendor, options);
    await_work(&server, "hinge-42");

    model.play([shell(vendor, LOOK), Turn::Say("The gate is mended.")]);
    laptop.ok(&["job", "move", &id, "--to=laptop"]);
    let job = finish(&laptop, &id);
    assert_eq!(
        (&job["node"], &job["attempt"], &job["answer"]),
        (&json!("laptop"), &json!(2), &json!("The gate is mended."))
    );
    assert_hears(&model, &["Mend the gate", "hinge-42", "You were interrupted", ARRIVED]);

    model.play([shell(vendor, "echo three > paint.txt"), Turn::Say("It is painted.")]);
    laptop.ok(&["job", "say", &id, "Now paint it", "--node=server"]);
    assert_eq!(finish(&laptop, &id)["answer"], "It is painted.");
    assert_hears(&model, &["Mend the gate", "hinge-42", "The gate is mended.", "Now paint it"]);
    let branch = field(&laptop.json(&["job", "fetch", &id, "--repo", repo.path()]), "branch");
    assert_eq!(
        repo.git(&["ls-tree", "--name-only", &branch]),
        "README.md\ncommitted.txt\nnew.txt\npaint.txt"
    );

    // Each agent's own program finds the conversation, in a folder that it has never seen.
    let attached =
        laptop.json(&["job", "attach", &id, "--repo", repo.path(), "--worktree=Ünï cødé"]);
    model.play([Turn::Say("Hello again.")]);
    agent.resume(field(&attached, "dir"), &field(&attached, "session"), "Welcome home");
    assert_hears(&model, &["hinge-42", "It is painted.", "Welcome home"]);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn claude_moves_mid_run_and_is_told_more() {
    moves_and_is_told_more(Vendor::Claude, &[]);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn codex_moves_mid_run_and_is_told_more() {
    moves_and_is_told_more(Vendor::Codex, &[]);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn gemini_moves_mid_run_and_is_told_more() {
    moves_and_is_told_more(Vendor::Gemini, &[]);
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn grok_moves_mid_run_and_is_told_more() {
    moves_and_is_told_more(Vendor::Grok, &[]);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn without_a_sandbox_they_move_between_different_paths() {
    [Vendor::Claude, Vendor::Codex]
        .into_iter()
        .for_each(|vendor| moves_and_is_told_more(vendor, &["--no-sandbox"]));
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn a_job_on_a_killed_machine_resumes_elsewhere_with_its_conversation() {
    let (world, vendor) = (world!(), Vendor::Claude);
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let model = Model::playing([shell(vendor, "echo hinge-$((6*7))"), shell(vendor, WORK)]);
    for machine in [&laptop, &server] {
        machine.configure("[jobs]\ncheckpoint_every = '200ms'\nresume_after = '1s'");
        Agent::for_jobs(machine, vendor, &model);
    }
    let id = start(&laptop, &repo, vendor, &[]);
    await_work(&server, "hinge-42");
    // With nothing new to save, checkpoints cease.
    let mut last = Value::Null;
    eventually("the last checkpoint has left the server", || {
        std::thread::sleep(std::time::Duration::from_secs(1));
        [&server, &laptop].iter().for_each(|machine| _ = machine.ok(&["sync"]));
        let (job, diff) =
            (laptop.json(&["job", "show", &id]), laptop.run(&["job", "diff", &id]).stdout);
        let is_whole =
            job["session"].is_string() && String::from_utf8_lossy(&diff).contains("new.txt");
        (std::mem::replace(&mut last, job["saved_at"].clone()) == last && is_whole).then_some(())
    });
    server.kill();

    let pending = eventually("a resume is proposed", || {
        laptop.json(&["job", "show", &id])["pending"].as_object().cloned()
    });
    assert_eq!((&pending["status"], &pending["node"]), (&json!("proposed"), &json!("laptop")));
    model.play([shell(vendor, LOOK), Turn::Say("The gate is mended.")]);
    laptop.ok(&["job", "resume", &id]);
    assert_eq!(finish(&laptop, &id)["attempt"], 2);
    assert_hears(&model, &["Mend the gate", "hinge-42", ARRIVED]);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn a_crash_before_any_checkpoint_keeps_the_conversation() {
    let (world, vendor) = (world!(), Vendor::Claude);
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let model = Model::playing([shell(vendor, "echo hinge-$((6*7))"), shell(vendor, WORK)]);
    let login = json!({ "accessToken": "dummy", "expiresAt": agents_log::now() + 86_400_000, "scopes": ["user:inference"] });
    world.file("server/.claude/.credentials.json", json!({ "claudeAiOauth": login }).to_string());
    let program = Agent::program(vendor);
    server.configure(ALLOW_SHELL);
    server.configure(&format!(
        "[providers.claude]\ncommand = {program:?}\nenv.ANTHROPIC_BASE_URL = {:?}",
        model.url
    ));
    let id = start(&laptop, &repo, vendor, &["--no-sandbox"]);
    await_work(&server, "hinge-42");
    server.kill();
    server.ok(&["node", "start"]);
    let first = laptop.await_job(&id, "interrupted");

    model.play([shell(vendor, LOOK), Turn::Say("The gate is mended.")]);
    laptop.ok(&["job", "resume", &id]);
    assert_eq!(field(&finish(&laptop, &id), "session"), field(&first, "session"));
    assert_hears(&model, &["Mend the gate", "hinge-42", ARRIVED]);
    assert!(!server.user_home.join(".claude/projects").exists());
}

/// Speaks just enough ACP to write down what it is asked.
const FORGETFUL: &str = r#"while read -r line; do
    case $line in *session/prompt*) printf '%s\n' "$line" >asked.txt ;; esac
    id=$(printf '%s' "$line" | grep -o '"id":[^,}]*' | head -1)
    echo '{"jsonrpc":"2.0",'$id',"result":{"protocolVersion":1,"sessionId":"s","stopReason":"end_turn"}}'
done"#;

#[test]
#[ignore = "needs bubblewrap"]
fn an_agent_whose_sessions_cannot_travel_is_asked_everything_again() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    server.configure(&format!(
        "[providers.other]\ncommand = '/bin/sh'\nargs = ['-c', {FORGETFUL:?}]"
    ));
    let id = start(&laptop, &repo, "other", &[]);
    finish(&laptop, &id);
    let said = laptop.run(&["job", "say", &id, "Now paint it"]).stderr;
    assert!(String::from_utf8_lossy(&said).contains("it starts afresh"));
    finish(&laptop, &id);
    let branch = field(&laptop.json(&["job", "fetch", &id, "--repo", repo.path()]), "branch");
    let asked = repo.git(&["show", &format!("{branch}:asked.txt")]);
    assert!(
        ["Mend the gate", "You were asked this before", "Now paint it"]
            .iter()
            .all(|it| asked.contains(it)),
        "{asked}"
    );
    laptop.fails(&["job", "attach", &id, "--repo", repo.path()], "agents job fetch");
}
