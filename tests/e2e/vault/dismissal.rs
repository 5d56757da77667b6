//! What becomes of the versions that an approver signed, once it is dismissed.

use agents_harness::{Rogue, converge, world};
use agents_log::trust::Action;
use serde_json::json;

use super::{ROTATED, TOKEN, listed, set, stays_closed, value};

#[test]
fn a_revocation_that_missed_a_change_does_not_bring_the_old_value_back() {
    let world = world!();
    let ((_relay, laptop, server), desk) = (world.pair(), world.machine("desk"));
    desk.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    converge(&[&laptop, &desk, &server]);
    for name in ["TOKEN", "GONE", "GRANTED"] {
        set(&laptop, name, TOKEN, &["laptop", "desk", "server"]);
    }
    converge(&[&laptop, &desk, &server]);

    let apart = Rogue::on(&laptop);
    desk.ok(&["vault", "grant", "TOKEN", "server"]);
    set(&desk, "TOKEN", ROTATED, &[]);
    desk.ok(&["vault", "delete", "GONE"]);
    desk.ok(&["vault", "grant", "GRANTED", "server"]);
    converge(&[&desk, &server]);
    assert_eq!(value(&server, "TOKEN"), ROTATED);
    let revoke = Action::Revoke(vec![Rogue::on(&desk).identity.key()]);
    apart.state(&apart.approver(), apart.owner, revoke);
    drop(apart);
    converge(&[&laptop, &server]);

    for name in ["TOKEN", "GONE"] {
        stays_closed(&server, name, "set it anew");
        assert_eq!(listed(&server, name)["superseded"], true);
    }
    assert!(server.ok(&["vault", "list"]).contains("superseded: set it anew"));
    assert_eq!(value(&server, "GRANTED"), TOKEN);
    laptop.run(&["vault", "grant", "TOKEN", "server"]);
    converge(&[&laptop, &server]);
    stays_closed(&server, "TOKEN", "set it anew");

    set(&laptop, "TOKEN", "anew", &[]);
    laptop.ok(&["vault", "delete", "GONE"]);
    converge(&[&laptop, &server]);
    assert_eq!(value(&server, "TOKEN"), "anew");
    stays_closed(&server, "GONE", "there is no secret");
    assert!(!server.ok(&["vault", "list"]).contains("superseded"));
}

#[test]
fn what_a_dismissed_approver_set_is_reported_and_given_only_by_name() {
    let world = world!();
    let ((_relay, laptop, _server), desk) = (world.pair(), world.machine("desk"));
    desk.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    set(&laptop, "OWN", TOKEN, &[]);
    set(&desk, "PLANTED", ROTATED, &["laptop"]);
    converge(&[&desk, &laptop]);
    assert_eq!(laptop.json(&["node", "revoke", "desk"])["check"], json!(["PLANTED"]));
    assert!(laptop.ok(&["vault", "list"]).contains("its signer was dismissed"));
    let all = ["vault", "run", "--", "sh", "-c", "echo $OWN ${PLANTED-none}"];
    assert_eq!(laptop.ok(&all), format!("{TOKEN} none\n"));
    assert_eq!(value(&laptop, "PLANTED"), ROTATED);

    laptop.ok(&["vault", "grant", "PLANTED", "laptop"]);
    assert_eq!(laptop.ok(&all), format!("{TOKEN} {ROTATED}\n"));
}

#[test]
fn a_profile_hides_nothing_from_a_revocation_or_a_reset() {
    let world = world!();
    let (_relay, mut laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    set(&laptop, "SHARED", TOKEN, &["server"]);
    world.file("laptop/node/profiles/work/agents.toml", "secrets = []");
    laptop.env.insert("AGENTS_PROFILE".into(), "work".into());
    assert_eq!(laptop.json(&["node", "revoke", "server"])["rotate"], json!(["SHARED"]));

    laptop.env.insert("AGENTS_PROFILE".into(), "gone".into());
    let said = laptop.ok(&["owner", "reset", "--yes", "--recovery-file", &laptop.recovery_file()]);
    for verb in ["Rotate", "Check"] {
        assert!(said.contains(&format!("{verb} these secrets: SHARED.")), "{said}");
    }
}

#[test]
fn a_revocation_that_is_backdated_to_before_a_reset_voids_nothing() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let code = laptop.recovery_file();
    let rogue = Rogue::on(&laptop);
    let (back_then, stolen) = (rogue.space.replica().context(), rogue.approver());
    drop(rogue);
    laptop.ok(&["owner", "add-approver", "--recovery-file", &code]);
    let revoke = Action::Revoke(vec![Rogue::on(&laptop).approver().public()]);
    set(&laptop, "TOKEN", TOKEN, &[]);
    laptop.ok(&["owner", "reset", "--yes", "--recovery-file", &code]);

    let rogue = Rogue::on(&laptop);
    rogue.space.replica().insert(back_then.sign(&stolen, rogue.owner, revoke).unwrap()).unwrap();
    drop(rogue);
    assert_eq!(value(&laptop, "TOKEN"), TOKEN);
}
