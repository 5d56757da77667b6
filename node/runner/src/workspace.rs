//! One job's folder, and how a command is made to run in it.
//!
//! ```text
//! jobs/ID/work            the clone, which the job may write
//! jobs/ID/home            its home folder, which it may write
//! jobs/ID/sockets         what the node serves to this job alone
//! jobs/ID/.cargo          the user's registries, where cargo looks on its way up from the clone
//! jobs/ID/history         what the clone is made from, which it may read
//! jobs/ID/output          what it printed
//! ```
//!
//! The job controls all in `work` and `home`, git hooks and settings included, so the node follows no
//! path there: its git commands go through [`Workspace::command`] too.

mod environment;
mod own_program;

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
    process::Command,
};

use agents_crdt::job::{Repository, Sandbox, Spec};
use agents_log::files;
use agents_providers::{Launch, Loan};
use agents_shared::{Digest, codec};
use tokio::net::UnixListener;

use self::environment::Environment;
use crate::{
    Places, Rules,
    clone::{HISTORY, cache::Cache},
    fence::Target,
    init, member,
    registries::Registries,
    sandbox::Bubblewrap,
};

/// Where a sandboxed job finds its folders, whatever the machine.
const INSIDE: &str = "/agents";
/// An agent's configuration folder, in the job's home.
pub(crate) const AGENT: &str = ".agent";
const SOCKETS: &str = "sockets";
const CARGO: &str = ".cargo";
const PROGRAM: &str = "agents";
/// What is of no use once the job has ended.
pub(crate) const SCAFFOLDING: [&str; 4] = ["home", SOCKETS, CARGO, PROGRAM];

pub(crate) struct Workspace {
    pub(crate) dir: PathBuf,
    pub(crate) unpacked: Cache,
    /// The hosts in the settings that it got from the user's package managers.
    pub(crate) registries: Vec<Target>,
    /// The same folder as the job sees it.
    pub(crate) seen_as: PathBuf,
    /// The vault's values that its spec names.
    pub(crate) secrets: BTreeMap<String, String>,
    sandbox: Option<Bubblewrap>,
    env: Environment,
}

impl Workspace {
    /// Creates the folders. `agent` is what the job will launch, if it is an agent.
    pub(crate) fn prepare(
        places: &Places,
        rules: &Rules,
        spec: &Spec,
        agent: Option<&Launch>,
    ) -> io::Result<Self> {
        let cache = spec.repository.as_ref().map(|it| places.caches.join(cache_name(it)));
        let install = agent.map(|agent| install_of(&agent.program).to_owned());
        let readable = rules.readable.iter().cloned().chain(install);
        let mut workspace =
            Self::at(places, places.job(&spec.id()), cache, rules.sandbox, readable)?;
        workspace.env.insert("AGENTS_JOB".into(), spec.job().to_string().into());
        let post = spec.role.map(|_| workspace.sockets().join(member::SOCKET).into());
        workspace.env.extend(post.map(|socket| (member::POST_VARIABLE.into(), socket)));
        Ok(workspace)
    }

    /// Without a `cache`, it gets one that ends with it.
    pub(crate) fn at(
        places: &Places,
        dir: PathBuf,
        cache: Option<PathBuf>,
        level: Sandbox,
        readable: impl Iterator<Item = PathBuf>,
    ) -> io::Result<Self> {
        let is_new = !dir.join("home").exists();
        let folders = ["work", "home", SOCKETS, CARGO].map(|name| dir.join(name));
        folders.iter().chain(&cache).try_for_each(fs_err::create_dir_all)?;
        let registries = Registries::of_user(&places.user_home, |name| {
            std::env::var(name).ok().filter(|value| !value.is_empty())
        });
        if is_new {
            fs_err::write(dir.join("home/.npmrc"), registries.npmrc)?;
            fs_err::write(dir.join(CARGO).join("config.toml"), registries.cargo_config)?;
        }

        let (mut seen_as, mut seen_cache, mut sandbox) = (dir.clone(), cache.clone(), None);
        if level != Sandbox::Waived {
            let readable = readable.chain(environment::locations(places).map(|(_, path)| path));
            let walls =
                sandbox.insert(Bubblewrap::for_job(places, level == Sandbox::Networked, readable));
            seen_as = INSIDE.into();
            for name in ["work", "home"] {
                walls.write(dir.join(name), seen_as.join(name));
            }
            for name in [HISTORY, SOCKETS, CARGO] {
                walls.read(dir.join(name), seen_as.join(name));
            }
            if let Some(cache) = cache {
                walls.write(cache, seen_cache.insert(seen_as.join("cache")));
            }
        }
        let cache = seen_cache.unwrap_or_else(|| seen_as.join("home/.cache"));
        let mut env = environment::of_job(places, level, &seen_as, &cache);
        env.extend(registries.variables.into_iter().map(|(name, url)| (name.into(), url.into())));
        Ok(Self {
            dir,
            unpacked: Cache::among(&places.caches),
            registries: registries.hosts,
            seen_as,
            secrets: BTreeMap::new(),
            sandbox,
            env,
        })
    }

    /// A command that runs in the clone, with the job's environment and nothing else. Start it as a
    /// [`Process`](crate::process::Process).
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.command_in(self.sandbox.clone(), program)
    }

    /// The command for an agent. It gets a configuration folder of its own.
    pub(crate) fn agent(&self, launch: &Launch) -> Command {
        let (mut command, folder) =
            (self.command(&launch.program), self.seen_as.join("home").join(AGENT));
        // A profile chooses these, so they must not reach bubblewrap under their own names.
        command.args(&launch.args).envs(launch.env.iter().map(|(name, it)| (carried(name), it)));
        command.env(carried(&launch.home_variable), folder);
        command
    }

    /// Adds the job's secrets to a command that its spec asks for. The node's own commands get none.
    pub(crate) fn entrust(&self, mut command: Command) -> Command {
        command.envs(self.secrets.iter().map(|(name, value)| (carried(name), value)));
        command
    }

    /// Puts the user's login file in that folder. Keep the loan until the agent has ended.
    pub(crate) fn lend_login(&self, launch: &Launch) -> io::Result<Option<Loan>> {
        Loan::open(launch, self.dir.join("home"), AGENT.as_ref())
            .map_err(|error| io::Error::other(format!("its agent's login cannot be lent: {error}")))
    }

    /// Where the job finds the very `agents` that its daemon runs.
    pub(crate) fn own_program(&self) -> PathBuf {
        match self.sandbox {
            Some(_) => self.seen_as.join(PROGRAM),
            None => own_program::locate(self.dir.join(PROGRAM)),
        }
    }

    /// Serves a socket to this job alone, which finds it in [`Self::sockets`].
    pub(crate) fn listen(&self, name: &str) -> io::Result<UnixListener> {
        files::with_socket(&self.dir.join(SOCKETS).join(name), |path| UnixListener::bind(path))
    }

    /// The folder of its sockets, as the job sees it. Connect through [`files::with_socket`].
    pub(crate) fn sockets(&self) -> PathBuf {
        self.seen_as.join(SOCKETS)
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

    fn command_in(&self, sandbox: Option<Bubblewrap>, program: impl AsRef<OsStr>) -> Command {
        let (work, init) = (self.seen_as.join("work"), self.own_program());
        let mut command = match sandbox {
            Some(mut sandbox) => {
                sandbox.read(own_program::locate(self.dir.join(PROGRAM)), &init);
                sandbox.command(work, init)
            }
            None => {
                let mut unfenced = Command::new(init);
                unfenced.current_dir(work);
                unfenced
            }
        };
        command.arg(init::COMMAND).arg(self.sockets()).arg(program);
        command.env_clear().envs(&self.env);
        command
    }
}

/// The name under which a variable travels to the init.
fn carried(name: &str) -> String {
    format!("{}{name}", init::SECRET_PREFIX)
}

/// A job can leave code in its cache for the next to run, so only jobs on one repository share one.
/// A fork has its origin's history but a remote of its own.
fn cache_name(repository: &Repository) -> String {
    let history =
        || format!("{} {:?}", repository.name, repository.bundles.first().map(|it| &it.tip));
    let known_by = (repository.remote.is_some(), repository.remote.clone().unwrap_or_else(history));
    Digest::derive("agents project cache v2", &codec::encode(&known_by)).to_string()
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
pub(crate) fn install_of(program: &Path) -> &Path {
    program.ancestors().filter(|dir| dir.ends_with("node_modules")).last().unwrap_or(program)
}
