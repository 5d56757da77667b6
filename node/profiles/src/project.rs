//! Which project's layer applies.

use crate::Source;

impl Source {
    /// The name that stands for no project.
    pub const NO_PROJECT: &str = "none";

    /// The layer of `project`, as its folder spells it. The names of projects ignore case.
    pub fn layer_of(&self, project: &str) -> Option<&str> {
        let layers = (project != Self::NO_PROJECT).then(|| self.projects())?;
        let similar = || layers.iter().find(|it| it.eq_ignore_ascii_case(project));
        layers.get(project).or_else(similar).copied()
    }

    /// The layer of the project that the environment has `named`, or else of the one `here`. That
    /// takes a daemon, so it is asked only if the answer matters.
    pub fn choose_layer<E>(
        &self,
        named: Option<&str>,
        here: impl FnOnce() -> Result<Option<String>, E>,
    ) -> Result<Option<&str>, E> {
        let layer = named.and_then(|name| self.layer_of(name));
        if layer.is_some() || named == Some(Self::NO_PROJECT) || self.projects().is_empty() {
            return Ok(layer);
        }
        Ok(here()?.and_then(|name| self.layer_of(&name)))
    }
}
