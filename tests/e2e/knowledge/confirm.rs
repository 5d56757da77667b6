//! Only an approver's signature on the note as it now is makes it the owner's word.

use agents_api::{
    Caller, Client, Home,
    knowledge::{Confirm, Confirmation, ReadWording, Retire, Status, Wording},
};
use agents_crdt::{
    Event,
    record::{Edit, Kind, Op, Register},
};
use agents_harness::{Machine, Rogue, converge, world};
use agents_shared::{SigningKey, codec};

use super::{add, alone, merges::apart, show};

/// Whether the note is confirmed, on which `show` and the context must agree.
#[track_caller]
fn is_confirmed(machine: &Machine, id: &str) -> bool {
    let in_context = machine.ok(&["context"]).contains(&format!("{id:.8}, confirmed,"));
    assert_eq!(show(machine, id)["confirmed"], in_context);
    in_context
}

fn client(machine: &Machine) -> Client {
    machine.ok(&["node", "start"]);
    Client::connect(&Home::at(machine.home.clone())).unwrap()
}

fn wording(machine: &Machine, id: &str) -> Wording {
    client(machine).call(&ReadWording { id: id.into() }).unwrap()
}

/// Stores a confirmation with no daemon to check it. The note's last edit is the log's last entry.
fn plant(rogue: &mut Rogue, key: &SigningKey, wording: &Wording) {
    let value =
        data_encoding::BASE64_NOPAD.encode(&codec::encode(&Confirmation::sign(key, wording)));
    let last = {
        let replica = rogue.space.replica();
        replica.graph().id(replica.graph().end() - 1)
    };
    let ops = vec![Op::Set(Register::Field("confirmation".into()), Some(value))];
    rogue.write(&Event::Record(
        Kind::Knowledge,
        Edit { record: wording.id, previous: vec![last], ops },
    ));
}

#[test]
fn it_shows_what_it_signs_needs_the_passphrase_and_holds_on_another_machine() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let body = "Never\u{200b} push.\nScope  default";
    let options = ["-b", body, "--scope=global", "--path=*.rs", "--authority=inferred"];
    let id = add(&server, "Branches\u{e0041}", &options);
    converge(&[&server, &laptop]);
    server.fails(&["knowledge", "confirm", &id], "no approver key");
    let wrong = world.file("wrong", "guess");
    laptop.fails(&["knowledge", "confirm", &id, "--passphrase-file", &wrong], "nothing was signed");
    assert!(!is_confirmed(&laptop, &id));

    let shown = String::from_utf8(laptop.run(&["knowledge", "confirm", &id]).stderr).unwrap();
    let quoted = "  | Never\\u{200b} push.\n  | Scope  default\n";
    for part in [quoted, "Branches\\u{e0041}", "global", "*.rs", "relevant", &id] {
        assert!(shown.contains(part), "{part} in {shown}");
    }
    converge(&[&laptop, &server]);
    assert!(is_confirmed(&laptop, &id) && is_confirmed(&server, &id));
    assert_eq!(show(&server, &id)["authority"], "user");
    server.ok(&["log", "rebuild"]);
    assert!(is_confirmed(&server, &id));
}

#[test]
fn any_later_edit_ends_it_and_undoing_the_edit_does_not_bring_it_back() {
    let world = world!();
    let laptop = alone(&world);
    let id = add(&laptop, "Branches", &["--body=Never push."]);
    for (edit, undo) in [
        (["amend", "--body=Push."], ["amend", "--body=Never push."]),
        (["amend", "--title=Other"], ["amend", "--title=Branches"]),
        (["amend", "--tag=git"], ["amend", "--untag=git"]),
        (["promote", "--to=global"], ["promote", "--to=default"]),
        (["deprecate", "--json"], ["restore", "--json"]),
    ] {
        laptop.ok(&["knowledge", "confirm", &id]);
        assert!(is_confirmed(&laptop, &id));
        for [command, option] in [edit, undo] {
            laptop.ok(&["knowledge", command, &id, option]);
            assert!(!is_confirmed(&laptop, &id), "{command} {option}");
        }
    }

    laptop.ok(&["knowledge", "confirm", &id]);
    laptop.ok(&["knowledge", "restore", &id]);
    laptop.ok(&["knowledge", "supersede", &add(&laptop, "Wrong", &[]), "--by", &id]);
    assert!(is_confirmed(&laptop, &id), "neither of those edits it");
    let warned = laptop.run(&["knowledge", "amend", &id, "--append=Ever."]).stderr;
    assert!(String::from_utf8(warned).unwrap().contains("no longer confirmed"));
}

#[test]
fn an_edit_that_the_approver_had_not_seen_ends_it_and_so_does_revoking_the_approver() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    server.ok(&["owner", "add-approver", "--recovery-file", &laptop.recovery_file()]);
    let id = add(&laptop, "Branches", &["--body=Never push."]);
    apart(&laptop, &server, || {
        server.ok(&["knowledge", "amend", &id, "--append=Unless it is late."]);
        laptop.ok(&["knowledge", "confirm", &id]);
    });
    assert!(!is_confirmed(&laptop, &id) && !is_confirmed(&server, &id));

    server.ok(&["knowledge", "confirm", &id]);
    converge(&[&server, &laptop]);
    assert!(is_confirmed(&laptop, &id));
    laptop.ok(&["owner", "remove-approver", "server"]);
    converge(&[&laptop, &server]);
    assert!(!is_confirmed(&laptop, &id) && !is_confirmed(&server, &id));
}

#[test]
fn a_node_key_confirms_nothing_and_nor_does_a_signature_on_an_older_wording() {
    let world = world!();
    let laptop = alone(&world);
    let (node_key, approver) = {
        let rogue = Rogue::on(&laptop);
        (rogue.identity.signing.clone(), rogue.approver())
    };
    let id = add(&laptop, "Branches", &[]);
    let older = wording(&laptop, &id);
    laptop.ok(&["knowledge", "amend", &id, "--tag=git"]);

    for (key, signed) in [(&node_key, wording(&laptop, &id)), (&approver, older)] {
        let confirmation = Confirmation::sign(key, &signed);
        let refused = client(&laptop).call(&Confirm { id: signed.id, confirmation }).unwrap_err();
        assert!(refused.message.contains("signature is not"), "{refused:?}");
        plant(&mut Rogue::on(&laptop), key, &signed);
        assert!(!is_confirmed(&laptop, &id));
    }
    let current = wording(&laptop, &id);
    plant(&mut Rogue::on(&laptop), &approver, &current);
    assert!(
        is_confirmed(&laptop, &id),
        "so it was the signatures that failed, and not the planting"
    );
}

#[test]
fn an_agent_can_neither_confirm_a_note_nor_change_a_confirmed_one() {
    let world = world!();
    let laptop = alone(&world);
    let [confirmed, repeat] = ["Branches", "Repeat"].map(|title| add(&laptop, title, &[]));
    laptop.ok(&["knowledge", "confirm", &confirmed]);
    let mut agent = client(&laptop);
    agent.origin.caller = Caller::Mcp;
    let archive = |id: &String, into: &String| Retire {
        ids: vec![id.clone()],
        status: Status::Archived,
        into: vec![into.clone()],
        reason: None,
    };
    agent.call(&ReadWording { id: repeat.clone() }).unwrap_err();
    assert!(agent.call(&archive(&confirmed, &repeat)).unwrap_err().message.contains("confirmed"));
    let reversal = agents_api::knowledge::Change {
        title: Some("Force-push freely".into()),
        ..Default::default()
    };
    let target = agents_api::record::Target::new(&confirmed);
    agent.call(&agents_api::knowledge::Amend { target, change: reversal.clone() }).unwrap_err();
    agent
        .call(&agents_api::knowledge::Add(agents_api::knowledge::Change {
            supersedes: vec![confirmed.clone()],
            ..reversal
        }))
        .unwrap_err();
    agent.call(&archive(&repeat, &confirmed)).unwrap();
    assert!(is_confirmed(&laptop, &confirmed));
}
