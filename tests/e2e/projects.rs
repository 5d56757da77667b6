//! A project is the same wherever its repository is, and never the same as another.

use agents_harness::{Machine, Repo, World, converge, field, world};
use serde_json::{Value, json};

const SSH: &str = "git@git.example:studio/kiln.git";
const HTTPS: &str = "https://me:secret@git.example/Studio/Kiln";

/// Has the machine's commands run in `dir` from now on.
pub(crate) fn enter(machine: &mut Machine, dir: &str) {
    machine.wrapper = ["env", "-C", dir].map(String::from).into();
}

/// A repository with a first commit of its own, even if another is made in the same second.
pub(crate) fn unrelated(world: &World, name: &str) -> Repo {
    let repo = world.repo(name);
    repo.git(&["commit", "--amend", "--message", name]);
    repo
}

/// Clones `repo`, as if from `remote`, and returns the clone's folder.
fn clone(world: &World, repo: &Repo, name: &str, remote: Option<&str>) -> String {
    let dir = world.path(name).display().to_string();
    repo.git(&["clone", ".", &dir]);
    if let Some(remote) = remote {
        repo.git(&["-C", &dir, "remote", "set-url", "origin", remote]);
    }
    dir
}

/// Adds a note in `dir`, and returns the name of the project that it went to.
fn write_in(machine: &mut Machine, dir: &str, title: &str) -> Value {
    enter(machine, dir);
    machine.json(&["knowledge", "add", title])["project"].clone()
}

fn names(machine: &Machine) -> Vec<String> {
    let projects = machine.json(&["project", "list"]);
    projects.as_array().unwrap().iter().map(|project| field(project, "name")).collect()
}

#[test]
fn every_clone_worktree_and_subfolder_on_every_machine_is_one_project() {
    let world = world!();
    let ((_relay, mut laptop, mut server), repo) = (world.pair(), world.repo("my-checkout"));
    repo.git(&["remote", "add", "origin", SSH]);
    assert_eq!(write_in(&mut laptop, repo.path(), "From the top"), "kiln");
    let id = laptop.json(&["project", "show"])["id"].clone();
    converge(&[&laptop, &server]);

    let worktree = world.path("linked").display().to_string();
    repo.git(&["worktree", "add", "-b", "feature", &worktree]);
    let subfolder = format!("{}/src/deep", repo.path());
    std::fs::create_dir_all(&subfolder).unwrap();
    let over_https = clone(&world, &repo, "elsewhere/other-name", Some(HTTPS));
    let without_remote = clone(&world, &repo, "local-copy", None);
    for dir in [&worktree, &subfolder, &over_https, &without_remote] {
        assert_eq!(write_in(&mut server, dir, dir), "kiln", "{dir}");
        assert_eq!(server.json(&["project", "show"])["id"], id, "{dir}");
    }
    converge(&[&server, &laptop]);
    let project = laptop.json(&["project", "show", "KILN"]);
    assert_eq!(project["remotes"], json!(["git.example/studio/kiln"]));
    assert_eq!((&project["notes"], names(&laptop)), (&json!(5), vec!["kiln".to_owned()]));
}

#[test]
fn machines_that_first_meet_a_repository_while_apart_agree_on_its_project() {
    let world = world!();
    let (_relay, mut laptop, mut server) = world.pair();
    converge(&[&laptop, &server]);
    server.ok(&["sync", "pause"]);
    let cases = [
        ("kiln", Some(SSH), Some(HTTPS)),
        ("glaze", None, None),
        ("wheel", Some("git@git.example:studio/wheel"), None),
    ];
    let dirs = cases.map(|(name, here, there)| {
        let repo = unrelated(&world, name);
        let here = clone(&world, &repo, &format!("here/{name}"), here);
        let there = clone(&world, &repo, &format!("there/{name}"), there);
        write_in(&mut server, &there, &format!("Server on {name}"));
        write_in(&mut laptop, &here, &format!("Laptop on {name}"));
        (name, here, there)
    });
    server.ok(&["sync", "resume"]);
    converge(&[&server, &laptop]);

    for (name, here, there) in dirs {
        enter(&mut laptop, &here);
        enter(&mut server, &there);
        let project = laptop.json(&["project", "show"]);
        assert_eq!((&project["name"], &project["notes"]), (&json!(name), &json!(2)));
        assert_eq!(server.json(&["project", "show"]), project);
        assert_eq!(server.json(&["project", "show", name]), project);
        assert_eq!(server.json(&["context"])["included"].as_array().unwrap().len(), 2);
    }
    for machine in [&laptop, &server] {
        assert_eq!(names(machine), ["glaze", "kiln", "wheel"]);
        assert_eq!(machine.json(&["conflicts"]), json!([]));
    }
}

#[test]
fn unrelated_repositories_with_one_folder_name_stay_two_and_so_do_forks() {
    let world = world!();
    let (_relay, mut laptop, mut server) = world.pair();
    let [one, two, three] = ["a/app", "b/app", "c/app"].map(|name| unrelated(&world, name));
    converge(&[&laptop, &server]);
    server.ok(&["sync", "pause"]);
    assert_eq!(write_in(&mut laptop, one.path(), "One"), "app");
    assert!(write_in(&mut laptop, two.path(), "Two").as_str().unwrap().starts_with("app-"));
    assert_eq!(write_in(&mut server, three.path(), "Three"), "app");
    server.ok(&["sync", "resume"]);
    converge(&[&server, &laptop]);

    laptop.fails(&["knowledge", "add", "Which?", "--project", "app"], "more than one project");
    for name in names(&laptop) {
        assert_eq!(laptop.json(&["project", "show", &name])["notes"], 1, "{name}");
    }
    assert_eq!(laptop.json(&["conflicts"])[0]["problem"], "duplicate");
    server.ok(&["project", "describe", "--rename", "third"]);
    assert_eq!(server.json(&["conflicts"]), json!([]));
    assert_eq!(server.json(&["knowledge", "show", "One"])["project"], "app");

    let origin = unrelated(&world, "origin");
    let upstream = clone(&world, &origin, "upstream", Some(SSH));
    let fork = clone(&world, &origin, "fork", Some("git@git.example:me/oven"));
    assert_eq!(write_in(&mut server, &upstream, "Theirs"), "kiln");
    assert_eq!(write_in(&mut server, &fork, "Mine"), "oven");
}

#[test]
fn a_repository_keeps_its_project_when_it_gains_a_remote_and_can_be_told_of_a_move() {
    let world = world!();
    let (mut laptop, repo) = (world.machine("laptop"), world.repo("kiln"));
    laptop.enable(None);
    write_in(&mut laptop, repo.path(), "Before it had a remote");
    repo.git(&["remote", "add", "origin", SSH]);
    assert_eq!(write_in(&mut laptop, repo.path(), "After"), "kiln");

    repo.git(&["remote", "set-url", "origin", "git@new.example:studio/oven"]);
    laptop.fails(&["project", "show"], "belongs to no project");
    let moved = laptop.json(&["project", "describe", "kiln", "--here", "--detach"]);
    assert_eq!(moved["remotes"], json!(["new.example/studio/oven"]));
    assert_eq!(moved["first_commits"].as_array().unwrap().len(), 1);
    assert_eq!(laptop.json(&["project", "show"])["notes"], 2);

    laptop.ok(&["project", "describe", "--detach"]);
    assert_eq!(write_in(&mut laptop, repo.path(), "Afresh"), "oven");
    assert_eq!(laptop.json(&["project", "describe", "kiln", "--here"])["notes"], 3);
    assert_eq!(laptop.json(&["project", "show", "oven"])["notes"], 3);
    assert_eq!(laptop.json(&["project", "describe", "kiln", "--detach"])["notes"], 2);
}

#[test]
fn each_explicit_setting_outweighs_those_below_it() {
    let world = world!();
    let (mut laptop, repo) = (world.machine("laptop"), world.repo("kiln"));
    laptop.enable(None);
    enter(&mut laptop, repo.path());
    for name in ["by-file", "by-git", "by-variable", "by-flag"] {
        let added = laptop.json(&["project", "add", name]);
        assert_eq!(added["first_commits"], json!([]), "it does not take the repository over");
    }
    assert_eq!(write_in(&mut laptop, repo.path(), "Note"), "kiln");
    world.file("kiln/.agents/project", "\u{feff}by-file\r\n");
    assert_eq!(write_in(&mut laptop, repo.path(), "Note"), "by-file");
    repo.git(&["config", "agents.project", "by-git"]);
    assert_eq!(write_in(&mut laptop, repo.path(), "Note"), "by-git");
    laptop.env.insert("AGENTS_PROJECT".into(), "by-variable".into());
    assert_eq!(write_in(&mut laptop, repo.path(), "Note"), "by-variable");
    assert_eq!(laptop.json(&["knowledge", "add", "Note", "-p", "by-flag"])["project"], "by-flag");
    laptop.env.insert("AGENTS_PROJECT".into(), "none".into());
    assert_eq!(write_in(&mut laptop, repo.path(), "Note"), Value::Null);

    laptop.env.clear();
    world.file("plain/.agents/project", "by-file\n");
    world.file("plain/below/notes.txt", "");
    let below = world.path("plain/below").display().to_string();
    assert_eq!(write_in(&mut laptop, &below, "Without git"), "by-file");
}

#[test]
fn a_write_to_an_unknown_project_or_a_refused_one_creates_nothing() {
    let world = world!();
    let (mut laptop, repo) = (world.machine("laptop"), world.repo("kiln"));
    laptop.enable(None);
    let note = field(&laptop.json(&["knowledge", "add", "Outside"]), "id");
    let entries = laptop.status()["entries"].clone();
    laptop.fails(&["knowledge", "add", "Note", "--scope", "project"], "belongs to no project");
    laptop.fails(&["project", "describe", "--language", "Rust"], "belongs to no project");
    laptop.fails(&["project", "add", "plain", "--here"], "no git remote");

    enter(&mut laptop, repo.path());
    for args in [
        &["knowledge", "add", "Note", "--project", "nowhere"][..],
        &["knowledge", "amend", &note, "--project", "nowhere"],
        &["task", "add", "Task", "--project", "nowhere"],
        &["project", "describe", "nowhere", "--language", "Rust"],
        &["context", "--project", "nowhere"],
    ] {
        laptop.fails(args, "agents project add");
    }
    laptop.fails(&["project", "describe", "none", "--language", "Rust"], "no project");
    laptop.fails(&["project", "add", "None"], "cannot be called");
    laptop.fails(&["knowledge", "add", "Note", "--path", "src/["], "glob");
    laptop.ok(&["context"]);
    repo.git(&["config", "agents.project", "nowhere"]);
    laptop.fails(&["knowledge", "add", "Note"], "nowhere");
    laptop.env.insert("AGENTS_PROJECT".into(), "neither".into());
    laptop.fails(&["task", "add", "Task"], "neither");
    assert_eq!((&laptop.status()["entries"], names(&laptop)), (&entries, Vec::new()));
}

#[test]
fn a_project_is_described_renamed_and_told_to_agents() {
    let world = world!();
    let (mut laptop, repo) = (world.machine("laptop"), world.repo("kiln"));
    laptop.enable(None);
    repo.write("Cargo.toml", "[package]\n");
    enter(&mut laptop, repo.path());
    let added = laptop.json(&["project", "add", "Kiln", "--check", "make lint"]);
    assert_eq!(added["checks"], json!(["cargo test", "make lint"]));
    laptop.add_task("Order clay");
    laptop.fails(&["project", "add", "kiln"], "belongs to");

    let describe = ["project", "describe", "-d", "-", "--language=C", "--remove-check=cargo test"];
    assert!(laptop.feed(&describe, "Fires pots.\x1b[2J".as_bytes()).status.success());
    let project = laptop.json(&["project", "describe", "kiln", "--rename", "oven"]);
    assert_eq!(project["id"], added["id"]);
    assert_eq!(laptop.json(&["task", "list"])[0]["project"], "oven");
    let told = "> oven, with 1 open task\n> Languages: c; rust\n> Checks: make lint\n> Fires pots.";
    assert!(laptop.ok(&["context"]).contains(told), "{}", laptop.ok(&["context"]));
    for args in [&["project", "show"][..], &["project", "list"], &["context"]] {
        assert!(laptop.ok(args).contains("Fires pots.\\u{1b}[2J"), "{args:?}");
    }
    assert_eq!(laptop.run(&["project", "describe"]).status.code(), Some(2));
}

#[test]
fn a_name_never_leads_to_another_projects_finding_or_to_a_corrected_note() {
    let world = world!();
    let (mut laptop, kiln, shop) =
        (crate::knowledge::alone(&world), unrelated(&world, "kiln"), unrelated(&world, "shop"));
    enter(&mut laptop, kiln.path());
    laptop.ok(&["knowledge", "add", "Leak", "--severity", "high"]);
    write_in(&mut laptop, shop.path(), "Port");
    laptop.fails(&["knowledge", "show", "H1"], "no note");

    let corrected = laptop.json(&["knowledge", "add", "Port", "--supersedes", "Port"]);
    assert_eq!(laptop.json(&["knowledge", "show", "Port"])["id"], corrected["id"]);
}
