//! Damage in the middle of a log, and the loss of every machine.

use agents_crdt::task::Change;
use agents_simulation::{Checked, RELAY, World};

use crate::cast::*;

#[test]
fn stranded_entries_come_back_when_a_peer_sends_the_one_that_was_lost() -> Checked {
    let mut world = household()?;
    let (_, lost) = add(&mut world, LAPTOP, "lost")?;
    world.sync(LAPTOP, RELAY)?;
    add(&mut world, LAPTOP, "only here")?;
    world.destroy(LAPTOP, lost)?;
    world.crash(LAPTOP, 0)?;
    assert_eq!(world.replica(LAPTOP).stranded().len(), 1);
    world.sync(LAPTOP, RELAY)?;
    assert_eq!(world.replica(LAPTOP).stranded().len(), 0);
    assert_eq!(titles(&world, LAPTOP)?, ["lost", "only here"]);
    world.heal_and_check()
}

#[test]
fn a_lone_node_salvages_all_but_the_entry_that_was_lost() -> Checked {
    let mut world = World::new(0)?;
    let (task, _) = add(&mut world, LAPTOP, "first")?;
    let (_, lost) = add(&mut world, LAPTOP, "lost")?;
    world.edit_task(
        LAPTOP,
        task,
        &Change { title: Some("renamed".into()), ..Change::default() },
    )?;
    add(&mut world, LAPTOP, "last")?;
    world.destroy(LAPTOP, lost)?;
    world.crash(LAPTOP, 0)?;
    assert_eq!(world.salvage(LAPTOP)?, 2);
    world.react(LAPTOP)?;
    world.crash(LAPTOP, 0)?;
    world.react(LAPTOP)?;
    assert_eq!(world.replica(LAPTOP).stranded().len(), 0);
    assert_eq!(titles(&world, LAPTOP)?, ["last", "renamed"]);
    world.heal_and_check()
}

#[test]
fn with_no_member_left_the_recovery_code_and_the_relay_bring_everything_back() -> Checked {
    let mut world = World::new(0)?;
    add(&mut world, LAPTOP, "months of work")?;
    world.revoke(LAPTOP, LAPTOP)?;
    world.sync(LAPTOP, RELAY)?;
    world.heal_and_check()?;
    let new_machine = world.nodes.len() - 1;
    assert_ne!(new_machine, LAPTOP);
    assert_eq!(titles(&world, new_machine)?, ["months of work"]);
    Ok(())
}
