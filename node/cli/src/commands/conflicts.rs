//! `agents conflicts`.

mod settle;

use agents_api::{
    Result,
    record::{Conflicts, Dispute, Kind, Problem},
};
use agents_shared::text;

use super::record;
use crate::{
    shell::Shell,
    show::{self, STRONG},
};

commands! {
    Settle => settle,
}

/// List what machines that were apart did differently, each with the way to settle it
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        if let Some(command) = self.command {
            return command.run(shell);
        }
        let disputes = shell.call(&Conflicts {})?;
        shell.print(&disputes, || match &disputes[..] {
            [] => "There are no conflicts.".into(),
            disputes => Vec::from_iter(disputes.iter().map(describe)).join("\n"),
        })
    }
}

fn describe(Dispute { record, problem, conflict }: &Dispute) -> String {
    let (id, field) = (record.id.short(), conflict.field.as_str());
    let ids =
        || Vec::from_iter(conflict.values.iter().flatten().map(|id| format!("{id:.8}"))).join(", ");
    let (what, remedy) = match (problem, record.kind) {
        (Problem::Values, _) => {
            let values =
                (1..).zip(&conflict.values).map(|(at, it)| format!("({at}) {}", record::value(it)));
            let quoted = shlex::try_quote(field).unwrap_or_default();
            (
                format!("{field} is {}", Vec::from_iter(values).join(" or ")),
                format!("conflicts settle {id} {quoted} --keep 1"),
            )
        }
        (Problem::Cycle, kind) => {
            let remedy = match (kind, field) {
                (Kind::Task, "parent") => format!("task edit {id} --parent none"),
                (Kind::Task, _) => format!("task edit {id} --unblock ID"),
                _ => format!("knowledge restore {id}"),
            };
            (format!("{field} runs in a cycle through {}", ids()), remedy)
        }
        (Problem::Duplicate, Kind::Project) => {
            (format!("{} have one name", ids()), format!("project describe {id} --name NAME"))
        }
        (Problem::Duplicate, Kind::Team) => {
            (format!("{} have one name", ids()), format!("team rename {id} NAME"))
        }
        (Problem::Duplicate, _) => {
            (format!("{} have one ref", ids()), format!("task edit {id} --ref REF"))
        }
    };
    let (title, what, remedy) =
        (text::line(&show::excerpt(&record.title)), text::line(&what), text::line(&remedy));
    format!(
        "{STRONG}{} {id}{STRONG:#} {title}\n  {what}\n  settle it: agents {remedy}\n",
        record.kind.noun()
    )
}
