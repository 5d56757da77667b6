//! Nothing is signed but by a person, in the signing window.

use agents_harness::{PASSPHRASE, eventually};

use crate::{
    job::{Job, SIGN, sign},
    rig::{Desktop, Panel, world},
};

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn a_job_runs_on_another_machine_only_after_the_right_passphrase() {
    let world = world();
    let (_relay, laptop, server) = world.pair();
    let job = Job::propose(&laptop, &server, "echo signed $((6 * 7))");
    let desktop = Desktop::of(&laptop);
    let _app = desktop.launch(&[]);

    let prompt = job.ask_to_approve(&desktop);
    assert!(prompt.shows("WAIVED").contains("echo signed"));
    assert!(prompt.takes_a_secret() && !desktop.console().takes_a_secret());
    prompt.fill("Passphrase", PASSPHRASE);
    prompt.photograph("sign");
    prompt.click("Cancel");
    prompt.closes();
    assert_eq!(job.status(&laptop), "proposed");

    let prompt = job.ask_to_approve(&desktop);
    sign(&prompt, "a wrong guess");
    prompt.shows("The passphrase is wrong");
    prompt.photograph("wrong-passphrase");
    assert_eq!(job.status(&laptop), "proposed");

    sign(&prompt, PASSPHRASE);
    prompt.closes();
    server.await_job(&job.id, "done");
    assert!(server.ok(&["job", "logs", &job.id]).contains("signed 42"));

    // Nobody asked to keep the key unlocked.
    let next = Job::propose(&laptop, &server, "echo next");
    assert!(next.ask_to_approve(&desktop).takes_a_secret());
}

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn an_unlocked_key_signs_at_a_click_until_it_is_locked() {
    let world = world();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let desktop = Desktop::of(&laptop);
    let (panel, _app) = (Panel::on(&desktop), desktop.launch(&[]));

    let first = Job::propose(&laptop, &laptop, "echo first");
    let prompt = first.ask_to_approve(&desktop);
    prompt.click("Keep unlocked");
    prompt.photograph("keep-unlocked");
    sign(&prompt, PASSPHRASE);
    prompt.closes();
    laptop.await_job(&first.id, "done");

    // A key press is not enough.
    let second = Job::propose(&laptop, &laptop, "echo second");
    let prompt = second.ask_to_approve(&desktop);
    assert!(!prompt.takes_a_secret());
    prompt.tab_to("Sign");
    prompt.press("Return");
    eventually("it asks for the passphrase", || prompt.takes_a_secret().then_some(()));
    prompt.press("Escape");
    prompt.closes();
    assert_eq!(second.status(&laptop), "proposed");

    let prompt = second.ask_to_approve(&desktop);
    prompt.photograph("unlocked");
    prompt.click("Sign");
    prompt.closes();
    laptop.await_job(&second.id, "done");

    // Locking holds even for a prompt that is open already.
    let third = Job::propose(&laptop, &laptop, "echo third");
    let prompt = third.ask_to_approve(&desktop);
    panel.choose("Lock now");
    prompt.click("Sign");
    prompt.shows("locked again");
    assert!(prompt.takes_a_secret());
    assert_eq!(third.status(&laptop), "proposed");
}

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn a_machine_is_paired_and_revoked() {
    let world = world();
    let (relay, laptop, desk) =
        (world.relay("relay"), world.machine("laptop"), world.machine("desk"));
    laptop.enable(Some(&relay.invite()));
    let desktop = Desktop::of(&laptop);
    let _app = desktop.launch(&[]);
    let console = desktop.console();

    console.click("Machines");
    console.click("Pair a machine");
    let invitation = console.shows("run this on the new machine");
    console.photograph("invite");
    let mut words = invitation.split_whitespace().skip_while(|word| *word != "--join");
    let mut joining = desk.spawn(&desk.enabling(&["--join", words.nth(1).unwrap()]));
    let prompt = desktop.window(SIGN);
    prompt.shows("Admit desk?");
    prompt.photograph("admit");
    sign(&prompt, PASSPHRASE);
    prompt.closes();
    assert!(joining.succeeds());
    console.shows("The machine is paired");

    let is_revoked = || {
        let machines = laptop.json(&["nodes"]);
        let desk = machines.as_array().unwrap().iter().find(|it| it["name"] == "desk");
        desk.unwrap()["revoked"] == true
    };
    console.click("Revoke");
    let prompt = desktop.window(SIGN);
    prompt.shows("Revoke desk");
    prompt.photograph("revoke");
    assert!(!is_revoked());
    sign(&prompt, PASSPHRASE);
    console.shows("Cut off");
    assert!(is_revoked());
}
