mod choice;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
};

use agents_api::{Failure, Hint, Launched, Result, vault};
use agents_daemon::config::Config;
use agents_profiles::{Folder, Plan, Setup, fill_secrets, isolate};
use agents_providers::Vendor;

pub(super) use self::choice::{check_provider, refuse_other_profile};
use super::{
    connect::{self, connector, vendor},
    profile::{read_source, told},
};
use crate::shell::Shell;

/// Start a coding agent under a profile, with all that your config folder gives it
///
/// The agent's own program takes this command's place, unmodified. Without `--profile`, the profile is
/// the project's, or else you are asked. Nothing is written to the repository, or to the agent's usual
/// home.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The agent
    #[arg(value_parser = vendor())]
    provider: Vendor,
    /// One of those that `agents profile list` shows
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The project whose layer to use, if not this folder's: a name, or `none`
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Arguments for the agent
    #[arg(last = true)]
    args: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (vendor, source) = (self.provider, read_source(shell)?);
        let project = choice::project(shell, &source, self.project.as_deref())?;
        let name = choice::profile(shell, &source, vendor, self.profile, project.as_deref())?;
        let profile = source.resolve(&name, None).map_err(told)?;
        check_provider(&profile, vendor)?;
        let in_project = project.as_deref().map(|project| source.resolve(&name, Some(project)));
        let in_project = in_project.transpose().map_err(told)?;
        let setup = in_project.as_ref().unwrap_or(&profile);

        let connector = connector(&shell.home)?;
        let plan = Plan::new(&profile, setup, vendor, &connector, &shell.home.data)
            .map_err(connect::failure)?;
        let args = plan.arguments(&self.args).map_err(|flag| {
            Failure::new(
                format!("`{flag}` would replace what the profile `{name}` gives {vendor}"),
                "put that into a layer of the config folder instead",
            )
        })?;
        plan.folders.iter().try_for_each(|folder| update(shell, folder))?;
        for omitted in &plan.omitted {
            shell.warn(format_args!("{vendor} starts without {omitted}"));
        }

        let mut command = Command::new(program(shell, vendor, &connector.user_home)?);
        isolate(&mut command, &shell.home.data, &name)?;
        command.envs(plan.env).envs(variables(shell, setup)?).args(args);
        command.envs(self.project.map(|project| (agents_api::Origin::PROJECT, project)));
        record(&mut command, project);
        Err(command.exec()).explain(
            format_args!("cannot run `{}`", command.get_program().display()),
            format_args!("install it, or set `providers.{vendor}.command` in config.toml"),
        )
    }
}

/// Notes what is set on `command`, for whatever its session starts that is not the profile's.
pub(super) fn record(command: &mut Command, layer: Option<String>) {
    let vendors = <Vendor as strum::VariantArray>::VARIANTS.iter();
    Launched::record(command, layer, &Vec::from_iter(vendors.map(|it| it.home_variable())));
}

/// Renders `folder`, and says where anything that was in the way has gone.
pub(super) fn update(shell: &Shell, folder: &Folder) -> Result<()> {
    for place in folder.update().hint("correct that, and try again")? {
        shell.warn(format_args!(
            "a file that no layer wrote was in the way, and is now {}; make that change in the config folder",
            place.display()
        ));
    }
    Ok(())
}

/// Links are left as they are, since a version manager's shim goes by its own name.
fn program(shell: &Shell, vendor: Vendor, user_home: &Path) -> Result<PathBuf> {
    let settings = Config::load(&shell.home)?.providers.remove(&vendor.to_string());
    let command = settings.and_then(|it| it.command).unwrap_or(vendor.to_string().into());
    Ok(command.strip_prefix("~").map_or(command.clone(), |rest| user_home.join(rest)))
}

/// The layers' variables. Only one that names a secret needs the daemon.
fn variables(shell: &mut Shell, setup: &Setup) -> Result<BTreeMap<String, String>> {
    let names = Vec::from_iter(setup.env_secrets().into_iter().map(String::from));
    let secrets =
        if names.is_empty() { BTreeMap::new() } else { shell.call(&vault::Open { names })?.0 };
    let filled = |(name, text): (&String, &String)| {
        let value = fill_secrets(text, |secret| secrets.get(secret).map(String::as_str));
        let lacking =
            || Failure::new(format!("a secret for {name} is missing"), "see `agents vault list`");
        Ok((name.clone(), value.ok_or_else(lacking)?))
    };
    setup.env.iter().map(filled).collect()
}
