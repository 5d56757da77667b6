use agents_api::{
    Result,
    project::{List, Project},
};

use crate::{shell::Shell, show};

/// List projects
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let projects = shell.call(&List {})?;
        let row = |project: &Project| {
            [
                project.id.short(),
                project.name.clone(),
                project.open_tasks.to_string(),
                project.notes.to_string(),
                project.remotes.join(", "),
                show::excerpt(&project.description),
            ]
        };
        let heading = ["ID", "NAME", "TASKS", "NOTES", "REMOTE", "DESCRIPTION"];
        let empty = "No projects yet. A git repository becomes one with its first task or note.";
        shell.print(&projects, || show::sparse_table(heading, projects.iter().map(row), empty))
    }
}
