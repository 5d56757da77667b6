//! Records to measure with, written straight to a machine's log through the code that its daemon uses.

use agents_crdt::{
    Desk, Error, Ledger, Target, knowledge,
    message::{Outgoing, Progress},
    project,
    task::{Change, Priority, Status},
    view::{MemoryStore, View},
};
use agents_harness::{Machine, Rogue};
use agents_log::{Writer, now};
use agents_shared::RecordId;
use rand::{
    RngExt, SeedableRng,
    distr::{Distribution, weighted::WeightedIndex},
    rngs::StdRng,
    seq::IndexedRandom,
};

/// Different words in all notes.
const VOCABULARY: usize = 20_000;
/// Bytes in a note.
const NOTE: usize = 1000;

/// Has a machine's log until it is dropped.
struct Scribe(Ledger, Rogue);

impl Scribe {
    fn on(machine: &Machine) -> Self {
        let (rogue, view) =
            (Rogue::on(machine), View::open(MemoryStore::default(), false).unwrap());
        Self(Ledger { writer: Writer::new(rogue.identity.clone()), view }, rogue)
    }

    fn write(
        &mut self,
        command: impl FnOnce(&mut Desk<'_>) -> Result<RecordId, Error>,
    ) -> RecordId {
        self.0.perform(&mut self.1.space.replica(), &mut rand::rng(), now(), None, command).unwrap()
    }
}

pub(crate) fn title(number: usize) -> String {
    format!("Find out why build {} fails on the second run", number * 7919 % 1_000_003)
}

/// Small events. A share of them, `edits`, each change one of the latest 5,000 tasks, and the others
/// add one. One new task in a hundred has a label.
pub(crate) fn add_tasks(machine: &Machine, count: usize, edits: f64) {
    let (mut scribe, mut rng, mut ids) =
        (Scribe::on(machine), StdRng::seed_from_u64(1), Vec::new());
    for number in 0..count {
        if !ids.is_empty() && rng.random_bool(edits) {
            let id = ids[rng.random_range(ids.len().saturating_sub(5000)..ids.len())];
            let change = Change {
                status: Some(Status::Doing),
                body: Some(title(number)),
                ..Change::default()
            };
            scribe.write(|desk| desk.edit_task(&Target::new(id), &change));
        } else {
            let label = Vec::from_iter((number % 100 == 0).then(|| "rare".to_owned()));
            let task = Change { title: Some(title(number)), label, ..Change::default() };
            ids.push(scribe.write(|desk| desk.add_task(&task)));
        }
    }
}

/// Tasks as a team has them: six in ten are closed, one in four waits for a recent one, and they are
/// spread over ten projects (`existing` is one), five owners, eight common labels and one `rare`.
pub(crate) fn add_varied_tasks(machine: &Machine, count: usize, existing: &str) {
    use {Priority::*, Status::*};
    let (mut scribe, rng) = (Scribe::on(machine), &mut StdRng::seed_from_u64(1));
    let (mut projects, mut ids) = (vec![existing.to_owned()], Vec::<String>::new());
    for name in (1..10).map(|number| format!("project-{number}")) {
        let project = project::Change { name: Some(name.clone()), ..Default::default() };
        scribe.write(|desk| desk.add_project(&project));
        projects.push(name);
    }
    for number in 0..count {
        let mut label = vec![format!("area-{}", rng.random_range(0..8))];
        label.extend(rng.random_bool(0.01).then(|| "rare".into()));
        let blocker =
            ids[ids.len().saturating_sub(50)..].choose(rng).filter(|_| rng.random_bool(0.25));
        let task = Change {
            title: Some(title(number)),
            body: Some(title(number + 1).repeat(rng.random_range(0..8))),
            status: [Todo, Todo, Todo, Doing, Done, Done, Done, Done, Done, Dropped]
                .choose(rng)
                .copied(),
            priority: [Critical, High, High, Normal, Normal, Normal, Normal, Low]
                .choose(rng)
                .copied(),
            owner: Some(format!("owner-{}", rng.random_range(0..5))),
            due: rng.random_bool(0.3).then(|| format!("in {} days", rng.random_range(1..90))),
            project: projects.choose(rng).cloned(),
            blocked_by: Vec::from_iter(blocker.cloned()),
            label,
            ..Change::default()
        };
        ids.push(scribe.write(|desk| desk.add_task(&task)).to_string());
    }
}

/// Titles and bodies of made-up words, whose frequencies fall with their rank as those of real ones do.
pub(crate) fn prose(count: usize) -> Vec<(String, String)> {
    let ranks = WeightedIndex::new((1..=VOCABULARY).map(|rank| 1.0 / rank as f64)).unwrap();
    let mut rng = StdRng::seed_from_u64(1);
    let mut text = |length| {
        let mut text = String::new();
        while text.len() < length {
            text += &(word(ranks.sample(&mut rng)) + " ");
        }
        text
    };
    (0..count).map(|_| (text(30), text(NOTE))).collect()
}

/// Three syllables, so that no word is the start of another.
pub(crate) fn word(rank: usize) -> String {
    let syllable =
        |digit: usize| [b"bdfgklmnprtv"[digit % 12], b"aiou"[digit / 12 % 4]].map(char::from);
    [rank, rank / 48, rank / (48 * 48)].into_iter().flat_map(syllable).collect()
}

/// One note in fifty is about some files, and the first five are always recalled.
pub(crate) fn add_notes(machine: &Machine, notes: &[(String, String)]) {
    let mut scribe = Scribe::on(machine);
    for (number, (title, body)) in notes.iter().enumerate() {
        let note = knowledge::Change {
            title: Some(title.clone()),
            body: Some(body.clone()),
            recall: (number < 5).then_some(knowledge::Recall::Always),
            paths: Vec::from_iter(
                (number % 50 == 0).then(|| format!("src/part-{}/**", number % 1000)),
            ),
            ..Default::default()
        };
        scribe.write(|desk| desk.add_note(&note));
    }
}

/// Messages from `ada` to each of `readers` in turn, in the team `kiln`, of which all are members.
/// All but the last fifth have been read.
pub(crate) fn add_messages(machine: &Machine, count: usize, readers: &[&str]) {
    let mut scribe = Scribe::on(machine);
    for (number, reader) in (0..count).zip(readers.iter().cycle()) {
        scribe.write(|desk| {
            let (team, to, body) = (desk.team("kiln")?, [(*reader).to_owned()], title(number));
            let (from, reader) = (team.member("ada")?, team.member(reader)?.id);
            let id = desk.send(&Outgoing {
                team: &team,
                from,
                to: &to,
                body: &body,
                reply_to: None,
                links: &[],
                hops: 0,
            })?;
            if number < count * 4 / 5 {
                desk.acknowledge(reader, Progress::Read, &[id]);
            }
            Ok(id)
        });
    }
}
