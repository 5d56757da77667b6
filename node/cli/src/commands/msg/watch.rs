use agents_api::{Result, message::Take};

use crate::{commands::team::As, shell::Shell};

/// Messages that are printed before they are marked as read, and so may come again after a crash.
const BATCH: usize = 64;

/// Print your messages as they arrive, and mark them as read
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    who: As,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let take = Take {
            who: self.who.into(),
            limit: Some(BATCH),
            wait: Some(u64::MAX),
            ..Take::default()
        };
        loop {
            let messages = shell.call(&take)?;
            for message in &messages {
                shell.print(message, || super::in_full(message) + "\n")?;
            }
            super::acknowledge(shell, &messages)?;
        }
    }
}
