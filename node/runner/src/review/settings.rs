//! The `[review]` tables of the node's configuration and of a repository's policy.

use jiff::SignedDuration;
use serde::Deserialize;

use super::{BadRule, judge::Provider, rulebook::Rulebook};

/// The node's table. Rules stay text until a job needs them, so that a bad one stops nothing but jobs.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub(super) deny: Vec<String>,
    pub(super) ask: Vec<String>,
    pub(super) review: Vec<Reviewed>,
    pub(super) allow: Vec<String>,
    /// How long a request stays open.
    pub(super) ask_for: SignedDuration,
    pub(super) judge: JudgeSettings,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reviewed {
    #[serde(rename = "match")]
    pub(super) rule: String,
    pub(super) criterion: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct JudgeSettings {
    pub(super) provider: Provider,
    /// In place of the provider's small one.
    pub(super) model: Option<String>,
    pub(super) per_day: u32,
    pub(super) time_limit: SignedDuration,
}

/// A repository's table, which can only hold more back.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Restrictions {
    pub(super) deny: Vec<String>,
    pub(super) ask: Vec<String>,
}

impl Settings {
    /// Finds the first rule that would refuse every job.
    pub fn check(&self) -> Result<(), BadRule> {
        Rulebook::new(self, &Restrictions::default()).map(drop)
    }
}

impl Default for Settings {
    fn default() -> Self {
        let (deny, ask, review, allow, judge) = Default::default();
        Self { deny, ask, review, allow, ask_for: SignedDuration::from_mins(30), judge }
    }
}

impl Default for JudgeSettings {
    fn default() -> Self {
        Self {
            provider: Provider::Claude,
            model: None,
            per_day: 50,
            time_limit: SignedDuration::from_mins(1),
        }
    }
}
