use std::path::PathBuf;

use agents_api::{
    Hint, Result,
    job::{Action, Job, Mode, Propose, Sandbox, Terms},
    node::Choose,
};
use agents_shared::{Millis, limits};

use super::pack::Pushing;
use crate::{parse, secrets::Signer, shell::Shell};

/// Propose a job; nothing runs until it is approved
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("action").required(true))]
pub(crate) struct Args {
    /// The machine to run it on, or `auto` for the best placed
    #[arg(long, value_name = "NAME")]
    node: String,
    /// Send this git repository along, uncommitted changes included; without it the job gets an empty folder
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// The agent to give the prompt to; see `agents providers`
    #[arg(long, value_name = "NAME", group = "action", requires = "prompt")]
    provider: Option<String>,
    /// The agent's model, in place of its default
    #[arg(long, requires = "provider")]
    model: Option<String>,
    /// Run with this profile's login on that machine, and its published instructions and skills
    #[arg(long, value_name = "NAME", requires = "provider")]
    profile: Option<String>,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    pushing: Pushing,
    /// Sign it in the same step
    #[arg(long)]
    approve: bool,
    /// What to ask the agent, or `-` for standard input
    #[arg(requires = "provider")]
    prompt: Option<String>,
    /// A program and its arguments, in place of an agent
    #[arg(last = true, group = "action")]
    argv: Vec<String>,
}

/// What a job may do, and for how long.
#[derive(clap::Args)]
pub(crate) struct Conditions {
    /// The task that it reports to
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// How long it may wait to start, up to a week [default: 1d]
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    expires: Option<Millis>,
    /// How long it may run [default: 12h]
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    time_limit: Option<Millis>,
    /// How many times its agent may call the model
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_turns: Option<u32>,
    /// What its agent may spend, in US dollars
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<u64>,
    /// What its agent may do unasked: only read, nothing else, or all that stays in the sandbox
    #[arg(long, default_value = "auto", value_parser = parse::word::<Mode>())]
    mode: Mode,
    /// A shell command to run in the clone first
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// Let it reach this host unasked, such as `example.org` or `*.example.org`; may be repeated
    #[arg(long, value_name = "HOST", value_parser = domain)]
    allow_domain: Vec<String>,
    /// Give it this secret of the vault as a variable; may be repeated
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
    /// Give it no network, but for its agent's model
    #[arg(long, conflicts_with_all = ["no_sandbox", "open_network", "allow_domain"])]
    no_network: bool,
    /// Give it its machine's whole network
    #[arg(long, conflicts_with = "no_sandbox")]
    open_network: bool,
    /// Run it with all the access of the daemon's user
    #[arg(long)]
    no_sandbox: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let action = match self.provider.zip(self.prompt) {
            Some((provider, prompt)) => {
                Action::Agent { provider, model: self.model, prompt: parse::text(prompt)? }
            }
            None => Action::Command(self.argv),
        };
        let proposal = self.conditions.proposal(shell, self.node, action)?;
        // What can fail quickly is tried before anything is packed or written.
        let signer = self.approve.then(|| Signer::new(shell)).transpose()?;
        let scratch = shell.scratch()?;
        let progress = shell.progress("Packing");
        let repository = self
            .repo
            .map(|dir| self.pushing.pack(&shell.home, &dir, scratch.path()))
            .transpose()?;
        let job = shell.call(&Propose { repository, profile: self.profile, ..proposal })?;
        drop((scratch, progress));
        conclude(shell, &job, signer)
    }
}

impl Conditions {
    /// A proposal without a repository, for a machine that is there.
    pub(crate) fn proposal(
        self,
        shell: &mut Shell,
        node: String,
        action: Action,
    ) -> Result<Propose> {
        let sandbox = match (self.no_sandbox, self.open_network, self.no_network) {
            (true, ..) => Sandbox::Waived,
            (_, true, _) => Sandbox::Networked,
            (.., true) => Sandbox::Offline,
            _ => Sandbox::Fenced,
        };
        let (provider, sandboxed) =
            (action.provider().map(str::to_owned), sandbox != Sandbox::Waived);
        let node = shell.call(&Choose { name: node, provider, sandboxed, except: None })?.node;
        let Self {
            mode, max_turns: turns, max_cost: cost, setup, allow_domain: domains, task, ..
        } = self;
        let time_limit = self.time_limit.unwrap_or(limits::JOB_TIME_DEFAULT);
        let terms = Terms { sandbox, mode, time_limit, turns, cost, setup, domains };
        let expires_in = self.expires.unwrap_or(limits::JOB_EXPIRY_DEFAULT);
        Ok(Propose {
            node,
            repository: None,
            action,
            conversation: None,
            task,
            role: None,
            secrets: self.secret,
            profile: None,
            terms,
            expires_in,
        })
    }
}

/// Has a proposal signed, or says how to sign it.
pub(crate) fn conclude(shell: &mut Shell, job: &Job, signer: Option<Signer>) -> Result<()> {
    let next_step = format!("agents job approve {}", job.id.short());
    match signer {
        Some(signer) => super::approve::sign(shell, job, &signer)
            .hint(format!("the job is proposed; sign it with `{next_step}`")),
        None => shell.print(job, || {
            format!("Proposed {} for {}. To run it: {next_step}", job.id.short(), job.node)
        }),
    }
}

fn dollars(text: &str) -> std::result::Result<u64, &'static str> {
    let amount = text.trim_start_matches('$').parse().ok().filter(|it| (1e-6..1e9).contains(it));
    amount
        .map(|dollars: f64| (dollars * 1e6).round() as u64)
        .ok_or("expected an amount such as 2.50")
}

fn domain(text: &str) -> std::result::Result<String, agents_runner::NotADomain> {
    text.parse::<agents_runner::Domain>().map(|_| text.into())
}
