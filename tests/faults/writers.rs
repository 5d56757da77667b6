//! Writes that go on while something breaks, and the check that none of them was lost.

use std::{
    collections::BTreeSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use agents_harness::{Machine, eventually};

/// Adds tasks from several threads, and remembers those that were acknowledged.
#[derive(Default)]
pub(crate) struct Writers {
    acknowledged: Mutex<Vec<String>>,
    attempts: AtomicUsize,
    done: AtomicBool,
}

impl Writers {
    /// Runs `fault` while one thread for each of `machines` writes. A machine may be listed twice.
    pub(crate) fn during<T>(&self, machines: &[&Machine], fault: impl FnOnce() -> T) -> T {
        self.done.store(false, SeqCst);
        std::thread::scope(|scope| {
            for machine in machines {
                scope.spawn(|| {
                    while !self.done.load(SeqCst) {
                        self.write(machine);
                    }
                });
            }
            let _even_on_panic = Finish(&self.done);
            fault()
        })
    }

    /// Tries one write, and says whether it was acknowledged.
    pub(crate) fn write(&self, machine: &Machine) -> bool {
        let title = format!("task {}", self.attempts.fetch_add(1, SeqCst));
        let body =
            "Some words to make it span more of the disk. ".repeat(rand::random_range(1..40));
        let acknowledged = machine.run(&["task", "add", &title, "--body", &body]).status.success();
        if acknowledged {
            self.acknowledged.lock().unwrap().push(title);
        }
        acknowledged
    }

    /// Waits until another write is acknowledged, and then for a random moment.
    pub(crate) fn until_mid_stream(&self) {
        let before = self.acknowledged().len();
        eventually("a write is acknowledged", || {
            (self.acknowledged().len() > before).then_some(())
        });
        random_moment(Duration::from_millis(30));
    }

    pub(crate) fn acknowledged(&self) -> Vec<String> {
        self.acknowledged.lock().unwrap().clone()
    }

    /// The writes that were tried and not acknowledged.
    pub(crate) fn failures(&self) -> usize {
        self.attempts.load(SeqCst) - self.acknowledged().len()
    }
}

struct Finish<'a>(&'a AtomicBool);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

pub(crate) fn random_moment(longest: Duration) {
    std::thread::sleep(longest.mul_f64(rand::random()));
}

/// Adds `count` tasks one after the other, and returns their titles.
pub(crate) fn add_tasks(machine: &Machine, prefix: &str, count: usize) -> Vec<String> {
    let titles: Vec<_> = (0..count).map(|number| format!("{prefix} {number:02}")).collect();
    titles.iter().for_each(|title| _ = machine.add_task(title));
    titles
}

/// Checks that `machine` shows each of `titles`, shows nothing twice, and has a sound log.
#[track_caller]
pub(crate) fn assert_holds(machine: &Machine, titles: &[String]) {
    let shown = machine.titles();
    let distinct: BTreeSet<_> = shown.iter().collect();
    let lost: Vec<_> = titles.iter().filter(|title| !distinct.contains(title)).collect();
    assert!(lost.is_empty(), "{} lost {lost:?}", machine.name);
    assert_eq!(shown.len(), distinct.len(), "{} shows a task twice", machine.name);
    machine.ok(&["log", "verify"]);
}
