use agents_api::{
    Failure, Result,
    node::{Probe, Provider},
};
use agents_daemon::config::Config;

use crate::{shell::Shell, show};

/// Show the coding agents that jobs can use, and what each can do
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Ask this machine, which must be online
    #[arg(long)]
    node: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        if self.node.is_none() {
            // The daemon would answer as if there were no settings.
            Config::load(&shell.home)?;
        }
        let presence = shell.call(&Probe { name: self.node.clone() })?.ok_or_else(|| {
            let name = self.node.as_deref().unwrap_or("this machine");
            Failure::new(format!("{name} does not answer"), "`agents nodes` shows which are online")
        })?;
        if presence.slots == 0 {
            shell.warn(
                "its config.toml cannot be read, so it runs no job; run `agents doctor` there",
            );
        }
        let providers = presence.providers;
        shell.print(&providers, || {
            let headings =
                ["NAME", "LOGGED IN", "PROTOCOL", "RESUMES", "COST", "ASKS ABOUT", "PROGRAM"];
            show::table(headings, providers.iter().map(row), "There are none.")
        })?;
        let installed = providers.iter().filter(|provider| provider.program.is_some());
        installed
            .filter_map(|it| it.problem.as_deref())
            .for_each(|it| shell.warn(agents_shared::text::line(it)));
        Ok(())
    }
}

fn row(provider: &Provider) -> [String; 7] {
    let word = |yes| if yes { "yes" } else { "no" }.to_owned();
    [
        provider.name.clone(),
        word(provider.logged_in),
        provider.protocol.clone(),
        word(provider.resumes),
        word(provider.cost),
        provider.asks.clone(),
        provider.program.clone().unwrap_or("not installed".into()),
    ]
}
