//! The machines that the stories start with, and words for what they do.

use agents_crdt::{Unusable, job::Spec};
use agents_shared::{EntryId, RecordId};
use agents_simulation::{Checked, FOUNDER, Id, RELAY, World};

/// Holds an approver key.
pub(crate) const LAPTOP: Id = FOUNDER;
/// Holds another.
pub(crate) const DESKTOP: Id = 1;
/// Holds none.
pub(crate) const SERVER: Id = 2;

/// One person's three machines and a relay, all level and not connected.
pub(crate) fn household() -> Checked<World> {
    let mut world = World::new(0)?;
    world.join_as_approver(LAPTOP)?;
    world.join(LAPTOP)?;
    level(&mut world, &[LAPTOP, DESKTOP, SERVER])?;
    Ok(world)
}

/// These nodes take turns at the relay until each has what the others have.
pub(crate) fn level(world: &mut World, nodes: &[Id]) -> Checked {
    [nodes; 3].concat().into_iter().try_for_each(|id| world.sync(id, RELAY))
}

/// Adds a task, and returns it with its entry.
pub(crate) fn add(world: &mut World, id: Id, title: &str) -> Checked<(RecordId, EntryId)> {
    let task = world.add_task(id, title)?.expect("the node can write");
    let graph = world.replica(id).graph();
    let entry = graph.id(graph.end() - 1);
    world.react(id)?;
    Ok((task, entry))
}

/// A job for `target` that the laptop has proposed and approved.
pub(crate) fn approved_job(world: &mut World, target: Id) -> Checked<Spec> {
    let spec = world.spec(LAPTOP, target);
    world.propose(LAPTOP, &spec)?;
    world.approve(LAPTOP, &spec)?;
    Ok(spec)
}

/// In alphabetical order.
pub(crate) fn titles(world: &World, id: Id) -> Checked<Vec<String>> {
    let mut titles: Vec<_> = world.tasks(id)?.into_iter().map(|task| task.title).collect();
    titles.sort();
    Ok(titles)
}

pub(crate) fn set_aside(world: &World, id: Id) -> Vec<Unusable> {
    world.nodes[id].ledger.view.set_aside().values().copied().collect()
}

/// Hands a node another's whole log, whatever counts and whoever may read, as a dishonest relay could.
pub(crate) fn leak(world: &mut World, from: Id, to: Id) -> Checked {
    let source = world.replica(from);
    let entries = (0..source.graph().end()).map(|at| source.read_bytes(at));
    for entry in agents_log::Verified::all(entries.collect::<Result<_, _>>()?)? {
        world.act(to, |_, replica, _, _| Ok(replica.insert(entry)?))?;
    }
    world.react(to)
}
