//! `agents owner`.

pub(super) mod add_approver;
mod approvers;
mod passphrase;
mod remove_approver;
mod reset;

pub(super) use self::Command as Args;

commands! {
    Approvers => approvers,
    Passphrase => passphrase,
    AddApprover => add_approver,
    RemoveApprover => remove_approver,
    Reset => reset,
}
