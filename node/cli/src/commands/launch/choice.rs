//! Which project and profile a launch is for. Where that is not clear it asks or refuses, since the
//! profile decides whose account pays and what the agent can reach.

use std::io::{self, IsTerminal};

use agents_api::{Failure, Origin, Result, project::Here};
use agents_profiles::{Profile, Setup, Source};
use agents_providers::Vendor;
use agents_shared::{text, variable};

use crate::{commands::profile::told, shell::Shell};

/// The project, if it has a layer. The daemon is asked only if there is any such project.
pub(super) fn project(
    shell: &mut Shell,
    source: &Source,
    named: Option<&str>,
) -> Result<Option<String>> {
    let layer = match named {
        Some(Source::NO_PROJECT) => None,
        Some(name) => Some(source.layer_of(name).ok_or_else(|| {
            Failure::new(
                format!("the project `{name}` has no layer"),
                format!("add projects/{name}/agents.toml to the config folder"),
            )
        })?),
        None => source.choose_layer(Origin::here().project.as_deref(), || {
            if !shell.home.identity().exists() {
                return Ok(None);
            }
            shell.call(&Here {}).map_err(|failure| {
                Failure::new(
                    failure.message,
                    "or name the project with --project, which may be `none`",
                )
            })
        })?,
    };
    Ok(layer.map(String::from))
}

pub(super) fn profile(
    shell: &Shell,
    source: &Source,
    vendor: Vendor,
    named: Option<String>,
    project: Option<&str>,
) -> Result<String> {
    if let Some(name) = named.or(Origin::here().profile) {
        refuse_other_profile(&name)?;
        return Ok(name);
    }
    if let Some(project) = project
        && let Some(name) = source.project_profile(project).map_err(told)?
    {
        // A repository can say which project it is, so the choice must not go unseen.
        shell
            .note(text::line(&format!("Using the profile {name}, as the project {project} says.")));
        return Ok(name);
    }
    let mut profiles = source.profiles().map_err(told)?;
    profiles.retain(|profile| profile.providers.contains(&vendor));
    match profiles.as_slice() {
        [] => Err(Failure::new(
            format!("no profile may start {vendor}"),
            "add it to `providers` in a profile's agents.toml",
        )),
        [only] => Ok(only.name.clone()),
        several => pick(several),
    }
}

/// This process has its session's variables, and would hand their secrets on.
pub(crate) fn refuse_other_profile(name: &str) -> Result<()> {
    match Origin::here().profile {
        Some(own) if own != name => Err(Failure::new(
            format!("this runs under the profile `{own}`, not `{name}`"),
            format!("use a terminal in which {} is not set", variable::PROFILE),
        )),
        _ => Ok(()),
    }
}

pub(crate) fn check_provider(setup: &Setup, vendor: Vendor) -> Result<()> {
    setup.providers.contains(&vendor).ok_or_else(|| {
        Failure::new(
            format!("the profile `{}` may not start {vendor}", setup.profile),
            format!("add it to `providers` in profiles/{}/agents.toml", setup.profile),
        )
    })
}

fn pick(profiles: &[Profile]) -> Result<String> {
    let names = Vec::from_iter(profiles.iter().map(|profile| profile.name.as_str())).join(", ");
    let unchosen = |why| Failure::new(why, format!("pass --profile with one of: {names}"));
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Err(unchosen("there are several profiles, and no terminal to ask on"));
    }
    let width = profiles.iter().map(|profile| profile.name.len()).max().unwrap_or_default();
    for (Profile { name, description, .. }, number) in profiles.iter().zip(1..) {
        eprintln!("{number:>3}  {name:width$}  {}", text::line(description));
    }
    loop {
        eprint!("Which profile? Its number or name: ");
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            return Err(unchosen("no profile was chosen"));
        }
        let answer = answer.trim();
        let by_number = || profiles.get(answer.parse::<usize>().ok()?.checked_sub(1)?);
        if let Some(profile) = profiles.iter().find(|it| it.name == answer).or_else(by_number) {
            return Ok(profile.name.clone());
        }
    }
}
