use agents_api::{Failure, Hint, Result};
use agents_log::files;
use agents_profiles::{NAME_RULE, Profile, is_name};
use agents_providers::Vendor;
use strum::VariantArray;

use crate::{commands::connect::vendor, shell::Shell};

/// Add a profile: an account of its own with each agent, and a layer in your config folder
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Lower-case letters, digits and hyphens
    name: String,
    /// What it is for, as the picker shows it
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// An agent that it may start; may be repeated. By default all
    #[arg(long, value_name = "AGENT", value_parser = vendor())]
    provider: Vec<Vendor>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { name, description, provider } = self;
        if !is_name(&name) {
            return Err(Failure::new(format!("a profile cannot be called `{name}`"), NAME_RULE));
        }
        let folder = shell.home.config.join("profiles").join(&name);
        let file = folder.join("agents.toml");
        if file.symlink_metadata().is_ok() {
            let hint = format!("edit {}", file.display());
            return Err(Failure::new(format!("there is a profile `{name}` already"), hint));
        }
        let providers = if provider.is_empty() { Vendor::VARIANTS.into() } else { provider };
        let profile = Profile { name, description: description.unwrap_or_default(), providers };
        files::create_dir(&folder)
            .and_then(|()| files::write(&file, profile.to_manifest().as_bytes()))
            .hint("make the config folder one that you can write to")?;
        shell.print(&profile, || {
            let (name, first) = (&profile.name, profile.providers[0]);
            format!(
                "Added {}.\nSign in with `agents login {first} --profile {name}`.",
                file.display()
            )
        })
    }
}
