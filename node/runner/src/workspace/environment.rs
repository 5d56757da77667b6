//! The variables that a job gets. Nothing else of the daemon's reaches it, or its sandbox's own processes.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use agents_crdt::job::Sandbox;

use crate::{
    Places,
    init::{NO_PROXY_VARIABLES, PROXY_VARIABLES},
};

/// What a job may learn of the daemon's environment.
const INHERITED: [&str; 5] = ["LANG", "LC_ALL", "TZ", "JAVA_HOME", "GOROOT"];
/// The same, for variables that name something which the job must then be able to read.
const CERTIFICATES: [&str; 5] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CARGO_HTTP_CAINFO",
];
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

pub(super) type Environment = BTreeMap<OsString, OsString>;

/// Variables that name the user's toolchains and certificates, with what they name.
pub(super) fn locations(places: &Places) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let named = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let toolchains = TOOLCHAIN_HOMES
        .map(|(name, dir)| (name, named(name).unwrap_or_else(|| places.user_home.join(dir))));
    let certificates = CERTIFICATES.into_iter().filter_map(move |name| Some((name, named(name)?)));
    toolchains.into_iter().chain(certificates).filter(|(_, path)| path.exists())
}

/// `folder` and `cache` are as the job sees them.
pub(super) fn of_job(
    places: &Places,
    sandbox: Sandbox,
    folder: &Path,
    cache: &Path,
) -> Environment {
    let mut env = Environment::new();
    let mut set =
        |name: &str, value: &dyn AsRef<OsStr>| _ = env.insert(name.into(), value.as_ref().into());
    // With no fence to use the machine's proxy for it, the job has to use it itself.
    let proxy = PROXY_VARIABLES.iter().chain(&NO_PROXY_VARIABLES);
    for name in INHERITED.iter().chain(proxy.filter(|_| sandbox >= Sandbox::Networked)) {
        std::env::var_os(name).iter().for_each(|value| set(name, value));
    }
    locations(places).for_each(|(name, path)| set(name, &path));
    CACHES.iter().for_each(|(name, dir)| set(name, &cache.join(dir)));
    ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].iter().for_each(|name| set(name, &"agents job"));
    ["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"]
        .iter()
        .for_each(|name| set(name, &"job@agents.invalid"));
    set("GIT_CEILING_DIRECTORIES", &folder);
    set("HOME", &folder.join("home"));
    set("PATH", &places.search_path);
    set("TERM", &"dumb");
    env
}
