//! What is run to become a peer.

use std::path::PathBuf;

use agents_api::{Failure, Origin, Result};
use agents_profiles::DEFAULT;
use agents_providers::{Vendor, connect::State};

use crate::{
    commands::{
        connect,
        launch::check_provider,
        profile::{read_source, told},
    },
    shell::Shell,
};

/// A program, and what comes before the vendor's arguments.
pub(super) struct Program {
    pub(super) path: PathBuf,
    pub(super) arguments: Vec<String>,
}

impl Program {
    /// The vendor's program, if it will have the hooks that make it listen. Under a profile it is
    /// `agents launch`, so that whoever gets the profile's login also gets its guards.
    pub(super) fn ready(shell: &Shell, vendor: Vendor) -> Result<Self> {
        let Some(profile) = Origin::here().profile else {
            let path = which::which(vendor.to_string()).map_err(|_| {
                Failure::new(
                    format!("`{vendor}` is not on the PATH"),
                    format!("install it, and run `agents connect {vendor}`"),
                )
            })?;
            check_connected(shell, vendor)?;
            // In the server that its sessions share, hooks would not see the role, nor would it end.
            // A launch passes the flag too, and Codex refuses a second.
            let alone = (vendor == Vendor::Codex).then(|| "--no-daemon".into());
            return Ok(Self { path, arguments: Vec::from_iter(alone) });
        };
        check_provider(&read_source(shell)?.resolve(&profile, None).map_err(told)?, vendor)?;
        // A launch connects the home of any other.
        if profile == DEFAULT {
            check_connected(shell, vendor)?;
        }
        let arguments =
            vec!["launch".into(), vendor.to_string(), format!("--profile={profile}"), "--".into()];
        Ok(Self { path: std::env::current_exe()?, arguments })
    }
}

fn check_connected(shell: &Shell, vendor: Vendor) -> Result<()> {
    let problem = match connect::connector(&shell.home)?.state(vendor).map_err(connect::failure)? {
        State::Connected => return Ok(()),
        State::Outdated => format!("the connection of {vendor} is outdated"),
        State::Disconnected => format!("{vendor} is not connected, so no message would reach it"),
    };
    Err(Failure::new(problem, format!("run `agents connect {vendor}`")))
}
