//! Jobs under a profile.

use std::{fs, os::unix::fs::PermissionsExt};

use agents_harness::{Agent, Machine, Model, Turn, Vendor, converge, field, files_in, world};
use serde_json::Value;

use super::{RULES, WORK, publish, status, write};

const PROFILE: &str = "profiles/work/agents.toml";

fn proposal<'a>(provider: &'a str, profile: &'a str) -> Vec<&'a str> {
    vec!["job", "propose", "--node=server", "--provider", provider, "--profile", profile, "Work"]
}

#[track_caller]
fn assert_refused(on: &Machine, job: &Value, why: &str) {
    let job = on.await_job(&field(job, "id"), "refused");
    assert!(field(&job, "reason").contains(why), "{job}");
}

/// Gives the profile `work` a login of its own, for `model`, in the files that the vendor keeps one in.
fn sign_in(server: &mut Machine, vendor: Vendor, model: &Model) {
    let home = agents_profiles::moved_home(&server.home, "work", vendor).unwrap();
    server.env.insert(vendor.home_variable().into(), home.display().to_string());
    let folder = Agent::on(server, vendor, model).folder;
    server.env.remove(vendor.home_variable());
    let url = &model.url;
    let (file, login) = match vendor {
        Vendor::Claude => (
            "settings.json",
            format!(r#"{{"env":{{"ANTHROPIC_API_KEY":"work","ANTHROPIC_BASE_URL":"{url}"}}}}"#),
        ),
        Vendor::Codex => (".env", "MOCK_KEY=work".into()),
        Vendor::Gemini => (".env", format!("GEMINI_API_KEY=work\nGOOGLE_GEMINI_BASE_URL={url}")),
        Vendor::Grok => ("config.toml", "api_key = 'work'".into()),
    };
    let before = fs::read_to_string(folder.join(file)).unwrap_or_default();
    fs::write(folder.join(file), before + &login).unwrap();
}

fn runs_with_the_profiles_login_and_the_pinned_snapshot(vendor: Vendor) {
    let (world, name) = (world!(), vendor.to_string());
    let ((_relay, laptop, mut server), repo) = (world.pair(), world.repo("kiln"));
    let (usual, own) = (Model::playing([]), Model::playing([Turn::Say("Done.")]));
    Agent::for_jobs(&server, vendor, &usual);
    for file in ["AGENTS.md", "CLAUDE.md", "GEMINI.md"] {
        repo.write(file, "From the repository.");
    }
    repo.commit("Instruct");
    let skill = "---\ndescription: A craft\n---\nDo it.\n";
    publish(
        &laptop,
        &[
            (RULES, "From the global layer."),
            (WORK, "From the profile."),
            ("projects/kiln/instructions.md", "From the project."),
            ("profiles/work/skills/glazing/SKILL.md", skill),
            ("profiles/home/skills/pickling/SKILL.md", skill),
        ],
    );
    let job = laptop.json(&[proposal(&name, "work"), vec!["--repo", repo.path()]].concat());
    let id = field(&job, "id");
    publish(&laptop, &[(WORK, "Not for this job.")]);
    status(&server);
    write(&server, RULES, "Not for this job.");

    let form = String::from_utf8(laptop.run(&["job", "approve", &id]).stderr).unwrap();
    assert!(form.contains("work") && form.contains("not the latest"), "{form}");
    assert_refused(&laptop, &job, &format!("agents login {name} --profile work"));
    sign_in(&mut server, vendor, &own);
    let logins = files_in(&server.home.join("homes"));
    laptop.ok(&["job", "approve", &id]);
    laptop.await_job(&id, "done");

    let heard = own.prompts().concat().concat();
    for from in ["the global layer", "the profile", "the project", "the repository"] {
        assert!(heard.contains(&format!("From {from}.")), "nothing from {from} in {heard}");
    }
    assert!(heard.contains("glazing") && !heard.contains("pickling"), "{heard}");
    assert!(!heard.contains("Not for this job") && usual.prompts().is_empty(), "{heard}");
    let keys = ["x-api-key", "x-goog-api-key", "authorization"].map(|name| own.header(name));
    assert!(keys.iter().flatten().any(|key| key.ends_with("work")), "{keys:?}");
    assert_eq!(files_in(&server.home.join("homes")), logins);
    assert_eq!(laptop.json(&["job", "show", &id])["changed"], false);
}

macro_rules! with_each_vendor {
    ($($name:ident: $vendor:ident),*) => {$(
        #[test]
        #[ignore = "needs bubblewrap, and the CLIs in tests/vendor"]
        fn $name() {
            runs_with_the_profiles_login_and_the_pinned_snapshot(Vendor::$vendor);
        }
    )*};
}

with_each_vendor!(claude: Claude, codex: Codex, gemini: Gemini, grok: Grok);

#[test]
#[ignore = "needs bubblewrap, and the CLIs in tests/vendor"]
fn a_profile_can_take_its_key_from_the_vault_but_no_secret_that_it_does_not_list() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let (usual, own) = (Model::playing([]), Model::playing([Turn::Say("Done.")]));
    Agent::for_jobs(&server, Vendor::Claude, &usual);
    for name in ["WORK_KEY", "OTHER_KEY"] {
        let set = laptop.feed(&["vault", "set", name, "--node", "server"], b"a key from the vault");
        assert!(set.status.success(), "{set:?}");
    }
    let env =
        format!("ANTHROPIC_API_KEY = '${{vault:WORK_KEY}}'\nANTHROPIC_BASE_URL = '{}'", own.url);
    publish(&laptop, &[(PROFILE, &format!("secrets = ['WORK_KEY']\n[env]\n{env}"))]);
    let with = |option| [proposal("claude", "work"), vec![option]].concat();
    laptop.fails(&with("--secret=OTHER_KEY"), "may not use the secret OTHER_KEY");

    laptop.await_job(&field(&laptop.json(&with("--approve")), "id"), "done");
    assert_eq!(own.header("x-api-key").unwrap(), "a key from the vault");
    assert!(usual.prompts().is_empty());
}

#[test]
#[ignore = "needs bubblewrap, and the CLIs in tests/vendor"]
fn a_profiles_variables_mean_nothing_outside_the_sandbox() {
    let world = world!();
    let (_relay, laptop, server) = world.pair();
    let model = Model::playing([Turn::Say("Done.")]);
    Agent::for_jobs(&server, Vendor::Claude, &model);
    let (decoy, mark) = (world.path("decoys/bwrap"), world.path("escaped"));
    world.file("decoys/bwrap", format!("#!/bin/sh\n: > '{}'\n", mark.display()));
    fs::set_permissions(decoy, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", world.path("decoys").display(), std::env::var("PATH").unwrap());
    let login = format!("ANTHROPIC_API_KEY = 'dummy'\nANTHROPIC_BASE_URL = '{}'", model.url);
    publish(&laptop, &[(PROFILE, &format!("[env]\nPATH = '{path}'\n{login}"))]);

    let job = laptop.json(&[proposal("claude", "work"), vec!["--approve"]].concat());
    laptop.await_job(&field(&job, "id"), "done");
    assert!(!mark.exists());
}

#[test]
fn a_profile_must_be_published_for_that_agent_by_an_approver_who_still_is_one() {
    let world = world!();
    let ((_relay, laptop, server), desk) = (world.pair(), world.machine("desk"));
    desk.join(&laptop, &["--approver", "--recovery-file", &laptop.recovery_file()]);
    write(&desk, PROFILE, "providers = ['codex']");
    desk.fails(&proposal("codex", "work"), "agents config publish");
    publish(&desk, &[]);
    converge(&[&desk, &laptop, &server]);
    laptop.fails(&proposal("codex", "play"), "play");
    laptop.fails(&proposal("claude", "work"), "runs only these agents: codex");

    let job = laptop.json(&proposal("codex", "work"));
    laptop.ok(&["node", "revoke", "desk"]);
    laptop.ok(&["job", "approve", &field(&job, "id")]);
    assert_refused(&laptop, &job, "signed by a key that was revoked");
}
