//! `agents job`.

mod allow;
mod approve;
mod attach;
mod bridge;
mod cancel;
mod clean;
mod decline;
mod deny;
mod diff;
mod fetch;
mod list;
mod logs;
mod next_attempt;
mod pack;
mod propose;
mod relocate;
mod request;
mod resume;
mod say;
mod show;
mod wait;
mod work;

pub(super) use self::{
    Command as Args,
    approve::Proposal,
    cancel::withdraw,
    next_attempt::{NEWS, Signing, stop},
    pack::{Pushing, pack},
    propose::{Conditions, conclude},
    request::{Shown, deny},
};

commands! {
    Propose => propose,
    Approve => approve,
    Decline => decline,
    Cancel => cancel,
    Allow => allow,
    Deny => deny,
    List => list,
    Show => show,
    Logs => logs,
    Wait => wait,
    Diff => diff,
    Fetch => fetch,
    Say => say,
    Move => relocate,
    Resume => resume,
    Attach => attach,
    Clean => clean,
    #[command(hide = true)]
    Bridge => bridge,
}
