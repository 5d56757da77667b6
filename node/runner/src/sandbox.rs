//! The bubblewrap sandbox: an empty root, into which only what is listed here is mounted.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::Places;

pub(crate) const PROGRAM: &str = "bwrap";
const SYSTEM: [&str; 11] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/nix",
    "/run/current-system",
    "/run/systemd/resolve",
];
/// Readable to root, which a daemon on a server may be.
const SYSTEM_SECRETS: [&str; 9] = [
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/ssh",
    "/etc/ssl/private",
    "/etc/letsencrypt",
    "/etc/wireguard",
    "/etc/NetworkManager",
];
/// Sockets of services that would go to the network for a job that has none.
const NETWORK_SERVICES: [&str; 2] = ["/run/systemd/resolve", "/nix/var/nix/daemon-socket"];
/// In the user's home. Folders that also hold credentials, such as `.cargo`, are named only in part.
const TOOLCHAINS: [&str; 17] = [
    ".asdf",
    ".bun/bin",
    ".cargo/bin",
    ".deno/bin",
    ".local/pipx",
    ".local/share/fnm",
    ".local/share/mise",
    ".local/share/pipx",
    ".local/share/pnpm",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".nvm",
    ".pyenv",
    ".rbenv",
    ".rustup",
    ".sdkman/candidates",
    ".volta",
];

/// Why bubblewrap cannot be used here.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Broken {
    /// It is not on the `PATH`.
    #[error("bubblewrap (`bwrap`) is not installed")]
    Missing,
    /// It ran and failed, usually because the kernel denies user namespaces.
    #[error("bubblewrap does not work ({0})")]
    Failing(String),
}

impl Broken {
    /// What would most likely put it right on this machine.
    pub fn fix(&self) -> &'static str {
        let is = |setting: &str, value: &str| {
            let text = std::fs::read_to_string(Path::new("/proc/sys").join(setting));
            text.is_ok_and(|text| text.trim() == value)
        };
        let marks = ["/.dockerenv", "/run/.containerenv", "/run/secrets/kubernetes.io"];
        if matches!(self, Self::Missing) {
            "install the `bubblewrap` package"
        } else if marks.iter().any(|mark| Path::new(mark).exists()) {
            "this is a container, which must allow user namespaces and a fresh /proc: with Docker, \
             pass `--security-opt` each of seccomp=unconfined, apparmor=unconfined and \
             systempaths=unconfined"
        } else if is("kernel/apparmor_restrict_unprivileged_userns", "1") {
            "AppArmor denies it user namespaces: as root, put `abi <abi/4.0>, profile bwrap \
             /usr/bin/bwrap flags=(unconfined) { userns, }` in /etc/apparmor.d/bwrap and run \
             `apparmor_parser -r /etc/apparmor.d/bwrap`"
        } else if is("kernel/unprivileged_userns_clone", "0") {
            "as root, run `sysctl kernel.unprivileged_userns_clone=1`, and keep that in /etc/sysctl.d"
        } else if is("user/max_user_namespaces", "0") {
            "as root, run `sysctl user.max_user_namespaces=15000`, and keep that in /etc/sysctl.d"
        } else {
            "allow unprivileged user namespaces; a systemd unit must not set RestrictNamespaces"
        }
    }
}

/// Tries to run something in a sandbox. [`crate::probe`] tests all the rest.
pub fn probe() -> Result<(), Broken> {
    let mut sandbox = Bubblewrap::new(false);
    SYSTEM.iter().for_each(|path| sandbox.read(path, path));
    let mut command = sandbox.command("/", "/bin/sh");
    let output =
        command.args(["-c", ":"]).stdin(Stdio::null()).output().map_err(|_| Broken::Missing)?;
    if output.status.success() {
        Ok(())
    } else {
        Err(Broken::Failing(String::from_utf8_lossy(&output.stderr).trim().into()))
    }
}

/// The arguments for one sandbox.
#[derive(Debug, Clone)]
pub(crate) struct Bubblewrap(Vec<OsString>);

impl Bubblewrap {
    fn new(network: bool) -> Self {
        let isolation = "--unshare-all --unshare-user --cap-drop ALL --new-session --die-with-parent --as-pid-1 --hostname job";
        let basics = "--proc /proc --dev /dev --tmpfs /tmp --tmpfs /var/tmp";
        Self(
            isolation
                .split(' ')
                .chain(network.then_some("--share-net"))
                .chain(basics.split(' '))
                .map(Into::into)
                .collect(),
        )
    }

    /// A sandbox that can read the system, the user's toolchains and `extra`, but nothing of the node's.
    pub(crate) fn for_job(
        places: &Places,
        network: bool,
        extra: impl Iterator<Item = PathBuf>,
    ) -> Self {
        let real = |path: &Path| path.canonicalize().ok();
        let user_home = real(&places.user_home).unwrap_or_default();
        let private: Vec<_> = places.private.iter().filter_map(|path| real(path)).collect();
        let search_path =
            std::env::split_paths(&places.search_path).filter(|dir| dir.is_absolute());
        let toolchains = TOOLCHAINS.iter().map(|dir| places.user_home.join(dir));
        // On many systems this is a link to somewhere else.
        let resolver = real(Path::new("/etc/resolv.conf"));
        let tools = toolchains.chain(search_path).chain(extra).chain(resolver);

        // Pairs of where something is and where it appears. A home that is on the PATH stays closed.
        let mut mounts: Vec<_> = SYSTEM
            .iter()
            .filter_map(|path| Some((real(Path::new(path))?, PathBuf::from(path))))
            .collect();
        for (source, target) in tools.filter_map(|path| Some((real(&path)?, path))) {
            let closed = user_home.starts_with(&source)
                || private.iter().any(|private| source.starts_with(private));
            if !closed && !mounts.iter().any(|(_, mounted)| target.starts_with(mounted)) {
                mounts.push((source, target));
            }
        }

        let mut sandbox = Self::new(network);
        let services = NETWORK_SERVICES.iter().filter(|_| !network);
        let secrets =
            SYSTEM_SECRETS.iter().chain(services).filter_map(|path| real(Path::new(path)));
        let hidden: Vec<_> = private.iter().cloned().chain(secrets).chain([user_home]).collect();
        for (source, target) in &mounts {
            sandbox.read(source, target);
            for (hidden, inside) in
                hidden.iter().filter_map(|hidden| Some((hidden, hidden.strip_prefix(source).ok()?)))
            {
                match hidden.is_dir() {
                    true => sandbox.0.extend(["--tmpfs".into(), target.join(inside).into()]),
                    false => sandbox.read("/dev/null", target.join(inside)),
                }
            }
        }
        sandbox
    }

    pub(crate) fn read(&mut self, source: impl AsRef<OsStr>, target: impl AsRef<OsStr>) {
        self.0.extend(["--ro-bind-try".into(), source.as_ref().into(), target.as_ref().into()]);
    }

    pub(crate) fn write(&mut self, source: impl AsRef<OsStr>, target: impl AsRef<OsStr>) {
        self.0.extend(["--bind".into(), source.as_ref().into(), target.as_ref().into()]);
    }

    /// The thread that spawns it must outlive it: the kernel ends the sandbox along with that thread.
    pub(crate) fn command(&self, dir: impl AsRef<OsStr>, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(PROGRAM);
        // Started anywhere that a job can write, a relative entry in PATH could find the job's own `bwrap`.
        command.current_dir("/").args(&self.0).arg("--chdir").arg(dir).arg("--").arg(program);
        command
    }
}
