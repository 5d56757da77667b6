//! How this machine is placed to run jobs. It is worked out when another machine asks, so it is never
//! stale and costs an idle node nothing.

use std::{os::unix::fs::MetadataExt, time::Duration};

use agents_api::node::Presence;
use agents_runner::sandbox;

use crate::{config::Config, node::Node, providers};

/// How long after the last keystroke the owner still counts as being there.
const ATTENTION: Duration = Duration::from_secs(5 * 60);

pub(crate) fn here(node: &Node) -> Presence {
    let (config, (running, queued)) = (Config::load(&node.home).ok(), node.board.load());
    Presence {
        load: load().unwrap_or_default(),
        // A machine whose configuration cannot be read refuses every job.
        slots: config.as_ref().map_or(0, |config| config.jobs.slots.get()),
        running,
        queued,
        attended: is_attended(),
        sandbox_problem: sandbox::probe().err().map(|why| why.to_string()),
        providers: providers::survey(node, &config.unwrap_or_default()),
    }
}

fn load() -> Option<f32> {
    let average: f32 =
        std::fs::read_to_string("/proc/loadavg").ok()?.split(' ').next()?.parse().ok()?;
    Some(average / std::thread::available_parallelism().ok()?.get() as f32)
}

/// As `w` does, this takes a terminal's time of last reading for its last keystroke.
fn is_attended() -> bool {
    let owner = rustix::process::geteuid().as_raw();
    let terminals = std::fs::read_dir("/dev/pts").into_iter().flatten().flatten();
    let mut terminals =
        terminals.filter(|file| file.file_name() != "ptmx").filter_map(|file| file.metadata().ok());
    terminals.any(|terminal| {
        let idle = terminal.accessed().ok().and_then(|at| at.elapsed().ok());
        terminal.uid() == owner && idle.is_some_and(|idle| idle < ATTENTION)
    })
}
