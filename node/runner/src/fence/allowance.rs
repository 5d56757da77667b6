//! What a job may reach unasked, and on whose word.

use agents_crdt::job::Sandbox;

use super::address::{Domain, NotADomain, Target};
use crate::Rules;

/// The usual public package registries, and where they keep their files.
const PUBLIC_REGISTRIES: [&str; 15] = [
    "crates.io",
    "index.crates.io",
    "static.crates.io",
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "pypi.org",
    "files.pythonhosted.org",
    "proxy.golang.org",
    "sum.golang.org",
    "rubygems.org",
    "index.rubygems.org",
    "repo.maven.apache.org",
    "repo1.maven.org",
    "plugins.gradle.org",
    "api.nuget.org",
];

/// How far a target is allowed, the least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grant {
    /// The repository named it, which is not the owner: GET and HEAD only.
    Read,
    /// A wildcard or the built-in table covers it. Others decide where such a name leads.
    IfPublic,
    /// The owner named it.
    Named,
}

#[derive(Debug, Default)]
pub(crate) struct Allowance {
    pub(crate) named: Vec<Target>,
    if_public: Vec<Domain>,
    readable: Vec<Target>,
    /// The repository's list, which narrows all of those.
    within: Option<Vec<Domain>>,
    /// What the agent itself needs, which nothing narrows.
    model: Vec<Target>,
    /// Whether anything else may be asked for.
    pub(super) may_ask: bool,
}

impl Allowance {
    /// All that the rules alone allow.
    pub(crate) fn of(rules: &Rules) -> Result<Self, NotADomain> {
        fn parse(texts: &[impl AsRef<str>]) -> Result<Vec<Domain>, NotADomain> {
            texts.iter().map(|text| text.as_ref().parse()).collect()
        }
        let mut domains = parse(&rules.domains.by_owner)?;
        let within = rules.domains.by_repository.as_deref().map(parse).transpose()?;
        if rules.sandbox == Sandbox::Offline {
            return Ok(Self::default());
        }
        let named = domains.iter().flat_map(Domain::spelled_out).collect();
        if rules.registries {
            domains.extend(parse(&PUBLIC_REGISTRIES)?);
        }
        Ok(Self { named, if_public: domains, within, may_ask: true, ..Self::default() })
    }

    pub(crate) fn add_model(&mut self, hosts: &[(String, u16)]) {
        self.model.extend(hosts.iter().filter_map(|(host, port)| Target::new(host, *port)));
    }

    pub(super) fn add_registries(&mut self, of_user: &[Target], of_project: Vec<Target>) {
        self.named.extend_from_slice(of_user);
        self.readable.extend(of_project.into_iter().filter(Target::is_loopback));
    }

    pub(super) fn grant(&self, target: &Target) -> Option<Grant> {
        let covers = |domains: &[Domain]| domains.iter().any(|domain| domain.covers(target));
        if self.model.contains(target) {
            return Some(Grant::Named);
        }
        let grants = [
            (self.named.contains(target), Grant::Named),
            (covers(&self.if_public), Grant::IfPublic),
            (self.readable.contains(target), Grant::Read),
        ];
        let (_, grant) = grants.into_iter().find(|(holds, _)| *holds)?;
        self.within.as_deref().is_none_or(covers).then_some(grant)
    }

    /// What is allowed on this machine's loopback, the widest grants first.
    pub(super) fn on_loopback(&self) -> impl Iterator<Item = &Target> {
        let listed = self.model.iter().chain(&self.named).chain(&self.readable);
        listed.filter(|target| target.is_loopback() && self.grant(target).is_some())
    }
}
