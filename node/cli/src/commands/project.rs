//! `agents project`.

mod add;
mod describe;
mod list;
mod show;

pub(super) use self::Command as Args;

commands! {
    #[command(visible_alias = "ls")]
    List => list,
    Show => show,
    Add => add,
    #[command(visible_alias = "edit")]
    Describe => describe,
}
