use agents_api::{Failure, Result};
use agents_mcp::{
    Registry,
    gateway::{self, Finding},
};

use crate::{shell::Shell, show};

/// List the profiles' MCP servers, with the programs and secrets that they lack
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this profile
    #[arg(long)]
    profile: Option<String>,
    /// Lay this project's layer over each profile's
    #[arg(long)]
    project: Option<String>,
    /// Start each server, and name the tools under allow, ask and deny that it does not have
    #[arg(long)]
    probe: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let findings = self.findings(shell)?;
        shell.print(&findings, || {
            let heading = ["PROFILE", "SERVER", "STATE", "TOOLS", "SHARED", "RUNS"];
            let none = "There are no servers. Add one to an agents.toml, as [servers.NAME].";
            show::table(heading, findings.iter().map(|finding| self.row(finding)), none)
        })?;
        let mut problems = 0;
        for Finding { profile, name, problems: found, .. } in &findings {
            for Failure { message, hint } in found {
                let hint = hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
                shell.warn(format_args!("{profile}/{name}: {message}{hint}"));
                problems += 1;
            }
        }
        if problems == 0 {
            return Ok(());
        }
        let message = format!("found {}", show::count(problems, "problem", "problems"));
        Err(Failure::new(message, "each warning above has its next step"))
    }

    fn findings(&self, shell: &Shell) -> Result<Vec<Finding>> {
        let registry = Registry::read(&shell.home)?;
        let profiles =
            self.profile.clone().map_or_else(|| registry.profiles(), |it| Ok(vec![it]))?;
        let _progress = shell.progress("Checking servers");
        let mut findings = Vec::new();
        for profile in profiles {
            let setup = registry.setup(Some(&profile), self.project.as_deref())?;
            for name in setup.servers.keys() {
                findings.push(gateway::check(&shell.home, &setup, name, self.probe)?);
            }
        }
        Ok(findings)
    }

    fn row(&self, finding: &Finding) -> [String; 6] {
        let state = match finding.problems.len() {
            0 if self.probe => "works".into(),
            0 => "ready".into(),
            problems => show::count(problems, "problem", "problems"),
        };
        [
            finding.profile.clone(),
            finding.name.clone(),
            state,
            finding.tools.as_ref().map_or("unknown".into(), |tools| tools.len().to_string()),
            if finding.shared { "yes" } else { "no" }.into(),
            finding.target.clone(),
        ]
    }
}
