//! `agents mcp`, as its clients use it.

mod bounds;
mod gateway;
mod protocol;
mod reference;
mod skills;
mod together;
mod tools;

use agents_harness::{Machine, World};
use serde_json::Value;

fn laptop(world: &World) -> Machine {
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop
}

/// One text field of each row.
#[track_caller]
fn column<'a>(rows: &'a Value, name: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap()).collect()
}
