use agents_api::Result;
use agents_profiles::Profile;

use super::{read_source, told};
use crate::{shell::Shell, show};

/// List the profiles in your config folder
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let profiles = read_source(shell)?.profiles().map_err(told)?;
        let row = |profile: &Profile| {
            let providers = Vec::from_iter(profile.providers.iter().map(ToString::to_string));
            [profile.name.clone(), providers.join(", "), profile.description.clone()]
        };
        shell.print(&profiles, || {
            show::table(["NAME", "PROVIDERS", "DESCRIPTION"], profiles.iter().map(row), "")
        })
    }
}
