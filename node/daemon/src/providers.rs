//! The coding agents that this machine can run.

use agents_api::node::Provider;
use agents_providers::claude;

use crate::{config::Config, node::Node};

pub(crate) fn survey(node: &Node, config: &Config) -> Vec<Provider> {
    let settings = config.providers.get(claude::NAME).cloned().unwrap_or_default();
    let problem = claude::launch(&settings, &node.places.user_home, None).err();
    vec![Provider { name: claude::NAME.into(), problem: problem.map(|why| why.to_string()) }]
}
