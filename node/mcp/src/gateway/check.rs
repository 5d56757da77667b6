//! Finds out whether a setup's servers would start, and on request whether they do.

use std::slice;

use agents_api::{Failure, Home, Result};
use agents_profiles::{Server, Setup};
use serde::Serialize;
use serde_json::json;

use super::{
    Definition,
    catalog::Catalog,
    definition::Transport,
    link::Hello,
    process, remote,
    secrets::Secrets,
    upstream::{Report, Upstream},
};
use crate::block_on;

/// What was found out about one server.
#[derive(Serialize)]
pub struct Finding {
    /// The profile that has it.
    pub profile: String,
    /// Its name.
    pub name: String,
    /// Its program or URL.
    pub target: String,
    /// Whether the profile's sessions share it.
    pub shared: bool,
    /// The tools that an agent is offered, if the server has ever run.
    pub tools: Option<Vec<String>>,
    /// Empty if all is well.
    pub problems: Vec<Failure>,
}

/// Checks one server. `probe` starts it, apart from any that sessions use, and renews its cache.
pub fn check(home: &Home, setup: &Setup, name: &str, probe: bool) -> Result<Finding> {
    let definition = Definition::of(setup, name)?;
    let (target, reachable) = match &definition.transport {
        Transport::Process(program) => (&program.command, process::locate(program).map(drop)),
        Transport::Remote(endpoint) => (&endpoint.url, remote::address(endpoint).map(drop)),
    };
    let open = |secret| Secrets::open(home, &definition, slice::from_ref(secret)).err();
    let mut problems = Vec::from_iter(reachable.err());
    problems.extend(definition.secrets.iter().filter_map(open));
    problems.dedup();
    let mut catalog = Catalog::load(&definition.cache(home));
    if probe && problems.is_empty() {
        match block_on(start(home, &definition)) {
            Ok(fresh) => {
                problems.extend(unknown_tools(&setup.servers[name], catalog.insert(fresh)))
            }
            Err(failure) => problems.push(failure),
        }
    }
    let offered = |catalog: Catalog| {
        let names = catalog.tools().map(|(name, _)| name);
        names.filter(|name| !definition.deny.contains(name)).collect()
    };
    Ok(Finding {
        profile: setup.profile.clone(),
        name: name.into(),
        target: target.clone(),
        shared: definition.is_shared,
        tools: catalog.map(offered),
        problems,
    })
}

async fn start(home: &Home, definition: &Definition) -> Result<Catalog> {
    let hello = Hello { definition: definition.clone(), capabilities: json!({}) };
    let mut upstream = Upstream::start(home.clone(), hello);
    let outcome = loop {
        match upstream.report().await {
            Report::Catalog(catalog) => break Ok(catalog),
            Report::Failed(failure) => break Err(failure),
            Report::Message(_) => {}
        }
    };
    upstream.stop().await;
    outcome
}

/// A misspelt name under `deny` or `ask` leaves the real tool open.
fn unknown_tools(server: &Server, catalog: &Catalog) -> Vec<Failure> {
    let known: Vec<_> = catalog.tools().map(|(name, _)| name).collect();
    let mut problems = Vec::new();
    for (list, names) in [("allow", &server.allow), ("ask", &server.ask), ("deny", &server.deny)] {
        problems.extend(names.iter().filter(|name| !known.contains(name)).map(|name| {
            Failure::new(
                format!("`{list}` names the tool `{name}`, which the server does not have"),
                format!("its tools are: {}", known.join(", ")),
            )
        }));
    }
    problems
}
