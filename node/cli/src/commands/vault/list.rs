use agents_api::{
    Result,
    vault::{List, Machine, Secret, Summary},
};
use agents_shared::text;

use crate::{shell::Shell, show};

/// List the secrets and the machines that can open each, without any value
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let secrets = shell.call(&List {})?;
        let row = |Secret { name, present, rotate, conflicts, .. }: &Secret| {
            let rotate = (!rotate.is_empty()).then(|| format!("{} had it", names(rotate)));
            let lost = conflicts
                .iter()
                .map(|it| format!("{} ({})", holders(it), show::time(it.signed_at)));
            [
                name.clone(),
                holders(present),
                show::time(present.signed_at),
                show::optional(rotate),
                Vec::from_iter(lost).join("; "),
            ]
        };
        shell.print(&secrets, || {
            show::sparse_table(
                ["NAME", "OPENS ON", "CHANGED", "ROTATE", "CONFLICTS WITH"],
                secrets.iter().map(row),
                "No secrets. Add one with `agents vault set NAME`.",
            )
        })
    }
}

/// The secrets whose present value was given to a revoked machine for which `is_meant` holds.
pub(crate) fn to_rotate(
    shell: &mut Shell,
    is_meant: impl Fn(&Machine) -> bool,
) -> Result<Vec<String>> {
    let exposed = shell.call(&List {})?.into_iter().filter(|it| it.rotate.iter().any(&is_meant));
    Ok(exposed.map(|secret| secret.name).collect())
}

/// A further paragraph for a command that revoked something, unless there are no such `secrets`.
pub(crate) fn advise_rotation(secrets: &[String]) -> String {
    show::optional((!secrets.is_empty()).then(|| {
        format!(
            "\nRotate these secrets: {}. Change each where it was issued, then run `agents vault set NAME`.",
            secrets.join(", ")
        )
    }))
}

pub(super) fn opens_on(secret: &Secret) -> String {
    format!("It opens on {}.", text::line(&holders(&secret.present)))
}

fn holders(version: &Summary) -> String {
    match version {
        Summary { deleted: true, .. } => "deleted".into(),
        Summary { nodes, .. } if nodes.is_empty() => "no machine".into(),
        Summary { nodes, .. } => names(nodes),
    }
}

fn names(machines: &[Machine]) -> String {
    Vec::from_iter(machines.iter().map(|machine| machine.name.as_str())).join(", ")
}
