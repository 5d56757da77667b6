use agents_api::{
    Result,
    delivery::{Choose, List, Mode, Setting},
};
use agents_providers::{NAMES, Vendor};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::connect::{connector, failure};
use crate::{shell::Shell, show};

/// Choose how messages reach an agent in this project, on this machine
///
/// `monitor` wakes an idle agent, `turn` hands messages over at the end of a turn, and with `off` the
/// agent has to ask. An agent that is not connected yet is connected.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The mode; without one, show the modes
    #[arg(value_parser = PossibleValuesParser::new(["monitor", "turn", "both", "off"]).try_map(|mode| mode.parse::<Mode>()))]
    mode: Option<Mode>,
    /// The agent; by default the one that runs this, or else each that has joined a team here
    #[arg(long, visible_alias = "provider", value_parser = NAMES)]
    agent: Option<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let Self { mode, agent } = self;
        let mut settings = match mode {
            Some(mode) => shell.call(&Choose { mode, agent: agent.clone() })?,
            None => shell.call(&List {})?,
        };
        settings.retain(|it| agent.as_ref().is_none_or(|agent| *agent == it.agent));
        if mode.is_some_and(|mode| mode != Mode::Off) {
            for vendor in settings.iter().filter_map(|it| it.agent.parse::<Vendor>().ok()) {
                if !connector(&shell.home)?.connect(vendor).map_err(failure)?.is_empty() {
                    shell.note(format_args!("{vendor} is connected, from its next session on."));
                }
            }
        }
        let row = |it: &Setting| [it.agent.clone(), it.mode.to_string()];
        shell.print(&settings, || show::table(["AGENT", "MODE"], settings.iter().map(row), ""))
    }
}
