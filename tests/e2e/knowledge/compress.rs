//! Handing the work of merging notes to an agent.

use agents_harness::{Agent, Machine, Model, Turn, Vendor, World, field, world};
use serde_json::json;

use super::{add, alone, has, list, show, titles};
use crate::projects::{enter, unrelated};

/// A machine in a project that says one thing twice. Its PATH is `bin`, which holds no agent.
fn with_repeats(world: &World) -> (Machine, [String; 2]) {
    let mut laptop = alone(world);
    add(&laptop, "Of no project", &[]);
    enter(&mut laptop, unrelated(world, "kiln").path());
    let repeats =
        ["Use Celsius", "No Fahrenheit"].map(|it| add(&laptop, it, &["--authority=inferred"]));
    std::fs::create_dir(world.path("bin")).unwrap();
    for tool in ["env", "git", "sh"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), world.path("bin").join(tool))
            .unwrap();
    }
    laptop.env.insert("PATH".into(), world.path("bin").display().to_string());
    (laptop, repeats)
}

#[test]
fn a_dry_run_shows_the_prompt_and_the_notes_in_scope_and_changes_nothing() {
    let world = world!();
    let (laptop, _) = with_repeats(&world);
    let entries = laptop.status()["entries"].clone();
    let plan = laptop.json(&["knowledge", "compress", "--dry-run", "--provider=codex"]);
    assert_eq!(titles(&plan["notes"]), ["Use Celsius", "No Fahrenheit"]);
    let prompt = laptop.ok(&["knowledge", "compress", "--print"]);
    assert_eq!(plan["prompt"], prompt);
    assert!(
        prompt.starts_with("# ")
            && prompt.contains(&field(&laptop.json(&["project", "show"]), "id"))
    );
    let outside = laptop.ok(&["knowledge", "compress", "--scope=default"]);
    assert!(outside.contains("1 note is in scope, so there is nothing to merge"), "{outside}");
    assert_eq!(laptop.status()["entries"], entries);

    laptop.fails(&["knowledge", "compress", "--provider=claude"], "`claude` is not installed");
    laptop.fails(&["knowledge", "compress"], "--print");
}

/// The real agent is started with the skill, and a scripted model merges through the server.
fn merge_with(vendor: Vendor) {
    let name = vendor.to_string();
    let world = world!();
    let (mut laptop, repeats) = with_repeats(&world);
    let merged = "Temperatures are in Celsius";
    let model = Model::playing([
        Turn::Mcp("knowledge_list", json!({ "scope": "project", "project": "." })),
        Turn::Mcp("knowledge_add", json!({ "title": merged })),
        Turn::Mcp(
            "knowledge_retire",
            json!({ "ids": repeats, "status": "archived", "into": [merged] }),
        ),
        Turn::Say("Merged two notes."),
    ]);
    laptop.env = Agent::on(&laptop, vendor, &model).env;
    std::os::unix::fs::symlink(Agent::program(vendor), world.path("bin").join(&name)).unwrap();
    std::os::unix::fs::symlink(which::which("node").unwrap(), world.path("bin/node")).unwrap();
    laptop.fails(&["knowledge", "compress"], &format!("agents connect {name}"));
    laptop.ok(&["connect", &name]);
    laptop.ok(&["knowledge", "compress", "--dry-run"]);
    assert_eq!(model.heard(), "");

    assert_eq!(laptop.ok(&["knowledge", "compress"]).trim(), "Merged two notes.");
    let prompt = laptop.ok(&["knowledge", "compress", "--print"]);
    assert!(model.prompts()[0].iter().any(|part| part.contains(prompt.trim())));
    assert_eq!(list(&laptop, &["--project=kiln"]), [merged]);
    has(&show(&laptop, merged), json!({ "authority": "inferred", "project": "kiln" }));
    assert_eq!(show(&laptop, &repeats[0])["status"], "archived");
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn claude_code_merges_repeats() {
    merge_with(Vendor::Claude);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn codex_merges_repeats() {
    merge_with(Vendor::Codex);
}

#[test]
#[ignore = "needs the CLIs in tests/vendor"]
fn grok_merges_repeats() {
    merge_with(Vendor::Grok);
}
