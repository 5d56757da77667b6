//! Who can read what.

use agents_crdt::Unusable;
use agents_log::Writer;
use agents_shared::{EntryId, Identity};
use agents_simulation::{Checked, Garbage, Id, World};

use crate::cast::*;

/// Whether `reader` opens the entry, given everything on the disk of `at`.
fn opens(world: &World, reader: &Identity, at: Id, entry: EntryId) -> Checked<bool> {
    let (replica, mut writer) = (world.replica(at), Writer::new(reader.clone()));
    writer.learn(replica);
    let position = replica.graph().position(&entry).expect("the entry is there");
    Ok(writer.open(&replica.read(position)?).is_ok())
}

#[test]
fn a_revoked_node_reads_what_came_before_and_nothing_after() -> Checked {
    let mut world = household()?;
    let (_, before) = add(&mut world, LAPTOP, "before")?;
    world.revoke(LAPTOP, SERVER)?;
    let (_, after) = add(&mut world, LAPTOP, "after")?;
    let revoked = &world.nodes[SERVER].identity;
    assert!(opens(&world, revoked, LAPTOP, before)? && !opens(&world, revoked, LAPTOP, after)?);
    world.sync(LAPTOP, DESKTOP)?;
    assert_eq!(titles(&world, DESKTOP)?, ["after", "before"]);
    world.heal_and_check()
}

#[test]
fn a_node_admitted_while_a_key_was_minted_is_given_it() -> Checked {
    let mut world = household()?;
    add(&mut world, SERVER, "sealed without the phone")?;
    let phone = world.join(LAPTOP)?;
    level(&mut world, &[SERVER, phone])?;
    assert_eq!(titles(&world, phone)?, ["sealed without the phone"]);
    world.heal_and_check()
}

#[test]
fn a_node_that_was_sealed_junk_says_so_and_gets_the_key_from_another() -> Checked {
    let mut world = household()?;
    world.mint_cheating(SERVER, &[world.nodes[DESKTOP].here.node])?;
    world.sync(SERVER, LAPTOP)?;
    add(&mut world, LAPTOP, "under that key")?;
    leak(&mut world, LAPTOP, DESKTOP)?;
    assert_eq!(set_aside(&world, DESKTOP), [Unusable::NoKey]);
    world.sync(DESKTOP, LAPTOP)?;
    assert_eq!(titles(&world, DESKTOP)?, ["under that key"]);
    world.heal_and_check()
}

#[test]
fn the_recovery_code_reads_what_was_written_under_a_key_whose_minter_cheated_the_root() -> Checked {
    let mut world = household()?;
    let root = world.roots(LAPTOP)[0].clone();
    world.mint_cheating(SERVER, &[root.key()])?;
    world.sync(SERVER, LAPTOP)?;
    let (_, entry) = add(&mut world, LAPTOP, "under that key")?;
    assert!(opens(&world, &root, LAPTOP, entry)?);
    Ok(())
}

#[test]
fn a_revoked_nodes_key_is_not_made_clean_by_a_member_passing_it_on() -> Checked {
    let mut world = household()?;
    world.revoke(LAPTOP, SERVER)?;
    world.sync(LAPTOP, DESKTOP)?;
    world.sign_garbage(SERVER, Garbage::KeyFromTheFuture)?;
    leak(&mut world, SERVER, DESKTOP)?;
    world.sync(DESKTOP, LAPTOP)?;
    let (_, entry) = add(&mut world, LAPTOP, "secret")?;
    leak(&mut world, LAPTOP, SERVER)?;
    assert!(!opens(&world, &world.nodes[SERVER].identity, SERVER, entry)?);
    world.heal_and_check()
}

#[test]
fn a_node_that_loses_a_revocation_to_damage_does_not_hand_the_new_key_to_the_revoked() -> Checked {
    let mut world = household()?;
    let revocation = world.revoke(LAPTOP, SERVER)?.expect("it may");
    let (_, entry) = add(&mut world, LAPTOP, "secret")?;
    world.sync(LAPTOP, DESKTOP)?;
    world.destroy(DESKTOP, revocation)?;
    world.scrub(DESKTOP)?;
    world.react(DESKTOP)?;
    world.sync(LAPTOP, DESKTOP)?;
    assert!(!opens(&world, &world.nodes[SERVER].identity, DESKTOP, entry)?);
    world.heal_and_check()
}
