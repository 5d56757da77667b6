//! `agents msg`.

mod history;
mod inbox;
mod send;
mod show;
mod watch;

use agents_api::{
    Result,
    message::{Acknowledge, Message},
};
use agents_shared::text;

pub(super) use self::Command as Args;
use super::record::mention;
use crate::{
    shell::Shell,
    show::{STRONG, optional, time},
};

commands! {
    Send => send,
    Inbox => inbox,
    Watch => watch,
    History => history,
    Show => show,
}

/// An agent may be the one who runs the command, so a body is quoted here too.
fn in_full(message: &Message) -> String {
    let Message { id, team, from, machine, to, body, at, reply_to, links, .. } = message;
    let answers = optional(reply_to.map(|id| format!(", answering {}", id.short())));
    let heading = format!("{from} on {machine} to {to} in {team}");
    let (heading, id, at) = (text::line(&heading), id.short(), time(*at));
    let links = links
        .iter()
        .map(|link| text::line(&format!("About {} {}", link.kind.noun(), mention(link))) + "\n");
    format!(
        "{STRONG}{heading}{STRONG:#}  {at}  {id}{answers}\n{}{}",
        text::quoted(body),
        links.collect::<String>()
    )
}

fn all_in_full(messages: &[Message], otherwise: &str) -> String {
    Vec::from_iter(messages.iter().map(in_full)).join("\n")
        + &optional(messages.is_empty().then_some(otherwise))
}

/// Call it only once they are printed: those of a reader that dies before that come again.
fn acknowledge(shell: &mut Shell, messages: &[Message]) -> Result<()> {
    match messages {
        [] => Ok(()),
        _ => shell.call(&Acknowledge { ids: messages.iter().map(|message| message.id).collect() }),
    }
}
