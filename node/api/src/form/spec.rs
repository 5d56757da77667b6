//! A spec as its approver sees it.

use agents_crdt::{
    job::{Action, Mode, Repository, Role, Sandbox, Spec, Terms},
    team::Team,
};
use bytesize::ByteSize;

use super::Form;
use crate::{
    job,
    phrase::{self, optional},
};

impl Form {
    /// For a job on `machine`. The `teams` give its role a name.
    pub fn of_spec(spec: &Spec, machine: &str, teams: &[Team]) -> Self {
        let Spec {
            space: _,
            nonce: _,
            target,
            incarnation: _,
            attempt,
            first,
            repository,
            action,
            conversation,
            task,
            role,
            profile,
            config,
            secrets,
            terms,
            proposed_at,
            expires_at,
        } = spec;
        let (heading, agent) = match action {
            Action::Command(_) => ("Command", String::new()),
            Action::Agent { provider, model, prompt: _ } => {
                ("Prompt", format!("{provider}, {}", model.as_deref().unwrap_or("default model")))
            }
        };
        let takes_over =
            optional(first.map(|job| format!(", which takes over job {}", job.short())));
        let conversation = conversation
            .as_ref()
            .map(|it| format!("{} is resumed ({})", it.session, ByteSize(it.files.size)));
        let mut fields = vec![
            ("Job", spec.id().to_string()),
            ("Machine", format!("{machine} ({})", target.short())),
        ];
        fields.extend(
            repository
                .as_ref()
                .map_or(vec![("Repository", "none".into())], |it| of_repository(it, spec)),
        );
        fields.extend([
            ("Agent", agent),
            ("Conversation", optional(conversation)),
            ("Task", optional(task.map(|task| task.short()))),
            ("Role", optional(role.map(|role| of_role(role, teams)))),
            ("Profile", optional(profile.as_ref())),
            ("Config", optional(*config)),
            ("Secrets", secrets.join(", ")),
        ]);
        fields.extend(of_terms(terms, action.provider().is_some()));
        fields.extend([
            ("Attempt", format!("{attempt}{takes_over}")),
            ("Proposed", phrase::time(*proposed_at)),
            ("Expires", phrase::time(*expires_at)),
        ]);

        let mut form = Self::default();
        form.add_fields(fields);
        form.mark_grave("Sandbox", terms.sandbox > Sandbox::Fenced);
        terms.setup.iter().for_each(|setup| form.add_measured_text("Setup", setup));
        form.add_measured_text(heading, &job::describe(action));
        form
    }
}

fn of_role(Role { team, member }: Role, teams: &[Team]) -> String {
    let roll = teams.iter().find(|it| it.id == team);
    let name = roll.and_then(|roll| roll.members.iter().find(|it| it.id == member));
    format!(
        "{} ({}) in {} ({}): it stays, is woken by that member's messages, and sends as it",
        name.map_or("unknown", |it| &it.name),
        member.short(),
        roll.map_or("unknown", |roll| &roll.name),
        team.short(),
    )
}

fn of_repository(repository: &Repository, spec: &Spec) -> Vec<(&'static str, String)> {
    let Repository { name, remote, policy, head, commit, bundles, progress } = repository;
    let state = |head: &Option<String>, commit: &String| match head.as_ref() == Some(commit) {
        true => commit.clone(),
        false => format!("{commit}, with uncommitted changes"),
    };
    let size = ByteSize(bundles.iter().map(|bundle| bundle.blob.size).sum());
    let pushes = remote
        .as_ref()
        .map(|remote| format!("{}, and what its machine allows, to {remote}", spec.branch()));
    vec![
        ("Repository", format!("{name} at {} ({size})", state(head, commit))),
        ("Goes on from", optional(progress.as_ref().map(|work| state(&work.head, &work.commit)))),
        ("May push", optional(pushes)),
        ("Its own policy", optional(policy.as_ref().map(|_| "applies, and can only tighten"))),
    ]
}

fn of_terms(terms: &Terms, is_agent: bool) -> [(&'static str, String); 6] {
    let Terms { sandbox, mode, time_limit, turns, cost, setup: _, domains } = terms;
    let sandbox = match sandbox {
        Sandbox::Offline => "on, without network",
        Sandbox::Fenced => "on, with allowed hosts only",
        Sandbox::Networked => "on, with its machine's WHOLE NETWORK",
        Sandbox::Waived => {
            "WAIVED: it can do all that the daemon's user can, and read that machine's keys"
        }
    };
    let mode = match mode {
        Mode::Plan => "it only reads",
        Mode::Ask => "it asks for each edit and command",
        Mode::Auto => "it asks for what reaches outside the sandbox",
    };
    [
        ("Sandbox", sandbox.into()),
        ("More hosts", domains.join(", ")),
        ("Permissions", optional(is_agent.then_some(mode))),
        ("Time limit", phrase::duration(*time_limit)),
        ("Turn limit", optional(*turns)),
        ("Cost limit", optional(cost.map(phrase::dollars))),
    ]
}
