//! Sync from node to node, when the relay is down or there is none.

use agents_harness::{converge, eventually, world};
use serde_json::json;

use crate::{
    await_agreement, exchange,
    lan::{DESKTOP, LAPTOP, Lan, SERVER, address},
    run_a_job, write,
};

#[test]
fn nodes_sync_directly_while_the_relay_is_down_and_refill_it_afterwards() {
    let world = world!();
    let (mut relay, laptop, server) = world.pair();
    relay.kill();
    exchange(&[&laptop, &server], "directly");
    assert_eq!(laptop.json(&["sync"])["with"], json!(["server"]));
    assert_eq!(laptop.status()["unsynced"], 2);

    relay.start(&[]);
    eventually("the relay has it too", || (laptop.status()["unsynced"] == 0).then_some(()));
}

#[test]
fn a_peer_that_was_killed_and_started_again_is_synced_with() {
    let world = world!();
    let (laptop, server) = (world.machine("laptop"), world.machine("server"));
    laptop.enable(None);
    server.join(&laptop, &[]);
    server.kill();
    write(&[&laptop, &server], "since");
    assert_eq!(laptop.json(&["sync"]), json!({ "with": ["server"], "problems": [] }));
    await_agreement(&[&laptop, &server], "since");
}

#[test]
#[ignore = "needs root, ip, nft and bwrap"]
fn a_job_runs_with_the_relay_down() {
    let (world, lan) = (&world!(), Lan::new());
    let (mut relay, laptop, server) = lan.pair(world);
    relay.kill();
    run_a_job(world, &laptop, &server);
    converge(&[&laptop, &server]);
}

#[test]
#[ignore = "needs root, ip and nft"]
fn an_outbound_only_node_calls_out_and_is_never_called() {
    let (world, lan) = (&world!(), Lan::new());
    let mut relay = lan.relay(world);
    let laptop = lan.machine(world, "laptop", LAPTOP);
    let server = lan.machine(world, "server", SERVER);
    let desktop = lan.machine(world, "desktop", DESKTOP);
    laptop.enable(Some(&relay.invite()));
    server.join(&laptop, &["--outbound-only"]);
    desktop.join(&laptop, &["--outbound-only"]);
    exchange(&[&laptop, &server, &desktop], "through the relay");
    relay.stop();
    exchange(&[&laptop, &server, &desktop], "through the laptop");

    laptop.stop();
    desktop.fails(&["sync"], "not synced");
    assert!(lan.contacted_by(DESKTOP).iter().all(|(to, ..)| *to != address(SERVER)));
    assert!(lan.contacted_by(SERVER).iter().all(|(to, ..)| *to != address(DESKTOP)));
}

#[test]
#[ignore = "needs root, ip and nft"]
fn with_lan_on_nodes_find_each_other_at_new_addresses() {
    let (world, lan) = (&world!(), Lan::new());
    let laptop = lan.machine(world, "laptop", LAPTOP);
    let server = lan.machine(world, "server", SERVER);
    laptop.ok(&laptop.enabling(&["--lan"]));
    server.join(&laptop, &["--lan"]);
    // Both move, or the one that did would simply call the other.
    laptop.stop();
    server.stop();
    lan.assign(LAPTOP, address(33));
    lan.assign(SERVER, address(44));
    exchange(&[&laptop, &server], "after a move while stopped");

    lan.assign(LAPTOP, address(133));
    lan.assign(SERVER, address(144));
    exchange(&[&laptop, &server], "after a move while running");
    let mdns = ([224, 0, 0, 251].into(), "udp".into(), 5353);
    assert!(lan.contacted_by(LAPTOP).contains(&mdns));
}
