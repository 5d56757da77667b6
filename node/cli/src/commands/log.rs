//! `agents log`.

mod rebuild;
mod show;
mod verify;

pub(super) use self::Command as Args;

commands! {
    Show => show,
    Verify => verify,
    Rebuild => rebuild,
}
