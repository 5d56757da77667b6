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
    message::Send,
    task::{Add, Change},
    team::Who,
};
use agents_harness::{Running, World, converge, eventually, world};

use crate::{
    data::{add_messages, title},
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

    let connect = || {
        let mut client = Client::connect(&Home::at(laptop.home.clone())).unwrap();
        // In this repository the first task would bring a project along.
        client.origin.dir = None;
        client
    };
    let mut race = |work: &str, mut watcher: Running, write: &mut dyn FnMut(String)| {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for title in (0..WARM_UP + SAMPLES).map(title) {
            ours.push(time(|| {
                write(title.clone());
                assert!(watcher.line().contains(&title));
            }));
            sleep(PAUSE);
            theirs.push(time(|| {
                writeln!(their_writer.0.stdin.as_mut().unwrap(), "{title}").unwrap();
                their_watcher.line();
            }));
            sleep(2 * PAUSE);
        }
        let (ours, theirs) = (&ours[WARM_UP..], percentile(&theirs[WARM_UP..], 50));
        report(
            &format!("{work}, p50"),
            percentile(ours, 50),
            ("automerge-repo", theirs),
            Some(0.5),
        );
        report("The same, p99", percentile(ours, 99), ("automerge-repo's p50", theirs), Some(2.0));
    };

    let (mut writer, mut watcher) =
        (connect(), server.spawn(&["log", "show", "--follow", "--json"]));
    watcher.line();
    race("A task on A to a watcher on B", watcher, &mut |title| {
        writer.call(&Add(Change { title: Some(title), ..Change::default() })).unwrap();
    });

    for (machine, name) in [(&laptop, "ada"), (&server, "bo"), (&server, "cy")] {
        machine.ok(&["team", "join", "kiln", name]);
    }
    converge(&[&server, &laptop]);
    add_messages(&laptop, 100_000, &["cy"]);
    converge(&[&laptop, &server]);
    eventually("all are delivered", || {
        (laptop.json(&["msg", "history", "--limit=1"])[0]["status"] == "delivered").then_some(())
    });
    let (mut writer, watcher) = (connect(), server.spawn(&["msg", "watch", "--as=bo", "--json"]));
    race("A message on A to `msg watch` on B, among 100k", watcher, &mut |body| {
        let who = Who { team: Some("kiln".into()), name: Some("ada".into()) };
        writer.call(&Send { who, to: vec!["bo".into()], body, ..Send::default() }).unwrap();
    });
}
