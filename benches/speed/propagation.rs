//! From a write on one machine to a watcher on another, through the relay, and the memory of the
//! processes that do it, beside automerge-repo.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    thread::sleep,
    time::Duration,
};

use agents_api::{
    Client, Home,
    task::{Add, Change},
};
use agents_harness::{World, converge, world};

use crate::{
    data::title,
    measure::{memory, percentile, report, time},
};

const SAMPLES: usize = 400;
const WARM_UP: usize = 20;
/// Three of these pass between two of its writes, which is longer than automerge-repo throttles for.
const PAUSE: Duration = Duration::from_millis(60);
const SETTLE: Duration = Duration::from_secs(3);

struct Peer(Child, BufReader<ChildStdout>);

impl Peer {
    /// Starts one of `peer.js`'s roles, and returns its first line too.
    fn start(world: &World, role: &str, args: &[&str]) -> (Self, String) {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/automerge-repo/peer.js");
        let mut node = Command::new("node");
        let mut child = node
            .arg(script)
            .arg(role)
            .arg(world.path(role))
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap());
        let mut peer = Self(child, lines);
        let first = peer.line();
        (peer, first)
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert!(self.1.read_line(&mut line).unwrap() > 0, "run `npm ci` in benches/automerge-repo");
        line.trim().to_owned()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(crate) fn run() {
    let world = world!();
    let (relay, laptop, server) = world.pair();
    converge(&[&laptop, &server]);
    let (their_server, port) = Peer::start(&world, "server", &[]);
    let (mut their_writer, url) = Peer::start(&world, "writer", &[&port]);
    sleep(SETTLE);
    let (mut their_watcher, _) = Peer::start(&world, "watcher", &[&port, &url]);
    sleep(SETTLE);
    let resident = |pid| memory(pid, "VmRSS");
    report(
        "Idle daemon",
        resident(server.pid()),
        ("automerge-repo client", resident(their_watcher.0.id())),
        Some(0.5),
    );
    report(
        "Idle relay",
        resident(relay.pid()),
        ("automerge-repo server", resident(their_server.0.id())),
        Some(0.33),
    );

    let mut writer = Client::connect(&Home::at(laptop.home.clone())).unwrap();
    let mut watcher = server.spawn(&["log", "show", "--follow", "--json"]);
    watcher.line();
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for title in (0..WARM_UP + SAMPLES).map(title) {
        ours.push(time(|| {
            writer.call(&Add(Change { title: Some(title.clone()), ..Change::default() })).unwrap();
            assert!(watcher.line().contains(&title));
        }));
        sleep(PAUSE);
        theirs.push(time(|| {
            writeln!(their_writer.0.stdin.as_mut().unwrap(), "{title}").unwrap();
            their_watcher.line();
        }));
        sleep(2 * PAUSE);
    }
    let (ours, theirs) = (&ours[WARM_UP..], &theirs[WARM_UP..]);
    report(
        "Write on A to watcher on B, p50",
        percentile(ours, 50),
        ("automerge-repo", percentile(theirs, 50)),
        Some(0.5),
    );
    report(
        "The same, p99",
        percentile(ours, 99),
        ("automerge-repo's p50", percentile(theirs, 50)),
        Some(2.0),
    );
    report("The same, p99", percentile(ours, 99), ("our own p50", percentile(ours, 50)), None);
}
