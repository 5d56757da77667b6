//! A window is only ever told to run `agents run-peer FOLDER`, which reads the rest from a private
//! file and becomes the agent. So no name, prompt or key passes through a shell or a tmux command.

use std::{ffi::OsString, os::unix::process::CommandExt, path::PathBuf, process::Command};

use agents_api::{Hint, Origin, Result, team::Identity};
use agents_log::files;
use agents_providers::{Vendor, session::resume_arguments};
use agents_shared::RecordId;
use serde::{Deserialize, Serialize};

use super::{
    environment,
    peer::{Folder, LAUNCH, Peer},
    program::Program,
};
use crate::shell::Shell;

/// Become the agent that `spawn` has described
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder that has the description
    folder: PathBuf,
}

/// How to start one peer.
#[derive(Serialize, Deserialize)]
pub(super) struct Launch {
    member: RecordId,
    team: String,
    name: String,
    program: OsString,
    arguments: Vec<String>,
    dir: OsString,
    variables: Vec<(OsString, OsString)>,
}

impl Args {
    pub(crate) fn run(self, _: &mut Shell) -> Result<()> {
        let file = self.folder.join(LAUNCH);
        let read = fs_err::read(&file).hint("run `agents spawn` again")?;
        fs_err::remove_file(file)?;
        let launch: Launch = serde_json::from_slice(&read)?;
        Peer::record_this_process(self.folder, launch.member, launch.team, launch.name)?;
        let error = Command::new(&launch.program)
            .args(launch.arguments)
            .current_dir(&launch.dir)
            .env_clear()
            .envs(launch.variables)
            .envs(std::env::vars_os().filter(|(name, _)| environment::is_of_terminal(name)))
            .env("PWD", launch.dir)
            .exec();
        Err(error).explain(launch.program.display(), "install it again")
    }
}

impl Launch {
    /// The vendor's terminal interface, in this process's folder.
    pub(super) fn new(
        role: &Identity,
        vendor: Vendor,
        program: Program,
        conversation: Option<&str>,
        flags: &[String],
        prompt: Option<&str>,
    ) -> Result<Self> {
        let (team, name) = (role.team.clone(), role.member.name.clone());
        let mut arguments =
            Vec::from_iter(conversation.iter().flat_map(|id| resume_arguments(vendor, id)));
        if vendor == Vendor::Codex {
            // It would ask whether to go back to the conversation's folder.
            arguments.extend(conversation.map(|_| "--cd=."));
        }
        arguments.extend(flags.iter().map(String::as_str));
        // The last flag may be one that takes any number of values.
        let before = if vendor == Vendor::Gemini { "--prompt-interactive" } else { "--" };
        arguments.extend(prompt.into_iter().flat_map(|prompt| [before, prompt]));
        // The role was joined in this project, also if it was the spawner's launch that named it.
        let project = Origin::here().project.map(|name| (Origin::PROJECT.into(), name.into()));
        let variables = environment::outside_session()
            .filter(|(name, _)| !environment::is_of_terminal(name))
            .chain(project)
            .chain([("AGENTS_ROLE".into(), format!("{team}/{name}").into())]);
        let own = arguments.into_iter().map(String::from);
        Ok(Self {
            member: role.member.id,
            program: std::path::absolute(program.path)?.into(),
            arguments: program.arguments.into_iter().chain(own).collect(),
            dir: std::env::current_dir()?.into(),
            variables: variables.collect(),
            team,
            name,
        })
    }

    pub(super) fn save(&self, folder: &Folder) -> Result<()> {
        files::write(&folder.path.join(LAUNCH), &serde_json::to_vec(self)?)
            .hint("check that the disk has room")
    }
}
