//! Real agents as peers of a session that has a profile.

use std::fs;

use agents_harness::{Model, Turn, Vendor, world};
use serde_json::{Value, json};

use super::Desk;
use crate::moving::assert_hears;

fn has_the_profiles_instructions_and_comes_back(vendor: Vendor) {
    let (world, name) = (world!(), vendor.to_string());
    let (mut desk, model) =
        (Desk::new(&world), Model::playing([Turn::Say("Seen."), Turn::Say("Seen again.")]));
    desk.connect(vendor, &model);
    if vendor == Vendor::Claude {
        // As when the user has once started it there, and trusted that folder.
        let file = desk.laptop.user_home.join(".claude.json");
        let mut state: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        let rendered = desk.laptop.home.join("rendered").display().to_string();
        state["projects"][rendered] = json!({ "hasTrustDialogAccepted": true });
        fs::write(file, state.to_string()).unwrap();
    }
    desk.enter_tmux();
    world.file("laptop/node/global/instructions.md", "Fire to cone six.");
    desk.laptop.env.insert("AGENTS_PROFILE".into(), "default".into());

    desk.await_screen(&desk.spawn(&[&name, "bo", "Look at the gate", "--timeout=30s"]), "Seen.");
    assert_hears(&model, &["Fire to cone six.", "Look at the gate"]);
    desk.laptop.ok(&["despawn", "bo"]);
    let again = desk.spawn(&[&name, "bo", "Look again"]);
    assert!(again["resumed"].is_string(), "{again}");
    desk.await_screen(&again, "Seen again.");
}

#[test]
#[ignore = "needs tmux and the CLIs in tests/vendor"]
fn claude() {
    has_the_profiles_instructions_and_comes_back(Vendor::Claude);
}

#[test]
#[ignore = "needs tmux and the CLIs in tests/vendor"]
fn codex() {
    has_the_profiles_instructions_and_comes_back(Vendor::Codex);
}
