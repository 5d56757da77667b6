//! Where a connection goes, and the patterns that lists name such places by.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    str::FromStr,
};

use url::{Host, Url};

/// What a pattern with no port stands for.
const WEB_PORTS: [u16; 2] = [80, 443];

/// A host and a port, in the one spelling that rules are matched against.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    host: Host,
    pub(crate) port: u16,
}

/// `example.org`, `*.example.org` or an IP address, each with or without a port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Domain {
    host: Host,
    /// It stands for the names below `host`, and not for `host` itself.
    is_wildcard: bool,
    port: Option<u16>,
}

/// Text that is no [`Domain`].
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a domain; write it like example.org, *.example.org or example.org:8443")]
pub struct NotADomain(String);

impl Target {
    pub(crate) fn new(host: &str, port: u16) -> Option<Self> {
        Some(Self { host: parse_host(host)?, port })
    }

    pub(crate) fn of_url(url: &Url) -> Option<Self> {
        Self::new(url.host_str()?, url.port_or_known_default()?)
    }

    /// An IPv6 address has no brackets here.
    pub(crate) fn host(&self) -> String {
        self.ip().map_or_else(|| self.host.to_string(), |ip| ip.to_string())
    }

    /// Its addresses, if they are known without asking a name server. Otherwise none.
    pub(crate) fn fixed_addresses(&self) -> Vec<SocketAddr> {
        let ips = match &self.host {
            Host::Domain(name) if name == "localhost" || name.ends_with(".localhost") => {
                vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
            }
            _ => Vec::from_iter(self.ip()),
        };
        ips.into_iter().map(|ip| SocketAddr::new(ip, self.port)).collect()
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.fixed_addresses().iter().any(|address| address.ip().is_loopback())
    }

    fn ip(&self) -> Option<IpAddr> {
        match self.host {
            Host::Domain(_) => None,
            Host::Ipv4(ip) => Some(ip.into()),
            Host::Ipv6(ip) => Some(ip.into()),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

impl Domain {
    pub(crate) fn covers(&self, target: &Target) -> bool {
        let host = match (&self.host, &target.host) {
            (Host::Domain(parent), Host::Domain(name)) if self.is_wildcard => {
                name.strip_suffix(parent.as_str()).is_some_and(|below| below.ends_with('.'))
            }
            (own, other) => own == other,
        };
        host && self.port.map_or(WEB_PORTS.contains(&target.port), |port| port == target.port)
    }

    /// All that it covers, unless it is a wildcard.
    pub(crate) fn spelled_out(&self) -> Vec<Target> {
        let ports = self.port.map_or(WEB_PORTS.to_vec(), |port| vec![port]).into_iter();
        let ports = ports.filter(|_| !self.is_wildcard);
        ports.map(|port| Target { host: self.host.clone(), port }).collect()
    }
}

impl FromStr for Domain {
    type Err = NotADomain;

    fn from_str(text: &str) -> Result<Self, NotADomain> {
        let parse = || {
            let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
                Some((host, _)) if host.contains(':') && !host.ends_with(']') => return None,
                Some((host, port)) => (host, Some(port.parse().ok().filter(|port| *port > 0)?)),
                None => (text, None),
            };
            let parent = host.strip_prefix("*.");
            let (host, is_wildcard) = (parse_host(parent.unwrap_or(host))?, parent.is_some());
            let is_name = matches!(host, Host::Domain(_));
            (is_name || !is_wildcard).then_some(Self { host, is_wildcard, port })
        };
        parse().ok_or_else(|| NotADomain(text.into()))
    }
}

/// Whether an address leads to the internet, and not to this machine or its own networks.
pub(crate) fn is_public(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => {
            // This network, carrier-grade NAT (which VPNs use too), and multicast upwards.
            let is_special = matches!(ip.octets(), [0, ..] | [100, 64..128, ..] | [224..=255, ..]);
            !(is_special || ip.is_loopback() || ip.is_private() || ip.is_link_local())
        }
        IpAddr::V6(ip) => match (ip.segments(), ip.octets()) {
            // NAT64 carries an IPv4 address in its last bytes.
            ([0x64, 0xff9b, 0, 0, 0, 0, ..], [.., a, b, c, d]) => is_public([a, b, c, d].into()),
            ([first, ..], _) => (0x2000..0x4000).contains(&first),
        },
    }
}

fn parse_host(text: &str) -> Option<Host> {
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c))
    };
    let bare = text.parse().map(Host::Ipv6);
    match bare.or_else(|_| Host::parse(text.strip_suffix('.').unwrap_or(text))).ok()? {
        Host::Domain(name) if name.len() > 253 || !name.split('.').all(is_label) => None,
        Host::Ipv6(ip) => Some(ip.to_ipv4_mapped().map_or(Host::Ipv6(ip), Host::Ipv4)),
        host => Some(host),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_covers_what_it_names_in_any_spelling_and_nothing_else() {
        let cases = [
            ("example.org", "EXAMPLE.org.", 443, true),
            ("example.org", "example.org", 80, true),
            ("example.org", "example.org", 22, false),
            ("example.org", "www.example.org", 443, false),
            ("example.org:22", "example.org", 22, true),
            ("example.org:22", "example.org", 443, false),
            ("*.example.org", "a.b.example.org", 443, true),
            ("*.example.org", "example.org", 443, false),
            ("*.example.org", "badexample.org", 443, false),
            ("*.example.org", "example.org.bad.test", 443, false),
            ("bücher.example", "xn--bcher-kva.example", 443, true),
            ("127.0.0.1:81", "0x7f.1", 81, true),
            ("127.0.0.1:81", "[::ffff:127.0.0.1]", 81, true),
            ("[::1]:81", "::1", 81, true),
        ];
        for (domain, host, port, covers) in cases {
            let target = Target::new(host, port).unwrap();
            assert_eq!(
                domain.parse::<Domain>().unwrap().covers(&target),
                covers,
                "{domain} {host}"
            );
        }
    }

    #[test]
    fn what_is_no_domain_is_refused() {
        let texts = ["", "*", "*.", "a.*.org", "https://a.org", "a.org/x", "a.org:", "a.org:0"];
        for text in texts.into_iter().chain(["a.org:65536", "a b", "*.10.0.0.1", "::1", "a..org"]) {
            assert!(text.parse::<Domain>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_addresses_on_the_internet_are_public() {
        let own = "0.0.0.0 127.0.0.2 10.1.1.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 \
            224.0.0.1 :: ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1";
        assert!(own.split(' ').all(|ip| !is_public(ip.parse().unwrap())));
        let others = ["192.0.2.1", "100.128.0.1", "2001:db8::1", "64:ff9b::c000:201"];
        assert!(others.iter().all(|ip| is_public(ip.parse().unwrap())));
    }
}
