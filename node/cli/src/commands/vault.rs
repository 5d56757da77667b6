//! `agents vault`.

mod change;
mod delete;
mod grant;
pub(super) mod list;
mod run;
mod set;

pub(super) use self::Command as Args;

commands! {
    Set => set,
    List => list,
    Grant => grant,
    Delete => delete,
    Run => run,
}
