//! The app's life on the desktop: the tray, notifications, login, and a second launch.

use agents_harness::{Machine, World, eventually, files_in};

use crate::{
    job::Job,
    rig::{Desktop, Panel, world},
};

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn the_app_stays_in_the_tray_and_there_is_only_one() {
    let world = world();
    let laptop = laptop(&world);
    let desktop = Desktop::of(&laptop);
    let mut app = desktop.launch(&["--hidden"]);
    // As at login, the panel comes second.
    eventually("it starts the daemon", || is_running(&laptop).then_some(()));
    let panel = Panel::on(&desktop);
    panel.says("agents: Local only");
    Job::propose(&laptop, &laptop, "true");
    panel.says("agents: Local only, 1 waiting");
    assert!(!desktop.has_window("agents"));

    assert!(desktop.launch(&[]).succeeds());
    let console = desktop.console();
    console.click("Tasks");
    console.ask_to_close();
    console.closes();

    panel.choose("1 waiting");
    desktop.console().shows("No sandbox");
    panel.choose("Quit");
    assert!(app.succeeds());
}

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn without_a_tray_the_app_ends_with_its_window() {
    let world = world();
    let laptop = laptop(&world);
    let desktop = Desktop::of(&laptop);
    let mut app = desktop.launch(&[]);
    let console = desktop.console();
    console.click("Tasks");
    console.ask_to_close();
    assert!(app.succeeds());
}

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn a_node_that_was_stopped_or_disabled_stays_so() {
    let world = world();
    let laptop = laptop(&world);
    let desktop = Desktop::of(&laptop);
    let (panel, _app) = (Panel::on(&desktop), desktop.launch(&[]));
    let console = desktop.console();
    console.click("Tasks");

    laptop.stop();
    console.leave_and_return();
    panel.says("agents: Stopped");
    console.shows("The daemon does not answer");
    console.photograph("stopped");
    assert!(!is_running(&laptop));
    panel.choose("Open agents");
    panel.says("agents: Local only");

    laptop.ok(&["node", "disable"]);
    panel.says("agents: Disabled");
    panel.choose("Open agents");
    let problem = desktop.window("Problem – agents");
    problem.shows("node is disabled");
    problem.photograph("problem");
    assert!(!is_running(&laptop));
}

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn each_notice_is_shown_once_and_leads_to_its_view() {
    let world = world();
    let laptop = laptop(&world);
    let desktop = Desktop::of(&laptop);
    let remind = |title| laptop.ok(&["task", "add", "--due", "2020-01-01T12:00Z", title]);
    // This daemon knows of no bus, so the notice waits for the app.
    remind("<b>Call</b> & ask");
    let (panel, _app) = (Panel::on(&desktop), desktop.launch(&["--hidden"]));
    let first = panel.await_notification("&lt;b&gt;Call&lt;/b&gt; &amp; ask");
    assert!(first.heading == "Reminder" && first.has_action);

    laptop.stop();
    remind("After a restart");
    panel.await_notification("After a restart");
    panel.click(&first);
    desktop.console().shows("After a restart");
    assert_eq!(panel.notifications().len(), 2, "{:?}", panel.notifications());
}

#[test]
#[ignore = "needs a virtual desktop: see docs/desktop.md"]
fn starting_at_login_is_switched_on_and_off() {
    let world = world();
    let laptop = laptop(&world);
    let desktop = Desktop::of(&laptop);
    let (panel, _app) = (Panel::on(&desktop), desktop.launch(&["--hidden"]));
    let entries = || files_in(&laptop.user_home.join(".config/autostart"));
    panel.says("agents: Local only");
    assert!(entries().is_empty());

    panel.choose("Start at login");
    let (home, app) = (laptop.home.display(), env!("CARGO_BIN_EXE_agents-desktop"));
    let exec = format!(r#"Exec="env" "AGENTS_HOME={home}" "{app}" "--hidden""#);
    let entry = String::from_utf8(entries().remove(0).1).unwrap();
    assert!(entry.lines().any(|line| line == exec), "{entry}");
    panel.choose("Start at login");
    assert!(entries().is_empty());
}

/// One that gives no brief, and whose daemon is not running.
fn laptop(world: &World) -> Machine {
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop.configure("[reminders]\nbriefs = []");
    laptop.stop();
    laptop
}

/// Unlike a command, this starts no daemon.
fn is_running(machine: &Machine) -> bool {
    std::fs::File::open(machine.home.join("daemon.lock")).unwrap().try_lock_shared().is_err()
}
