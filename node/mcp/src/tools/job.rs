use std::path::PathBuf;

use agents_api::{
    Failure, Hint, Result, Scratch,
    job::{self, Action, Job, Propose, Show, Status, Terms},
    node::Choose,
};
use agents_shared::limits;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    parts::Reading,
    reply::{self, with},
    session::Session,
    tool::Tool,
};

pub(super) fn tools() -> Vec<Tool> {
    let proposing = "Propose a prompt or command for a machine; only the user can approve it";
    vec![
        Tool::writing("job_propose", proposing, propose).explaining(&["repo"]),
        Tool::reading("job_show", "A job's status and answer", show),
    ]
}

/// It has no way to waive the sandbox, or to lengthen a limit.
#[derive(Deserialize, JsonSchema)]
struct Proposal {
    node: String,
    prompt: Option<String>,
    provider: Option<String>,
    command: Option<Vec<String>>,
    /// Git folder to send
    repo: Option<PathBuf>,
    task: Option<String>,
}

fn propose(session: &mut Session, proposal: Proposal) -> Result<Value> {
    let action = match (proposal.prompt, proposal.provider, proposal.command) {
        (Some(prompt), provider, None) => Action::Agent {
            provider: provider.unwrap_or_else(|| "claude".into()),
            model: None,
            prompt,
        },
        (None, None, Some(argv)) => Action::Command(argv),
        _ => {
            return Err(Failure::new(
                "a job needs either a `prompt` for a `provider`, or a `command`",
                "give exactly one of the two",
            ));
        }
    };
    // What can fail quickly is tried before anything is packed.
    let provider = action.provider().map(str::to_owned);
    let node = session
        .call(&Choose { name: proposal.node, provider, sandboxed: true, except: None })?
        .node;
    let scratch = Scratch::new(&session.home).hint("check that the disk has room")?;
    let job = session.call(&Propose {
        node,
        repository: proposal
            .repo
            .map(|dir| (session.pack)(&session.home, &dir, scratch.path()))
            .transpose()?,
        action,
        conversation: None,
        task: proposal.task,
        role: None,
        secrets: Vec::new(),
        profile: None,
        terms: Terms::default(),
        expires_in: limits::JOB_EXPIRY_DEFAULT,
    })?;
    let row = reply::row(&job, &["id", "status", "node", "repository", "expires_at"]);
    Ok(with(row, "next_step", next_step(&job)))
}

fn show(session: &mut Session, Reading { show, part }: Reading<Show>) -> Result<Value> {
    let job = session.call(&show)?;
    let mut record = json!(job);
    record["action"] = job::describe(&job.action).into();
    part.of(with(record, "next_step", next_step(&job)))
}

fn next_step(job: &Job) -> Option<String> {
    let id = job.id.short();
    match job.status {
        Status::Proposed => {
            Some(format!("Nothing runs until the user runs `agents job approve {id}`"))
        }
        _ => job.changed.then(|| format!("`agents job fetch {id}` brings its commits here")),
    }
}
