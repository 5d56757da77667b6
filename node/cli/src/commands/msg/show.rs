use agents_api::{Result, message::Show};

use crate::{shell::Shell, show};

/// Show a message, and whether it was delivered to each recipient and read
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The message, by any unambiguous start of its id
    id: String,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let message = shell.call(&Show { id: self.id })?;
        let receipts =
            message.receipts.iter().map(|(name, progress)| [name.clone(), progress.to_string()]);
        shell.print(&message, || {
            super::in_full(&message) + "\n" + &show::table(["TO", "STATUS"], receipts, "")
        })
    }
}
