//! One seed: a random cast, a random run of deeds and faults, then healing and the verdict.

use std::fmt;

use agents_crdt::{
    Event,
    job::{Spec, Step},
    machine::Machine,
    task::{Change, Status},
};
use agents_shared::limits::{DAY, MINUTE};
use rand::{RngExt, seq::IndexedRandom};

use crate::{Checked, FOUNDER, Garbage, Id, RELAY, Tally, Violation, World};

const MOST_NODES: usize = 8;
const YEAR: i64 = 365 * DAY as i64;

/// Something that can happen at a node, and its weight.
type Move = (u32, fn(&mut World, Id) -> Checked);

const EVERYDAY: &[Move] = &[
    (3, add_task),
    (12, edit_task),
    (5, propose),
    (2, approve),
    (1, cancel),
    (1, describe),
    (1, join),
];

/// Each seed has about half of these, so that no fault always hides behind another.
const TROUBLE: &[Move] = &[
    (4, partition),
    (2, cut_a_link),
    (4, |world, _| world.mangle_a_stream()),
    (4, crash),
    (3, restore),
    (1, clone),
    (2, lose_relay),
    (2, damage),
    (1, |world, id| world.flip_a_bit(id)),
    (1, skew_clock),
    (3, revoke),
    (2, reset),
    (1, add_approver),
    (1, invite_person),
    (2, erase),
    (2, start_or_stop_lying),
    (6, sign_garbage),
];

/// A seed that broke a promise.
pub struct Failure {
    seed: u64,
    violation: Violation,
    trace: Vec<String>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.trace.iter().try_for_each(|line| writeln!(f, "{}", line.trim_end()))?;
        write!(f, "\nseed {} failed: {}", self.seed, self.violation.0)
    }
}

/// Plays one seed.
pub fn run(seed: u64) -> Result<Tally, Failure> {
    let failure = |violation, trace| Failure { seed, violation, trace };
    let mut world = World::new(seed).map_err(|violation| failure(violation, Vec::new()))?;
    match play(&mut world) {
        Ok(()) => Ok(world.journal.tally),
        Err(violation) => Err(failure(violation, world.journal.trace)),
    }
}

fn play(world: &mut World) -> Checked {
    let mut moves = EVERYDAY.to_vec();
    moves.extend(TROUBLE.iter().filter(|_| world.rng.random()));
    // Small spaces are quicker, and most disputes need only three.
    let size = *[2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 8].choose(&mut world.rng).expect("not empty");
    for id in 1..size {
        if id <= 2 && world.rng.random_bool(0.7) {
            world.join_as_approver(FOUNDER)?;
        } else {
            world.join(FOUNDER)?;
        }
    }
    let direct_share = *[0.0, 0.15, 0.5].choose(&mut world.rng).expect("not empty");

    for _ in 0..world.rng.random_range(10..50) {
        world.now += if world.rng.random_bool(0.02) { 2 * DAY } else { MINUTE };
        let [id, caller, callee] = [(); 3].map(|()| any(world));
        let (_, happen) = moves.choose_weighted(&mut world.rng, |(weight, _)| *weight)?;
        happen(world, id)?;
        if world.rng.random_bool(0.8) {
            world.react(id)?;
        }
        let direct = world.rng.random_bool(direct_share);
        world.connect(caller, if direct { callee } else { RELAY });
        (0..world.rng.random_range(0..=8 * world.link_count())).try_for_each(|_| world.tick())?;
    }

    let disputes = [
        "owner: revoke",
        "owner: reset",
        "owner: reset to a new root",
        "disk: restore",
        "disk: damage",
    ];
    if disputes.iter().all(|kind| world.journal.tally.of(kind) == 0) && world.rng.random() {
        world.heal_and_check_without_relay()
    } else {
        world.heal_and_check()
    }
}

fn any(world: &mut World) -> Id {
    world.rng.random_range(0..world.nodes.len())
}

fn or_relay(world: &mut World, id: Id) -> Id {
    if world.rng.random_bool(0.25) { RELAY } else { id }
}

fn any_approver(world: &mut World) -> Id {
    world.any_node(|node| node.approver.is_some()).unwrap_or(FOUNDER)
}

fn any_job(world: &mut World, id: Id) -> Checked<Option<Spec>> {
    let jobs: Vec<_> = world.nodes[id].ledger.view.jobs().collect::<Result<_, _>>()?;
    Ok(jobs.choose(&mut world.rng).and_then(|(_, job)| job.spec.clone()))
}

fn add_task(world: &mut World, id: Id) -> Checked {
    world.add_task(id, "new").map(drop)
}

fn edit_task(world: &mut World, id: Id) -> Checked {
    // Edits crowd on two tasks, so that they meet.
    let tasks = world.tasks(id)?;
    let Some(task) = tasks[..tasks.len().min(2)].choose(&mut world.rng) else {
        return add_task(world, id);
    };
    let (serial, mut change) = (world.model.entries.len() as u32, Change::default());
    match world.rng.random_range(0..10) {
        0..4 => change.title = Some(format!("title {serial}")),
        4..6 => {
            change.status =
                [Status::Todo, Status::Doing, Status::Done].choose(&mut world.rng).copied()
        }
        6..8 => change.label = vec!["urgent".into()],
        8 => change.unlabel = vec!["urgent".into()],
        _ => {
            // An ideograph is a word by itself, so the diff is a plain insertion.
            let mut letters: Vec<_> = task.body.chars().collect();
            let letter = char::from_u32('一' as u32 + serial).expect("the block has thousands");
            letters.insert(world.rng.random_range(0..=letters.len()), letter);
            change.body = Some(String::from_iter(letters));
        }
    }
    // The new body must build on the latest one, or it would delete what the view has yet to show.
    world.act(id, |ledger, replica, _, _| ledger.catch_up(replica))?;
    if world.tasks(id)?.iter().any(|latest| (latest.id, &latest.body) == (task.id, &task.body)) {
        world.edit_task(id, task.id, &change)?;
    }
    Ok(())
}

fn describe(world: &mut World, id: Id) -> Checked {
    let node = &world.nodes[id];
    let serial = node.ledger.view.machine(&node.here.node).map_or(0, |known| known.serial + 1);
    let (name, incarnation) = (format!("node-{id}"), node.here.incarnation);
    let machine = Machine { serial, name, incarnation, endpoint: None, sockets: Vec::new() };
    world.write(id, &Event::Machine(machine)).map(drop)
}

fn propose(world: &mut World, target: Id) -> Checked {
    let proposer = if world.rng.random() { any_approver(world) } else { any(world) };
    let spec = world.spec(proposer, target);
    world.propose(proposer, &spec)?;
    if world.rng.random_bool(0.8) {
        world.approve(proposer, &spec)?;
    }
    Ok(())
}

fn approve(world: &mut World, _: Id) -> Checked {
    let id = any_approver(world);
    any_job(world, id)?.map_or(Ok(()), |spec| world.approve(id, &spec).map(drop))
}

fn cancel(world: &mut World, id: Id) -> Checked {
    any_job(world, id)?
        .map_or(Ok(()), |spec| world.write_step(id, spec.id(), Step::Cancelled).map(drop))
}

fn join(world: &mut World, _: Id) -> Checked {
    let inviter = any_approver(world);
    if world.nodes.len() < MOST_NODES { world.join(inviter).map(drop) } else { Ok(()) }
}

fn partition(world: &mut World, _: Id) -> Checked {
    if world.rng.random() {
        world.partition()
    } else {
        world.mend_partition()
    }
    Ok(())
}

fn cut_a_link(world: &mut World, _: Id) -> Checked {
    world.cut_a_link();
    Ok(())
}

fn crash(world: &mut World, id: Id) -> Checked {
    let busy = world.any_node(|node| node.storage.unsynced() > 0).unwrap_or(id);
    let id = or_relay(world, busy);
    let unsynced = world.storage(id).unsynced();
    let surviving = world.rng.random_range(0..=unsynced);
    world.crash(id, surviving)
}

fn restore(world: &mut World, id: Id) -> Checked {
    match world.any_node(|node| node.backup.is_some()).filter(|_| world.rng.random_bool(0.6)) {
        Some(backed_up) => world.restore(backed_up)?,
        None => world.back_up(id),
    }
    Ok(())
}

fn clone(world: &mut World, id: Id) -> Checked {
    if world.nodes.len() < MOST_NODES { world.clone_node(id).map(drop) } else { Ok(()) }
}

fn lose_relay(world: &mut World, _: Id) -> Checked {
    match world.rng.random_range(0..5) {
        0 => world.wipe_relay()?,
        1 | 2 => world.restore(RELAY)?,
        _ => world.back_up(RELAY),
    }
    Ok(())
}

fn damage(world: &mut World, id: Id) -> Checked {
    let id = or_relay(world, id);
    world.damage_anywhere(id)?;
    match world.rng.random_range(0..3) {
        0 => world.crash(id, 0),
        1 => world.scrub(id),
        _ => Ok(()),
    }
}

fn skew_clock(world: &mut World, id: Id) -> Checked {
    let error = world.rng.random_range(-30 * YEAR..30 * YEAR);
    world.nodes[id].clock_error = error;
    world.note(id, "clock: years off", error / YEAR);
    Ok(())
}

fn revoke(world: &mut World, id: Id) -> Checked {
    let by = any_approver(world);
    let victim = world.any_node(|node| node.rogue).filter(|_| world.rng.random()).unwrap_or(id);
    if victim == by && world.rng.random_bool(0.9) {
        return Ok(());
    }
    world.revoke(by, victim)?;
    match world.rng.random_range(0..8) {
        0 if world.revoke(victim, by)?.is_some() => {
            world.note(victim, "owner: mutual revocation", "")
        }
        1 if world.nodes.len() < MOST_NODES && world.nodes[victim].approver.is_some() => {
            world.note(victim, "owner: admission during a revocation", "");
            world.join(victim)?;
        }
        _ => {}
    }
    Ok(())
}

fn reset(world: &mut World, at: Id) -> Checked {
    let owner = world.nodes[at].here.owner;
    let own = (0..world.nodes.len()).filter(|&id| world.nodes[id].here.owner == owner);
    let kept: Vec<_> = own.filter(|&id| id == at || world.rng.random_bool(0.75)).collect();
    let successor = world.rng.random_bool(0.25);
    world.reset(at, &kept, successor).map(drop)
}

fn add_approver(world: &mut World, id: Id) -> Checked {
    world.add_approver(id, id).map(drop)
}

fn invite_person(world: &mut World, _: Id) -> Checked {
    let host = any_approver(world);
    if world.nodes.len() < MOST_NODES { world.invite_person(host).map(drop) } else { Ok(()) }
}

fn erase(world: &mut World, _: Id) -> Checked {
    let by = any_approver(world);
    let subject = match any_job(world, by)?.filter(|_| world.rng.random_bool(0.25)) {
        Some(spec) => Some(spec.id().0.to_vec()),
        None => world.tasks(by)?.first().map(|task| task.id.0.to_vec()),
    };
    subject.map_or(Ok(()), |subject| world.erase(by, &subject).map(drop))
}

fn start_or_stop_lying(world: &mut World, _: Id) -> Checked {
    world.network.relay_lies = world.rng.random_bool(0.7);
    Ok(())
}

fn sign_garbage(world: &mut World, id: Id) -> Checked {
    let rogue = world.any_node(|node| node.rogue).unwrap_or(id);
    let must_understand = world.rng.random_bool(0.2);
    let all = [
        Garbage::Unopenable { must_understand },
        Garbage::UnknownKind { must_understand },
        Garbage::WrongMark,
        Garbage::OddPrevious,
        Garbage::OddPrevious,
        Garbage::BadEnvelopes,
        Garbage::FalseGrant,
        Garbage::KeyFromTheFuture,
        Garbage::KeyFromTheFuture,
        Garbage::NodeKeyApproval,
        Garbage::ReplayedApproval,
        Garbage::NodeKeyStatement,
        Garbage::BackdatedStatement,
    ];
    let garbage = all[world.rng.random_range(0..all.len())];
    world.sign_garbage(rogue, garbage).map(drop)
}
