//! A repository of one gigabyte on its way through the relay, the memory that this takes, and a second
//! job on it.

use std::io::Write;

use agents_harness::{Rogue, converge, world};
use rand::Rng;

use crate::{
    measure::{Figure, memory, report, time},
    start::approval_to_start,
};

const MEGABYTES: usize = 1000;

pub(crate) fn run() {
    let world = world!();
    let ((relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let key = Rogue::on(&laptop).approver();
    converge(&[&laptop, &server]);
    let (mut file, mut noise) =
        (std::fs::File::create(world.path("project/large")).unwrap(), vec![0; 1_000_000]);
    for _ in 0..MEGABYTES {
        rand::rng().fill_bytes(&mut noise);
        file.write_all(&noise).unwrap();
    }
    repo.git(&["-c", "core.compression=0", "add", "large"]);
    repo.commit("Add a large file");

    let clone = time(|| _ = repo.git(&["clone", "--no-local", ".", "../clone"]));
    let ours = time(|| {
        let job =
            laptop.propose(&server, Some(&repo), &["--no-sandbox", "--approve"], "wc -c <large");
        laptop.ok(&["job", "wait", &job]);
        assert_eq!(laptop.ok(&["job", "logs", &job]).trim(), (MEGABYTES * noise.len()).to_string());
    });
    report(
        "A job with a 1 GB repository, from proposal to done",
        Figure::Time(ours),
        ("`git clone --no-local`", Figure::Time(clone)),
        None,
    );
    for (name, pid) in [
        ("sending daemon", laptop.pid()),
        ("relay", relay.pid()),
        ("receiving daemon", server.pid()),
    ] {
        report(
            &format!("Peak memory of the {name}"),
            memory(pid, "VmHWM"),
            ("the repository", Figure::Bytes(1_000_000_000)),
            None,
        );
    }

    repo.write("README.md", "One more line.\n");
    repo.commit("Go on");
    let before = relay.stored();
    let second = approval_to_start(&laptop, &server, &repo, &key);
    let local = time(|| _ = repo.git(&["clone", ".", "../local"]));
    report(
        "A second job on it, from approval to process start",
        Figure::Time(second),
        ("local `git clone`", Figure::Time(local)),
        None,
    );
    report(
        "What the second job adds to the relay",
        Figure::Bytes(relay.stored() - before),
        ("the first", Figure::Bytes(before)),
        None,
    );
}
