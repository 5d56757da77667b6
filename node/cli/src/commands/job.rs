//! `agents job`.

mod approve;
mod cancel;
mod decline;
mod fetch;
mod form;
mod list;
mod logs;
mod next_attempt;
mod propose;
mod relocate;
mod resume;
mod say;
mod show;
mod wait;

pub(super) use self::{Command as Args, propose::pack};

commands! {
    Propose => propose,
    Approve => approve,
    Decline => decline,
    Cancel => cancel,
    List => list,
    Show => show,
    Logs => logs,
    Wait => wait,
    Fetch => fetch,
    Say => say,
    Move => relocate,
    Resume => resume,
}
