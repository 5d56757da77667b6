//! What travels, and what a session may claim.

use agents_crdt::{Unusable, task::Change};
use agents_log::{
    Verified,
    sync::{Message, Peer, Session},
};
use agents_simulation::{Checked, Garbage, Id, RELAY, World};

use crate::cast::*;

/// Hands over a log with every sealed body stripped.
fn leak_without_bodies(world: &mut World, from: Id, to: Id) -> Checked {
    for at in 0..world.replica(from).graph().end() {
        let mut entry = world.replica(from).read(at)?;
        if matches!(entry.header().class, agents_log::Class::Data { .. }) {
            entry.hollow();
        }
        let entry = entry.verify(&mut Default::default())?;
        world.act(to, |_, replica, _, _| Ok(replica.insert(entry)?))?;
    }
    Ok(())
}

fn is_on_disk(world: &World, id: Id, body: &[u8]) -> bool {
    world.storage(id).bytes().windows(body.len()).any(|window| window == body)
}

fn last_body(world: &World, id: Id) -> Checked<Vec<u8>> {
    let replica = world.replica(id);
    Ok(replica.read(replica.graph().end() - 1)?.body().expect("it is whole").to_vec())
}

#[test]
fn an_unknown_kind_is_stored_and_forwarded_and_holds_nothing_up() -> Checked {
    let mut world = household()?;
    let later = world.sign_garbage(DESKTOP, Garbage::UnknownKind { must_understand: false })?;
    add(&mut world, DESKTOP, "behind it")?;
    world.sync(DESKTOP, LAPTOP)?;
    let spec = approved_job(&mut world, SERVER)?;
    world.sync(LAPTOP, SERVER)?;
    assert!(world.storage(SERVER).has_body(&later.expect("it was written")));
    assert_eq!(set_aside(&world, SERVER), [Unusable::UnknownKind(999)]);
    assert_eq!(titles(&world, SERVER)?, ["behind it"]);
    assert!(world.has_run(spec.id()));
    world.heal_and_check()
}

#[test]
fn a_stripped_body_is_fetched_from_a_peer_that_has_it() -> Checked {
    let mut world = household()?;
    add(&mut world, LAPTOP, "stripped")?;
    leak_without_bodies(&mut world, LAPTOP, SERVER)?;
    world.react(SERVER)?;
    assert_eq!(set_aside(&world, SERVER), [Unusable::NoBody]);
    world.sync(SERVER, LAPTOP)?;
    assert_eq!(titles(&world, SERVER)?, ["stripped"]);
    Ok(())
}

#[test]
fn a_body_is_not_asked_for_before_the_peer_has_its_entry() -> Checked {
    let mut world = household()?;
    add(&mut world, LAPTOP, "stripped")?;
    let mut session = Session::new(Peer::Mailbox, world.replica(SERVER));
    let Some(Message::Have(landmarks)) = session.poll(world.replica(SERVER))? else { panic!() };
    let known = Message::<Verified>::Known(vec![true; landmarks.len()]);
    session.handle(known, &mut world.nodes[SERVER].storage.replica)?;
    leak_without_bodies(&mut world, LAPTOP, SERVER)?;

    // The peer would drop a request for an entry that it has never heard of.
    let mut said = Vec::new();
    for _ in 0..2 {
        while let Some(message) = session.poll(world.replica(SERVER))? {
            said.extend((!matches!(message, Message::Check(_))).then_some(message));
        }
        world.react(SERVER)?;
    }
    assert!(matches!(said[..], [Message::Entries(_), Message::Want(_)]), "{said:?}");
    Ok(())
}

#[test]
fn an_old_entry_that_starts_to_count_is_not_confirmed_until_the_peer_says_so() -> Checked {
    let mut world = household()?;
    let (_, late) = add(&mut world, SERVER, "late")?;
    world.revoke(LAPTOP, SERVER)?;
    leak(&mut world, SERVER, LAPTOP)?;
    let position = world.replica(LAPTOP).graph().position(&late).expect("it was leaked");

    let mut session = Session::new(Peer::Mailbox, world.replica(LAPTOP));
    while let Some(message) = session.poll(world.replica(LAPTOP))? {
        let answer = match message {
            Message::Have(landmarks) => Message::Known(vec![false; landmarks.len()]),
            Message::Check(number) => Message::Checked(number),
            _ => continue,
        };
        session.handle(answer, &mut world.nodes[LAPTOP].storage.replica)?;
    }
    assert!(session.progress().confirmed > position);

    world.reset(LAPTOP, &[LAPTOP, SERVER], false)?;
    world.react(LAPTOP)?;
    while session.poll(world.replica(LAPTOP))?.is_some() {}
    assert!(session.progress().confirmed <= position);
    Ok(())
}

#[test]
fn a_wiped_relay_is_refilled_and_a_cloned_home_merges_as_a_fork() -> Checked {
    let mut world = household()?;
    add(&mut world, SERVER, "before")?;
    let clone = world.clone_node(SERVER)?;
    add(&mut world, SERVER, "original")?;
    add(&mut world, clone, "copy")?;
    world.wipe_relay()?;
    level(&mut world, &[SERVER, clone, LAPTOP])?;
    assert_eq!(titles(&world, LAPTOP)?, ["before", "copy", "original"]);
    let forks: Vec<_> = world.replica(LAPTOP).graph().forks().collect();
    assert_eq!(forks, [(&world.nodes[SERVER].here.node, 1)]);
    world.heal_and_check()
}

#[test]
fn an_erasure_takes_a_concurrent_edit_that_a_returning_machine_brings() -> Checked {
    let mut world = household()?;
    let (task, _) = add(&mut world, LAPTOP, "private")?;
    let creation = last_body(&world, LAPTOP)?;
    level(&mut world, &[LAPTOP, SERVER])?;
    world.edit_task(
        SERVER,
        task,
        &Change { title: Some("still private".into()), ..Change::default() },
    )?;
    let edit = last_body(&world, SERVER)?;
    world.erase(LAPTOP, &task.0)?;
    level(&mut world, &[LAPTOP, SERVER])?;
    for id in [LAPTOP, SERVER, RELAY] {
        assert!(!is_on_disk(&world, id, &creation) && !is_on_disk(&world, id, &edit));
    }
    assert_eq!(world.tasks(SERVER)?, []);
    world.heal_and_check()
}

#[test]
fn an_erasure_takes_what_is_left_of_a_body_in_a_damaged_stretch() -> Checked {
    let mut world = household()?;
    let (task, entry) = add(&mut world, LAPTOP, "private")?;
    let body = last_body(&world, LAPTOP)?;
    add(&mut world, LAPTOP, "stranded")?;
    world.destroy(LAPTOP, entry)?;
    world.scrub(LAPTOP)?;
    assert!(is_on_disk(&world, LAPTOP, &body));
    world.erase(LAPTOP, &task.0)?;
    world.react(LAPTOP)?;
    assert!(!is_on_disk(&world, LAPTOP, &body));
    Ok(())
}

#[test]
fn a_record_comes_back_when_its_erasure_turns_out_void() -> Checked {
    let mut world = household()?;
    let (task, _) = add(&mut world, LAPTOP, "wanted")?;
    level(&mut world, &[LAPTOP, DESKTOP, SERVER])?;
    world.erase(DESKTOP, &task.0)?;
    world.sync(DESKTOP, SERVER)?;
    assert_eq!(world.tasks(SERVER)?, []);

    // The view is folded before the log is tended, as it may be on a busy daemon.
    let revocation = world.revoke(LAPTOP, DESKTOP)?.expect("it may");
    let position = world.replica(LAPTOP).graph().position(&revocation).expect("it is there");
    let revocation = world.replica(LAPTOP).read(position)?.verify(&mut Default::default())?;
    world.act(SERVER, |ledger, replica, _, _| {
        replica.insert(revocation)?;
        ledger.catch_up(replica)
    })?;
    world.sync(LAPTOP, SERVER)?;
    assert_eq!(titles(&world, SERVER)?, ["wanted"]);
    world.heal_and_check()
}
