use agents_api::{
    Result,
    project::{Project, Show},
};

use crate::{commands::record, shell::Shell, show};

/// Show a project, and what it is known by
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The project; `.` is this folder's
    #[arg(default_value = ".")]
    name: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let project = shell.call(&Show { name: self.name })?;
        shell.print(&project, || in_full(&project))
    }
}

pub(super) fn headline(verb: &str, project: &Project) -> String {
    record::headline(verb, project.id, &project.name)
}

fn in_full(project: &Project) -> String {
    let fields = [
        ("Id", project.id.to_string()),
        ("Open tasks", project.open_tasks.to_string()),
        ("Notes", project.notes.to_string()),
        ("Languages", project.languages.join(", ")),
    ];
    let lists = [
        ("Check", &project.checks),
        ("Remote", &project.remotes),
        ("First commit", &project.first_commits),
    ];
    let items =
        lists.into_iter().flat_map(|(name, list)| list.iter().map(move |it| (name, it.clone())));
    let fields = fields.into_iter().chain(items).chain(record::conflicts(&project.conflicts));
    show::page(&project.name, fields, &project.description)
}
