//! From spawning an MCP server to its answer to `initialize`, beside the reference memory server.

use std::{path::Path, process::Command, time::Instant};

use agents_harness::{Mcp, world};

use crate::{
    data::{add_notes, prose},
    measure::{percentile, report},
};

const SAMPLES: usize = 50;
const PEER: &str =
    "benches/server-memory/node_modules/@modelcontextprotocol/server-memory/dist/index.js";

pub(crate) fn run() {
    let (node, peer) =
        (which::which("node").unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join(PEER));
    assert!(peer.exists(), "run `npm ci --ignore-scripts` in benches/server-memory");
    let start = |command: &mut Command| {
        let spawned = Instant::now();
        let _server = Mcp::start(command.stderr(std::process::Stdio::null()));
        spawned.elapsed()
    };
    for (count, size) in [(100, "100"), (100_000, "100k")] {
        let world = world!();
        let laptop = world.machine("laptop");
        laptop.enable(None);
        add_notes(&laptop, &prose(count));
        laptop.ok(&["knowledge", "search", "anything"]);
        let mut theirs = Command::new(&node);
        theirs.arg(&peer).env_clear().env("MEMORY_FILE_PATH", world.path("memory.jsonl"));
        for (args, target) in [(&["mcp"][..], Some(0.05)), (&["mcp", "--context"], None)] {
            let (ours, baseline): (Vec<_>, Vec<_>) = (0..SAMPLES)
                .map(|_| (start(&mut laptop.command(args)), start(&mut theirs)))
                .unzip();
            let work =
                format!("`agents {}` to its `initialize` reply, {size} notes", args.join(" "));
            report(
                &work,
                percentile(&ours, 50),
                ("server-memory, empty", percentile(&baseline, 50)),
                target,
            );
        }
    }
}
