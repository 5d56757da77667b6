use std::{
    io::{self, IsTerminal},
    os::unix::process::CommandExt,
    process::Command,
};

use agents_api::{
    Failure, Hint, Result,
    knowledge::{Filter, List, Scope},
    project,
    record::Page,
};
use agents_providers::{Vendor, connect::State};
use serde_json::json;
use strum::VariantArray;

use crate::{commands::connect, parse, shell::Shell, show};

const SKILL: &str = include_str!("compress/SKILL.md");

/// Have your coding agent merge notes that repeat each other
///
/// Starts the agent in this terminal with a skill for that. It works through the MCP server, and
/// what it archives can be restored.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The project whose notes to merge, if not this folder's
    #[arg(long, short, value_name = "NAME", conflicts_with = "scope")]
    project: Option<String>,
    /// Which notes to merge: the global ones, this project's, or those outside all projects
    #[arg(long, default_value = "project", value_parser = parse::word::<Scope>())]
    scope: Scope,
    /// The agent; by default the first that is installed and connected
    #[arg(long, value_name = "AGENT", value_parser = connect::vendor())]
    provider: Option<Vendor>,
    /// Start nothing and change nothing; show the prompt and the notes in scope
    #[arg(long)]
    dry_run: bool,
    /// Only print the prompt, to give to an agent yourself
    #[arg(long, conflicts_with_all = ["dry_run", "provider"])]
    print: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let filter = self.filter(shell)?;
        let prompt = prompt(&filter, self.scope);
        if self.print {
            return shell.print(&json!({ "prompt": prompt }), || prompt.clone());
        }
        let page = Page { abridged: !shell.options.json, ..Page::default() };
        let notes = shell.call(&List { filter, page })?;
        let plan = json!({ "prompt": prompt, "notes": notes });
        let in_scope = show::count(notes.len(), "note is", "notes are") + " in scope";
        if self.dry_run {
            return shell.print(&plan, || {
                let table = super::list::table(&notes);
                format!("{prompt}\n{}\n\n{in_scope}. Nothing was started.", table.trim_end())
            });
        } else if notes.len() < 2 {
            return shell.print(&plan, || format!("{in_scope}, so there is nothing to merge."));
        }
        let vendor = ready_vendor(shell, self.provider)?;
        shell.note(format_args!("{in_scope}. Starting {vendor}."));
        let error = Command::new(vendor.to_string()).args(before_prompt(vendor)).arg(prompt).exec();
        Err(error).explain(format!("cannot start `{vendor}`"), "check that it runs by itself")
    }

    fn filter(&self, shell: &mut Shell) -> Result<Filter> {
        let mut filter = Filter { scope: Some(self.scope), ..Filter::default() };
        if self.scope == Scope::Project {
            let name = self.project.clone().unwrap_or_else(|| ".".into());
            filter.project = Some(shell.call(&project::Show { name })?.id.to_string());
        }
        Ok(filter)
    }
}

/// The project goes by its id, so that no text from the log is part of an instruction.
fn prompt(filter: &Filter, scope: Scope) -> String {
    let skill = SKILL.split_once("\n---\n").map_or(SKILL, |(_front_matter, body)| body).trim();
    let project = filter.project.as_ref().map(|id| format!(" and `project` `{id}`"));
    format!(
        "{skill}\n\n## In scope\n\nOnly the notes that `knowledge_list` gives for `scope` `{scope}`{}. \
        Start now.\n",
        project.unwrap_or_default()
    )
}

/// The agent that was asked for, or else the first that can do the work.
fn ready_vendor(shell: &Shell, wanted: Option<Vendor>) -> Result<Vendor> {
    let connector = connect::connector(&shell.home)?;
    let candidates = wanted.as_ref().map_or(Vendor::VARIANTS, std::slice::from_ref);
    let mut installed = candidates.iter().filter(|vendor| which::which(vendor.to_string()).is_ok());
    let Some(&first) = installed.clone().next() else {
        let names: Vec<_> = candidates.iter().map(|vendor| format!("`{vendor}`")).collect();
        return Err(Failure::new(
            format!("{} is not installed, or not on your PATH", names.join(" or ")),
            "install it, or give the prompt from `agents knowledge compress --print` to another agent",
        ));
    };
    let is_connected = |vendor: &&Vendor| matches!(connector.state(**vendor), Ok(State::Connected));
    installed.find(is_connected).copied().ok_or_else(|| {
        Failure::new(
            format!("{first} is not connected to this node, so it cannot reach the notes"),
            format!("run `agents connect {first}`"),
        )
    })
}

/// On a terminal the person can watch and step in. Without one, the agent runs to its end.
fn before_prompt(vendor: Vendor) -> Option<&'static str> {
    match (vendor, io::stdin().is_terminal() && io::stdout().is_terminal()) {
        (Vendor::Claude | Vendor::Codex | Vendor::Grok, true) => None,
        (Vendor::Gemini, true) => Some("--prompt-interactive"),
        (Vendor::Claude | Vendor::Gemini | Vendor::Grok, false) => Some("-p"),
        (Vendor::Codex, false) => Some("exec"),
    }
}
