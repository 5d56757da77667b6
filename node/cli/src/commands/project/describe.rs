use agents_api::{
    Result,
    project::{Change, Edit},
};

use super::show::headline;
use crate::{parse, shell::Shell};

/// Say what a project is and how it is checked, which agents are told; or rename it
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true).args([
    "description", "language", "check", "here", "remove_language", "remove_check", "rename", "detach",
]))]
pub(crate) struct Args {
    /// The project; `.` is this folder's
    #[arg(default_value = ".")]
    name: String,
    #[command(flatten)]
    facts: Facts,
    /// Remove a language; may be repeated
    #[arg(long, value_name = "NAME")]
    remove_language: Vec<String>,
    /// Remove a check; may be repeated
    #[arg(long, value_name = "COMMAND")]
    remove_check: Vec<String>,
    /// A new name
    #[arg(long, visible_alias = "name", value_name = "NAME")]
    rename: Option<String>,
    /// Forget the repositories that belong to it; with --here, all but this one
    #[arg(long)]
    detach: bool,
}

#[derive(clap::Args)]
pub(super) struct Facts {
    /// What it is, in Markdown, or `-` for standard input
    #[arg(long, short, visible_alias = "body", value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
    /// A language that it is written in; may be repeated
    #[arg(long, value_name = "NAME")]
    language: Vec<String>,
    /// A command that shows whether a change is sound; may be repeated
    #[arg(long, value_name = "COMMAND")]
    check: Vec<String>,
    /// Make this folder's git repository, and all its clones, belong to it
    #[arg(long)]
    here: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { name, facts, remove_language, remove_check, rename, detach } = self;
        let change =
            Change { name: rename, remove_language, remove_check, detach, ..facts.read()? };
        let project = shell.call(&Edit { name, change })?;
        shell.print(&project, || headline("Changed", &project))
    }
}

impl Facts {
    pub(super) fn read(self) -> Result<Change> {
        let Self { description, language, check, here } = self;
        let description = parse::optional_text(description)?;
        Ok(Change { description, language, check, here, ..Change::default() })
    }
}
