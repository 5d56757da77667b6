//! Real builds under default settings, with rustup and nvm in the user's home and a registry on loopback.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use agents_harness::{Machine, Repo, Site, World, system, world};
use serde_json::json;

const BUILD: &str = r#"
    rustc --print sysroot; node --print process.execPath
    cargo test --quiet --lib; npm install --no-fund; npm test
    grep -rs TOKEN-OF ~ ../.cargo || true"#;

#[test]
#[ignore = "needs bubblewrap, rustup and npm"]
fn rust_and_node_projects_build_unasked_from_the_users_registry_and_from_their_own() {
    let world = world!();
    let mut laptop = world.machine("laptop");
    let toolchains = install_toolchains(&mut laptop);
    laptop.enable(None);
    let probed = laptop.ok(&["node", "probe"]);
    assert!(probed.contains("cargo 1.") && probed.contains("node v"), "{probed}");

    // Two repositories in folders of one name, which must not share a cache.
    for (parent, settings_in) in [("one", "one/project"), ("two", "laptop")] {
        let (registry, repo) = (registry(&world), project(&world, parent));
        let url = registry.url();
        let mut npmrc = format!("registry={url}\nupdate-notifier=false\n");
        let mut cargo = format!(
            "[source.crates-io]\nreplace-with = 'ours'\n[registries.ours]\nindex = 'sparse+{url}/'\n"
        );
        if settings_in == "laptop" {
            npmrc += &format!("{}/:_authToken=TOKEN-OF-NPM\n", url.trim_start_matches("http:"));
            cargo += "token = 'TOKEN-OF-CARGO'\n";
        }
        world.file(&format!("{settings_in}/.npmrc"), npmrc);
        world.file(&format!("{settings_in}/.cargo/config.toml"), cargo);
        repo.commit(parent);

        let script = format!("mkdir $XDG_CACHE_HOME; {BUILD}");
        let id = laptop.propose(&laptop, Some(&repo), &["--approve", "--time-limit=80s"], &script);
        let waited = laptop.run(&["job", "wait", &id]);
        let logs = laptop.ok(&["job", "logs", &id]);
        assert!(waited.status.success(), "{logs}");
        assert!(logs.contains("1 passed") && logs.contains("hello from npm"), "{logs}");
        assert!(toolchains.iter().all(|path| logs.contains(path.to_str().unwrap())), "{logs}");
        assert!(!(logs + &registry.heard()).contains("TOKEN-OF"));
        assert_eq!(laptop.json(&["review"]), json!([]), "nothing was asked");

        repo.write("later", "");
        repo.commit("Later");
        let again = laptop.propose(&laptop, Some(&repo), &["--approve"], "test -d $XDG_CACHE_HOME");
        laptop.await_job(&again, "done");
    }
}

/// Lays this machine's Rust and Node.js out as rustup and nvm do, and returns where they then are.
fn install_toolchains(machine: &mut Machine) -> [PathBuf; 2] {
    let real = |name| which::which(name).unwrap().canonicalize().unwrap();
    let home = &machine.user_home;
    let (proxies, rust) = (home.join(".cargo/bin"), home.join(".rustup/toolchains/mine"));
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    let sysroot = Path::new(str::from_utf8(&sysroot).unwrap().trim());
    ["bin", "lib"].iter().for_each(|part| place(&sysroot.join(part), &rust.join(part)));
    place(&real("rustup"), &proxies.join("rustup"));
    ["cargo", "rustc"].iter().for_each(|name| symlink("rustup", proxies.join(name)).unwrap());
    let settings = "version = '12'\ndefault_toolchain = 'mine'\nauto_self_update = 'disable'\n";
    fs::write(home.join(".rustup/settings.toml"), settings).unwrap();

    let node = home.join(".nvm/versions/node/v0");
    place(&real("node"), &node.join("bin/node"));
    place(real("npm").ancestors().nth(2).unwrap(), &node.join("lib/node_modules/npm"));
    symlink("../lib/node_modules/npm/bin/npm-cli.js", node.join("bin/npm")).unwrap();

    let path = format!("{}:{}/bin:/usr/bin:/bin", proxies.display(), node.display());
    machine.env.insert("PATH".into(), path);
    [rust, node]
}

/// Hard links where the filesystem allows them, else copies.
fn place(from: &Path, to: &Path) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    let script = r#"cp -alT "$0" "$1" 2>/dev/null || cp -aT "$0" "$1""#;
    system(&["sh", "-c", script, from.to_str().unwrap(), to.to_str().unwrap()]);
}

/// Serves a crate and an npm package, both called `greeting`.
fn registry(world: &World) -> Site {
    let site = Site::saying("");
    let (url, folder) = (site.url(), world.path("packages").display().to_string());
    let publish = |top: &str, files: [(&str, &str); 2], path: &str| {
        files
            .iter()
            .for_each(|(name, text)| drop(world.file(&format!("packages/{top}/{name}"), text)));
        let archive = format!("{folder}/archive");
        system(&["tar", "-czf", &archive, "-C", &folder, top]);
        site.put(path, fs::read(&archive).unwrap());
        system(&["sha256sum", &archive])[..64].to_owned()
    };
    let files = [
        ("Cargo.toml", "[package]\nname = 'greeting'\nversion = '1.0.0'\nedition = '2021'"),
        ("src/lib.rs", "pub const WORDS: &str = \"hello\";"),
    ];
    let sum = publish("greeting-1.0.0", files, "/crates/greeting/1.0.0/download");
    let entry =
        json!({ "name": "greeting", "vers": "1.0.0", "deps": [], "features": {}, "cksum": sum });
    site.put("/gr/ee/greeting", entry.to_string());
    site.put("/config.json", json!({ "dl": format!("{url}/crates") }).to_string());

    let mut package = json!({ "name": "greeting", "version": "1.0.0" });
    let files =
        [("package.json", &*package.to_string()), ("index.js", "exports.words = 'hello from npm'")];
    publish("package", files, "/greeting.tgz");
    package["dist"] = json!({ "tarball": format!("{url}/greeting.tgz") });
    let listing = json!({ "name": "greeting", "dist-tags": { "latest": "1.0.0" }, "versions": { "1.0.0": package } });
    site.put("/greeting", listing.to_string());
    site
}

fn project(world: &World, parent: &str) -> Repo {
    let repo = world.repo(&format!("{parent}/project"));
    let manifest =
        "[package]\nname = 'project'\nedition = '2021'\n[dependencies]\ngreeting = '1'\n";
    repo.write("Cargo.toml", format!("{manifest}[lib]\npath = 'lib.rs'\n"));
    repo.write("lib.rs", "#[test] fn greets() { assert_eq!(greeting::WORDS, \"hello\") }");
    let test = "node --print 'require(\"greeting\").words'";
    let package = json!({ "dependencies": { "greeting": "1" }, "scripts": { "test": test } });
    repo.write("package.json", package.to_string());
    repo.write(".gitignore", "target\nnode_modules\n");
    repo
}
