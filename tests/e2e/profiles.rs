//! The config folder, and launching under a profile. A script stands in for the vendor's program here;
//! `vendors` has the real ones.

mod descendants;
mod files;
mod guards;
mod homes;
mod mistakes;
mod spellings;
mod vendors;

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use agents_harness::{Machine, Terminal, files_in, files_with, world};
use serde_json::{Value, json};

/// Saves a file in the machine's config folder.
fn write(machine: &Machine, name: &str, content: impl AsRef<[u8]>) {
    put(&machine.home.join(name), content);
}

fn put(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn put_script(path: &Path, text: &str) {
    put(path, format!("#!/bin/sh\n{text}"));
    fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

/// Puts a program in each vendor's place that prints its arguments and variables.
fn stand_in(machine: &Machine) {
    fs::create_dir_all(&machine.home).unwrap();
    let program = machine.user_home.join("stand-in");
    put_script(&program, "printf '%s\\n' \"$@\"; env\n");
    for vendor in ["claude", "codex", "gemini", "grok"] {
        machine.configure(&format!("[providers.{vendor}]\ncommand = {program:?}\n"));
    }
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

#[test]
fn init_overwrites_nothing_and_its_examples_are_valid() {
    let world = world!();
    let laptop = world.machine("laptop");
    write(&laptop, "global/instructions.md", "Mine");
    let created = laptop.json(&["init"])["created"].to_string();
    assert!(
        created.contains("global/agents.toml") && !created.contains("instructions"),
        "{created}"
    );
    assert_eq!(read(laptop.home.join("global/instructions.md")), "Mine");
    assert_eq!(laptop.json(&["init"])["created"], json!([]));
    assert_eq!(laptop.json(&["check"]), json!([]));

    for name in ["global/agents.toml", "profiles/default/agents.toml"] {
        let example = read(laptop.home.join(name)).replace("\n#", "\n").replace("\n ", "\n# ");
        write(&laptop, name, example);
    }
    write(&laptop, "config.toml", "");
    stand_in(&laptop);
    let printed = laptop.ok(&["launch", "claude"]);
    assert!(printed.contains("mail-club") && printed.contains("RUST_BACKTRACE=1"), "{printed}");
}

#[test]
fn layers_follow_one_another_however_their_files_were_saved() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    write(&laptop, "global/agents.toml", "\u{feff}[vars]\r\nunit = 'Kelvin'\r\n");
    write(
        &laptop,
        "global/instructions.md",
        "\u{feff}Use {{ unit }}.\r\n{% include 'parts/who.md' %}",
    );
    write(&laptop, "global/parts/who.md", "You are {{ provider }} at {{ profile }}.\n");
    write(
        &laptop,
        "global/skills/glaze/SKILL.md",
        "---\r\ndescription: >\r\n  Mixing\r\n  ratios\r\n---\r\nKeep ${{ braces }}.\r\n",
    );
    put_script(&laptop.home.join("global/skills/glaze/mix.sh"), "true");
    write(&laptop, "global/commands/fire.md", "# Fire the kiln\nTo $ARGUMENTS.");
    write(&laptop, "profiles/work/agents.toml", "vars.unit = 'Celsius'");
    write(&laptop, "projects/kiln/instructions.md", "This is {{ project }}.");
    write(
        &laptop,
        "projects/kiln/skills/glaze/SKILL.md",
        "---\nextends: glaze\ntemplate: true\n---\nIn {{ unit }}.",
    );
    laptop.ok(&["launch", "claude", "--profile=work", "--project=kiln"]);

    let content = laptop.home.join("rendered/work/claude-kiln/content");
    let instructions = read(content.join("CLAUDE.md"));
    assert!(
        instructions.starts_with("Use Celsius.\nYou are claude at work.\n\nThis is kiln.\n"),
        "{instructions}"
    );
    assert_eq!(
        read(content.join(".claude/skills/glaze/SKILL.md")),
        "---\nname: \"glaze\"\ndescription: \"Mixing ratios\"\n---\n\nKeep ${{ braces }}.\n\nIn Celsius.\n"
    );
    let script = fs::metadata(content.join(".claude/skills/glaze/mix.sh")).unwrap();
    assert_eq!(script.permissions().mode() & 0o777, 0o700);
    laptop.ok(&["launch", "gemini", "--profile=work"]);
    let command = read(laptop.home.join("homes/work/gemini/.gemini/commands/fire.toml"));
    assert!(
        command.contains("description = \"Fire the kiln\"") && command.contains("To {{args}}."),
        "{command}"
    );
    assert!(!laptop.home.join("daemon.sock").exists());
}

#[test]
fn what_the_vendor_writes_is_adopted_but_base_deny_rules_stay() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    let base = json!({ "model": "a", "theme": "a", "verbose": true, "permissions": { "deny": ["WebFetch"] } });
    write(&laptop, "global/settings/claude.json", base.to_string());
    write(
        &laptop,
        "profiles/work/settings/claude.json",
        r#"{ "verbose": null, "permissions": null }"#,
    );
    let (launch, file) = (
        ["launch", "claude", "--profile=work"],
        laptop.home.join("homes/work/claude/settings.json"),
    );
    laptop.ok(&launch);
    let mut settings = read_json(&file);
    assert_eq!(
        (&settings["permissions"], &settings["verbose"]),
        (&base["permissions"], &Value::Null)
    );

    settings["theme"] = "chosen".into();
    settings["permissions"] = json!({ "allow": ["Bash(ls)"], "deny": [] });
    put(&file, settings.to_string());
    write(&laptop, "profiles/work/settings/claude.json", r#"{ "model": "b" }"#);
    for _ in 0..2 {
        laptop.ok(&launch);
        let settings = read_json(&file);
        assert_eq!((&settings["theme"], &settings["model"]), (&json!("chosen"), &json!("b")));
        assert_eq!(settings["permissions"], json!({ "allow": ["Bash(ls)"], "deny": ["WebFetch"] }));
    }
    assert_eq!(laptop.json(&["check"]).to_string().matches("permissions.allow, theme").count(), 1);
    laptop.fails(&[&launch[..], &["--", "--settings", "{}"]].concat(), "would replace");

    put(&file, "{\n\"theme\": ");
    laptop.fails(&launch, "settings.json: line 2");
    assert_eq!(read(&file), "{\n\"theme\": ");
}

#[test]
fn stale_output_is_found_and_an_edit_to_it_is_set_aside() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    write(&laptop, "profiles/work/skills/glaze/SKILL.md", "First");
    write(&laptop, "profiles/work/skills/slip/SKILL.md", "Slip");
    let (launch, home) =
        (["launch", "codex", "--profile=work"], laptop.home.join("homes/work/codex"));
    // All at once, as from a script.
    std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(|| laptop.ok(&launch))));
    assert!(!home.join("set-aside").exists());
    let written = || fs::metadata(home.join("config.toml")).unwrap().modified().unwrap();
    let before = written();
    laptop.ok(&launch);
    assert_eq!((written(), laptop.json(&["check"])), (before, json!([])));

    put(&home.join("skills/glaze/SKILL.md"), "By hand");
    put(&home.join("skills/installed/SKILL.md"), "By the vendor");
    fs::remove_dir_all(laptop.home.join("profiles/work/skills/slip")).unwrap();
    laptop.fails(&["check"], "stale");
    laptop.ok(&["check", "--render"]);
    assert!(read(home.join("skills/glaze/SKILL.md")).contains("First"));
    assert!(!home.join("skills/slip").exists() && home.join("skills/installed").exists());
    assert_eq!(files_with(&home.join("set-aside"), "By hand").len(), 1);
}

#[test]
fn check_finds_agents_files_in_a_repository() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    let check = || {
        let output =
            laptop.command(&["check", "--json"]).current_dir(repo.path()).output().unwrap();
        let found: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
        (
            output.status.success(),
            Value::from_iter(found.iter().map(|it| json!([it["kind"], it["place"]]))),
        )
    };
    repo.write("AGENTS.md", "The team's");
    repo.write(".gitignore", ".claude\nnode_modules\n");
    repo.commit("Instruct");
    assert_eq!(check(), (true, json!([["tracked", "AGENTS.md"]])));
    for name in [".claude/settings.local.json", "src/GEMINI.md", "node_modules/x/CLAUDE.md"] {
        put(&Path::new(repo.path()).join(name), "Left");
    }
    let found = json!([
        ["untracked", ".claude/settings.local.json"],
        ["untracked", "src/GEMINI.md"],
        ["tracked", "AGENTS.md"]
    ]);
    assert_eq!(check(), (false, found));
}

#[test]
fn the_profile_is_the_named_one_or_the_projects_and_is_never_guessed() {
    let world = world!();
    let (mut laptop, repo) = (world.machine("laptop"), world.repo("kiln"));
    stand_in(&laptop);
    assert!(laptop.ok(&["launch", "codex"]).contains("AGENTS_PROFILE=default"));
    laptop.ok(&["profile", "add", "work", "--provider=codex", "--description=The \"day\" job"]);
    laptop.fails(&["profile", "add", "work"], "already");
    laptop.fails(&["profile", "add", "../work"], "cannot be called");
    let work = json!({ "name": "work", "description": "The \"day\" job", "providers": ["codex"] });
    assert_eq!(laptop.json(&["profile", "list"])[1], work);
    laptop.fails(&["launch", "codex"], "default, work");
    laptop.fails(&["launch", "claude", "--profile=work"], "may not start claude");
    laptop.fails(&["launch", "codex", "--profile=play"], "no profile `play`");

    laptop.enable(None);
    write(&laptop, "projects/kiln/agents.toml", "profile = 'work'");
    let in_repo = |args: &[&str]| {
        let output = laptop.command(args).current_dir(repo.path()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    in_repo(&["task", "add", "Make it a project"]);
    assert!(in_repo(&["launch", "codex"]).contains("AGENTS_PROFILE=work"));
    assert!(in_repo(&["launch", "codex", "--profile=default"]).contains("AGENTS_PROFILE=default"));
    laptop.fails(&["launch", "codex"], "default, work");

    laptop.env.insert("AGENTS_PROFILE".into(), "work".into());
    laptop.fails(&["launch", "codex", "--profile=default"], "runs under the profile `work`");
}

#[test]
#[ignore = "needs tmux"]
fn the_picker_asks_until_it_has_an_answer() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    laptop.ok(&["profile", "add", "work", "--description=The day job"]);
    let terminal = Terminal::open(&laptop.command(&["launch", "claude"]));
    terminal.await_text("2  work     The day job");
    ["7", "Enter", "2", "Enter"].iter().for_each(|key| terminal.press(key));
    terminal.await_text("AGENTS_PROFILE=work");
}

#[test]
fn a_profile_has_its_own_homes_and_keys_and_the_usual_homes_are_left_alone() {
    let world = world!();
    let mut laptop = world.machine("laptop");
    stand_in(&laptop);
    laptop.enable(None);
    assert!(laptop.feed(&["vault", "set", "WORK_KEY"], b"key-of-the-day-job").status.success());
    write(&laptop, "global/skills/glaze/SKILL.md", "Mix");
    let manifest = "secrets = ['WORK_KEY']\nenv.ANTHROPIC_API_KEY = '${vault:WORK_KEY}'";
    write(&laptop, "profiles/work/agents.toml", manifest);
    for name in [
        "ANTHROPIC_API_KEY",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "OPENAI_API_KEY",
        "GEMINI_API_KEY",
        "XAI_API_KEY",
        "CODEX_HOME",
    ] {
        laptop.env.insert(name.into(), "/inherited".into());
    }
    let outside_node = || {
        let mut files = files_in(&laptop.user_home);
        files.retain(|(path, _)| !laptop.user_home.join(path).starts_with(&laptop.home));
        files
    };
    let before = outside_node();
    let own_home = format!("CODEX_HOME={}/homes/work/codex\n", laptop.home.display());
    for vendor in ["claude", "codex", "gemini", "grok"] {
        let usual = laptop.ok(&["launch", vendor, "--profile=default"]);
        assert!(usual.matches("/inherited").count() == 6 && !usual.contains("day-job"), "{usual}");
        let work = laptop.ok(&["launch", vendor, "--profile=work", "--", "two words"]);
        assert!(!work.contains("/inherited") && work.contains(&own_home), "{work}");
        assert!(
            work.contains("\ntwo words\n")
                && work.contains("ANTHROPIC_API_KEY=key-of-the-day-job\n"),
            "{work}"
        );
    }
    let login = laptop.ok(&["login", "codex", "--profile=work"]);
    assert!(!login.contains("/inherited") && login.contains(&own_home), "{login}");
    assert_eq!(outside_node(), before);
    assert_eq!(files_with(&laptop.home, "key-of-the-day-job").len(), 0);
}

#[test]
fn what_a_vendor_cannot_take_is_said() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    write(&laptop, "global/agents.toml", "servers.shop.command = 'shop'");
    let said = String::from_utf8(laptop.run(&["launch", "gemini"]).stderr).unwrap();
    assert_eq!(said, "warning: gemini starts without servers: shop\n");
    let omitted =
        json!({ "kind": "omitted", "place": "gemini under default", "detail": "servers: shop" });
    assert_eq!(laptop.json(&["check"]), json!([omitted]));
}
