//! The config folder, as far as this process's session may see it.

use agents_api::{Failure, Home, Launched, Origin, Result};
use agents_profiles::{DEFAULT, Mistake, Setup, Source};

/// The servers and skills of the profiles.
pub struct Registry {
    source: Source,
    /// The profile that the session was launched with.
    own: Option<String>,
}

impl Registry {
    /// Reads the config folder.
    pub fn read(home: &Home) -> Result<Self> {
        Ok(Self { source: Source::read(&home.config).map_err(told)?, own: Origin::here().profile })
    }

    /// The session's profile, or outside of a session all of them.
    pub fn profiles(&self) -> Result<Vec<String>> {
        match &self.own {
            Some(own) => Ok(vec![own.clone()]),
            None => {
                Ok(self.source.profiles().map_err(told)?.into_iter().map(|it| it.name).collect())
            }
        }
    }

    /// The project layer that the session was launched with. Without a launch, the one that a launch
    /// would choose, given the project `here`.
    pub fn layer(&self, here: impl FnOnce() -> Result<Option<String>>) -> Result<Option<String>> {
        if let Some(launched) = Launched::here() {
            return Ok(launched.layer);
        }
        Ok(self.source.choose_layer(Origin::here().project.as_deref(), here)?.map(String::from))
    }

    /// What `profile` has in `project`. A session is refused any profile but its own.
    pub fn setup(&self, profile: Option<&str>, project: Option<&str>) -> Result<Setup> {
        let profile = profile.or(self.own.as_deref()).unwrap_or(DEFAULT);
        if let Some(own) = self.own.as_ref().filter(|own| *own != profile) {
            return Err(Failure::new(
                format!("this session runs under the profile `{own}`, not `{profile}`"),
                format!("start another with `agents launch PROVIDER --profile {profile}`"),
            ));
        }
        self.source.resolve(profile, project).map_err(told)
    }
}

fn told(mistake: Mistake) -> Failure {
    Failure::new(&mistake, &mistake.hint)
}
