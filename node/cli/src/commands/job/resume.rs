use agents_api::{
    Failure, Result,
    job::{AUTO, Status},
};

use super::{
    next_attempt::{self, Signing},
    propose::conclude,
};
use crate::{shell::Shell, show};

/// Go on with a job from its last checkpoint, after it failed or its machine died
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job, by any unambiguous start of its id
    id: String,
    /// The machine, or `auto` [default: the same if it can be reached, and else the best placed]
    #[arg(long, visible_alias = "to", value_name = "NAME")]
    node: Option<String>,
    #[command(flatten)]
    signing: Signing,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let signer = self.signing.signer(shell)?;
        let job = next_attempt::latest(shell, self.id)?;
        next_attempt::refuse_if_done(&job)?;
        let (id, is_there) = (job.id.short(), next_attempt::is_reachable(shell, &job));
        match job.status {
            Status::Running if is_there => {
                let hint = format!("move it with `agents job move {id} --to NAME`");
                return Err(Failure::new(format!("job {id} is running on {}", job.node), hint));
            }
            Status::Running => shell.warn(format_args!(
                "{} may still be running it, and stops once it hears of this; what it did {} stays there",
                job.node,
                job.saved_at.map_or("so far".into(), |at| format!("since {}", show::time(at))),
            )),
            _ => {}
        }
        next_attempt::accept_leftovers(shell, &job)?;
        let job = next_attempt::secure(shell, &job)?;
        if let Some(pending) =
            job.pending.as_ref().filter(|it| self.node.as_ref().is_none_or(|node| *node == it.node))
            && (&pending.result, &pending.session) == (&job.result, &job.session)
            && job.saved_at.is_none_or(|at| at <= pending.proposed_at)
        {
            return conclude(shell, pending, signer);
        }
        let name =
            self.node.unwrap_or_else(|| if is_there { job.node.clone() } else { AUTO.into() });
        let machine = next_attempt::choose(shell, &job, name, None)?;
        next_attempt::go_on(shell, &job, machine, None, signer)
    }
}
