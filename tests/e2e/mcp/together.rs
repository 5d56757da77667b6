//! Several servers at once, on one machine and on two.

use std::collections::BTreeSet;

use agents_harness::{Mcp, converge, field, world};
use serde_json::json;

use super::{column, laptop};

#[test]
fn all_that_ten_pipelining_servers_and_the_command_line_acknowledge_is_stored() {
    const ROUNDS: usize = 20;
    let world = world!();
    let laptop = &laptop(&world);
    let shared = &laptop.add_task("Shared");
    // They race to start the daemon too.
    laptop.stop();
    let by_server = |server| {
        let mut mcp = laptop.mcp();
        for name in (0..ROUNDS).map(|round| format!("{server}.{round}")) {
            mcp.send_call("task_add", json!({ "title": name }));
            mcp.send_call("knowledge_add", json!({ "title": name }));
            mcp.send_call("task_edit", json!({ "id": shared, "log": name, "append": name }));
        }
        let ids = (0..3 * ROUNDS).map(|_| field(&Mcp::outcome(mcp.receive()).unwrap(), "id"));
        ids.collect::<BTreeSet<_>>()
    };
    let acknowledged: BTreeSet<_> = std::thread::scope(|scope| {
        let servers: Vec<_> =
            (0..10).map(|server| scope.spawn(move || by_server(server))).collect();
        let typed: Vec<_> = (0..ROUNDS).map(|_| laptop.add_task("Typed")[..8].to_owned()).collect();
        servers.into_iter().flat_map(|server| server.join().unwrap()).chain(typed).collect()
    });
    assert_eq!(acknowledged.len(), 21 * ROUNDS + 1);

    laptop.kill();
    let lists = ["task", "knowledge"].map(|kind| laptop.json(&[kind, "list"]));
    let stored = lists.iter().flat_map(|list| column(list, "id")).map(|id| id[..8].to_owned());
    assert_eq!(stored.collect::<BTreeSet<_>>(), acknowledged);
    let task = laptop.json(&["task", "show", shared]);
    assert_eq!(column(&task["log"], "text").len(), 10 * ROUNDS);
    for server in 0..10 {
        let (body, mark) = (field(&task, "body"), format!("{server}."));
        let lines: Vec<usize> =
            body.lines().filter_map(|line| line.strip_prefix(&mark)?.parse().ok()).collect();
        assert_eq!(lines, Vec::from_iter(0..ROUNDS), "each server's calls are in order");
    }
}

#[test]
fn racing_claims_on_one_machine_have_one_winner() {
    let world = world!();
    let laptop = laptop(&world);
    let mut servers: Vec<_> = (0..6).map(|_| laptop.mcp()).collect();
    for _ in 0..5 {
        let claim = json!({ "id": laptop.add_task("Glaze") });
        servers.iter_mut().for_each(|mcp| _ = mcp.send_call("task_claim", claim.clone()));
        let outcomes: Vec<_> = servers.iter_mut().map(|mcp| Mcp::outcome(mcp.receive())).collect();
        let winner = outcomes.iter().position(Result::is_ok).unwrap();
        let name = field(&outcomes[winner].as_ref().unwrap()["claim"], "by");
        let told = outcomes.iter().filter(|it| it.as_ref().is_err_and(|said| said.contains(&name)));
        assert_eq!(told.count(), 5, "{outcomes:?}");

        let (loser, release) = ((winner + 1) % 6, json!({ "id": claim["id"], "release": true }));
        assert_eq!(servers[winner].ok("task_claim", claim.clone())["claim"]["by"], name);
        servers[loser].fails("task_claim", release.clone(), &name);
        servers[winner].ok("task_claim", release);
        assert_ne!(servers[loser].ok("task_claim", claim)["claim"]["by"], name);
    }
}

#[test]
fn the_server_whose_claim_lost_across_a_partition_says_so_once() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let claim = json!({ "id": laptop.add_task("Glaze") });
    converge(&[&laptop, &server]);
    server.ok(&["sync", "pause"]);
    let mut claimants = [laptop.mcp(), server.mcp()];
    let names =
        claimants.each_mut().map(|mcp| field(&mcp.ok("task_claim", claim.clone())["claim"], "by"));
    server.ok(&["sync", "resume"]);
    converge(&[&laptop, &server]);

    let holder = field(&laptop.mcp().ok("task_show", claim.clone())["claim"], "by");
    for (mcp, name) in claimants.iter_mut().zip(names) {
        let reply = mcp.ok("knowledge_list", json!({}));
        let notice = reply["notices"][0].as_str();
        assert_eq!(notice.is_some(), name != holder, "{reply}");
        assert!(
            notice.is_none_or(|it| it.starts_with(&format!("{name} lost")) && it.contains(&holder))
        );
        assert_eq!(mcp.ok("knowledge_list", json!({})), json!({ "notes": [] }));
    }
}
