use agents_api::{Hint, Result};
use agents_log::files;
use serde_json::json;

use crate::shell::Shell;

macro_rules! examples {
    ($($name:literal,)*) => {
        [$(($name, include_str!(concat!("../../../../config.example/", $name))),)*]
    };
}

const EXAMPLES: [(&str, &str); 5] = examples! {
    "config.toml",
    "global/agents.toml",
    "global/instructions.md",
    "global/settings/claude.json",
    "profiles/default/agents.toml",
};

/// Start your config folder from the examples; no file that is there is changed
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let (folder, mut created) = (&shell.home.config, Vec::new());
        for (name, text) in EXAMPLES {
            let path = folder.join(name);
            if path.symlink_metadata().is_err() {
                files::create_dir(path.parent().unwrap_or(folder))
                    .and_then(|()| files::write(&path, text.as_bytes()))
                    .hint("make the config folder one that you can write to")?;
                created.push(name);
            }
        }
        shell.print(&json!({ "folder": folder.to_string_lossy(), "created": created }), || {
            let list: String = created.iter().map(|name| format!("Created {name}\n")).collect();
            format!(
                "{list}Your config folder is {}.\nWrite global/instructions.md there, and start an agent with `agents launch claude`.",
                folder.display()
            )
        })
    }
}
