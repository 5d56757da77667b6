//! What the tools do, and what they refuse.

use agents_api::{
    Caller, Client, Home, Operation,
    job::{Approve, ReadSpec, Withdraw},
    knowledge::Confirm,
    roster::Submit,
};
use agents_harness::{Mcp, field, world};
use serde_json::json;

use super::{column, laptop};

#[test]
fn a_task_goes_from_blocked_to_done() {
    let world = world!();
    let (laptop, repo) = (laptop(&world), world.repo("kiln"));
    let mut mcp = Mcp::start(laptop.command(&["mcp"]).current_dir(repo.path()));
    let glaze = mcp.ok("task_add", json!({ "title": "Glaze", "steps": ["Weigh", "Sieve"] }));
    let id = field(&glaze, "id");
    assert_eq!((id.len(), &glaze["project"]), (8, &json!("kiln")));
    mcp.ok("task_add", json!({ "title": "Fire", "blocked_by": id, "priority": "high" }));
    assert_eq!(column(&mcp.ok("task_list", json!({ "ready": true }))["tasks"], "title"), ["Glaze"]);

    let edited = mcp.ok("task_edit", json!({ "id": id, "check": [1], "log": "Weighed" }));
    let row =
        json!({ "id": id, "title": "Glaze", "status": "todo", "project": "kiln", "steps": "1/2" });
    assert_eq!(edited, row);
    let done = mcp.ok("task_edit", json!({ "id": id, "status": "done" }));
    assert_eq!(column(&done["unblocked"], "title"), ["Fire"]);
    let brief = mcp.ok("task_brief", json!({ "project": "." }));
    assert_eq!(column(&brief["ready"]["tasks"], "priority"), ["high"]);

    let shown = mcp.ok("task_show", json!({ "id": id }));
    assert_eq!(column(&shown["related"], "relation"), ["blocks"]);
    assert!(field(&shown, "closed").starts_with("20") && shown.get("due").is_none(), "{shown}");
    let history = mcp.ok("task_show", json!({ "id": id, "part": "history" }))["history"].take();
    assert_eq!(column(&history, "machine"), ["laptop"; 3]);
    let first = mcp.ok("task_show", json!({ "id": id, "revision": history[2]["revision"] }));
    assert_eq!((&first["status"], &first["revision"]), (&json!("todo"), &glaze["revision"]));
}

#[test]
fn a_note_says_where_it_came_from_and_is_served_until_it_is_corrected() {
    let world = world!();
    let laptop = laptop(&world);
    let mut mcp = laptop.mcp();
    let old = mcp.ok("knowledge_add", json!({ "title": "Kiln", "body": "Cone six." }));
    let shown = mcp.ok("knowledge_show", json!({ "id": "Kiln" }));
    let origin = ["authority", "source", "machine"].map(|name| field(&shown, name));
    assert_eq!(origin, ["inferred", Mcp::NAME, "laptop"]);
    assert!(field(&mcp.ok("context", json!({})), "text").contains("> Cone six."));

    let correction = json!({ "title": "Heat", "body": "Cone ten.", "supersedes": [old["id"]] });
    let new = mcp.ok("knowledge_add", correction);
    assert_eq!(column(&mcp.ok("search", json!({ "query": "cone" }))["hits"], "title"), ["Heat"]);
    let instructions =
        field(&Mcp::spawn(&mut laptop.command(&["mcp", "--context"])).initialize(), "instructions");
    assert!(
        instructions.contains("> Cone ten.") && !instructions.contains("six"),
        "{instructions}"
    );

    mcp.ok("knowledge_retire", json!({ "ids": [new["id"]], "status": "deprecated" }));
    assert_eq!(mcp.ok("knowledge_list", json!({})), json!({ "notes": [] }));
    let all = mcp.ok("knowledge_list", json!({ "all": true }));
    assert_eq!(column(&all["notes"], "status"), ["superseded", "deprecated"]);
}

#[test]
fn an_edit_from_a_stale_revision_merges_or_is_refused() {
    let world = world!();
    let laptop = laptop(&world);
    let (mut one, mut other) = (laptop.mcp(), laptop.mcp());
    for kind in ["task", "knowledge"] {
        let [add, edit, show] = ["add", "edit", "show"].map(|verb| format!("{kind}_{verb}"));
        let added = one.ok(&add, json!({ "title": "Plan", "body": "One.\n\nTwo.\n" }));
        let (id, revision) = (&added["id"], &added["revision"]);
        other.ok(&edit, json!({ "id": id, "title": "Theirs", "append": "Three.\n" }));

        one.fails(&edit, json!({ "id": id, "body": "Mine." }), "needs the `revision`");
        one.fails(
            &edit,
            json!({ "id": id, "revision": revision, "title": "Mine" }),
            "was changed after",
        );
        let merged =
            one.ok(&edit, json!({ "id": id, "revision": revision, "body": "First.\n\nTwo.\n" }));
        assert!(merged.get("revision").is_none(), "it would stand for text that was never read");
        let now = one.ok(&show, json!({ "id": id }));
        assert_eq!([&now["title"], &now["body"]], ["Theirs", "First.\n\nTwo.\nThree.\n"]);
    }
}

#[test]
fn a_bad_call_names_its_fault_and_writes_nothing() {
    let world = world!();
    let laptop = laptop(&world);
    let (id, mut mcp) = (laptop.add_task("Glaze"), laptop.mcp());
    let entries = laptop.status()["entries"].clone();
    for (tool, arguments, cause) in [
        ("task_edit", json!({ "id": "beef0000", "title": "A" }), "no task has an id"),
        ("task_claim", json!({ "id": "beef0000" }), "no task has an id"),
        ("knowledge_edit", json!({ "id": "beef0000", "title": "A" }), "`beef0000`"),
        ("knowledge_retire", json!({ "ids": ["beef0000"], "status": "archived" }), "`beef0000`"),
        ("task_add", json!({ "title": "A", "blocked_by": ["beef0000"] }), "`beef0000`"),
        ("task_add", json!({ "title": "A", "project": "nowhere" }), "`nowhere`"),
        ("knowledge_add", json!({ "title": "A", "project": "nowhere" }), "`nowhere`"),
        ("task_add", json!({ "title": "A", "body": "x".repeat((1 << 20) + 1) }), "the limit is"),
        ("task_add", json!({ "title": "A", "due": "3/4" }), "ambiguous"),
        ("task_add", json!({ "title": "A", "deadline": "fri" }), "`deadline` is unknown"),
        ("task_add", json!({ "title": "A", "unlabel": ["a"] }), "`unlabel` is unknown"),
        ("task_add", json!({ "body": "A" }), "`title` is missing"),
        ("task_add", json!({ "title": "A", "label": "[\"a\"]" }), "`label` must be an array"),
        ("task_edit", json!({ "id": id, "due": null }), "`due` is null"),
        ("task_edit", json!({ "id": id, "status": "closed" }), "`status` must be one of todo,"),
        ("task_list", json!({ "limit": -1 }), "`limit` must be a whole number"),
        ("task_list", json!({ "due_to": "soon" }), "`due_to`"),
        ("task_show", json!({ "id": id, "part": "appendix" }), "no part `appendix`"),
        ("task_claim", json!({ "id": id, "for": "ages" }), "`for`"),
        ("job_propose", json!({ "node": "moon", "prompt": "Go" }), "the machines are: laptop"),
        ("job_propose", json!({ "node": "laptop" }), "either a `prompt`"),
        ("job_propose", json!({ "node": "laptop", "prompt": "Go", "repo": "." }), "git work tree"),
    ] {
        let said = mcp.fails(tool, arguments, cause);
        assert!(said.contains("\nNext: ") || said.contains("; "), "no next step in: {said}");
    }
    assert_eq!(laptop.status()["entries"], entries);
}

#[test]
fn an_agent_can_propose_a_job_and_do_nothing_to_start_it() {
    let world = world!();
    let (laptop, repo) = (laptop(&world), world.repo("kiln"));
    repo.write("draft.txt", "Not committed.");
    let mut mcp = Mcp::start(laptop.command(&["mcp"]).current_dir(repo.path()));
    let proposal = json!({ "node": "laptop", "repo": ".", "command": ["cat", "draft.txt"] });
    for option in ["approve", "no_sandbox", "sandbox", "passphrase"] {
        let mut bolder = proposal.clone();
        bolder[option] = true.into();
        mcp.fails("job_propose", bolder, &format!("`{option}` is unknown"));
    }
    let proposed = mcp.ok("job_propose", proposal);
    let id = field(&proposed, "id");
    assert!(field(&proposed, "next_step").contains(&format!("`agents job approve {id}`")));
    let job = laptop.json(&["job", "show", &id]);
    assert_eq!(
        [&job["status"], &job["repository"], &job["sandbox"]],
        ["proposed", "kiln", "fenced"]
    );
    assert_ne!(job["commit"], repo.git(&["rev-parse", "HEAD"]), "the draft goes along");

    // A new tool that writes must be added here by someone who has made sure that it starts nothing.
    let mut writers = mcp.tools();
    writers.retain(|tool| tool["annotations"]["readOnlyHint"] != true);
    assert_eq!(
        column(&writers.into(), "name").join(" "),
        "task_add task_edit task_claim knowledge_add knowledge_edit knowledge_retire job_propose msg_send msg_inbox team"
    );
    let mut client = Client::connect(&Home::at(laptop.home.clone())).unwrap();
    client.origin.caller = Caller::Mcp;
    let refusals = [
        client
            .call(&ReadSpec {
                id: field(&laptop.json(&["job", "show", &id]), "id").parse().unwrap(),
            })
            .unwrap_err(),
        client.call(&Withdraw { id: id.clone(), decline: true }).unwrap_err(),
    ];
    assert!(refusals.iter().all(|it| it.message.contains("cannot be used from here")));
    let signed = [Approve::CALLERS, Confirm::CALLERS, Submit::CALLERS];
    assert!(signed.iter().all(|callers| !callers.contains(&Caller::Mcp)));

    laptop.ok(&["job", "decline", &id]);
    let shown = mcp.ok("job_show", json!({ "id": id }));
    assert_eq!([&shown["status"], &shown["action"]], ["declined", "cat draft.txt"]);
}
