use std::os::unix::fs::symlink;

use agents_harness::world;

#[test]
fn the_demo_runs_without_bubblewrap_says_so_and_leaves_nothing() {
    let world = world!();
    let mut machine = world.machine("newcomer");
    let (tools, scratch) = (world.path("tools"), world.path("scratch"));
    [&tools, &scratch].iter().for_each(|dir| std::fs::create_dir(dir).unwrap());
    for tool in ["git", "rm", "sh", "tee"] {
        symlink(which::which(tool).unwrap(), tools.join(tool)).unwrap();
    }
    machine.env.extend(
        [("PATH", &tools), ("TMPDIR", &scratch)]
            .map(|(name, dir)| (name.into(), dir.display().to_string())),
    );

    let story = machine.ok(&["demo"]);
    for line in [
        "1. Reproduce it under load\n2. Fix it\n3. Add a test",
        "Conflict",
        "is not installed",
        "WAIVED",
        "Fetched agents/",
    ] {
        assert!(story.contains(line), "no `{line}` in {story}");
    }
    assert_eq!(std::fs::read_dir(&scratch).unwrap().count(), 0);
    assert!(!machine.home.exists());
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_demo_uses_the_sandbox_where_there_is_one() {
    let world = world!();
    let outcome = world.machine("newcomer").json(&["demo"]);
    assert_eq!((&outcome["sandboxed"], &outcome["job"]["status"]), (&true.into(), &"done".into()));
}
