use agents_api::{Result, message::Send};
use agents_shared::text;

use crate::{commands::team::As, parse, shell::Shell};

/// Send a message to a member or to the whole team
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    who: As,
    /// A member, or `all`; may be repeated, and left out of a reply
    #[arg(long, value_name = "NAME", value_delimiter = ',', required_unless_present = "reply_to")]
    to: Vec<String>,
    /// The message that it answers
    #[arg(long, value_name = "ID")]
    reply_to: Option<String>,
    /// A task or a note that it is about; may be repeated
    #[arg(long, value_name = "ID")]
    link: Vec<String>,
    /// The message, or `-` for standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { who, to, reply_to, link: links, text } = self;
        let sent =
            shell.call(&Send { who: who.into(), to, body: parse::text(text)?, reply_to, links })?;
        if sent.held {
            shell.warn("agents have answered each other for too long, so this wakes no agent; a person must step in");
        }
        shell.print(&sent, || {
            text::line(&format!("Sent {} to {}.", sent.message.id.short(), sent.message.to))
        })
    }
}
