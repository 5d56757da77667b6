//! `agents task`.

mod add;
mod attach;
mod brief;
mod claim;
mod done;
mod drop;
mod edit;
mod fetch;
mod fields;
mod history;
mod list;
mod note;
mod ready;
mod release;
mod show;
mod step;

use agents_api::{Result, task::LostClaims};

pub(super) use self::Command as Args;
use crate::shell::Shell;

commands! {
    Add => add,
    Edit => edit,
    Done => done,
    Drop => drop,
    Show => show,
    List => list,
    Ready => ready,
    Brief => brief,
    Claim => claim,
    Release => release,
    Step => step,
    Note => note,
    Attach => attach,
    Fetch => fetch,
    History => history,
}

/// Tells of this machine's claims that lost to one made elsewhere at the same time.
pub(super) fn warn_of_lost_claims(shell: &mut Shell) -> Result<()> {
    for lost in shell.call(&LostClaims {})? {
        shell.warn(agents_shared::text::line(&lost.to_string()));
    }
    Ok(())
}
