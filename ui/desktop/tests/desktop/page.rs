//! The daemon's page in the main window: what works there, and what it may not do.

use agents_harness::{PASSPHRASE, eventually, field};
use serde_json::json;

use crate::{
    job::{Job, sign},
    rig::{Desktop, Driver, world},
};

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn every_view_works_in_webkit() {
    let world = world();
    let (_relay, laptop, server) = world.pair();
    server.add_task("Fix the flaky login test");
    laptop.ok(&["knowledge", "add", "Sessions live in Redis"]);
    laptop.ok(&["team", "join", "kiln", "owner"]);
    laptop.ok(&["team", "join", "kiln", "reviewer", "--agent", "codex"]);
    laptop.ok(&["msg", "send", "--as", "reviewer", "--to", "owner", "The build is green"]);
    let job = Job::propose(&laptop, &server, "echo answer $((6 * 7))");
    laptop.ok(&["job", "approve", &job.id]);
    laptop.await_job(&job.id, "done");
    let desktop = Desktop::of(&laptop);
    let _app = desktop.launch(&[]);
    let console = desktop.console();

    for (view, text) in [
        ("Waiting", "Nothing is waiting for you"),
        ("Tasks", "Fix the flaky login test"),
        ("Knowledge", "Sessions live in Redis"),
        ("Messages", "The build is green"),
        ("Jobs", "echo answer"),
        ("Machines", "Online"),
        ("Activity", "Sessions live in Redis"),
        ("Health", "The daemon reports no trouble"),
    ] {
        console.click(view);
        console.shows(text);
        console.photograph(&view.to_lowercase());
    }

    console.click("Jobs");
    console.open_row("echo answer");
    console.click("Output");
    console.shows("answer 42");
    console.photograph("job");

    console.click("Tasks");
    console.click("New task");
    console.fill("Title", "Typed in the app");
    console.press("Return");
    eventually("the task is on the server", || {
        server.titles().contains(&"Typed in the app".into()).then_some(())
    });
}

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn a_link_opens_in_the_browser_and_an_ended_session_is_renewed() {
    let world = world();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop.ok(&[
        "knowledge",
        "add",
        "Releasing",
        "--body",
        "[The checklist](https://example.org/a?b)",
    ]);
    let desktop = Desktop::of(&laptop);
    let _app = desktop.launch(&[]);
    let console = desktop.console();

    console.click("Knowledge");
    console.open_row("Releasing");
    console.click("The checklist");
    eventually("the link is opened", || desktop.opened().pop());

    laptop.ok(&["console", "--close"]);
    laptop.add_task("Written after the session");
    console.leave_and_return();
    console.shows("Nothing is waiting for you");
    console.click("Tasks");
    console.shows("Written after the session");
    assert_eq!(desktop.opened(), ["https://example.org/a?b"]);
}

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn the_page_can_neither_answer_a_prompt_nor_leave_its_site() {
    let world = world();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let job = Job::propose(&laptop, &laptop, "echo asked");
    let desktop = Desktop::of(&laptop);
    let page = Driver::launch(&desktop);
    let prompt = job.ask_to_approve(&desktop);

    let arguments = json!({ "answer": { "passphrase": PASSPHRASE }, "label": "signing-0" });
    for command in ["read_prompt", "answer_prompt", "dismiss", "plugin:window|close"] {
        let invoke = format!("__TAURI_INTERNALS__.invoke('{command}', {arguments})");
        let refusal = page.run(&format!("return {invoke}.then(() => 'taken', String)"));
        assert!(refusal.as_str().unwrap().contains("not allowed"), "{command}: {refusal}");
    }
    assert_eq!(job.status(&laptop), "proposed");

    let address = || field(&page.run("return { href: location.href }"), "href");
    let before = address();
    let file = format!("file://{}", world.file("page.html", "a file"));
    for url in ["tauri://localhost/signing.html", &file, "mailto:someone@example.org"] {
        page.run(&format!("location.href = '{url}'"));
    }
    eventually("the last is opened", || desktop.opened().pop());
    assert_eq!(desktop.opened(), ["mailto:someone@example.org"]);
    assert_eq!(address(), before);

    sign(&prompt, PASSPHRASE);
    laptop.await_job(&job.id, "done");
}
