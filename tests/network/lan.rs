//! Network namespaces on one switch, which can drop packets and whose router leads nowhere.

use std::{collections::BTreeSet, net::IpAddr, process::Command};

use agents_harness::{Machine, Relay, World, system};
use serde_json::Value;

/// The last part of each host's address.
pub(crate) type Host = u8;

pub(crate) const RELAY: Host = 2;
pub(crate) const LAPTOP: Host = 3;
pub(crate) const SERVER: Host = 4;
pub(crate) const DESKTOP: Host = 5;
const SWITCH: Host = 1;
const HOSTS: [Host; 4] = [RELAY, LAPTOP, SERVER, DESKTOP];

/// Notes where each packet is going, except for the kernel's own neighbour discovery.
const RECORDER: &str = "
    table inet trace {
        set v4 { typeof ip daddr . meta l4proto . th dport; flags dynamic; }
        set v6 { typeof ip6 daddr . meta l4proto . th dport; flags dynamic; }
        chain output {
            type filter hook output priority 0;
            icmpv6 type { nd-router-solicit, nd-neighbor-solicit, nd-neighbor-advert, mld2-listener-report } accept
            add @v4 { ip daddr . meta l4proto . th dport }
            add @v6 { ip6 daddr . meta l4proto . th dport }
        }
    }";

/// The namespaces last until this is dropped, so declare it before whatever runs in them.
pub(crate) struct Lan {
    name: String,
}

impl Lan {
    pub(crate) fn new() -> Self {
        let lan = Self { name: format!("agents-test-{:08x}", rand::random::<u32>()) };
        system(&["ip", "netns", "add", &lan.namespace(SWITCH)]);
        lan.ip(SWITCH, "link add name switch up type bridge mcast_snooping 0");
        lan.ip(SWITCH, &format!("address add {}/24 dev switch", address(SWITCH)));
        lan.nft(
            SWITCH,
            "table bridge faults { chain forward { type filter hook forward priority 0; }; }",
        );
        for host in HOSTS {
            let namespace = lan.namespace(host);
            system(&["ip", "netns", "add", &namespace]);
            lan.ip(
                SWITCH,
                &format!("link add name port{host} type veth peer name eth0 netns {namespace}"),
            );
            lan.ip(SWITCH, &format!("link set port{host} master switch up"));
            lan.ip(host, "link set lo up");
            // Unbatched, so that the switch sees and drops single packets.
            lan.ip(host, "link set eth0 gso_max_segs 1 up");
            lan.assign(host, address(host));
            lan.ip(host, "-6 route add default via fe80::1 dev eth0");
            lan.nft(host, RECORDER);
        }
        lan
    }

    /// A running relay on [`RELAY`].
    pub(crate) fn relay(&self, world: &World) -> Relay {
        let mut relay = world.stopped_relay("relay");
        (relay.wrapper, relay.listen) = (self.wrapper(RELAY), format!("{}:7400", address(RELAY)));
        relay.start(&[]);
        relay
    }

    /// A machine with the default network settings.
    pub(crate) fn machine(&self, world: &World, name: &str, host: Host) -> Machine {
        let mut machine = world.machine(name);
        machine.wrapper = self.wrapper(host);
        machine.listen.clear();
        machine
    }

    /// Like [`World::pair`].
    pub(crate) fn pair(&self, world: &World) -> (Relay, Machine, Machine) {
        let relay = self.relay(world);
        let laptop = self.machine(world, "laptop", LAPTOP);
        let server = self.machine(world, "server", SERVER);
        laptop.enable(Some(&relay.invite()));
        server.join(&laptop, &[]);
        (relay, laptop, server)
    }

    /// Gives a host another address in place of the one it has.
    pub(crate) fn assign(&self, host: Host, new: IpAddr) {
        self.ip(host, "-4 address flush dev eth0");
        self.ip(host, &format!("address add {new}/24 dev eth0"));
        self.ip(host, &format!("route add default via {}", address(SWITCH)));
    }

    /// Has the switch drop the packets that match an nftables expression. Neither end is told.
    pub(crate) fn drop_packets(&self, matching: &str) {
        self.nft(SWITCH, &format!("add rule bridge faults forward {matching} counter drop"));
    }

    /// How many packets the present rules have dropped.
    pub(crate) fn dropped(&self) -> u64 {
        let rules = self.listing(SWITCH, "table bridge faults");
        let steps = rules.iter().filter_map(|item| item["rule"]["expr"].as_array()).flatten();
        steps.filter_map(|step| step["counter"]["packets"].as_u64()).sum()
    }

    /// Lets every packet through again.
    pub(crate) fn mend(&self) {
        self.nft(SWITCH, "flush chain bridge faults forward");
    }

    /// The address, protocol and port of every packet that `host` has sent, even to itself.
    pub(crate) fn contacted_by(&self, host: Host) -> BTreeSet<(IpAddr, String, u64)> {
        let sets = self.listing(host, "table inet trace");
        let elements = sets.iter().filter_map(|item| item["set"]["elem"].as_array()).flatten();
        let destination = |parts: &Value| {
            let protocol = parts[1].as_str().map_or_else(|| parts[1].to_string(), String::from);
            (parts[0].as_str().unwrap().parse().unwrap(), protocol, parts[2].as_u64().unwrap())
        };
        elements.map(|element| destination(&element["concat"])).collect()
    }

    fn listing(&self, host: Host, what: &str) -> Vec<Value> {
        let listing: Value =
            serde_json::from_str(&self.nft(host, &format!("list {what}"))).unwrap();
        listing["nftables"].as_array().unwrap().clone()
    }

    fn nft(&self, host: Host, commands: &str) -> String {
        system(&["ip", "netns", "exec", &self.namespace(host), "nft", "--json", commands])
    }

    fn ip(&self, host: Host, command: &str) {
        let namespace = self.namespace(host);
        system(&Vec::from_iter(["ip", "-n", &namespace].into_iter().chain(command.split(' '))));
    }

    fn wrapper(&self, host: Host) -> Vec<String> {
        ["ip", "netns", "exec", &self.namespace(host)].map(String::from).into()
    }

    fn namespace(&self, host: Host) -> String {
        format!("{}-{host}", self.name)
    }
}

impl Drop for Lan {
    fn drop(&mut self) {
        for host in HOSTS.into_iter().chain([SWITCH]) {
            let _ = Command::new("ip").args(["netns", "delete", &self.namespace(host)]).output();
        }
    }
}

pub(crate) fn address(host: Host) -> IpAddr {
    [10, 77, 0, host].into()
}
