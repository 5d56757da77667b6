use agents_api::{
    Result,
    job::{Deliver, Status, Withdraw},
};

use crate::shell::Shell;

/// Call a job off, and stop it if it runs
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        withdraw(shell, &Withdraw { id: self.id, decline: false })
    }
}

pub(crate) fn withdraw(shell: &mut Shell, withdrawal: &Withdraw) -> Result<()> {
    let before = shell.call(&agents_api::job::Show { id: withdrawal.id.clone() })?;
    let job = shell.call(withdrawal)?;
    if matches!(before.status, Status::Approved | Status::Running) {
        let delivery = shell.call_long("Sending", &Deliver { id: job.spec })?;
        if !delivery.delivered {
            shell.warn(format_args!(
                "{} may run the job until it hears of this ({})",
                job.node, delivery.detail
            ));
        }
    }
    shell.print(&job, || match job.status {
        Status::Running => format!("Asked {} to stop {}.", job.node, job.id.short()),
        status => format!("Job {} is {status}.", job.id.short()),
    })
}
