use agents_api::{Result, config::Inspect};
use agents_profiles::Source;
use agents_shared::text;
use serde_json::json;

use super::changes;
use crate::{commands::profile, shell::Shell, show::STRONG};

/// Show how the config folder differs from what was published, or one snapshot from another
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The older side, by the start of its id [default: the snapshot that was applied here]
    from: Option<String>,
    /// The newer side [default: the config folder]
    to: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let applied = shell.call(&Inspect {})?.applied;
        let old = match self.from.or(applied.map(|id| id.to_string())) {
            Some(id) => changes::snapshot(shell, id)?.1,
            None => Source::default(),
        };
        let new = match self.to {
            Some(id) => changes::snapshot(shell, id)?.1,
            None => profile::read_source(shell)?,
        };
        let files = changes::between(&old, &new);
        let json = files.iter().map(|(path, diff)| json!({ "path": path, "diff": diff }));
        let shown = files.iter().map(|(path, diff)| {
            format!("{STRONG}{}{STRONG:#}\n{}\n", text::exact(path), text::exact(diff))
        });
        shell.print(&Vec::from_iter(json), || Vec::from_iter(shown).join("\n"))
    }
}
