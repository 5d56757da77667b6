//! Peers that are opened on this machine: real agents in a real tmux.

mod profile;

use std::{
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Output,
};

use agents_harness::{
    Agent, Machine, Model, Repo, Turn, Vendor, World, eventually, field, signal, system, world,
};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{handoff::install, moving::assert_hears};

const AWKWARD: &str = "-x 'a' \"b\" $(touch oops) `touch oops` #{pane_id} 🔥\nsecond line;";

/// A machine on which ada is in the team kiln, with a tmux server of its own.
struct Desk {
    laptop: Machine,
    repo: Repo,
    socket: String,
}

impl Desk {
    fn new(world: &World) -> Self {
        let (mut laptop, repo) = (world.machine("laptop"), world.repo("my #project;"));
        let folder = laptop.user_home.display().to_string();
        let socket = format!("{folder}/tmux-{}/default", rustix::process::getuid().as_raw());
        laptop.env.extend([("TMUX_TMPDIR".into(), folder), ("LANG".into(), "C.UTF-8".into())]);
        laptop.enable(None);
        laptop.ok(&["team", "join", "kiln", "ada"]);
        Self { laptop, repo, socket }
    }

    fn connect(&mut self, vendor: Vendor, model: &Model) -> PathBuf {
        let agent = install(&self.laptop, vendor, model, &[self.repo.path()]);
        self.laptop.env.extend(agent.env);
        self.laptop.ok(&["connect", &vendor.to_string()]);
        agent.folder
    }

    /// Starts the server, and has later commands run as if in its first pane.
    fn enter_tmux(&mut self) {
        let mut tmux = std::process::Command::new("tmux");
        tmux.env_clear().envs(&self.laptop.env).args([
            "-f/dev/null",
            "new",
            "-d",
            "-x240",
            "-y50",
            "cat",
        ]);
        assert!(tmux.status().unwrap().success());
        let inside = [("TMUX", format!("{},0,0", self.socket)), ("TMUX_PANE", "%0".into())];
        self.laptop.env.extend(inside.map(|(name, value)| (name.into(), value)));
    }

    fn try_spawn(&self, folder: &str, args: &[&str]) -> Output {
        let mut command = self.laptop.command(&[&["--json", "spawn"], args].concat());
        command.current_dir(Path::new(self.repo.path()).join(folder)).output().unwrap()
    }

    #[track_caller]
    fn spawn(&self, args: &[&str]) -> Value {
        self.spawn_in(".", args)
    }

    #[track_caller]
    fn spawn_in(&self, folder: &str, args: &[&str]) -> Value {
        let output = self.try_spawn(folder, args);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn tmux(&self, args: &[&str]) -> String {
        system(&[&["tmux", "-u", "-S", &self.socket], args].concat())
    }

    #[track_caller]
    fn await_screen(&self, peer: &Value, text: &str) {
        let capture = ["capture-pane", "-pJ", "-S-", "-t", &field(peer, "pane")];
        eventually(text, || self.tmux(&capture).contains(text).then_some(()));
    }

    fn presence(&self) -> String {
        field(&self.laptop.json(&["team", "list"])[0]["members"][1], "presence")
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        let mut tmux = std::process::Command::new("tmux");
        let last =
            tmux.args(["-S", &self.socket, "capture-pane", "-pJ", "-t:.+", ";", "kill-server"]);
        if let Ok(screen) = last.output()
            && std::thread::panicking()
        {
            eprintln!("the pane showed:\n{}", String::from_utf8_lossy(&screen.stdout).trim_end());
        }
    }
}

fn pid(peer: &Value) -> u32 {
    peer["pid"].as_u64().unwrap() as u32
}

fn answers_and_comes_back(vendor: Vendor) {
    let (world, name) = (world!(), vendor.to_string());
    let answer = |body| Turn::Mcp("msg_send", json!({ "to": ["ada"], "body": body }));
    let (mut desk, model) =
        (Desk::new(&world), Model::playing([answer("It is rusty."), Turn::Say("I told her.")]));
    let folder = desk.connect(vendor, &model);
    desk.enter_tmux();
    let (desk, laptop) = (&desk, &desk.laptop);
    let await_answer = |body: &str| {
        let inbox = eventually(body, || laptop.json(&["msg", "inbox"]).get(0).cloned());
        assert_eq!((field(&inbox, "from"), field(&inbox, "body")), ("bo".into(), body.into()));
    };

    let first = desk.spawn(&[&name, "bo", "Look at the gate"]);
    await_answer("It is rusty.");
    desk.await_screen(&first, "I told her.");
    assert_hears(&model, &["You are bo in the team kiln", "spawned by ada", "Look at the gate"]);
    laptop.fails(&["spawn", &name, "BO"], "is running already");
    laptop.ok(&["despawn", "bo"]);
    assert_eq!(
        (desk.presence(), desk.tmux(&["list-panes", "-aF#D"])),
        ("away".into(), "%0\n".into())
    );

    laptop.ok(&["msg", "send", "--to=bo", "Which oil?"]);
    model.play([Turn::Say("I am back."), answer("Linseed."), Turn::Say("I told her again.")]);
    std::fs::create_dir(Path::new(desk.repo.path()).join("shed")).unwrap();
    let second = desk.spawn_in(if vendor == Vendor::Gemini { "." } else { "shed" }, &[&name, "bo"]);
    if vendor == Vendor::Gemini {
        desk.await_screen(&second, "I told her.");
        desk.await_screen(&second, "Type your message");
        desk.tmux(&["send-keys", "-t", &field(&second, "pane"), "Go on"]);
        desk.await_screen(&second, "Go on");
        // It takes an Enter that follows at once for part of a paste.
        std::thread::sleep(std::time::Duration::from_millis(500));
        desk.tmux(&["send-keys", "-t", &field(&second, "pane"), "Enter"]);
    }
    await_answer("Linseed.");
    desk.await_screen(&second, "I told her again.");
    assert_hears(&model, &["Look at the gate", "I told her.", "Which oil?"]);

    signal(pid(&second), Signal::KILL);
    eventually("the role is free", || (desk.presence() == "away").then_some(()));
    model.play([Turn::Say("All is new.")]);
    let third = desk.spawn(&[&name, "bo", "--fresh", "Look at the fence"]);
    desk.await_screen(&third, "All is new.");
    assert_hears(&model, &["Look at the fence"]);
    assert!(!model.prompts().pop().unwrap().concat().contains("Look at the gate"));
    laptop.ok(&["despawn", "bo", "--force"]);
    assert_eq!(desk.tmux(&["list-panes", "-aF#D"]), "%0\n");

    let sessions = ["projects", "sessions", "tmp"].map(|name| folder.join(name));
    sessions.iter().filter(|it| it.exists()).for_each(|it| std::fs::remove_dir_all(it).unwrap());
    model.play([Turn::Say("I know nothing.")]);
    let fourth = desk.try_spawn(".", &[&name, "bo"]);
    let said = String::from_utf8_lossy(&fourth.stderr);
    assert!(fourth.status.success() && said.contains("conversation of bo is gone"), "{said}");
    laptop.ok(&["despawn", "bo", "--force"]);
}

#[test]
#[ignore = "needs tmux and the CLIs in tests/vendor"]
fn a_spawned_claude_answers_and_comes_back() {
    answers_and_comes_back(Vendor::Claude);
}

#[test]
#[ignore = "needs tmux and the CLIs in tests/vendor"]
fn a_spawned_codex_answers_and_comes_back() {
    answers_and_comes_back(Vendor::Codex);
}

#[test]
#[ignore = "needs tmux and the CLIs in tests/vendor"]
fn a_spawned_gemini_answers_and_comes_back() {
    answers_and_comes_back(Vendor::Gemini);
}

#[test]
#[ignore = "needs tmux and the CLIs in tests/vendor"]
fn a_spawned_grok_answers_and_comes_back() {
    answers_and_comes_back(Vendor::Grok);
}

#[test]
#[ignore = "needs tmux and the CLIs in tests/vendor"]
fn an_agent_spawns_one_of_its_kind_and_stays_itself() {
    let (world, model) = (world!(), Model::playing([]));
    let mut desk = Desk::new(&world);
    desk.connect(Vendor::Claude, &model);
    desk.laptop.configure(
        "[spawn]\nargs.claude = ['--permission-mode=acceptEdits', '--allowedTools', 'Bash']",
    );
    let spawn = format!("{} spawn claude cy --json > cy.json", env!("CARGO_BIN_EXE_agents"));
    model.play([Turn::Run(spawn), Turn::Say("Done."), Turn::Say("Done.")]);
    let bo = desk.spawn(&["claude", "bo"]);
    assert!(field(&bo, "attach").starts_with("tmux attach -t bo-"));
    let file = format!("{}/cy.json", desk.repo.path());
    let cy: Value =
        eventually("cy listens", || serde_json::from_slice(&std::fs::read(&file).ok()?).ok());
    eventually("cy is told", || model.heard().contains("spawned by bo (claude)").then_some(()));
    let variables = |peer| std::fs::read_to_string(format!("/proc/{}/environ", pid(peer))).unwrap();
    let (of_bo, of_cy) = (variables(&bo), variables(&cy));
    let is_new = |it: &&str| it.contains("CLAUDE") && !of_bo.contains(it);
    assert_eq!(of_cy.split('\0').filter(is_new).collect::<Vec<_>>(), [""; 0]);
    ["cy", "bo"].iter().for_each(|name| _ = desk.laptop.ok(&["despawn", name]));

    // Another session in the project is neither of them, and leaves their inboxes alone.
    desk.laptop.ok(&["team", "leave", "kiln", "cy"]);
    desk.laptop.ok(&["msg", "send", "--to=bo", "For bo alone"]);
    let another_gets_it = || {
        model.replace(vec![Turn::Say("Noted."); 3]);
        Agent::on(&desk.laptop, Vendor::Claude, &model).ask(desk.repo.path(), "Hello");
        model.heard().contains("For bo alone")
    };
    assert!(!another_gets_it());
    let mut join = desk.laptop.command(&["team", "join", "kiln", "bo", "--agent=claude"]);
    assert!(
        join.current_dir(desk.repo.path()).output().unwrap().status.success() && another_gets_it()
    );
}

#[test]
#[ignore = "needs tmux"]
fn what_cannot_listen_is_explained() {
    let world = world!();
    let mut desk = Desk::new(&world);
    desk.laptop.env.insert("PATH".into(), format!("{}:/usr/bin:/bin", world.path("bin").display()));
    let (laptop, spawn) = (&desk.laptop, ["spawn", "claude", "bo", "--timeout=2"]);
    let pretend = |script: &str| {
        let program = world.file("bin/claude", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
    };
    let entries = laptop.status()["entries"].clone();
    laptop.fails(&spawn, "not on the PATH");
    pretend("echo unknown option; exit 3");
    laptop.fails(&spawn, "agents connect claude");
    laptop.ok(&["connect", "claude"]);
    laptop.fails(&["spawn", "claude", "ada"], "ada is a person");
    laptop.fails(&["spawn", "claude", "b;o $(id)"], "letters and digits");
    laptop.fails(&["despawn", "ada"], "has no ada open");
    assert_eq!(laptop.status()["entries"], entries);
    laptop.fails(&spawn[..3], "| unknown option");

    // This terminal is a tmux server too, so that what it shows can be read.
    laptop.configure("[spawn]\nterminal = ['tmux', 'new', '-d']\nargs.claude = ['--model', 'a b']");
    pretend("printf '%s|' \"$@\" > arguments; echo Do you trust this folder?; exec sleep 600");
    let said =
        laptop.fails(&[&spawn[..], &["--", AWKWARD]].concat(), "| Do you trust this folder?");
    assert!(said.contains("go to its terminal") && said.contains("agents despawn bo"), "{said}");
    let given = std::fs::read_to_string(laptop.user_home.join("arguments")).unwrap();
    assert!(
        given.starts_with("--model|a b|--|You are bo") && given.ends_with(&format!("{AWKWARD}|"))
    );
    laptop.fails(&spawn, "bo is running already");
    laptop.ok(&["team", "rename", "kiln", "bo", "cy"]);
    assert_eq!(laptop.json(&["despawn", "cy"])["was_running"], true);
}
