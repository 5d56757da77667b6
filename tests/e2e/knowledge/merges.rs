//! Notes that were changed on two machines while they were apart.

use agents_harness::{Machine, converge, field, world};
use serde_json::json;

use super::{add, has, list, show};

/// Runs `work` while `server` hears nothing from `laptop`, and then lets them meet.
pub(super) fn apart<T>(laptop: &Machine, server: &Machine, work: impl FnOnce() -> T) -> T {
    converge(&[laptop, server]);
    server.ok(&["sync", "pause"]);
    let result = work();
    server.ok(&["sync", "resume"]);
    converge(&[server, laptop]);
    result
}

#[test]
fn colliding_labels_stay_distinct_and_each_finding_is_addressable() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let [ours, theirs] = apart(&laptop, &server, || {
        [&laptop, &server].map(|machine| add(machine, &machine.name, &["--severity=high"]))
    });
    for machine in [&laptop, &server] {
        machine.fails(&["knowledge", "resolve", "H1"], "more than one note");
        for id in [&ours, &theirs] {
            let label = field(&show(machine, id), "finding");
            assert_eq!(label, format!("H1~{id:.8}"));
            assert_eq!(show(machine, &label)["id"], **id);
        }
    }
    laptop.ok(&["knowledge", "resolve", &format!("H1~{theirs:.8}")]);
    assert_eq!(list(&laptop, &["--state=open"]), ["laptop"]);
    assert_eq!(show(&laptop, &add(&laptop, "Next", &["--severity=high"]))["finding"], "H3");
}

#[test]
fn amendments_on_both_merge_and_a_field_set_on_both_is_a_conflict() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let id = add(&laptop, "Firing", &["--body", "Ramp slowly.\nHold.\n"]);
    apart(&laptop, &server, || {
        laptop.ok(&[
            "knowledge",
            "amend",
            &id,
            "--find=slowly",
            "--replace=fast",
            "--tag=a",
            "-t",
            "rule",
        ]);
        server.ok(&["knowledge", "amend", &id, "--append=Cool.", "--tag=b", "-t", "spec"]);
    });
    let merged = show(&laptop, &id);
    assert_eq!(show(&server, &id), merged);
    has(&merged, json!({ "body": "Ramp fast.\nHold.\nCool.\n", "tags": ["a", "b"] }));
    assert_eq!(merged["conflicts"][0]["field"], "type");
    laptop.fails(&["knowledge", "confirm", &id], "conflict");
    assert_eq!(laptop.json(&["knowledge", "amend", &id, "--type=rule"])["conflicts"], json!([]));
}

#[test]
fn notes_that_supersede_each_other_are_a_conflict_until_one_is_restored() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let [six, seven] = ["Cone 6", "Cone 7"].map(|title| add(&laptop, title, &[]));
    apart(&laptop, &server, || {
        laptop.ok(&["knowledge", "supersede", &six, "--by", &seven]);
        server.ok(&["knowledge", "supersede", &seven, "--by", &six]);
    });
    for machine in [&laptop, &server] {
        let said = machine.ok(&["conflicts"]);
        let parts = ["cycle", &six[..8], &seven[..8], "knowledge restore"];
        assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    }
    server.ok(&["knowledge", "restore", &seven]);
    converge(&[&server, &laptop]);
    assert_eq!(
        (laptop.json(&["conflicts"]), list(&laptop, &[])),
        (json!([]), vec!["Cone 7".into()])
    );
}
