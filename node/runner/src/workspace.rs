//! One job's folder, and how a command is made to run in it.
//!
//! ```text
//! jobs/ID/work            the clone, which the job may write
//! jobs/ID/home            its home folder, which it may write
//! jobs/ID/input.bundle    what the clone is made from
//! jobs/ID/output          what it printed
//! ```
//!
//! The job controls all in `work` and `home`, git hooks and settings included, so the node itself
//! never opens anything there: its git commands go through [`Workspace::command`] too.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
    process::Command,
};

use agents_crdt::job::{Sandbox, Spec};
use agents_log::files;
use agents_providers::Launch;
use agents_shared::Digest;

use crate::{Places, Rules, sandbox::Bubblewrap};

/// Where a sandboxed job finds its folders, whatever the machine.
const INSIDE: &str = "/agents";
pub(crate) const INPUT: &str = "input.bundle";
/// What a job may learn of the daemon's environment.
const INHERITED: [&str; 7] =
    ["LANG", "LC_ALL", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR", "JAVA_HOME", "GOROOT"];
/// Version managers look for their toolchains in the home folder, which a job does not share.
const TOOLCHAIN_HOMES: [(&str, &str); 6] = [
    ("RUSTUP_HOME", ".rustup"),
    ("PYENV_ROOT", ".pyenv"),
    ("NVM_DIR", ".nvm"),
    ("VOLTA_HOME", ".volta"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
];
const CACHES: [(&str, &str); 4] = [
    ("XDG_CACHE_HOME", "xdg"),
    ("CARGO_HOME", "cargo"),
    ("npm_config_cache", "npm"),
    ("GOPATH", "go"),
];

pub(crate) struct Workspace {
    pub(crate) dir: PathBuf,
    /// The same folder as the job sees it.
    seen_as: PathBuf,
    sandbox: Option<Bubblewrap>,
    env: BTreeMap<OsString, OsString>,
}

impl Workspace {
    /// Creates the folders. `agent` is what the job will launch, if it is an agent.
    pub(crate) fn prepare(
        places: &Places,
        rules: &Rules,
        spec: &Spec,
        agent: Option<&Launch>,
    ) -> io::Result<Self> {
        let dir = places.job(&spec.id());
        let project = spec.repository.as_ref().map_or("", |repository| &repository.name);
        let mut cache = places
            .caches
            .join(Digest::derive("agents project cache v1", project.as_bytes()).short());
        [dir.join("work"), dir.join("home"), cache.clone()]
            .iter()
            .try_for_each(std::fs::create_dir_all)?;

        let (mut seen_as, mut sandbox) = (dir.clone(), None);
        if rules.sandbox != Sandbox::Waived {
            let extra = rules
                .readable
                .iter()
                .cloned()
                .chain(agent.map(|agent| install_of(&agent.program).to_owned()));
            let walls = sandbox.insert(Bubblewrap::for_job(
                places,
                rules.sandbox != Sandbox::Offline,
                extra,
            ));
            seen_as = INSIDE.into();
            ["work", "home"]
                .iter()
                .for_each(|name| walls.write(dir.join(name), seen_as.join(name)));
            walls.read(dir.join(INPUT), seen_as.join(INPUT));
            walls.write(std::mem::replace(&mut cache, seen_as.join("cache")), &cache);
        }

        let mut env = BTreeMap::<OsString, OsString>::new();
        let mut set = |name: &str, value: &dyn AsRef<OsStr>| {
            _ = env.insert(name.into(), value.as_ref().into())
        };
        INHERITED
            .iter()
            .for_each(|name| std::env::var_os(name).iter().for_each(|value| set(name, value)));
        let toolchains =
            TOOLCHAIN_HOMES.iter().map(|(name, dir)| (name, places.user_home.join(dir)));
        toolchains.filter(|(_, dir)| dir.is_dir()).for_each(|(name, dir)| set(name, &dir));
        CACHES.iter().for_each(|(name, dir)| set(name, &cache.join(dir)));
        ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].iter().for_each(|name| set(name, &"agents job"));
        ["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"]
            .iter()
            .for_each(|name| set(name, &"job@agents.invalid"));
        set("GIT_CEILING_DIRECTORIES", &seen_as);
        set("HOME", &seen_as.join("home"));
        set("PATH", &places.search_path);
        set("TERM", &"dumb");
        set("AGENTS_JOB", &spec.job().to_string());
        Ok(Self { dir, seen_as, sandbox, env })
    }

    /// A command that runs in the clone, with the job's environment and nothing else.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.command_in(self.sandbox.as_ref(), program)
    }

    /// The command for an agent. It gets a configuration folder of its own, which in a sandbox holds
    /// nothing of the user's but the login file.
    pub(crate) fn agent(&self, launch: &Launch) -> Command {
        let (mut sandbox, mut home) = (self.sandbox.clone(), self.seen_as.join("home/.agent"));
        if let Some((file, (folder, name))) = launch
            .login_file
            .as_ref()
            .and_then(|file| Some((file, file.parent().zip(file.file_name())?)))
        {
            match &mut sandbox {
                Some(sandbox) => sandbox.write(file, home.join(name)),
                // A copy would not do: refreshing it would log the user's own install out.
                None => home = folder.to_owned(),
            }
        }
        let mut command = self.command_in(sandbox.as_ref(), &launch.program);
        command.args(&launch.args).envs(&launch.env).env(launch.home_variable, home);
        command
    }

    pub(crate) fn is_sandboxed(&self) -> bool {
        self.sandbox.is_some()
    }

    /// Removes a folder or file in the job's folder.
    pub(crate) fn remove(&self, name: &str) -> io::Result<()> {
        let path = self.dir.join(name);
        files::absent_is_fine(if path.is_dir() {
            remove_tree(&path)
        } else {
            fs_err::remove_file(path)
        })
        .map(drop)
    }

    fn command_in(&self, sandbox: Option<&Bubblewrap>, program: impl AsRef<OsStr>) -> Command {
        let work = self.seen_as.join("work");
        let mut command = match sandbox {
            Some(sandbox) => sandbox.command(work, program),
            None => {
                let mut unfenced = Command::new(program);
                unfenced.current_dir(work);
                unfenced
            }
        };
        command.env_clear().envs(&self.env);
        command
    }
}

/// Removes a folder that a job has written, even where it took away its own write permission.
pub(crate) fn remove_tree(dir: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs_err::remove_dir_all(dir).or_else(|_| {
        for folder in walkdir::WalkDir::new(dir)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_dir())
        {
            fs_err::set_permissions(folder.path(), std::fs::Permissions::from_mode(0o700))?;
        }
        fs_err::remove_dir_all(dir)
    })
}

/// What must be readable for `program` to run: all of `node_modules` for an npm install, else itself.
fn install_of(program: &Path) -> &Path {
    program.ancestors().filter(|dir| dir.ends_with("node_modules")).last().unwrap_or(program)
}
