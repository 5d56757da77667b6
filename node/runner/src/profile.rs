//! What a job has from its profile: that profile's login on this machine, and the instructions,
//! skills and variables of the signed snapshot. What it may do is up to its policy and its reviewer.

use std::{collections::BTreeMap, io, os::unix::fs::PermissionsExt, path::Path};

use agents_crdt::job::Spec;
use agents_profiles::{File, Mistake, Setup, Source, Target, fill_secrets};
use agents_providers::{Installed, Launch, Settings, Unavailable, Vendor};

use crate::Places;

/// Added to the name of the profile's instructions where the repository's must have the same.
pub(crate) const OWN_PART: &str = ".profile";

pub(crate) type Variables = BTreeMap<String, String>;

/// Why a job cannot run under its profile.
#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    /// The spec has one without the other.
    #[error("a profile and a published config must be named together; propose it again")]
    Incomplete,
    /// The snapshot lacks the profile, or is wrong.
    #[error(
        "in the published config, {0}; correct that, run `agents config publish`, and propose it again"
    )]
    Mistake(#[from] Mistake),
    /// The job is a command, or its agent is not one of the profile's.
    #[error("the profile `{0}` runs only these agents: {1}; name one with --provider")]
    Provider(String, String),
    /// The job would get a secret that the profile does not.
    #[error(
        "the profile `{0}` may not use the secret {1}; add it to `secrets` in its agents.toml, and publish that"
    )]
    Secret(String, String),
    /// A variable takes a secret that the spec does not name.
    #[error("its profile sets {0} from a secret that the job was not given; propose it again")]
    Variable(String),
    /// The profile's own folder has no login.
    #[error(
        "`{1}` has no login under the profile `{0}` on this machine; run `agents login {1} --profile {0}` there, then approve again"
    )]
    LoggedOut(String, Vendor),
    /// The agent cannot run under any.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

/// What a profile gives a job's agent.
#[derive(Default)]
pub struct Outfit {
    /// By their path below its configuration folder.
    files: BTreeMap<String, File>,
    env: Variables,
    /// The secrets that its variables take. The spec must name them.
    pub secrets: Vec<String>,
}

impl Outfit {
    /// For `spec`, given the files of the snapshot that it names. The layer of a project counts if the
    /// job's repository has that project's name.
    pub fn of(spec: &Spec, source: Option<&Source>) -> Result<Self, Unfit> {
        let (profile, source) = match (&spec.profile, source) {
            (None, None) => return Ok(Self::default()),
            (Some(profile), Some(source)) => (profile, source),
            _ => return Err(Unfit::Incomplete),
        };
        let project = spec.repository.as_ref().map(|repository| repository.name.as_str());
        let setup = source.resolve(profile, project)?;
        let needed = setup.env_secrets().into_iter().map(String::from).collect();
        let Setup { providers, secrets, instructions, skills, env, .. } = setup;
        let vendor = spec.action.provider().and_then(|name| name.parse().ok());
        let vendor = vendor.filter(|vendor| providers.contains(vendor)).ok_or_else(|| {
            let names = Vec::from_iter(providers.iter().map(Vendor::to_string));
            Unfit::Provider(profile.clone(), names.join(", "))
        })?;
        if let Some(secret) = spec.secrets.iter().find(|name| !secrets.contains(*name)) {
            return Err(Unfit::Secret(profile.clone(), secret.clone()));
        }
        let setup = Setup { profile: profile.clone(), instructions, skills, ..Setup::default() };
        // Only hooks and servers would call `agents`, and so need a target.
        Ok(Self { files: setup.render(vendor, &Target::default()).files, env, secrets: needed })
    }

    /// Its variables, with the job's `secrets` in them.
    pub(crate) fn variables(&self, secrets: &Variables) -> Result<Variables, Unfit> {
        let fill = |(name, text): (&String, &String)| {
            let value = fill_secrets(text, |secret| secrets.get(secret).map(String::as_str));
            Ok((name.clone(), value.ok_or_else(|| Unfit::Variable(name.clone()))?))
        };
        self.env.iter().map(fill).collect()
    }

    /// Writes its files to `folder`, which the job must not have had yet. The launch's own files follow,
    /// and take the place of any of the same name.
    pub(crate) fn put(&self, folder: &Path, launch: &Launch) -> io::Result<()> {
        for (name, File { bytes, executable }) in &self.files {
            let suffix = if launch.instructions == Some(name) { OWN_PART } else { "" };
            let path = folder.join(format!("{name}{suffix}"));
            fs_err::create_dir_all(path.parent().unwrap_or(folder))?;
            fs_err::write(&path, bytes)?;
            let mode = if *executable { 0o700 } else { 0o600 };
            fs_err::set_permissions(&path, PermissionsExt::from_mode(mode))?;
        }
        Ok(())
    }
}

/// How to start the agent `name` with the login of `profile`, or with the machine's usual one.
pub(crate) fn launch(
    name: &str,
    model: Option<&str>,
    profile: Option<&str>,
    variables: Variables,
    mut settings: Settings,
    places: &Places,
) -> Result<Launch, Unfit> {
    let (user_home, search_path) = (&places.user_home, places.search_path.as_ref());
    let own = profile.zip(name.parse().ok()).and_then(|(profile, vendor)| {
        Some((profile, vendor, agents_profiles::moved_home(&places.data, profile, vendor)?))
    });
    let Some((profile, vendor, home)) = own else {
        settings.env.extend(variables);
        return Ok(Installed::find(name, &settings, user_home, search_path)?.launch(model)?);
    };
    // The keys in config.toml and in the user's home folder belong to the default profile, so the
    // agent is set up as if its user lived in the profile's folder.
    let command = Some(Installed::find(name, &settings, user_home, search_path)?.program);
    let settings = Settings {
        command,
        home: Some(home.clone()),
        env: variables,
        login_file: None,
        ..settings
    };
    Installed::find(name, &settings, &home, search_path)?.launch(model).map_err(|why| match why {
        Unavailable::LoggedOut(_) | Unavailable::NoKey(..) => {
            Unfit::LoggedOut(profile.into(), vendor)
        }
        other => other.into(),
    })
}
