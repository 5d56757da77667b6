//! Networks that block UDP, lose packets, or go dead without a word.

use agents_harness::{converge, eventually, world};

use crate::{
    await_agreement, exchange, is_connected_to_relay,
    lan::{LAPTOP, Lan, RELAY, SERVER, address},
    run_a_job, write,
};

#[test]
#[ignore = "needs root, ip, nft and bwrap"]
fn pairing_sync_and_a_job_work_with_udp_blocked() {
    let (world, lan) = (&world!(), Lan::new());
    lan.drop_packets("meta l4proto udp");
    let (_relay, laptop, server) = lan.pair(world);
    exchange(&[&laptop, &server], "over TCP");
    run_a_job(world, &laptop, &server);
    converge(&[&laptop, &server]);
    assert!(lan.dropped() > 0);
}

#[test]
#[ignore = "needs root, ip, nft and bwrap"]
fn pairing_sync_and_a_job_work_with_a_fifth_of_all_packets_lost() {
    let (world, lan) = (&world!(), Lan::new());
    lan.drop_packets("ether type ip numgen random mod 100 < 20");
    let (_relay, laptop, server) = lan.pair(world);
    for round in 0..5 {
        exchange(&[&laptop, &server], &format!("in round {round}"));
    }
    run_a_job(world, &laptop, &server);
    converge(&[&laptop, &server]);
    assert!(lan.dropped() > 20);
}

#[test]
#[ignore = "needs root, ip and nft"]
fn sync_goes_on_when_udp_is_blocked_in_mid_connection() {
    let (world, lan) = (&world!(), Lan::new());
    let (_relay, laptop, server) = lan.pair(world);
    exchange(&[&laptop, &server], "before");
    lan.drop_packets("meta l4proto udp");
    exchange(&[&laptop, &server], "after");
    assert!(lan.dropped() > 0);
}

#[test]
#[ignore = "needs root, ip and nft"]
fn a_link_that_is_cut_without_a_reset_is_noticed_and_made_again() {
    let (world, lan) = (&world!(), Lan::new());
    let (_relay, laptop, server) = lan.pair(world);
    exchange(&[&laptop, &server], "before");
    lan.drop_packets(&format!("ip saddr {}", address(LAPTOP)));
    lan.drop_packets(&format!("ip daddr {}", address(LAPTOP)));
    write(&[&laptop, &server], "while apart");

    eventually("the laptop notices", || (!is_connected_to_relay(&laptop)).then_some(()));
    eventually("the server hears of it", || {
        let nodes = server.json(&["nodes"]);
        let laptop = nodes.as_array()?.iter().find(|node| node["name"] == "laptop")?;
        (laptop["online"] == false).then_some(())
    });
    assert_eq!(laptop.status()["unsynced"], 1);
    laptop.fails(&["sync"], "not synced");

    lan.mend();
    await_agreement(&[&laptop, &server], "while apart");
}

#[test]
#[ignore = "needs root, ip and nft"]
fn nodes_find_each_other_when_the_relay_goes_silent() {
    let (world, lan) = (&world!(), Lan::new());
    let (_relay, laptop, server) = lan.pair(world);
    lan.drop_packets(&format!("ip saddr {}", address(RELAY)));
    lan.drop_packets(&format!("ip daddr {}", address(RELAY)));
    write(&[&laptop, &server], "without the relay");
    assert_eq!(laptop.json(&["sync"])["with"][0], "server");
    await_agreement(&[&laptop, &server], "without the relay");

    lan.mend();
    eventually("the relay has it too", || (laptop.status()["unsynced"] == 0).then_some(()));
}

#[test]
#[ignore = "needs root, ip and nft"]
fn a_direct_link_that_is_cut_without_a_reset_is_made_again() {
    let (world, lan) = (&world!(), Lan::new());
    let laptop = lan.machine(world, "laptop", LAPTOP);
    let server = lan.machine(world, "server", SERVER);
    laptop.enable(None);
    server.join(&laptop, &[]);
    lan.drop_packets("ether type ip");
    write(&[&laptop, &server], "while apart");
    eventually("the laptop notices", || laptop.status()["peers"][0].is_null().then_some(()));

    lan.mend();
    await_agreement(&[&laptop, &server], "while apart");
}

#[test]
#[ignore = "needs root, ip and nft"]
fn a_node_that_moves_to_another_address_reaches_its_relay_again() {
    let (world, lan) = (&world!(), Lan::new());
    let (mut relay, laptop, server) = lan.pair(world);
    lan.assign(LAPTOP, address(33));
    exchange(&[&laptop, &server], "after the move");
    relay.stop();
    exchange(&[&laptop, &server], "without the relay");
}
