use agents_harness::{converge, field, world};

#[test]
fn both_screens_show_one_code_and_the_ticket_works_once() {
    let world = world!();
    let (relay, [laptop, server, latecomer]) =
        (world.relay("relay"), ["laptop", "server", "latecomer"].map(|name| world.machine(name)));
    laptop.enable(Some(&relay.invite()));
    laptop.add_task("From before");
    let mut invitation = laptop.spawn(&["node", "invite", "--json"]);
    let ticket = field(&serde_json::from_str(&invitation.line()).unwrap(), "ticket");

    // As it comes out of a mail: wrapped, and with a line end.
    let wrapped = format!("{}\r\n{}\n", &ticket[..70], &ticket[70..]);
    let joined = server.feed(&server.enabling(&["--join", "-"]), wrapped.as_bytes());
    let code = field(&serde_json::from_str(&invitation.line()).unwrap(), "code");
    assert!(
        joined.status.success() && String::from_utf8_lossy(&joined.stderr).contains(&code),
        "{joined:?}"
    );
    assert!(invitation.succeeds());
    assert_eq!(server.titles(), ["From before"]);

    latecomer.fails(&latecomer.enabling(&["--join", &ticket]), "works once");
    assert!(!latecomer.home.exists());
    assert_eq!(laptop.json(&["nodes"]).as_array().unwrap().len(), 2);
}

#[test]
fn a_wrong_secret_or_a_taken_name_admits_nobody() {
    let world = world!();
    let (laptop, mut other) = (world.machine("laptop"), world.machine("other"));
    laptop.enable(None);
    let mut invitation = laptop.spawn(&["node", "invite"]);
    let ticket = invitation.line();
    let mut guessed: agents_daemon::pairing::Ticket = ticket.parse().unwrap();
    guessed.secret.0[0] ^= 1;
    other.fails(&other.enabling(&["--join", &guessed.to_string()]), "not this invitation's");

    other.name = "laptop".into();
    other.fails(&other.enabling(&["--join", &ticket]), "is taken");
    assert!(!invitation.succeeds() && !other.home.exists());
    assert_eq!(laptop.json(&["nodes"]).as_array().unwrap().len(), 1);
}

#[test]
fn a_machine_that_joins_with_the_recovery_code_can_approve() {
    let world = world!();
    let ((_relay, laptop, server), desktop) = (world.pair(), world.machine("desktop"));
    desktop.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    converge(&[&laptop, &server, &desktop]);
    laptop.stop();
    let id = desktop.propose(&server, None, &["--no-sandbox", "--approve"], "true");
    desktop.ok(&["job", "wait", &id]);
}

#[test]
fn a_disabled_node_stays_off_and_keeps_its_data() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop.add_task("Kept");
    laptop.ok(&["node", "disable"]);
    laptop.fails(&["task", "list"], "agents node start");
    laptop.ok(&["node", "start"]);
    laptop.fails(&["node", "run"], "already running");
    assert_eq!(laptop.titles(), ["Kept"]);
}
