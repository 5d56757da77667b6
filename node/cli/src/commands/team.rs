//! `agents team`.

mod delete;
mod join;
mod leave;
mod list;
mod rename;
mod whoami;

use agents_api::team::{Identity, Who};

pub(super) use self::Command as Args;
use crate::show;

commands! {
    Join => join,
    Leave => leave,
    Rename => rename,
    List => list,
    Whoami => whoami,
    Delete => delete,
}

/// Whom a command speaks as.
#[derive(clap::Args)]
pub(super) struct As {
    /// The team, if it is not clear
    #[arg(long)]
    team: Option<String>,
    /// Your name there, if it is not clear
    #[arg(long = "as", visible_alias = "from", value_name = "NAME")]
    name: Option<String>,
}

impl From<As> for Who {
    fn from(As { team, name }: As) -> Self {
        Self { team, name }
    }
}

/// One line for each: `You are ada in kiln.`
pub(super) fn say_of_each(identities: &[Identity], verb: &str, otherwise: &str) -> String {
    let line = |it: &Identity| {
        agents_shared::text::line(&format!("{verb} {} in {}.", it.member.name, it.team)) + "\n"
    };
    identities.iter().map(line).collect::<String>()
        + &show::optional(identities.is_empty().then_some(otherwise))
}
