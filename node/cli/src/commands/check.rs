mod repository;

use std::collections::BTreeSet;

use agents_api::{Failure, Hint, Result};
use agents_profiles::{Plan, Source};
use serde::Serialize;

use super::{
    connect::{self, connector},
    launch::update,
    profile::{read_source, told},
};
use crate::{shell::Shell, show};

/// Look for mistakes in your config folder, stale output, and agents' files in this repository
///
/// Also lists what an agent cannot take, and the settings that an agent has written itself. Only a
/// mistake, stale output or an untracked agent's file makes it fail.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Bring stale output up to date, as the next launch would
    #[arg(long)]
    render: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Finding {
    kind: Kind,
    place: String,
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Kind {
    Stale,
    Untracked,
    Unread,
    Tracked,
    Omitted,
    Adopted,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let source = read_source(shell)?;
        source.check().map_err(told)?;
        let mut findings = self.output(shell, &source)?;
        findings.extend(source.unread().map(|path| Finding {
            kind: Kind::Unread,
            place: path.into(),
            detail: "nothing reads a file of this name in this place".into(),
        }));
        findings.extend(repository::agent_files()?);
        let row = |it: &Finding| [it.kind.to_string(), it.place.clone(), it.detail.clone()];
        shell.print(&findings, || {
            show::table(["FOUND", "WHERE", "WHAT"], findings.iter().map(row), "All is in order.")
        })?;
        match findings.first().map(|finding| finding.kind) {
            Some(Kind::Stale) => {
                Err(Failure::new("some output is stale", "run `agents check --render`"))
            }
            Some(Kind::Untracked) => Err(Failure::new(
                "agents' files are left in this repository",
                "move what they say into the project's layer, or commit them",
            )),
            _ => Ok(()),
        }
    }

    /// Goes through every launch that there could be.
    fn output(&self, shell: &Shell, source: &Source) -> Result<BTreeSet<Finding>> {
        let (connector, mut findings) = (connector(&shell.home)?, BTreeSet::new());
        for profile in source.profiles().map_err(told)? {
            let alone = source.resolve(&profile.name, None).map_err(told)?;
            // A project need not work under every profile.
            let in_project = |project| source.resolve(&profile.name, Some(project)).ok();
            let in_projects = Vec::from_iter(source.projects().into_iter().filter_map(in_project));
            for vendor in profile.providers {
                let mut said = BTreeSet::new();
                for setup in [&alone].into_iter().chain(&in_projects) {
                    let plan = Plan::new(&alone, setup, vendor, &connector, &shell.home.data)
                        .map_err(connect::failure)?;
                    let project =
                        setup.project.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
                    let launch = format!("{vendor} under {}{project}", profile.name);
                    for detail in
                        plan.omitted.iter().filter(|detail| said.insert((*detail).clone()))
                    {
                        let (place, detail) = (launch.clone(), detail.clone());
                        findings.insert(Finding { kind: Kind::Omitted, place, detail });
                    }
                    for folder in plan.folders.iter().filter(|folder| folder.exists()) {
                        findings.extend(self.folder(shell, folder)?);
                    }
                }
            }
        }
        Ok(findings)
    }

    fn folder(&self, shell: &Shell, folder: &agents_profiles::Folder) -> Result<Vec<Finding>> {
        if self.render {
            update(shell, folder)?;
        }
        let stale = folder.stale().hint("correct that file")?.into_iter().map(|file| Finding {
            kind: Kind::Stale,
            place: file.display().to_string(),
            detail: "it differs from what the layers give".into(),
        });
        let (place, names) = (folder.path.display().to_string(), folder.adopted()?);
        let adopted = Finding { kind: Kind::Adopted, place, detail: names.join(", ") };
        Ok(stale.chain((!names.is_empty()).then_some(adopted)).collect())
    }
}
