//! A node's own rules for jobs. Where they differ from a signed spec, the stricter wins.

use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use agents_crdt::job::{Sandbox, Spec};
use jiff::SignedDuration;
use serde::Deserialize;

/// The `[jobs]` table of the node's configuration.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// How many run at once. Others wait their turn.
    pub slots: NonZeroUsize,
    /// Sandboxes even a job whose spec waives that.
    pub require_sandbox: bool,
    /// The longest that any job may run.
    pub time_limit: Option<SignedDuration>,
    /// More files and folders that sandboxed jobs may read.
    pub readable: Vec<PathBuf>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            slots: const { NonZeroUsize::new(4).unwrap() },
            require_sandbox: false,
            time_limit: None,
            readable: Vec::new(),
        }
    }
}

impl Policy {
    pub(crate) fn sandbox(&self, spec: &Spec) -> Sandbox {
        if self.require_sandbox && spec.sandbox == Sandbox::Waived {
            Sandbox::Networked
        } else {
            spec.sandbox
        }
    }

    pub(crate) fn time_limit(&self, spec: &Spec) -> Duration {
        let signed = Duration::from_millis(spec.time_limit);
        self.time_limit.map_or(signed, |own| signed.min(own.try_into().unwrap_or_default()))
    }
}
