//! `agents config`.

mod changes;
mod diff;
mod discard;
mod history;
mod publish;
mod rollback;
mod status;

pub(super) use self::Command as Args;

commands! {
    Publish => publish,
    Status => status,
    Diff => diff,
    History => history,
    Rollback => rollback,
    Discard => discard,
}
