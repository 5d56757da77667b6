//! The coding agents that this machine can run. Presence uses this, so it starts none of them.

use agents_api::node::Provider;
use agents_providers::{Installed, NAMES, Protocol};

use crate::{config::Config, node::Node};

pub(crate) fn survey(node: &Node, config: &Config) -> Vec<Provider> {
    let added = config.providers.keys().map(String::as_str).filter(|name| !NAMES.contains(name));
    NAMES.into_iter().chain(added).map(|name| describe(node, config, name)).collect()
}

fn describe(node: &Node, config: &Config, name: &str) -> Provider {
    let (settings, places) =
        (config.providers.get(name).cloned().unwrap_or_default(), &node.places);
    let installed =
        Installed::find(name, &settings, &places.user_home, places.search_path.as_ref());
    let program = installed.as_ref().ok().map(|it| it.program.display().to_string());
    let (launch, protocol) = (installed.and_then(|it| it.launch(None)), Protocol::of(name));
    let hosts = launch.iter().flat_map(|launch| &launch.hosts);
    Provider {
        name: name.into(),
        program,
        logged_in: launch.is_ok(),
        protocol: protocol.to_string(),
        // Only of these are the session's files known.
        resumes: name.parse::<agents_providers::Vendor>().is_ok(),
        cost: protocol.reports_cost() || settings.prices.is_some(),
        asks: agents_providers::asks_about(name).into(),
        hosts: hosts.map(|(host, port)| format!("{host}:{port}")).collect(),
        problem: launch.err().map(|why| why.to_string()),
    }
}
