use agents_api::{
    Result,
    record::Target,
    task::{Change, Edit},
};

use crate::shell::Shell;

/// Add, tick or remove a task's steps
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub(crate) struct Args {
    /// The task, by its ref or any unambiguous start of its id
    id: String,
    /// Steps to add
    #[arg(value_name = "TEXT", group = "change")]
    steps: Vec<String>,
    /// Tick a step, by its number or its text; may be repeated
    #[arg(long, value_name = "STEP", group = "change")]
    check: Vec<String>,
    /// Take a tick back; may be repeated
    #[arg(long, value_name = "STEP", group = "change")]
    uncheck: Vec<String>,
    /// Remove a step; may be repeated
    #[arg(long, value_name = "STEP", group = "change")]
    remove: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { id, steps, check, uncheck, remove } = self;
        let change = Change { steps, check, uncheck, remove_steps: remove, ..Change::default() };
        let task = shell.call(&Edit { target: Target::new(id), change })?.task;
        shell.print(&task, || super::show::steps(&task))
    }
}
