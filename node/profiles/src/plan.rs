//! What it takes to start one vendor's program under a profile, in a project.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use agents_providers::{
    Vendor,
    connect::{self, Connector},
};

use crate::{Folder, Setup, Target, isolation, merge, moved_home, render::Parts};

/// The folders to bring up to date, and then how to start the program.
#[derive(Debug)]
pub struct Plan {
    /// The profile's home, unless that is the user's own, and then the folder that `args` point to.
    pub folders: Vec<Folder>,
    /// Arguments, which go before the user's.
    pub args: Vec<String>,
    /// Variables.
    pub env: BTreeMap<String, String>,
    /// What the vendor cannot take, each in a few words.
    pub omitted: Vec<String>,
}

impl Plan {
    /// For `setup`, which is `profile` in a project or else `profile` itself. `data` is the node's folder.
    pub fn new(
        profile: &Setup,
        setup: &Setup,
        vendor: Vendor,
        connector: &Connector,
        data: &Path,
    ) -> Result<Self, connect::Error> {
        let target = Target { program: connector.program.clone(), env: connector.env.clone() };
        let mut parts = Parts::of(setup, profile, vendor, &target);
        let mut folders = Vec::new();
        if let Some(path) = moved_home(data, &profile.profile, vendor) {
            let (connection, mut home) =
                (connector.connection(vendor)?, Parts::of(profile, profile, vendor, &target));
            parts.connect(&connection);
            home.connect(&connection);
            let home = home.for_home();
            let mut rendering = home.stored();
            if let Some(settings) = &mut rendering.settings {
                merge::unite(
                    &mut settings.fixed,
                    &isolation::settings(vendor, &connector.user_home),
                );
            }
            rendering
                .omit("the removal of the profile's settings", parts.settings_dropped_from(&home));
            parts = parts.beyond(&home);
            folders.push(Folder { path, rendering });
        }
        let path = passed_folder(data, setup, vendor);
        folders.push(Folder { rendering: parts.passed(&path), path });
        let renderings = || folders.iter().map(|folder| &folder.rendering);
        Ok(Self {
            args: renderings().flat_map(|it| it.args.clone()).collect(),
            env: renderings().flat_map(|it| it.env.clone()).collect(),
            omitted: renderings().flat_map(|it| it.omitted.clone()).collect(),
            folders,
        })
    }
}

fn passed_folder(data: &Path, setup: &Setup, vendor: Vendor) -> PathBuf {
    // Gemini splits a path at its commas.
    let escaped = |project: &String| project.replace('%', "%25").replace(',', "%2C");
    let project = setup.project.as_ref().map(|it| format!("-{}", escaped(it))).unwrap_or_default();
    data.join("rendered").join(&setup.profile).join(format!("{vendor}{project}"))
}
