//! Clocks, gauges and the table.

use std::{
    process::{Command, Stdio},
    time::{Duration, Instant},
};

/// A figure and its unit.
#[derive(Clone, Copy)]
pub(crate) enum Figure {
    Time(Duration),
    Bytes(u64),
}

impl Figure {
    fn value(self) -> f64 {
        match self {
            Self::Time(time) => time.as_secs_f64(),
            Self::Bytes(bytes) => bytes as f64,
        }
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Time(time) => write!(f, "{time:.2?}"),
            Self::Bytes(bytes) => write!(f, "{}", bytesize::ByteSize(bytes).display().si()),
        }
    }
}

/// Prints one row. The target is the highest ratio that meets it.
pub(crate) fn report(
    work: &str,
    ours: Figure,
    (name, baseline): (&str, Figure),
    target: Option<f64>,
) {
    let ratio = ours.value() / baseline.value();
    let verdict = target
        .map(|target| format!("{target}x, {}", if ratio <= target { "met" } else { "**missed**" }));
    println!(
        "| {work} | {ours} | {baseline} ({name}) | {ratio:.2}x | {} |",
        verdict.unwrap_or_default()
    );
}

pub(crate) fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// From before the process is spawned until it has exited.
pub(crate) fn time_command(command: &mut Command) -> Duration {
    time(|| assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?}"))
}

pub(crate) fn percentile(samples: &[Duration], percent: usize) -> Figure {
    let mut sorted = samples.to_vec();
    sorted.sort();
    Figure::Time(sorted[(sorted.len() * percent).div_ceil(100) - 1])
}

/// A line of the process's status: `VmRSS` for what is resident now, `VmHWM` for the peak.
pub(crate) fn memory(pid: u32, line: &str) -> Figure {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let kib = status
        .lines()
        .find(|found| found.starts_with(line))
        .unwrap()
        .split_whitespace()
        .nth(1)
        .unwrap();
    Figure::Bytes(kib.parse::<u64>().unwrap() * 1024)
}
