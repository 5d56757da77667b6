//! The package registries that the user's tools, and a project's own files, are set to.
//!
//! A job's copy of the user's settings is written anew from the addresses alone, so that no token,
//! password or helper program comes along.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::fence::Target;

/// Bytes of a settings file that are read.
const FILE_SIZE: u64 = 256 << 10;
/// How many registries a project may name.
const OF_PROJECT: usize = 8;
const SYSTEM_NPMRC: [&str; 3] = ["/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc"];
/// Where both exist, cargo reads the first.
const CARGO_FILES: [&str; 2] = ["config", "config.toml"];
const PIP_SETTINGS: [(&str, &str); 2] =
    [("index-url", "PIP_INDEX_URL"), ("extra-index-url", "PIP_EXTRA_INDEX_URL")];

/// Settings for a job, and the hosts that they name.
#[derive(Debug, Default)]
pub(crate) struct Registries {
    pub(crate) hosts: Vec<Target>,
    pub(crate) npmrc: String,
    pub(crate) cargo_config: String,
    pub(crate) variables: BTreeMap<&'static str, String>,
}

/// The parts of cargo's configuration that say where crates come from.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Cargo {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    source: BTreeMap<String, Source>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    registries: BTreeMap<String, Source>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Source {
    registry: Option<String>,
    index: Option<String>,
    replace_with: Option<String>,
}

impl Registries {
    /// Reads what each tool would. `variable` looks into the daemon's environment.
    pub(crate) fn of_user(home: &Path, variable: impl Fn(&str) -> Option<String>) -> Self {
        let folder = |name, usual| variable(name).map_or_else(|| home.join(usual), PathBuf::from);
        let read = |path: PathBuf| text_of(File::open(path).ok()?);
        let (mut found, config) = (Self::default(), folder("XDG_CONFIG_HOME", ".config"));

        let npmrc = SYSTEM_NPMRC.map(PathBuf::from).into_iter().chain([home.join(".npmrc")]);
        let set = variable("npm_config_registry").or_else(|| variable("NPM_CONFIG_REGISTRY"));
        let npmrc = npmrc.filter_map(read).chain(set.map(|url| format!("registry={url}")));
        found.add_npm(&npmrc.collect::<Vec<_>>().join("\n"));

        let cargo = folder("CARGO_HOME", ".cargo");
        let cargo = CARGO_FILES.iter().find_map(|name| read(cargo.join(name)));
        found.add_cargo(&cargo.unwrap_or_default());

        let pip = ["/etc".into(), home.join(".pip"), config.join("pip")];
        let pip: Vec<_> = pip.into_iter().filter_map(|dir| read(dir.join("pip.conf"))).collect();
        for (key, name) in PIP_SETTINGS {
            let in_file = || pip.iter().rev().find_map(|text| pip_setting(text, key));
            let urls = variable(name).or_else(in_file).unwrap_or_default();
            let urls: Vec<_> = urls.split_whitespace().filter_map(|url| found.keep(url)).collect();
            found.variables.insert(name, urls.join(" "));
        }

        let go = read(config.join("go/env")).unwrap_or_default();
        let in_file = || go.lines().find_map(|line| Some(line.strip_prefix("GOPROXY=")?.into()));
        let proxies = variable("GOPROXY").or_else(in_file).unwrap_or_default();
        let proxies = proxies.split([',', '|']).filter_map(|proxy| match proxy.trim() {
            word @ ("direct" | "off") => Some(word.into()),
            url => found.keep(url),
        });
        let proxies = proxies.collect::<Vec<_>>().join(",");
        found.variables.insert("GOPROXY", proxies);

        found.variables.retain(|_, value| !value.is_empty());
        found
    }

    fn add_npm(&mut self, npmrc: &str) {
        let settings = npmrc.lines().filter_map(|line| line.split_once('='));
        let settings: BTreeMap<_, _> = settings.map(|(key, value)| (key.trim(), value)).collect();
        for (key, value) in settings {
            let url = value.split([';', '#']).next().unwrap_or_default();
            if (key == "registry" || key.starts_with('@') && key.ends_with(":registry"))
                && let Some(url) = self.keep(url.trim().trim_matches(['"', '\'']))
            {
                self.npmrc += &format!("{key}={url}\n");
            }
        }
    }

    fn add_cargo(&mut self, config: &str) {
        let mut cargo: Cargo = toml::from_str(config).unwrap_or_default();
        for sources in [&mut cargo.source, &mut cargo.registries] {
            sources.retain(|_, Source { registry, index, replace_with }| {
                for url in [&mut *registry, &mut *index] {
                    *url = url.take().and_then(|url| self.keep(&url));
                }
                registry.is_some() || index.is_some() || replace_with.is_some()
            });
        }
        // What stands in for a source may be a folder, which the job cannot see.
        let kept: Vec<_> = cargo.source.keys().chain(cargo.registries.keys()).cloned().collect();
        cargo.source.retain(|_, it| it.replace_with.as_ref().is_none_or(|by| kept.contains(by)));
        self.cargo_config = toml::to_string(&cargo).unwrap_or_default();
    }

    /// Notes the host of a web address, and returns the address without its credentials.
    fn keep(&mut self, text: &str) -> Option<String> {
        let bare = text.strip_prefix("sparse+").unwrap_or(text);
        let mut url =
            Url::parse(bare).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        url.set_username("").and(url.set_password(None)).ok()?;
        url.set_query(None);
        self.hosts.push(Target::of_url(&url)?);
        Some(format!("{}{url}", text.strip_suffix(bare)?))
    }
}

/// The hosts that a clone's own settings name. The kernel sees to it that no link leads out of the clone.
pub(crate) fn of_project(clone: &Path) -> Vec<Target> {
    let read = |name: &str| {
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let clone = File::open(clone).ok()?;
        text_of(openat2(clone, name, flags, Mode::empty(), ResolveFlags::BENEATH).ok()?.into())
    };
    let mut found = Registries::default();
    found.add_npm(&read(".npmrc").unwrap_or_default());
    let cargo = CARGO_FILES.iter().find_map(|name| read(&format!(".cargo/{name}")));
    found.add_cargo(&cargo.unwrap_or_default());
    found.hosts.dedup();
    found.hosts.truncate(OF_PROJECT);
    found.hosts
}

fn text_of(file: File) -> Option<String> {
    let mut bytes = Vec::new();
    file.take(FILE_SIZE).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

/// The last value of `key`, with the indented lines that continue it.
fn pip_setting(text: &str, key: &str) -> Option<String> {
    let lines: Vec<_> = text.lines().collect();
    lines.iter().enumerate().rev().find_map(|(number, line)| {
        let (name, value) = line.split_once(['=', ':'])?;
        let more = lines[number + 1..].iter().take_while(|line| line.starts_with([' ', '\t']));
        let more = more.filter(|line| !line.trim_start().starts_with(['#', ';']));
        (name.trim().replace('_', "-") == key)
            .then(|| more.fold(value.into(), |all: String, it| all + it))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let dir = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(dir.path().join(name), text).unwrap();
        }
        dir
    }

    #[test]
    fn the_users_registries_are_mirrored_and_no_credential_is() {
        let npmrc = "\u{feff}registry = \"https://me:SECRET@npm.test/\" ; ours\r\n#@old:registry=http://old.test\r\n\
            @team:registry=http://localhost:4873\r\n//npm.test/:_authToken=SECRET\r\n";
        let cargo = "[source.crates-io]\nreplace-with = 'ours'\n[source.other]\nreplace-with = 'disk'\n\
            [source.disk]\ndirectory = '/vendor'\n[registry]\ntoken = 'SECRET'\n\
            [registries.ours]\nindex = 'sparse+https://crates.test/index/'\ntoken = 'SECRET'\n";
        let pip = "[global]\nindex-url = https://SECRET@pip.test/simple\nextra_index_url =\n  \
            https://a.test/s?key=SECRET\n  # https://old.test\n  https://b.test/s\ntimeout = 5\n";
        let home = folder_with(&[
            (".npmrc", npmrc),
            (".cargo/config.toml", cargo),
            (".config/pip/pip.conf", pip),
            (".config/go/env", "GOPROXY=https://old.test\n"),
        ]);
        let variable =
            |name: &str| (name == "GOPROXY").then(|| "https://u:SECRET@go.test,direct".into());
        let found = Registries::of_user(home.path(), variable);

        assert!(!format!("{found:?}").contains("SECRET"), "{found:?}");
        assert_eq!(
            found.npmrc,
            "@team:registry=http://localhost:4873/\nregistry=https://npm.test/\n"
        );
        assert_eq!(
            found.cargo_config,
            "[source.crates-io]\nreplace-with = \"ours\"\n\n\
             [registries.ours]\nindex = \"sparse+https://crates.test/index/\"\n"
        );
        assert_eq!(found.variables["PIP_EXTRA_INDEX_URL"], "https://a.test/s https://b.test/s");
        assert_eq!(found.variables["GOPROXY"], "https://go.test/,direct");
        let hosts: Vec<_> = found.hosts.iter().map(Target::host).collect();
        assert_eq!(
            hosts.join(" "),
            "localhost npm.test crates.test pip.test a.test b.test go.test"
        );
    }

    #[test]
    fn a_projects_settings_are_read_only_within_its_clone() {
        let npmrc = "registry=http://127.0.0.1:4873";
        let dir = folder_with(&[("outside", npmrc), ("clone/inside", npmrc)]);
        let clone = dir.path().join("clone");
        for (leads_to, hosts) in [("inside", 1), ("../outside", 0)] {
            let _ = std::fs::remove_file(clone.join(".npmrc"));
            std::os::unix::fs::symlink(leads_to, clone.join(".npmrc")).unwrap();
            assert_eq!(of_project(&clone).len(), hosts);
        }
    }
}
