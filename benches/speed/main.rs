//! Measures the real programs beside their baselines, in one run, and prints the ratios.
//!
//! `cargo bench --bench speed -- [ROW]...`, with rows from [`ROWS`]. `docs/speed.md` has the method.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot go on should fail where it stands")]

mod blob;
mod commands;
mod console;
mod data;
mod hook;
mod mcp;
mod measure;
mod messages;
mod propagation;
mod scale;
mod search;
mod start;

const ROWS: &[(&str, fn())] = &[
    ("commands", commands::run),
    ("search", search::run),
    ("mcp", mcp::run),
    ("messages", messages::run),
    ("hook", hook::run),
    ("console", console::run),
    ("propagation", propagation::run),
    ("edits", || scale::run(&[10_000, 100_000], 0.7)),
    ("million", || scale::run(&[10_000, 100_000, 1_000_000], 0.0)),
    ("start", start::run),
    ("blob", blob::run),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for name in &wanted {
        assert!(ROWS.iter().any(|(row, _)| row == name), "there is no row `{name}`");
    }
    println!("| Work | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|");
    for (name, run) in ROWS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            run();
        }
    }
}
