//! With default settings, nothing is contacted but the configured relay and the paired machines.
//!
//! Every host has default routes, so a packet for a name server, a router or anyone else would be
//! sent, and the kernel would record it.

use std::{collections::BTreeSet, time::Duration};

use agents_harness::{converge, world};

use crate::{
    exchange,
    lan::{Host, LAPTOP, Lan, RELAY, SERVER, address},
    run_a_job,
};

/// iroh looks at its network again every 20 to 26 seconds.
const IDLE: Duration = Duration::from_secs(30);

#[test]
#[ignore = "needs root, ip, nft and bwrap"]
fn only_the_relay_and_paired_machines_are_contacted() {
    let (world, lan) = (&world!(), Lan::new());
    let (mut relay, laptop, server) = lan.pair(world);
    exchange(&[&laptop, &server], "through the relay");
    run_a_job(world, &laptop, &server);
    converge(&[&laptop, &server]);
    std::thread::sleep(IDLE);
    // A failure is when a library would turn to its fallbacks.
    relay.stop();
    exchange(&[&laptop, &server], "directly");
    laptop.stop();
    server.stop();

    assert_contacted(&lan, LAPTOP, &[RELAY, SERVER]);
    assert_contacted(&lan, SERVER, &[RELAY, LAPTOP]);
    // The relay's mailbox is a client of its own packet relay.
    assert_contacted(&lan, RELAY, &[RELAY, LAPTOP, SERVER]);
}

#[test]
#[ignore = "needs root, ip and nft"]
fn a_node_without_relay_or_peer_sends_nothing() {
    let (world, lan) = (&world!(), Lan::new());
    let laptop = lan.machine(world, "laptop", LAPTOP);
    laptop.enable(None);
    laptop.add_task("alone");
    laptop.ok(&["sync"]);
    let mut invitation = laptop.spawn(&["node", "invite"]);
    invitation.line();
    std::thread::sleep(IDLE);
    laptop.stop();
    assert_contacted(&lan, LAPTOP, &[]);
}

#[track_caller]
fn assert_contacted(lan: &Lan, host: Host, expected: &[Host]) {
    let packets = lan.contacted_by(host);
    println!("{} sent to {packets:?}", address(host));
    let contacted: BTreeSet<_> = packets.iter().map(|(to, ..)| *to).collect();
    assert_eq!(contacted, expected.iter().copied().map(address).collect());
}
