//! From a terminal to another machine and back.

use std::{path::Path, process::Command};

use agents_harness::{
    Agent, Machine, Model, Repo, Terminal, Turn, Vendor, field, files_in, files_with, world,
};
use serde_json::{Value, json};

use crate::moving::{WORK, assert_hears, await_work, finish, shell};

/// The user's own install, on the PATH and past its first-run questions about these folders.
pub(crate) fn install(machine: &Machine, vendor: Vendor, model: &Model, folders: &[&str]) -> Agent {
    let (mut agent, bin) = (Agent::on(machine, vendor, model), machine.user_home.join("bin"));
    std::fs::create_dir_all(&bin).unwrap();
    std::os::unix::fs::symlink(Agent::program(vendor), bin.join(vendor.to_string())).unwrap();
    agent.env.insert("PATH".into(), format!("{}:{}", bin.display(), agent.env["PATH"]));
    if vendor == Vendor::Claude {
        let projects: Value =
            folders.iter().map(|dir| (*dir, json!({ "hasTrustDialogAccepted": true }))).collect();
        let state = json!({ "hasCompletedOnboarding": true, "customApiKeyResponses": { "approved": ["dummy"] }, "projects": projects });
        std::fs::write(machine.user_home.join(".claude.json"), state.to_string()).unwrap();
    } else if vendor == Vendor::Gemini {
        let trust: Value = folders.iter().map(|dir| (*dir, "TRUST_FOLDER")).collect();
        std::fs::write(agent.folder.join("trustedFolders.json"), trust.to_string()).unwrap();
    } else if vendor == Vendor::Codex {
        let file = agent.folder.join("config.toml");
        let trust: String = folders
            .iter()
            .map(|dir| format!("[projects.{dir:?}]\ntrust_level = 'trusted'\n"))
            .collect();
        std::fs::write(&file, std::fs::read_to_string(&file).unwrap() + &trust).unwrap();
    }
    agent
}

/// The arguments that open an agent's terminal interface with a first message.
pub(crate) fn saying(vendor: Vendor, prompt: &str) -> Vec<&str> {
    if vendor == Vendor::Codex { vec!["--no-daemon", prompt] } else { vec![prompt] }
}

fn attach(machine: &Machine, agent: &Agent, repo: &Repo, id: &str, arguments: &[&str]) -> Command {
    let mut command = machine.command(&[&["job", "attach", id, "--"], arguments].concat());
    command.envs(&agent.env).current_dir(repo.path());
    command
}

fn round_trip(vendor: Vendor) {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("my project"));
    let model = Model::playing([Turn::Say("The hinge is rusty.")]);
    let agent = install(&laptop, vendor, &model, &[repo.path()]);
    Agent::for_jobs(&server, vendor, &model);
    let handoff = ["handoff", "--to=server", "--repo", repo.path()];
    laptop.fails(&handoff, "no interactive session");

    let local = Terminal::open(agent.command(repo.path()).args(saying(vendor, "Look at the gate")));
    local.await_text("The hinge is rusty.");
    model.play([Turn::Say("A script is answered.")]);
    agent.ask(repo.path(), "A script asks");
    repo.write("notes.txt", "my notes\n");
    let before = files_in(repo.path().as_ref());

    model.play([
        shell(vendor, "git status --short; cat notes.txt; echo oil-$((6*7))"),
        shell(vendor, WORK),
    ]);
    let handed = laptop.run(&[&handoff[..], &["--json", "Mend it"]].concat());
    let said = String::from_utf8_lossy(&handed.stderr);
    assert!(
        said.contains("Look at the gate") && said.contains("still has this session open"),
        "{said}"
    );
    let id = field(&serde_json::from_slice(&handed.stdout).unwrap(), "id");
    await_work(&server, "oil-42");
    assert_hears(
        &model,
        &["Look at the gate", "The hinge is rusty.", "Mend it", "?? notes.txt\nmy notes"],
    );
    assert!(files_in(repo.path().as_ref()) == before);
    local.quit();
    let sessions =
        agent.folder.join(if vendor == Vendor::Claude { "projects" } else { "sessions" });
    let own = files_in(&sessions);

    laptop.fails(&["job", "attach", &id, "--print", "--repo", repo.path()], "needs a confirmation");
    model.play([Turn::Say("Glad to be back.")]);
    let back =
        Terminal::open(&attach(&laptop, &agent, &repo, &id, &saying(vendor, "Welcome home")));
    back.await_text("Stop the job on server");
    ["y", "Enter"].iter().for_each(|key| back.press(key));
    back.await_text("Glad to be back.");
    assert_hears(&model, &["The hinge is rusty.", "oil-42", "Welcome home"]);
    assert_eq!(laptop.json(&["job", "show", &id])["cause"], "yielded");
    assert_eq!(
        repo.git(&["status", "--short", "--branch"]),
        format!("## agents/{}-1\n M README.md\n?? new.txt\n?? notes.txt", &id[..8])
    );
    assert_eq!(repo.git(&["log", "--format=%s"]), "Halfway\nStart");
    assert!(own.iter().all(|file| files_in(&sessions).contains(file)));
    back.quit();

    // The session that came back is now the latest, and can go out again.
    model.play([Turn::Say("The gate is mended.")]);
    let again = field(&laptop.json(&handoff), "id");
    assert_eq!(finish(&laptop, &again)["answer"], "The gate is mended.");
    assert_hears(&model, &["The hinge is rusty.", "oil-42", "Glad to be back."]);
}

#[test]
#[ignore = "needs bubblewrap, tmux and the CLIs in tests/vendor"]
fn an_interactive_claude_session_goes_to_the_server_and_comes_back() {
    round_trip(Vendor::Claude);
}

#[test]
#[ignore = "needs bubblewrap, tmux and the CLIs in tests/vendor"]
fn an_interactive_codex_session_goes_to_the_server_and_comes_back() {
    round_trip(Vendor::Codex);
}

#[test]
#[ignore = "needs tmux and the CLIs in tests/vendor"]
fn of_two_open_sessions_one_must_be_named() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    let model = Model::playing([]);
    let _terminals = [(Vendor::Claude, "About the gate"), (Vendor::Codex, "About the fence")].map(
        |(vendor, prompt)| {
            model.play([Turn::Say("It is rusty.")]);
            let agent = install(&laptop, vendor, &model, &[repo.path()]);
            let terminal = Terminal::open(agent.command(repo.path()).args(saying(vendor, prompt)));
            terminal.await_text("It is rusty.");
            terminal
        },
    );
    let handoff = |more: &[&'static str]| {
        [&["handoff", "--to=laptop", "--no-approve", "--repo", repo.path()], more].concat()
    };
    let list = laptop.fails(&handoff(&[]), "several sessions");
    assert!(list.contains("About the gate") && list.contains("About the fence"), "{list}");
    laptop.fails(&handoff(&["--session=../x"]), "no session `../x`");
    let session = field(&laptop.json(&handoff(&["--provider=codex"])), "session");
    let named = laptop.json(&[&handoff(&["--session"])[..], &[&session[..20]]].concat());
    assert!(list.contains(&format!("codex session {session}")) && named["session"] == session);
    laptop.fails(
        &["job", "attach", &field(&named, "id"), "--print", "--repo", repo.path()],
        "has yet to start",
    );
}

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn attaching_overwrites_nothing_and_names_planted_settings() {
    let (world, vendor) = (world!(), Vendor::Claude);
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let model = Model::playing([]);
    Agent::for_jobs(&server, vendor, &model);
    repo.write(".gitignore", ".env\n");
    repo.commit("Ignore");
    repo.write(".env", "mine\n");
    let run = |script: &str| {
        model.play([shell(vendor, script), Turn::Say("Done.")]);
        let propose = [
            "job",
            "propose",
            "--node=server",
            "--approve",
            "--provider=claude",
            "--repo",
            repo.path(),
            "Work",
        ];
        field(&finish(&laptop, &field(&laptop.json(&propose), "id")), "id")
    };
    let attach_beside = |id: &str| {
        let state = || {
            (
                repo.git(&["status", "--short", "--branch"]),
                repo.git(&["diff", "--cached"]),
                files_with(repo.path().as_ref(), "mine\n"),
            )
        };
        let (before, attached) =
            (state(), laptop.json(&["job", "attach", id, "--repo", repo.path()]));
        assert_eq!(
            (field(&attached, "dir"), state()),
            (format!("{}-{}-1", repo.path(), &id[..8]), before)
        );
        attached
    };
    attach_beside(&run("echo theirs > .env && git add -f .env && git commit -qm Env"));
    let planted = attach_beside(&run("echo '{}' > .mcp.json"));
    assert_eq!(planted["changed_settings"], json!([".mcp.json"]));

    let id = run("echo theirs >> README.md");
    repo.write("README.md", "mine\n");
    let attached = attach_beside(&id);
    let (dir, session) = (field(&attached, "dir"), field(&attached, "session"));
    assert_eq!(repo.git(&["-C", &dir, "status", "--short"]), " M README.md");
    assert_eq!(attached["argv"], json!(["claude", "--resume", session]));

    // A second time finds what the first made, however far that has gone.
    let [file] = &files_with(&laptop.user_home.join(".claude"), &session)[..] else {
        panic!("no one file")
    };
    let (readme, further) =
        (Path::new(&dir).join("README.md"), std::fs::read_to_string(file).unwrap() + "{}\n");
    [file, &readme].iter().for_each(|path| std::fs::write(path, &further).unwrap());
    assert_eq!(attach_beside(&id), attached);
    assert!([file, &readme].iter().all(|path| std::fs::read_to_string(path).unwrap() == further));
}
