//! Claims, and what two machines do to tasks while they are apart.

use agents_harness::{Machine, converge, eventually, field, world};
use serde_json::json;

use crate::task_flow::{add, each, lone, titles};

/// Lets both do their `work` unseen by the other, and then brings them together.
fn apart(machines: [&Machine; 2], work: impl Fn(&Machine)) {
    converge(&machines);
    machines.iter().for_each(|machine| _ = machine.ok(&["sync", "pause"]));
    machines.into_iter().for_each(work);
    machines.iter().for_each(|machine| _ = machine.ok(&["sync", "resume"]));
    converge(&machines);
}

#[test]
fn racing_claims_on_one_machine_have_one_winner() {
    let world = world!();
    let laptop = lone(&world);
    for _ in 0..5 {
        let id = laptop.add_task("Contested");
        let claim =
            |name: &String| laptop.run(&["task", "claim", &id, "--as", name]).status.success();
        let names: Vec<_> = (0..8).map(|number| format!("agent-{number}")).collect();
        let winners: Vec<_> = std::thread::scope(|scope| {
            let racers: Vec<_> = names
                .iter()
                .map(|name| scope.spawn(|| claim(name).then(|| name.clone())))
                .collect();
            racers.into_iter().filter_map(|racer| racer.join().unwrap()).collect()
        });
        assert_eq!(winners, [field(&laptop.json(&["task", "show", &id])["claim"], "by")]);
    }
    assert_eq!(titles(&laptop, &["ready"]), [""; 0]);
}

#[test]
fn a_claim_is_renewed_released_or_runs_out() {
    let world = world!();
    let laptop = lone(&world);
    let id = laptop.add_task("Work");
    assert_eq!(laptop.json(&["task", "claim", &id, "--as", "first"])["status"], "doing");
    laptop.fails(&["task", "release", &id, "--as", "second"], "claimed by first on laptop");
    assert_eq!(laptop.json(&["task", "release", &id, "--as", "first"])["status"], "todo");

    laptop.ok(&["task", "claim", &id, "--as", "second"]);
    laptop.ok(&["task", "claim", &id, "--as", "second", "--for", "0.2"]);
    eventually("the claim runs out", || (titles(&laptop, &["ready"]) == ["Work"]).then_some(()));
    let task = laptop.json(&["task", "claim", &id, "--as", "third"]);
    assert_eq!((&task["claim"]["by"], &task["lost_claims"]), (&json!("third"), &json!([])));
    laptop.ok(&["task", "done", &id]);
    laptop.fails(&["task", "claim", &id, "--as", "third"], "the task is done");

    // Neither an old claim nor a released one says anything about who is at it now.
    assert_eq!(laptop.json(&["task", "edit", &id, "--status", "todo"])["claim"], json!(null));
    laptop.ok(&["task", "claim", &id, "--as", "fourth"]);
    laptop.ok(&["task", "release", &id, "--force"]);
    laptop.ok(&["task", "edit", &id, "--status", "doing"]);
    assert_eq!(titles(&laptop, &["ready"]), [""; 0]);
}

#[test]
fn across_a_partition_one_claim_wins_and_the_loser_is_told() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let id = laptop.add_task("Contested");
    apart([&laptop, &server], |machine| _ = machine.ok(&["task", "claim", &id, "--as", "agent"]));

    let task = laptop.json(&["task", "show", &id]);
    assert_eq!(task, server.json(&["task", "show", &id]));
    let (winner, loser) =
        if task["claim"]["machine"] == "laptop" { (&laptop, &server) } else { (&server, &laptop) };
    assert_eq!(each(&task["lost_claims"], "machine"), [loser.name.as_str()]);
    assert_eq!(task["conflicts"], json!([]));

    // The winner's renewal must not hide the loss from a machine that has yet to look.
    winner.ok(&["task", "claim", &id, "--as", "agent"]);
    converge(&[winner, loser]);
    let warnings = |machine: &Machine, command: &[&str]| {
        String::from_utf8(machine.run(command).stderr).unwrap()
    };
    let told = format!("agent lost the claim on task {} to agent on {}", &id[..8], winner.name);
    assert!(
        warnings(loser, &["sync"]).contains(&told)
            && warnings(loser, &["task", "ready"]).contains(&told)
    );
    assert_eq!(warnings(winner, &["sync"]), "");
    loser.fails(
        &["task", "claim", &id, "--as", "agent"],
        &format!("claimed by agent on {}", winner.name),
    );

    // Nor does the lost claim take over when the winner lets go.
    winner.ok(&["task", "release", &id, "--as", "agent"]);
    converge(&[winner, loser]);
    assert_eq!(titles(loser, &["ready"]), ["Contested"]);
    loser.ok(&["task", "release", &id, "--as", "agent"]);
    assert_eq!(warnings(loser, &["sync"]), "");
}

#[test]
fn the_same_work_done_on_both_machines_counts_once_and_their_notes_both_stay() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let options = [
        "--due",
        "2031-05-02",
        "--repeat",
        "weekdays",
        "--body",
        "Water them.",
        "--step",
        "Ferns",
        "--step",
        "Moss",
    ];
    let id = add(&laptop, "Plants", &options);
    apart([&laptop, &server], |machine| {
        machine.ok(&["task", "step", &id, "--check", "1"]);
        machine.ok(&["task", "done", &id, "--note", "Watered"]);
    });

    let done = server.json(&["task", "show", &id]);
    assert_eq!(
        (&done["steps"][0]["done"], &done["steps"][1]["done"]),
        (&json!(true), &json!(false))
    );
    assert_eq!(each(&done["log"], "text"), ["Watered", "Watered"]);
    let open = laptop.json(&["task", "list"]);
    assert_eq!(
        (each(&open, "due"), each(&open, "body")),
        (vec!["2031-05-05".into()], vec!["Water them.".into()])
    );
    assert_eq!(each(&open[0]["steps"], "text"), ["Ferns", "Moss"]);
    assert_eq!(laptop.json(&["conflicts"]), json!([]));
}

#[test]
fn a_cycle_is_shown_and_hides_no_task() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let (egg, hen) = (laptop.add_task("Egg"), laptop.add_task("Hen"));
    add(&laptop, "Omelette", &["--blocked-by", &egg]);
    apart([&laptop, &server], |machine| {
        let (one, other) = if machine.name == "laptop" { (&egg, &hen) } else { (&hen, &egg) };
        machine.ok(&["task", "edit", one, "--blocked-by", other, "--parent", other]);
    });

    for machine in [&laptop, &server] {
        assert_eq!(titles(machine, &["list"]), ["Egg", "Hen", "Omelette"]);
        assert_eq!(titles(machine, &["ready"]), ["Egg", "Hen"]);
        assert_eq!(
            machine.json(&["task", "show", &hen])["cycles"],
            json!(["blocked_by", "parent"])
        );
        assert_eq!(each(&machine.json(&["conflicts"]), "field"), ["blocked_by", "parent"]);
    }
    assert!(laptop.ok(&["task", "list"]).contains("cycle"));
    server.ok(&["task", "edit", &hen, "--unblock", &egg, "--parent", "none"]);
    assert_eq!(
        (titles(&server, &["ready"]), server.json(&["conflicts"])),
        (vec!["Hen".into()], json!([]))
    );
}

#[test]
fn colliding_refs_stay_distinct() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    apart([&laptop, &server], |machine| _ = add(machine, &machine.name, &["--ref", "BUG-1"]));

    let tasks = laptop.json(&["task", "list"]);
    let refs = each(&tasks, "ref");
    assert!(refs[0] != refs[1] && tasks == server.json(&["task", "list"]), "{tasks}");
    for (name, title) in refs.iter().zip(each(&tasks, "title")) {
        assert_eq!(server.json(&["task", "show", name])["title"], title);
    }
    laptop.fails(&["task", "done", "BUG-1"], "more than one task");
    assert_eq!(each(&laptop.json(&["conflicts"]), "problem"), ["duplicate"]);
    laptop.ok(&["task", "edit", &refs[1], "--ref", "BUG-2"]);
    assert_eq!(each(&laptop.json(&["task", "list"]), "ref"), ["BUG-1", "BUG-2"]);
}

#[test]
fn conflicts_lists_concurrent_values_and_settles_them() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let id = laptop.add_task("Plan");
    apart([&laptop, &server], |machine| {
        machine.ok(&["task", "edit", &id, "--owner", &machine.name, "--stage", &machine.name]);
    });

    let conflicts = server.json(&["conflicts"]);
    assert_eq!(each(&conflicts, "field"), ["owner", "stage"]);
    server.fails(&["conflicts", "settle", &id, "--keep", "2"], "name the field");
    server.fails(&["conflicts", "settle", &id, "owner", "--keep", "3"], "only 2 values");
    server.ok(&["conflicts", "settle", &id[..6], "owner", "--keep", "2"]);
    server.ok(&["conflicts", "settle", &id[..6], "--keep", "1"]);
    converge(&[&server, &laptop]);
    let task = laptop.json(&["task", "show", &id]);
    assert_eq!(
        (&task["owner"], &task["stage"]),
        (&conflicts[0]["values"][1], &conflicts[1]["values"][0])
    );
    assert_eq!(laptop.json(&["conflicts"]), json!([]));
}

#[test]
fn a_claim_that_was_released_unseen_does_not_beat_one_that_stands() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let id = laptop.add_task("Contested");
    apart([&laptop, &server], |machine| {
        let steps: &[_] = if machine.name == "laptop" {
            &["claim", "release", "claim", "release"]
        } else {
            &["claim"]
        };
        steps.iter().for_each(|step| _ = machine.ok(&["task", step, &id, "--as", "agent"]));
    });
    let task = laptop.json(&["task", "show", &id]);
    assert_eq!((&task["claim"]["machine"], &task["lost_claims"]), (&json!("server"), &json!([])));
}

#[test]
fn a_word_that_both_machines_replaced_is_a_conflict() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let id = add(&laptop, "Limits", &["--body", "The timeout is 30 seconds.\n"]);
    apart([&laptop, &server], |machine| {
        let seconds = if machine.name == "laptop" { "45" } else { "60" };
        machine.ok(&[
            "task",
            "edit",
            &id,
            "--find",
            "30",
            "--replace",
            seconds,
            "--append",
            &machine.name,
        ]);
    });

    let conflicts = laptop.json(&["conflicts"]);
    assert_eq!(each(&conflicts, "field"), ["body"]);
    laptop.ok(&["conflicts", "settle", &id, "--keep", "2"]);
    converge(&[&laptop, &server]);
    let (task, kept) =
        (server.json(&["task", "show", &id]), conflicts[0]["values"][1].as_str().unwrap());
    let mut lines: Vec<_> = task["body"].as_str().unwrap().lines().collect();
    lines.sort();
    assert_eq!(lines, [&format!("The timeout is {kept} seconds."), "laptop", "server"]);
    assert_eq!(task["conflicts"], json!([]));
}
