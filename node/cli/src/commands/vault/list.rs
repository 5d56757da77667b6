use agents_api::{
    Result,
    vault::{Audit, List, Machine, Secret, Summary},
};
use agents_shared::text;

use crate::{shell::Shell, show};

/// List the secrets and the machines that can open each, without any value
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let secrets = shell.call(&List {})?;
        let row = |secret: &Secret| {
            let Secret { name, present, rotate, conflicts, .. } = secret;
            let rotate = (!rotate.is_empty()).then(|| format!("{} had it", names(rotate)));
            let lost = conflicts
                .iter()
                .map(|it| format!("{} ({})", holders(it), show::time(it.signed_at)));
            [
                name.clone(),
                holders(present),
                show::time(present.signed_at),
                show::optional(rotate),
                show::optional(doubt(secret).map(String::from)),
                Vec::from_iter(lost).join("; "),
            ]
        };
        shell.print(&secrets, || {
            show::sparse_table(
                ["NAME", "OPENS ON", "CHANGED", "ROTATE", "CHECK", "CONFLICTS WITH"],
                secrets.iter().map(row),
                "No secrets. Add one with `agents vault set NAME`.",
            )
        })
    }
}

/// What is left to do in the vault after a revocation.
pub(crate) struct Aftermath {
    /// The secrets whose present value a revoked machine was given.
    pub(crate) rotate: Vec<String>,
    /// Those that a dismissed approver signed, or tried to change.
    pub(crate) check: Vec<String>,
}

impl Aftermath {
    /// Only the revoked machines for which `is_meant` holds call for a rotation.
    pub(crate) fn read(shell: &mut Shell, is_meant: impl Fn(&Machine) -> bool) -> Result<Self> {
        let secrets = shell.call(&Audit {})?;
        let those = |test: &dyn Fn(&Secret) -> bool| {
            secrets.iter().filter(|it| test(it)).map(|it| it.name.clone()).collect()
        };
        Ok(Self {
            rotate: those(&|it| it.rotate.iter().any(&is_meant)),
            check: those(&|it| doubt(it).is_some()),
        })
    }

    /// Further paragraphs for the command's report, if there is anything to do.
    pub(crate) fn advice(&self) -> String {
        let advise = |verb: &str, names: &[String], how: &str| {
            let names = (!names.is_empty()).then(|| names.join(", "));
            show::optional(names.map(|names| format!("\n{verb} these secrets: {names}. {how}")))
        };
        let rotate = "Change each where it was issued, then run `agents vault set NAME`.";
        let check = "A dismissed approver changed them last. Delete any that you do not know, and set the others anew.";
        advise("Rotate", &self.rotate, rotate) + &advise("Check", &self.check, check)
    }
}

/// Why the version in force may not be what the owner wants.
pub(super) fn doubt(secret: &Secret) -> Option<&'static str> {
    match secret {
        Secret { superseded: true, .. } => Some("superseded: set it anew"),
        Secret { present, .. } => present.signer_dismissed.then_some("its signer was dismissed"),
    }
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
