//! An errand as a command line.

use std::path::Path;

use super::{Errand, Proposal};
use crate::job::{self, Action, Sandbox};

struct Line(Vec<String>);

impl Errand {
    /// The arguments of `agents`. No text of the caller's can pass for an option.
    pub fn arguments(&self) -> Vec<String> {
        match self {
            Self::Approve { job } => Line::of("job approve").operands([job]),
            Self::Allow { job, request, for_job } => Line::of("job allow")
                .switch("for-job", *for_job)
                .operands([job, &request.to_string()]),
            Self::Confirm { note } => Line::of("knowledge confirm").operands([note]),
            Self::Revoke { machine } => Line::of("node revoke").operands([machine]),
            Self::Invite => Line::of("node invite"),
            Self::Found { name, relay } => {
                Line::of("node enable").option("name", [name]).option("relay", relay)
            }
            Self::Join { name, ticket } => {
                Line::of("node enable").option("name", [name]).option("join", [ticket])
            }
            Self::Propose(proposal) => proposal.line(),
            Self::Decline { job } => Line::of("job decline").operands([job]),
            Self::Cancel { job } => Line::of("job cancel").operands([job]),
            Self::Deny { job, request, reason } => Line::of("job deny")
                .option("reason", [reason])
                .operands([job, &request.to_string()]),
            Self::Move { job, to } => {
                Line::of("job move --no-approve").option("to", [to]).operands([job])
            }
            Self::Resume { job, node } => {
                Line::of("job resume --no-approve").option("node", node).operands([job])
            }
            Self::Say { job, text } => Line::of("job say --no-approve").operands([job, text]),
            Self::Diff { job } => Line::of("job diff").operands([job]),
            Self::Logs { job, events, skip } => Line::of("job logs --follow")
                .switch("events", *events)
                .option("skip", [skip])
                .operands([job]),
            Self::Doctor => Line::of("doctor"),
        }
        .0
    }

    /// What a person would type.
    pub fn command(&self) -> String {
        job::describe(&Action::Command([vec!["agents".into()], self.arguments()].concat()))
    }
}

impl Proposal {
    fn line(&self) -> Line {
        let Self { node, repo, provider, model, text, task, mode, sandbox, time_limit, max_cost } =
            self;
        // A window has no folder of its own, so a path that is not whole starts from the user's.
        let repo = repo.as_ref().map(|dir| {
            let within = Path::new(dir).strip_prefix("~").unwrap_or(dir.as_ref());
            std::env::home_dir().unwrap_or_default().join(within).display().to_string()
        });
        let line = Line::of("job propose")
            .option("node", [node])
            .option("repo", repo)
            .option("task", task)
            .option("mode", [mode])
            .option("time-limit", time_limit)
            .option("max-cost", max_cost)
            .switch("no-network", *sandbox == Sandbox::Offline)
            .switch("open-network", *sandbox == Sandbox::Networked)
            .switch("no-sandbox", *sandbox == Sandbox::Waived);
        match provider {
            // Here `--` starts a command, so it is a space that keeps a prompt from being an option.
            Some(provider) => line
                .option("provider", [provider])
                .option("model", model)
                .operands([if text.starts_with('-') { format!(" {text}") } else { text.clone() }]),
            None => line.operands(["sh", "-c", text]),
        }
    }
}

impl Line {
    fn of(words: &str) -> Self {
        Self(words.split(' ').map(Into::into).collect())
    }

    fn switch(mut self, name: &str, on: bool) -> Self {
        self.0.extend(on.then(|| format!("--{name}")));
        self
    }

    fn option(mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        for value in values.into_iter().map(literal) {
            match value.starts_with('-') {
                true => self.0.push(format!("--{name}={value}")),
                false => self.0.extend([format!("--{name}"), value]),
            }
        }
        self
    }

    fn operands(mut self, values: impl IntoIterator<Item = impl ToString>) -> Self {
        let values = Vec::from_iter(values.into_iter().map(literal));
        self.0.extend(values.iter().any(|it| it.starts_with('-')).then(|| "--".into()));
        self.0.extend(values);
        self
    }
}

/// A dash alone would stand for standard input.
fn literal(value: impl ToString) -> String {
    Some(value.to_string()).filter(|text| text != "-").unwrap_or("- ".into())
}
