//! The view and the index are deleted or garbled. Both can be made again from the log.

use std::{fs::File, os::unix::fs::FileExt, path::Path};

use agents_harness::{Machine, files_in, world};

use crate::writers::{add_tasks, assert_holds};

const VIEW: &str = "view";
const INDEX: &str = "entries.index";

#[test]
fn a_stopped_node_rebuilds_its_view_and_its_index() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let (titles, digest) = (add_tasks(&laptop, "task", 5), laptop.status()["digest"].clone());
    for damage in [delete, garble] {
        for names in [&[VIEW][..], &[INDEX], &[VIEW, INDEX]] {
            laptop.stop();
            names.iter().for_each(|name| damage(&laptop.space_dir().join(name)));
            assert_holds(&laptop, &titles);
            assert_eq!(laptop.status()["digest"], digest);
        }
    }
}

#[test]
fn a_running_node_outlasts_the_deletion_of_its_view() {
    damage_while_running(delete);
}

#[test]
fn a_running_node_outlasts_the_garbling_of_its_view() {
    damage_while_running(garble);
}

fn damage_while_running(damage: fn(&Path)) {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let mut titles = Vec::new();
    // sled reads its files only for what it has not touched since it was opened. So the damage is met
    // at once in the first round, and not before the next start in the second.
    for read_first in [false, true] {
        titles.extend(add_bulky_tasks(&laptop, titles.len()));
        laptop.stop();
        laptop.ok(&["node", "start"]);
        if read_first {
            laptop.titles();
        }
        damage(&laptop.space_dir().join(VIEW));
        if !read_first {
            assert_holds(&laptop, &titles);
        }
        titles.extend(add_tasks(&laptop, &format!("after {}", titles.len()), 1));
        assert_holds(&laptop, &titles);
        laptop.stop();
        assert_holds(&laptop, &titles);
    }
}

/// Enough for sled to spread them over several pages and files.
fn add_bulky_tasks(machine: &Machine, first: usize) -> Vec<String> {
    let titles: Vec<_> = (first..first + 24).map(|number| format!("task {number}")).collect();
    let body = "word ".repeat(2000);
    titles.iter().for_each(|title| _ = machine.ok(&["task", "add", title, "--body", &body]));
    titles
}

fn delete(path: &Path) {
    if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }.unwrap();
}

/// Writes noise over each file, in place.
fn garble(path: &Path) {
    let files = files_in(path);
    assert!(!files.is_empty(), "there is nothing at {}", path.display());
    for (path, mut content) in files {
        rand::fill(&mut content[..]);
        File::options().write(true).open(path).unwrap().write_all_at(&content, 0).unwrap();
    }
}
