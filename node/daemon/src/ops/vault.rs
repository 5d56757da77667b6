//! The vault's operations, and the secrets of a job.

use std::collections::{BTreeMap, BTreeSet};

use agents_api::{
    Failure, Hint, Result,
    vault::{
        self as api, Audit, List, Machine, Open, Read, Secret, Standing, Submit, Summary, Values,
        Version,
    },
};
use agents_crdt::{Event, secret::Signed};
use agents_profiles::Source;
use agents_shared::{PublicKey, limits};
use agents_vault::{Closed, History};

use super::{Answer, Call};
use crate::node::Node;

impl Answer for Open {
    fn answer(self, call: &Call<'_>) -> Result<Values> {
        self.names.iter().try_for_each(|name| api::check_name(name))?;
        if let Some((profile, allowed)) = of_profile(call)?
            && let Some(name) = self.names.iter().find(|name| !allowed.contains(*name))
        {
            return Err(Failure::new(
                format!("the profile `{profile}` may not use the secret `{name}`"),
                format!("if it should, add it to `secrets` in profiles/{profile}/agents.toml"),
            ));
        }
        open_secrets(call.node, &self.names).map(Values)
    }
}

impl Answer for List {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Secret>> {
        let (profile, mut secrets) = (of_profile(call)?, Audit {}.answer(call)?);
        secrets.retain(|it| profile.as_ref().is_none_or(|(_, allowed)| allowed.contains(&it.name)));
        Ok(secrets)
    }
}

impl Answer for Audit {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Secret>> {
        let mut secrets = describe_all(call.node)?;
        secrets.retain(|it| [&it.present].into_iter().chain(&it.conflicts).any(|it| !it.deleted));
        Ok(secrets)
    }
}

impl Answer for Read {
    fn answer(self, Call { node, .. }: &Call<'_>) -> Result<Standing> {
        api::check_name(&self.name)?;
        let heads =
            node.with_vault(|vault| vault.heads(&self.name).into_iter().cloned().collect())?;
        let replica = node.space.replica();
        let household = replica.roster().standing().household(&node.here.owner);
        let machines = household.iter().flat_map(|it| it.nodes.values()).copied().collect();
        Ok(Standing { heads, machines })
    }
}

impl Answer for Submit {
    fn answer(self, call: &Call<'_>) -> Result<Secret> {
        let (node, name) = (call.node, self.0.version.name.clone());
        let again = "nothing was changed; see `agents vault list`, and try again";
        self.0.check(&node.here.owner, node.space.replica().roster()).hint(again)?;
        let Standing { heads, .. } = Read { name: name.clone() }.answer(call)?;
        if !heads.iter().map(Version::id).eq(self.0.version.previous.iter().copied()) {
            return Err(Failure::new(format!("`{name}` was changed in the meantime"), again));
        }
        let is_grant = heads.first().is_some_and(|it| it.number == self.0.version.number);
        if is_grant && node.with_vault(|vault| vault.is_superseded(&name))? {
            return Err(explain(Closed::Superseded, &name, &node.membership.name));
        }
        node.record(&Event::Secret(self.0.into()))?;
        let written = describe_all(node)?.into_iter().find(|secret| secret.name == name);
        written.ok_or_else(|| api::unknown(&name))
    }
}

/// All of them, or a failure that reads right on any machine, since it may be a job's refusal.
pub(crate) fn open_secrets(node: &Node, names: &[String]) -> Result<BTreeMap<String, String>> {
    if names.is_empty() {
        return Ok(BTreeMap::new());
    } else if !node.own_machines().contains(&node.here.node) {
        return Err(Failure::new("this machine was revoked", "join again from a new home"));
    }
    node.with_vault(|vault| {
        let open = |name: &String| match vault.open(name, &node.identity) {
            Ok(value) => Ok((name.clone(), value.expose().to_owned())),
            Err(why) => Err(explain(why, name, &node.membership.name)),
        };
        names.iter().map(open).collect()
    })?
}

/// What a job with these secrets may have been given, though they have changed since.
pub(crate) fn past_secrets(node: &Node, names: &[String]) -> Result<Vec<String>> {
    node.with_vault(|vault| {
        let values = names.iter().flat_map(|name| vault.ever_given(name, &node.identity));
        values.map(|value| value.expose().to_owned()).collect()
    })
}

/// The names for a job's spec. A grant is not needed yet: it can follow the proposal.
pub(super) fn names_for_spec(node: &Node, names: Vec<String>) -> Result<Vec<String>> {
    let names = BTreeSet::from_iter(names);
    if names.len() > limits::JOB_SECRETS {
        let message = format!("a job can have {} secrets at most", limits::JOB_SECRETS);
        return Err(Failure::new(message, "name only those that it needs"));
    }
    for name in &names {
        api::check_name(name)?;
        if !node
            .with_vault(|vault| vault.heads(name).first().is_some_and(|it| it.value.is_some()))?
        {
            return Err(api::unknown(name));
        }
    }
    Ok(Vec::from_iter(names))
}

/// The profile that the caller was launched with, if any, and the secrets that it may use.
fn of_profile<'a>(call: &Call<'a>) -> Result<Option<(&'a str, BTreeSet<String>)>> {
    let Some(profile) = &call.origin.profile else { return Ok(None) };
    let known = call.read(|reader| Ok(reader.project(".").ok()))?.map(|project| project.name);
    let project = known.or_else(|| call.origin.project.clone());
    let setup = Source::read(&call.node.home.config)
        .and_then(|source| source.resolve(profile, project.as_deref()))
        .explain(
            format!("the secrets of the profile `{profile}` are not known"),
            "run `agents check`",
        )?;
    Ok(Some((profile, setup.secrets)))
}

fn explain(why: Closed, name: &str, machine: &str) -> Failure {
    match why {
        Closed::Unknown => api::unknown(name),
        Closed::NotGranted => Failure::new(
            format!("the secret `{name}` is not granted to {machine}"),
            format!("run `agents vault grant {name} {machine}` on a machine that approves"),
        ),
        Closed::Garbled => Failure::new(
            format!("the secret `{name}` was sealed wrongly"),
            format!("set it anew with `agents vault set {name}`"),
        ),
        Closed::Superseded => Failure::new(
            format!(
                "the secret `{name}` was replaced or deleted by a change that no longer counts"
            ),
            format!("set it anew with `agents vault set {name}`, or delete it"),
        ),
        Closed::InDoubt(why) => Failure::new(
            format!("no secret opens on {machine}: an entry may replace one, and {why}"),
            format!("run `agents sync` on {machine}, and then `agents doctor`"),
        ),
    }
}

fn describe_all(node: &Node) -> Result<Vec<Secret>> {
    let machines = super::node::list(node)?;
    let named = |keys: &BTreeSet<&PublicKey>, revoked: bool| -> Vec<_> {
        let meant = machines.iter().filter(|it| it.revoked == revoked && keys.contains(&it.key));
        meant.map(|it| Machine { name: it.name.clone(), node: it.node.clone() }).collect()
    };
    let own = node.space.replica().roster().standing().household(&node.here.owner).cloned();
    let approvers = own.map(|it| it.approvers).unwrap_or_default();
    let summary = |Signed { version, approval }: &Signed| Summary {
        signed_at: approval.signed_at,
        deleted: version.value.is_none(),
        signer_dismissed: !approvers.contains_key(&approval.approver),
        nodes: named(&version.holders().collect(), false),
    };
    let describe = |(name, history): (&String, &History)| {
        let mut heads = history.heads().into_iter().map(summary);
        let (present, superseded) = (heads.next()?, history.is_superseded());
        Some(Secret {
            name: name.clone(),
            here: !superseded && present.nodes.iter().any(|machine| machine.is(&node.here.node)),
            present,
            superseded,
            rotate: named(&history.exposed_to(), true),
            conflicts: heads.collect(),
        })
    };
    node.with_vault(|vault| vault.secrets().iter().filter_map(describe).collect())
}
