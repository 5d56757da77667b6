//! Each of the owner's machines says once that a job asks, waits for a signature or has ended.

use agents_harness::{Machine, Site, converge, eventually, world};

use super::{await_request, visit};

/// Has the machine append its notifications to a file, from its daemon's next start on.
fn listen(machine: &Machine) {
    let script = r#"echo "$1 | $2" >> "$0""#;
    std::fs::create_dir_all(&machine.home).unwrap();
    let file = machine.user_home.join("shown");
    machine.configure(&format!(
        "[reminders]\nbriefs = []\ncommand = ['sh', '-c', {script:?}, {file:?}]"
    ));
}

/// Waits for a notification that has `text`, and returns all so far.
#[track_caller]
fn shown_until(machine: &Machine, text: &str) -> Vec<String> {
    eventually(&format!("{} shows `{text}`", machine.name), || {
        let shown = std::fs::read_to_string(machine.user_home.join("shown")).ok()?;
        shown.contains(text).then(|| shown.lines().map(String::from).collect())
    })
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn every_machine_is_told_once_and_a_new_one_hears_no_history() {
    let world = world!();
    let (relay, site) = (world.relay("relay"), Site::saying("the page"));
    let [laptop, server, tablet] = ["laptop", "server", "tablet"].map(|name| world.machine(name));
    [&laptop, &server, &tablet].into_iter().for_each(listen);
    laptop.enable(Some(&relay.invite()));
    server.join(&laptop, &[]);
    let unsigned = laptop.propose(&server, None, &[], "unsigned");
    let job = laptop.propose(&server, None, &["--approve"], &visit(&site));
    await_request(&laptop, &job, &[]);
    let asks = format!(
        "A job asks | Network 127.0.0.1:{} (job {} on server; agents approve)",
        site.port,
        &job[..8]
    );
    [&laptop, &server].into_iter().for_each(|machine| _ = shown_until(machine, &asks));
    laptop.ok(&["job", "deny", &job]);
    let told = shown_until(&laptop, "A job has ended | done: ");
    assert_eq!((told.len(), &told[0]), (2, &asks));
    let waits = format!("agents job approve {}", &unsigned[..8]);
    shown_until(&server, &waits);

    tablet.join(&laptop, &[]);
    shown_until(&tablet, &waits);
    laptop.ok(&["job", "decline", &unsigned]);
    server.kill();
    server.ok(&["log", "rebuild"]);
    converge(&[&laptop, &server, &tablet]);
    laptop.propose(&server, None, &["--approve"], "false");
    let counts = [&server, &tablet].map(|it| shown_until(it, "ended | failed: sh -ec false").len());
    assert_eq!(counts, [4, 2]);
}
