//! What a program with a machine's keys and its raw log can do to the vault.

use agents_crdt::{
    Event,
    secret::{Signed, Version},
};
use agents_harness::{Rogue, converge, world};
use agents_log::{
    Writer, now,
    trust::{Action, Approver},
};
use agents_shared::{Identity, SigningKey, codec};
use agents_vault::{Draft, Value};

use super::{ROTATED, TOKEN, set, stays_closed, value};

/// Every secret event in the log, oldest first.
fn events(rogue: &mut Rogue) -> Vec<Signed> {
    let replica = rogue.space.replica();
    rogue.writer.learn(&replica);
    let read = |at| match Event::read(&rogue.writer, &replica.read(at).unwrap()) {
        Ok((_, Event::Secret(signed))) => Some(*signed),
        _ => None,
    };
    (0..replica.graph().end()).filter_map(read).collect()
}

/// Tries the machine's key on every envelope, as `docs/format.md` describes them.
fn pry(rogue: &mut Rogue) -> Vec<String> {
    let mut found = Vec::new();
    for Signed { version: Version { space, name, value, .. }, .. } in events(rogue) {
        let (sealed, context) = (value.unwrap(), codec::encode(&("agents secret v1", space, name)));
        for envelope in sealed.nodes.iter().map(|(_, it)| it).chain([&sealed.recovery]) {
            let Ok(key) = rogue.identity.sealing.open(&context, envelope) else { continue };
            let padded =
                String::from_utf8(key.open(&context, &sealed.ciphertext).unwrap()).unwrap();
            assert_eq!(padded.len(), 64);
            found.push(padded.trim_end_matches('\0').into());
        }
    }
    found
}

/// A well-made next version for all machines, but for who signs it.
fn plant(rogue: &mut Rogue, name: &str, signer: &SigningKey) -> Signed {
    let versions = events(rogue).into_iter().map(|signed| signed.version);
    let heads = Vec::from_iter(versions.rev().find(|version| version.name == name));
    let replica = rogue.space.replica();
    let own = replica.roster().standing().household(&rogue.owner).unwrap();
    let (draft, planted) =
        (Draft { space: replica.space(), name, heads: &heads }, Value::new(b"planted").unwrap());
    let nodes = Vec::from_iter(own.nodes.values().copied());
    let version = draft.set(&mut rand::rng(), &planted, &own.root, &nodes).unwrap();
    version.sign(signer, replica.context(), now())
}

fn post(rogue: &mut Rogue, signed: Signed) {
    rogue.write(&Event::Secret(signed.into()));
}

#[test]
fn a_machine_without_a_grant_cannot_open_a_secret_with_its_keys_and_the_raw_log() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    set(&laptop, "PRIVATE", TOKEN, &[]);
    set(&laptop, "SHARED", ROTATED, &["laptop", "server"]);
    converge(&[&laptop, &server]);
    assert_eq!(pry(&mut Rogue::on(&laptop)), [TOKEN, ROTATED]);

    let mut rogue = Rogue::on(&server);
    assert_eq!(pry(&mut rogue), [ROTATED]);
    let bodies = codec::encode(&events(&mut rogue));
    let bodies = String::from_utf8_lossy(&bodies);
    assert!(bodies.contains("PRIVATE") && !bodies.contains(TOKEN));
}

#[test]
fn a_machines_key_cannot_plant_replace_delete_or_roll_back_a_value() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    for (name, value) in [("TOKEN", TOKEN), ("GONE", TOKEN), ("TOKEN", ROTATED)] {
        set(&laptop, name, value, &[]);
    }
    laptop.ok(&["vault", "delete", "GONE"]);
    converge(&[&laptop, &server]);
    let before = laptop.json(&["vault", "list"]);

    let mut rogue = Rogue::on(&server);
    let [first, gone, latest, _] = events(&mut rogue).try_into().unwrap();
    let (node, stranger) = (rogue.identity.signing.clone(), Identity::generate(&mut rand::rng()));
    let under_its_signature = |version| Signed { version, approval: latest.approval.clone() };
    let next = Version { number: 9, previous: vec![latest.version.id()], ..first.version.clone() };
    let forgeries = [
        plant(&mut rogue, "NEW", &node),
        plant(&mut rogue, "TOKEN", &node),
        plant(&mut rogue, "TOKEN", &stranger.signing),
        under_its_signature(Version { value: None, ..next.clone() }),
        under_its_signature(next),
        first,
        gone,
    ];
    forgeries.into_iter().for_each(|signed| post(&mut rogue, signed));
    drop(rogue);
    converge(&[&server, &laptop]);

    assert_eq!(laptop.ok(&["log", "show"]).matches("passed on a signature").count(), 4 + 7);
    assert_eq!(laptop.json(&["vault", "list"]), before);
    assert_eq!(value(&laptop, "TOKEN"), ROTATED);
    stays_closed(&laptop, "GONE", "there is no secret");
}

#[test]
fn an_approver_counts_only_until_it_is_removed() {
    let world = world!();
    let ((_relay, laptop, _server), desk) = (world.pair(), world.machine("desk"));
    desk.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    set(&laptop, "TOKEN", TOKEN, &[]);
    let plant_from_desk = |name| {
        converge(&[&laptop, &desk]);
        let mut rogue = Rogue::on(&desk);
        let approver = rogue.approver();
        let signed = plant(&mut rogue, name, &approver);
        post(&mut rogue, signed);
        drop(rogue);
        converge(&[&desk, &laptop]);
    };
    plant_from_desk("EARLY");
    laptop.ok(&["owner", "remove-approver", "desk"]);
    plant_from_desk("TOKEN");
    assert_eq!(value(&laptop, "EARLY"), "planted");
    stays_closed(&laptop, "TOKEN", "set it anew");

    // The reset has seen the late version, but the removal had not.
    laptop.ok(&["owner", "reset", "--yes", "--recovery-file", &laptop.recovery_file()]);
    assert_eq!(value(&laptop, "EARLY"), "planted");
    stays_closed(&laptop, "TOKEN", "set it anew");
    laptop.fails(&["vault", "grant", "TOKEN", "laptop"], "set it anew");
    set(&laptop, "TOKEN", ROTATED, &[]);
    assert_eq!(value(&laptop, "TOKEN"), ROTATED);
}

#[test]
fn nothing_opens_while_an_entry_that_may_replace_it_is_unreadable() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    set(&laptop, "TOKEN", TOKEN, &[]);
    converge(&[&laptop, &server]);
    let mut rogue = Rogue::on(&server);
    let mut draft = Event::Secret(events(&mut rogue).remove(0).into()).draft(now());
    draft.body.pop();
    rogue.write_draft(draft);
    drop(rogue);
    converge(&[&server, &laptop]);

    stays_closed(&laptop, "TOKEN", "its author wrote it wrongly");
    laptop.ok(&["node", "revoke", "server"]);
    assert_eq!(value(&laptop, "TOKEN"), TOKEN);
}

#[test]
fn another_persons_machine_cannot_shut_the_vault() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    set(&laptop, "TOKEN", TOKEN, &[]);
    let mut rogue = Rogue::on(&laptop);
    let [guest, theirs, machine] = [(); 3].map(|()| Identity::generate(&mut rand::rng()));
    let approver = Approver { key: theirs.key(), machine: None };
    rogue.state(&rogue.approver(), rogue.owner, Action::AddPerson(guest.public()));
    rogue.state(&guest.signing, guest.key(), Action::AddApprover(approver));
    rogue.state(&theirs.signing, guest.key(), Action::Admit(machine.public()));
    let mut draft = Event::Secret(events(&mut rogue).remove(0).into()).draft(now());
    draft.body.pop();
    rogue.writer = Writer::new(machine);
    rogue.write_draft(draft);
    drop(rogue);
    assert_eq!(value(&laptop, "TOKEN"), TOKEN);
}
