//! `agents knowledge`.

mod add;
mod amend;
mod archive;
mod compress;
mod confirm;
mod deprecate;
mod fields;
mod history;
mod list;
mod promote;
mod resolve;
mod restore;
mod retire;
mod search;
mod show;
mod supersede;

pub(super) use self::Command as Args;

commands! {
    Add => add,
    Show => show,
    #[command(visible_alias = "ls")]
    List => list,
    Search => search,
    #[command(visible_alias = "edit")]
    Amend => amend,
    Deprecate => deprecate,
    Supersede => supersede,
    Promote => promote,
    Archive => archive,
    Restore => restore,
    Resolve => resolve,
    History => history,
    Confirm => confirm,
    Compress => compress,
}
