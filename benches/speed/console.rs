//! Each view of the console in Chromium, among 100k tasks and messages beside itself among 100.

use std::{path::Path, process::Command, time::Duration};

use agents_harness::{Machine, World, eventually, field, world};
use serde::Deserialize;

use crate::{
    data::{add_messages, add_notes, add_varied_tasks, title},
    measure::{Figure, percentile, report},
};

/// What `ui/web/bench/paint.ts` prints for one view: milliseconds, for each console.
#[derive(Deserialize)]
struct Samples {
    view: String,
    paints: [Vec<f64>; 2],
    frames: Option<[Vec<f64>; 2]>,
}

pub(crate) fn run() {
    let world = world!();
    let machines = [100, 100_000].map(|count| filled(&world, count));
    let links = machines.each_ref().map(|it| field(&it.json(&["console", "--no-open"]), "url"));
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("ui/web/bench/paint.ts");
    let output = Command::new("node").arg(script).args(links).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    for samples in serde_json::Deserializer::from_slice(&output.stdout).into_iter() {
        let Samples { view, paints, frames } = samples.unwrap();
        let [small, large] = paints.map(|times| figure(&times, 50));
        report(&format!("Console: {view} paints, 100k"), large, ("at 100", small), Some(1.5));
        if let Some([small, large]) = frames.map(|both| both.map(|times| figure(&times, 95))) {
            report(&format!("Console: {view} scrolls, p95 frame"), large, ("at 100", small), None);
        }
    }
}

fn filled(world: &World, count: usize) -> Machine {
    let machine = world.machine(&format!("laptop-{count}"));
    machine.enable(None);
    machine.ok(&["project", "add", "kiln"]);
    ["ada", "bo"].iter().for_each(|name| _ = machine.ok(&["team", "join", "kiln", name]));
    machine.propose(&machine, None, &[], &format!("echo {}", title(0)));
    add_notes(&machine, &Vec::from_iter((0..count.min(10_000)).map(|it| (title(it), title(it)))));
    add_messages(&machine, count, &["bo"]);
    add_varied_tasks(&machine, count, "kiln");
    eventually("all are delivered", || {
        (machine.json(&["msg", "history", "--limit=1"])[0]["status"] == "delivered").then_some(())
    });
    // Activity then starts with rows like the others', and not with receipts.
    (0..50).for_each(|number| _ = machine.add_task(&title(number)));
    machine
}

fn figure(milliseconds: &[f64], percent: usize) -> Figure {
    percentile(
        &Vec::from_iter(milliseconds.iter().map(|it| Duration::from_secs_f64(it / 1e3))),
        percent,
    )
}
