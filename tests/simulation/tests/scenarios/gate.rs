//! Each reason for which a job does not start.

use agents_crdt::job::{Approval, Refusal, Spec, Step};
use agents_runner::gate::{Case, judge};
use agents_shared::{Identity, SigningKey, limits::DAY};
use agents_simulation::{Checked, Garbage, Id, RELAY, World};

use crate::cast::*;

/// Lets the server catch up and answer. Returns the refusals that it wrote.
fn refusals(world: &mut World, from: Id, spec: &Spec) -> Checked<Vec<Refusal>> {
    world.sync(from, SERVER)?;
    let job = world.nodes[SERVER].docket.job(&spec.id()).expect("the server knows the job");
    Ok(job.approvals().flat_map(|(entry, _)| job.refusals(entry).cloned()).collect())
}

fn assert_refused(world: &mut World, from: Id, spec: &Spec, why: Refusal) -> Checked {
    assert_eq!(refusals(world, from, spec)?, [why]);
    assert!(!world.has_run(spec.id()));
    Ok(())
}

fn proposed_job(world: &mut World) -> Checked<Spec> {
    let spec = world.spec(LAPTOP, SERVER);
    world.propose(LAPTOP, &spec)?;
    Ok(spec)
}

fn approve_with(world: &mut World, key: &SigningKey, spec: &Spec) -> Checked<Approval> {
    let approval = world.sign_approval(LAPTOP, key, spec);
    world.write_step(LAPTOP, spec.id(), Step::Approved(approval.clone()))?;
    Ok(approval)
}

fn approver(world: &World, id: Id) -> SigningKey {
    world.nodes[id].approver.clone().expect("it holds an approver key")
}

/// The gate's own word on the laptop's approval, for cases that no honest log puts before it.
fn judge_at(world: &World, id: Id, spec: &Spec) -> Checked<Option<Refusal>> {
    let job = world.nodes[LAPTOP].ledger.view.job(spec.id())?.expect("the laptop knows the job");
    let (entry, approval) = job.approvals().next().expect("it is approved");
    let case = Case { spec, job: &job, entry, approval, taken: false, superseded: false };
    Ok(judge(&case, &world.nodes[id].here, world.replica(id).roster(), world.now).err())
}

#[test]
fn a_job_waits_for_its_signature_and_then_runs() -> Checked {
    let mut world = household()?;
    let spec = proposed_job(&mut world)?;
    world.sync(LAPTOP, SERVER)?;
    assert!(!world.has_run(spec.id()));
    world.approve(LAPTOP, &spec)?;
    assert_eq!(refusals(&mut world, LAPTOP, &spec)?, []);
    assert!(world.has_run(spec.id()));
    world.heal_and_check()
}

#[test]
fn an_approval_of_other_bytes_is_refused() -> Checked {
    let mut world = household()?;
    let (spec, key) = (proposed_job(&mut world)?, approver(&world, LAPTOP));
    let approval = world.sign_approval(LAPTOP, &key, &Spec { attempt: 2, ..spec.clone() });
    world.write_step(LAPTOP, spec.id(), Step::Approved(approval))?;
    assert_refused(&mut world, LAPTOP, &spec, Refusal::OtherBytes)
}

#[test]
fn an_approval_by_a_node_key_is_refused() -> Checked {
    let mut world = household()?;
    let (spec, key) = (proposed_job(&mut world)?, world.nodes[LAPTOP].identity.signing.clone());
    approve_with(&mut world, &key, &spec)?;
    assert_refused(&mut world, LAPTOP, &spec, Refusal::NodeKey)
}

#[test]
fn an_approval_by_another_person_in_the_space_is_refused() -> Checked {
    let mut world = household()?;
    let guest = world.invite_person(LAPTOP)?;
    let spec = world.spec(guest, SERVER);
    world.propose(guest, &spec)?;
    world.approve(guest, &spec)?;
    assert_refused(&mut world, guest, &spec, Refusal::OtherOwner)
}

#[test]
fn an_approval_by_a_stranger_is_refused() -> Checked {
    let mut world = household()?;
    let (spec, stranger) = (proposed_job(&mut world)?, Identity::generate(&mut world.rng));
    approve_with(&mut world, &stranger.signing, &spec)?;
    assert_refused(&mut world, LAPTOP, &spec, Refusal::NotAnApprover)
}

#[test]
fn a_revoked_approver_starts_nothing_even_if_it_signed_before() -> Checked {
    let mut world = household()?;
    let spec = approved_job(&mut world, SERVER)?;
    world.sync(LAPTOP, DESKTOP)?;
    world.revoke(DESKTOP, LAPTOP)?;
    assert_refused(&mut world, DESKTOP, &spec, Refusal::NotAnApprover)
}

#[test]
fn an_approval_under_a_roster_that_the_target_lacks_is_refused() -> Checked {
    let mut world = household()?;
    world.join(DESKTOP)?;
    let (spec, key) = (proposed_job(&mut world)?, approver(&world, DESKTOP));
    let approval = world.sign_approval(DESKTOP, &key, &spec);
    world.write_step(LAPTOP, spec.id(), Step::Approved(approval))?;
    assert_refused(&mut world, LAPTOP, &spec, Refusal::UnknownRoster)
}

#[test]
fn a_job_for_another_node_is_refused() -> Checked {
    let mut world = household()?;
    let spec = approved_job(&mut world, SERVER)?;
    world.sync(LAPTOP, DESKTOP)?;
    assert!(!world.has_run(spec.id()));
    assert_eq!(judge_at(&world, DESKTOP, &spec)?, Some(Refusal::OtherNode));
    Ok(())
}

#[test]
fn a_revoked_node_that_knows_it_runs_nothing() -> Checked {
    let mut world = household()?;
    let spec = approved_job(&mut world, SERVER)?;
    world.revoke(LAPTOP, SERVER)?;
    world.react(LAPTOP)?;
    leak(&mut world, LAPTOP, SERVER)?;
    assert_eq!(judge_at(&world, SERVER, &spec)?, Some(Refusal::Revoked));
    Ok(())
}

#[test]
fn a_restored_home_does_not_run_again_what_it_has_forgotten() -> Checked {
    let mut world = household()?;
    world.back_up(SERVER);
    let spec = approved_job(&mut world, SERVER)?;
    world.sync(LAPTOP, DESKTOP)?;
    world.sync(LAPTOP, SERVER)?;
    assert!(world.has_run(spec.id()));
    world.restore(SERVER)?;
    assert_eq!(refusals(&mut world, DESKTOP, &spec)?, [Refusal::OtherIncarnation]);
    world.heal_and_check()
}

#[test]
fn a_clones_refusal_does_not_stop_the_home_that_the_job_is_for() -> Checked {
    let mut world = household()?;
    let clone = world.clone_node(SERVER)?;
    let spec = approved_job(&mut world, SERVER)?;
    world.sync(LAPTOP, clone)?;
    assert!(!world.has_run(spec.id()));
    assert_eq!(refusals(&mut world, LAPTOP, &spec)?, [Refusal::OtherIncarnation]);
    assert!(world.has_run(spec.id()));
    world.heal_and_check()
}

#[test]
fn an_expired_job_is_refused() -> Checked {
    let mut world = household()?;
    let spec = approved_job(&mut world, SERVER)?;
    world.now += DAY;
    assert_refused(&mut world, LAPTOP, &spec, Refusal::Expired)
}

#[test]
fn a_job_that_would_be_good_for_more_than_a_week_is_refused() -> Checked {
    let mut world = household()?;
    world.nodes[LAPTOP].clock_error = 7 * DAY as i64;
    let spec = approved_job(&mut world, SERVER)?;
    assert_refused(&mut world, LAPTOP, &spec, Refusal::TooFarAhead)
}

#[test]
fn a_node_catches_up_before_it_takes_a_job_and_so_sees_its_withdrawal() -> Checked {
    let mut world = household()?;
    let spec = approved_job(&mut world, SERVER)?;
    leak(&mut world, LAPTOP, SERVER)?;
    world.write_step(LAPTOP, spec.id(), Step::Cancelled)?;
    assert_refused(&mut world, LAPTOP, &spec, Refusal::Withdrawn)
}

#[test]
fn a_replayed_approval_is_refused() -> Checked {
    let mut world = household()?;
    let (spec, key) = (proposed_job(&mut world)?, approver(&world, LAPTOP));
    let approval = approve_with(&mut world, &key, &spec)?;
    world.sync(LAPTOP, SERVER)?;
    assert!(world.has_run(spec.id()));
    world.write_step(LAPTOP, spec.id(), Step::Approved(approval))?;
    assert_eq!(refusals(&mut world, LAPTOP, &spec)?, [Refusal::Replayed]);
    Ok(())
}

#[test]
fn a_job_whose_start_the_log_has_lost_is_still_taken() -> Checked {
    let mut world = household()?;
    let spec = approved_job(&mut world, SERVER)?;
    world.sync(LAPTOP, DESKTOP)?;
    world.sync(LAPTOP, SERVER)?;
    let graph = world.replica(SERVER).graph();
    let started = graph.id(graph.end() - 1);
    world.destroy(SERVER, started)?;
    world.crash(SERVER, 0)?;
    assert_eq!(refusals(&mut world, DESKTOP, &spec)?, [Refusal::Replayed]);
    Ok(())
}

#[test]
fn a_job_that_its_machine_was_unable_to_run_needs_a_new_signature() -> Checked {
    let mut world = household()?;
    let (spec, key) = (proposed_job(&mut world)?, approver(&world, LAPTOP));
    let approval = world.sign_approval(LAPTOP, &key, &spec);
    let entry = world.write_step(LAPTOP, spec.id(), Step::Approved(approval.clone()))?;
    leak(&mut world, LAPTOP, SERVER)?;
    let unable =
        Step::Refused(entry.expect("it was written"), Refusal::Unable("no sandbox".into()));
    world.write_step(SERVER, spec.id(), unable)?;
    world.write_step(LAPTOP, spec.id(), Step::Approved(approval))?;
    assert!(refusals(&mut world, LAPTOP, &spec)?.contains(&Refusal::Replayed));
    assert!(!world.has_run(spec.id()));
    world.now += 1;
    world.approve(LAPTOP, &spec)?;
    world.sync(LAPTOP, SERVER)?;
    assert!(world.has_run(spec.id()));
    Ok(())
}

#[test]
fn an_entry_that_must_be_understood_blocks_jobs_until_its_author_is_revoked() -> Checked {
    let mut world = household()?;
    world.sign_garbage(DESKTOP, Garbage::UnknownKind { must_understand: true })?;
    world.sync(DESKTOP, LAPTOP)?;
    let spec = approved_job(&mut world, SERVER)?;
    assert_eq!(refusals(&mut world, LAPTOP, &spec)?, []);
    assert!(!world.has_run(spec.id()));
    world.revoke(LAPTOP, DESKTOP)?;
    world.sync(LAPTOP, SERVER)?;
    assert!(world.has_run(spec.id()));
    world.heal_and_check()
}

#[test]
fn a_job_event_without_its_key_blocks_jobs_until_the_key_arrives() -> Checked {
    let mut world = household()?;
    let unrelated = world.spec(DESKTOP, DESKTOP);
    world.propose(DESKTOP, &unrelated)?;
    world.sync(DESKTOP, RELAY)?;
    let phone = world.join(LAPTOP)?;
    let spec = approved_job(&mut world, phone)?;
    leak(&mut world, LAPTOP, phone)?;
    world.sync(phone, RELAY)?;
    assert!(!world.has_run(spec.id()));
    level(&mut world, &[DESKTOP, phone])?;
    assert!(world.has_run(spec.id()));
    world.heal_and_check()
}

#[test]
fn a_withdrawal_that_damage_has_stranded_still_stops_the_job() -> Checked {
    let mut world = household()?;
    let spec = approved_job(&mut world, SERVER)?;
    let (_, between) = add(&mut world, LAPTOP, "between")?;
    world.write_step(LAPTOP, spec.id(), Step::Cancelled)?;
    leak(&mut world, LAPTOP, SERVER)?;
    world.destroy(SERVER, between)?;
    world.scrub(SERVER)?;
    world.sync(SERVER, RELAY)?;
    assert!(!world.has_run(spec.id()));
    assert_refused(&mut world, LAPTOP, &spec, Refusal::Withdrawn)
}

#[test]
fn only_the_owners_signature_on_a_later_attempt_stops_an_earlier_one() -> Checked {
    for is_signed in [false, true] {
        let mut world = household()?;
        let first = proposed_job(&mut world)?;
        world.approve(LAPTOP, &first)?;
        let next = Spec { attempt: 2, first: Some(first.id()), ..world.spec(LAPTOP, LAPTOP) };
        world.propose(LAPTOP, &next)?;
        let node_key = world.nodes[LAPTOP].identity.signing.clone();
        let key = if is_signed { approver(&world, LAPTOP) } else { node_key };
        approve_with(&mut world, &key, &next)?;
        let expected = Vec::from_iter(is_signed.then_some(Refusal::Superseded));
        assert_eq!(refusals(&mut world, LAPTOP, &first)?, expected);
        assert_eq!(world.has_run(first.id()), !is_signed);
    }
    Ok(())
}
