//! Files of a layer as people really save them: misnamed, oddly spaced, and with litter beside them.

use agents_harness::{files_in, world};
use serde_json::Value;

use super::{read, stand_in, write};

#[test]
fn check_lists_the_paths_that_nothing_reads() {
    let world = world!();
    let laptop = world.machine("laptop");
    let unread = [
        "global/CLAUDE.md",
        "global/Instructions.md",
        "global/agents.toml.txt",
        "global/agents/r.md",
        "global/commands/README.md",
        "global/settings.json",
        "profiles/agents.toml",
        "projects/kiln/skills/review.md",
    ];
    let known =
        ["global/parts/a/b.md", "global/skills/a/SKILL.md", "profiles/work/instructions.md"];
    unread.iter().chain(&known).for_each(|name| write(&laptop, name, "Text"));
    let found = laptop.json(&["check"]);
    let found = found.as_array().unwrap().iter().filter(|it| it["kind"] == "unread");
    assert_eq!(Value::from_iter(found.map(|it| it["place"].clone())), Value::from_iter(unread));
}

#[test]
fn litter_is_passed_over() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    write(&laptop, "global/commands/r.md", "Review");
    for folder in ["commands", "subagents", "settings"] {
        let names =
            "#r.md# r.md.bak r.md.orig Thumbs.db desktop.ini r.md:Zone.Identifier README.md";
        names.split(' ').for_each(|name| write(&laptop, &format!("global/{folder}/{name}"), "x"));
    }
    laptop.ok(&["launch", "claude"]);
    let content = laptop.home.join("rendered/default/claude/content/.claude");
    assert!(content.join("commands/r.md").exists());
    assert_eq!(files_in(&content).len(), 1);
}

#[test]
fn front_matter_is_read_as_its_author_meant_it() {
    let world = world!();
    let laptop = world.machine("laptop");
    stand_in(&laptop);
    for (kind, folder, text, field) in [
        ("subagents", "agents", "\n \n---\ntools: Read\n---\nText", r#"tools: "Read""#),
        ("subagents", "agents", "---\rtools: Grep\r---\rText", r#"tools: "Grep""#),
        ("commands", "commands", "---\nargument-hint: [pr] [who]\n---\nText", r#": "[pr] [who]""#),
        ("commands", "commands", "---\nargument-hint: [message]\n---\nText", r#": "[message]""#),
        ("commands", "commands", "---\nargument-hint: '[file]'\n---\nText", r#": "[file]""#),
    ] {
        write(&laptop, &format!("global/{kind}/r.md"), text);
        laptop.ok(&["launch", "claude"]);
        let file = format!("rendered/default/claude/content/.claude/{folder}/r.md");
        let rendered = read(laptop.home.join(file));
        assert!(rendered.ends_with(&format!("{field}\n---\n\nText\n")), "{rendered}");
    }
}
