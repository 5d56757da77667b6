//! Setting a machine up in the app.

use std::fs;

use agents_harness::{PASSPHRASE, files_with};

use crate::rig::{Desktop, Panel, world};

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn the_recovery_code_is_shown_only_in_its_own_window() {
    let world = world();
    let laptop = world.machine("laptop");
    fs::create_dir(&laptop.home).unwrap();
    laptop.configure("[network]\nlisten = '127.0.0.1:0'");
    let desktop = Desktop::of(&laptop);
    let (panel, _app) = (Panel::on(&desktop), desktop.launch(&[]));
    panel.says("agents: Not set up");

    let console = desktop.console();
    console.fill("Name", "studio");
    console.photograph("first-run");
    console.click("Create");
    let prompt = desktop.window("New passphrase – agents");
    let choose = |repeated| {
        prompt.fill("New passphrase", PASSPHRASE);
        prompt.fill("The same again", repeated);
        prompt.click("Continue");
    };
    choose("a slip");
    prompt.shows("passphrases differ");
    prompt.photograph("new-passphrase");
    choose(PASSPHRASE);

    let prompt = desktop.window("Recovery code – agents");
    let text = prompt.shows("Write it down");
    let groups = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    let code = groups.max_by_key(|word| word.len()).unwrap();
    prompt.photograph("recovery-code");
    assert!(!console.text().contains(code));
    // Only its acknowledgement takes it away.
    prompt.press("Escape");
    prompt.ask_to_close();
    prompt.click("I have written it down");
    prompt.click("Done");
    prompt.closes();

    console.shows("Nothing is waiting for you");
    assert!(!console.shows("studio").contains(code));
    panel.says("agents: Local only");
    assert_eq!(desktop.opened(), [""; 0]);
    assert!(files_with(&laptop.user_home, code).is_empty());

    // Both secrets are the real ones.
    let job = laptop.json(&["job", "propose", "--node", "studio", "--no-sandbox", "--", "true"]);
    laptop.ok(&["job", "approve", job["id"].as_str().unwrap()]);
    laptop.ok(&["owner", "add-approver", "--recovery-file", &world.file("code", code)]);
}
