//! A process sleeps for longer than the other end waits for it.

use agents_harness::{Machine, signal, world};
use rustix::process::Signal;

use crate::{SILENCE, await_agreement, exchange, write};

#[test]
#[ignore = "needs half a minute"]
fn a_suspended_node_catches_up_with_its_relay() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    sleep_through_a_write(&laptop, &server);
}

#[test]
#[ignore = "needs half a minute"]
fn a_suspended_node_catches_up_with_its_peer() {
    let world = world!();
    let (laptop, server) = (world.machine("laptop"), world.machine("server"));
    laptop.enable(None);
    server.join(&laptop, &[]);
    sleep_through_a_write(&laptop, &server);
}

#[test]
#[ignore = "needs half a minute"]
fn a_suspended_relay_is_returned_to() {
    let world = world!();
    let (relay, laptop, server) = world.pair();
    suspend(relay.pid(), || write(&[&laptop, &server], "meanwhile"));
    assert_eq!(laptop.json(&["sync"])["with"][0], format!("http://{}/", relay.listen));
    await_agreement(&[&laptop, &server], "meanwhile");
}

fn sleep_through_a_write(sleeper: &Machine, other: &Machine) {
    exchange(&[sleeper, other], "before");
    suspend(sleeper.pid(), || write(&[other], "meanwhile"));
    write(&[sleeper], "meanwhile");
    // It still holds a connection that the other end has long given up.
    sleeper.ok(&["sync"]);
    assert!(sleeper.titles().contains(&format!("meanwhile {}", other.name)));
    await_agreement(&[sleeper, other], "meanwhile");
}

fn suspend(pid: u32, meanwhile: impl FnOnce()) {
    /// A frozen daemon would never answer the request to stop.
    struct Wake(u32);

    impl Drop for Wake {
        fn drop(&mut self) {
            signal(self.0, Signal::CONT);
        }
    }

    signal(pid, Signal::STOP);
    let _even_on_panic = Wake(pid);
    meanwhile();
    std::thread::sleep(SILENCE);
}
