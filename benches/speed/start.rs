//! From a signed approval on one machine's socket until the job's process runs on another.

use std::{
    process::Command,
    thread::sleep,
    time::{Duration, SystemTime},
};

use agents_api::{
    Client, Home,
    job::{Approval, Approve, ReadSpec},
    roster,
};
use agents_harness::{Machine, Repo, Rogue, converge, field, world};
use agents_shared::SigningKey;

use crate::{
    data::title,
    measure::{percentile, report, time_command},
};

const FILES: usize = 50;
const SAMPLES: usize = 40;
const WARM_UP: usize = 3;
/// Nobody approves sooner than this after proposing.
const READING: Duration = Duration::from_millis(200);

pub(crate) fn run() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let key = Rogue::on(&laptop).approver();
    converge(&[&laptop, &server]);
    (0..FILES).for_each(|number| repo.write(&format!("{number}.txt"), title(number).repeat(50)));

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for number in 0..WARM_UP + SAMPLES {
        // Each job has something new to unpack.
        repo.write("README.md", title(number));
        repo.commit("Go on");
        ours.push(approval_to_start(&laptop, &server, &repo, &key));
        sleep(READING);
        let (mut git, mut bwrap) = (Command::new("git"), Command::new("bwrap"));
        git.args(["clone", "--quiet", repo.path()]).arg(world.path(&format!("clone-{number}")));
        bwrap.args(["--unshare-all", "--ro-bind", "/", "/", "true"]);
        theirs.push(time_command(&mut git) + time_command(&mut bwrap));
    }
    report(
        "Approval on A to process start on B",
        percentile(&ours[WARM_UP..], 50),
        ("`git clone` and `bwrap true`", percentile(&theirs[WARM_UP..], 50)),
        Some(3.0),
    );
}

/// The job is sandboxed, and prints the time.
pub(crate) fn approval_to_start(
    laptop: &Machine,
    server: &Machine,
    repo: &Repo,
    key: &SigningKey,
) -> Duration {
    let propose = ["job", "propose", "--node", &server.name, "--repo", repo.path()];
    let name = field(&laptop.json(&[&propose[..], &["--", "date", "+%s%N"]].concat()), "id");
    let (id, mut client) =
        (name.parse().unwrap(), Client::connect(&Home::at(laptop.home.clone())).unwrap());
    let spec = client.call(&ReadSpec { id }).unwrap();
    let context = client.call(&roster::Read {}).unwrap().context;
    let approval = Approval::sign(key, &spec, context, agents_log::now());
    sleep(READING);

    let approved = SystemTime::now();
    client.call(&Approve { id, approval }).unwrap();
    // Starting a command to wait would take a core from the job.
    sleep(READING);
    laptop.ok(&["job", "wait", &name]);
    let started = Duration::from_nanos(laptop.ok(&["job", "logs", &name]).trim().parse().unwrap());
    (SystemTime::UNIX_EPOCH + started).duration_since(approved).unwrap()
}
