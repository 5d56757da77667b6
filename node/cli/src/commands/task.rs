//! `agents task`.

mod add;
mod done;
mod edit;
mod list;
mod show;

pub(super) use self::Command as Args;

commands! {
    Add => add,
    Edit => edit,
    Done => done,
    Show => show,
    List => list,
}
