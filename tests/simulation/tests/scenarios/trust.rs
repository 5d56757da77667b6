//! Who is a member, and whose entries count.

use agents_crdt::Unusable;
use agents_log::trust::{Action, Approver};
use agents_simulation::{Checked, RELAY};

use crate::cast::*;

#[test]
fn two_approvers_who_revoke_each_other_are_both_out() -> Checked {
    let mut world = household()?;
    world.revoke(LAPTOP, DESKTOP)?;
    world.revoke(DESKTOP, LAPTOP)?;
    world.sync(LAPTOP, SERVER)?;
    world.sync(DESKTOP, RELAY)?;
    world.sync(SERVER, RELAY)?;
    let members = [LAPTOP, DESKTOP, SERVER].map(|node| world.is_member(node, RELAY));
    assert_eq!(members, [false, false, true]);
    world.heal_and_check()
}

#[test]
fn an_admission_that_the_revocation_had_seen_outlives_its_approver() -> Checked {
    let mut world = household()?;
    let phone = world.join(DESKTOP)?;
    world.sync(DESKTOP, LAPTOP)?;
    world.revoke(LAPTOP, DESKTOP)?;
    assert!(world.is_member(phone, LAPTOP));
    world.heal_and_check()
}

#[test]
fn a_backdated_admission_by_a_revoked_approver_is_void_in_either_order() -> Checked {
    let mut world = household()?;
    world.revoke(LAPTOP, DESKTOP)?;
    let accomplice = world.join(DESKTOP)?;
    world.sync(accomplice, SERVER)?;
    assert!(world.is_member(accomplice, SERVER));
    world.sync(LAPTOP, SERVER)?;
    assert!(!world.is_member(accomplice, SERVER));
    leak(&mut world, DESKTOP, LAPTOP)?;
    assert!(!world.is_member(accomplice, LAPTOP));
    world.heal_and_check()
}

#[test]
fn a_revoked_nodes_entry_counts_exactly_when_a_member_built_on_it() -> Checked {
    let mut world = household()?;
    add(&mut world, SERVER, "built on")?;
    world.sync(SERVER, DESKTOP)?;
    add(&mut world, DESKTOP, "on top")?;
    add(&mut world, SERVER, "merely seen")?;
    leak(&mut world, SERVER, DESKTOP)?;
    world.revoke(LAPTOP, SERVER)?;
    level(&mut world, &[LAPTOP, DESKTOP])?;
    assert_eq!(titles(&world, LAPTOP)?, ["built on", "on top"]);
    assert_eq!(titles(&world, DESKTOP)?, ["built on", "on top"]);
    assert_eq!(set_aside(&world, DESKTOP), [Unusable::Revoked]);
    world.heal_and_check()
}

#[test]
fn what_a_revoked_node_writes_stays_on_its_own_disk() -> Checked {
    let mut world = household()?;
    world.revoke(LAPTOP, SERVER)?;
    world.sync(LAPTOP, RELAY)?;
    let before = world.storage(RELAY).held();
    add(&mut world, SERVER, "too late")?;
    world.sync(SERVER, RELAY)?;
    assert_eq!(world.storage(RELAY).held(), before);
    assert_eq!(titles(&world, SERVER)?, ["too late"]);
    assert!(world.is_member(SERVER, SERVER), "it was sent nothing, not even its revocation");
    Ok(())
}

#[test]
fn a_reset_voids_statements_made_under_earlier_numbers() -> Checked {
    let mut world = household()?;
    let admitted_meanwhile = world.join(DESKTOP)?;
    world.revoke(DESKTOP, SERVER)?;
    world.sync(DESKTOP, RELAY)?;
    world.reset(LAPTOP, &[LAPTOP, DESKTOP, SERVER], false)?;
    world.sync(LAPTOP, RELAY)?;
    assert!(!world.is_member(admitted_meanwhile, RELAY));
    assert!(world.is_member(SERVER, RELAY));
    world.heal_and_check()
}

#[test]
fn a_reset_reaches_the_relay_from_a_machine_that_a_thief_has_revoked() -> Checked {
    let mut world = household()?;
    world.revoke(DESKTOP, LAPTOP)?;
    world.revoke(DESKTOP, SERVER)?;
    world.sync(DESKTOP, RELAY)?;
    world.reset(LAPTOP, &[LAPTOP, SERVER], false)?;
    world.sync(LAPTOP, RELAY)?;
    let members = [LAPTOP, DESKTOP, SERVER].map(|node| world.is_member(node, RELAY));
    assert_eq!(members, [true, false, true]);
    world.heal_and_check()
}

#[test]
fn a_successor_root_outranks_any_number_that_the_old_root_signs() -> Checked {
    let mut world = household()?;
    world.reset(LAPTOP, &[LAPTOP, SERVER], true)?;
    for _ in 0..3 {
        world.reset(DESKTOP, &[DESKTOP], false)?;
    }
    leak(&mut world, DESKTOP, LAPTOP)?;
    assert!(world.is_member(LAPTOP, LAPTOP) && !world.is_member(DESKTOP, LAPTOP));

    let (old_root, context) = (world.roots(LAPTOP)[0].clone(), world.replica(LAPTOP).context());
    let approver = Action::AddApprover(Approver { key: old_root.key(), machine: None });
    assert_eq!(world.state(LAPTOP, context, &old_root.signing, old_root.key(), approver)?, None);
    world.heal_and_check()
}

#[test]
fn several_people_share_a_space_and_each_governs_only_their_own_machines() -> Checked {
    let mut world = household()?;
    add(&mut world, LAPTOP, "from before")?;
    let guest = world.invite_person(LAPTOP)?;
    add(&mut world, guest, "from the guest")?;
    world.revoke(guest, SERVER)?;
    level(&mut world, &[guest, LAPTOP, SERVER])?;
    assert!(world.is_member(SERVER, RELAY));
    assert_eq!(titles(&world, guest)?, ["from before", "from the guest"]);
    assert_eq!(titles(&world, SERVER)?, ["from before", "from the guest"]);
    world.heal_and_check()
}

#[test]
fn a_node_key_states_nothing_and_an_approver_nothing_that_is_the_roots() -> Checked {
    let mut world = household()?;
    let (node, person) = (world.nodes[LAPTOP].identity.clone(), world.nodes[LAPTOP].here.owner);
    let (root, approver) =
        (node.public(), world.nodes[LAPTOP].approver.clone().expect("it has one"));
    let of_roots = [
        Action::AddApprover(Approver { key: node.key(), machine: None }),
        Action::Reset { number: 1, root, nodes: vec![root], approvers: vec![], guests: vec![] },
    ];
    let of_approvers = [
        Action::Admit(root),
        Action::AddPerson(root),
        Action::Revoke(vec![world.nodes[SERVER].here.node]),
        Action::Erase(agents_log::ErasureSecret::of(b"anything")),
    ];
    let context = world.replica(LAPTOP).context();
    let mut is_accepted = |key, action: &Action| {
        world.state(LAPTOP, context.clone(), key, person, action.clone()).map(|id| id.is_some())
    };
    for action in &of_roots {
        assert!(!is_accepted(&node.signing, action)? && !is_accepted(&approver, action)?);
    }
    for action in &of_approvers {
        assert!(!is_accepted(&node.signing, action)? && is_accepted(&approver, action)?);
    }
    Ok(())
}
