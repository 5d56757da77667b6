//! What `set`, `grant` and `delete` share: reading how a secret stands, and signing its next version.

use agents_api::{
    Failure, Result,
    form::Form,
    node::{self, Find},
    roster::{self, Roster},
    sync,
    vault::{Read, Secret, Standing, Submit, Version},
};
use agents_log::now;
use agents_shared::PublicIdentity;
use agents_vault::Draft;

use crate::{secrets::Signer, shell::Shell};

pub(super) struct Change {
    pub(super) name: String,
    pub(super) roster: Roster,
    pub(super) standing: Standing,
    signer: Signer,
}

impl Change {
    pub(super) fn begin(shell: &mut Shell, name: String) -> Result<Self> {
        agents_api::vault::check_name(&name)?;
        let signer = Signer::new(shell)?;
        // It should build on the latest version, and leave out a machine that was just revoked.
        shell.call_long("Syncing", &sync::Now { timeout: Some(10_000) }).ok();
        let standing = shell.call(&Read { name: name.clone() })?;
        Ok(Self { name, roster: shell.call(&roster::Read {})?, standing, signer })
    }

    /// The version in force, unless that is a deletion.
    pub(super) fn present(&self) -> Option<&Version> {
        self.standing.heads.first().filter(|version| version.value.is_some())
    }

    pub(super) fn draft(&self) -> Draft<'_> {
        Draft { space: self.roster.context.space, name: &self.name, heads: &self.standing.heads }
    }

    pub(super) fn machines(
        &self,
        shell: &mut Shell,
        names: &[String],
    ) -> Result<Vec<PublicIdentity>> {
        let find = |name: &String| {
            let key = shell.call(&Find { name: name.clone() })?.key;
            self.standing.machines.iter().copied().find(|own| own.key == key).ok_or_else(|| {
                Failure::new(
                    format!("`{name}` is another person's machine"),
                    "name one of your own",
                )
            })
        };
        names.iter().map(find).collect()
    }

    /// Shows `version`, and signs those very bytes.
    pub(super) fn sign(
        self,
        shell: &mut Shell,
        version: Version,
        question: &str,
    ) -> Result<Secret> {
        let machines = shell.call(&node::List {})?;
        shell.show(&Form::of_secret(&version, self.present(), &machines));
        let signed =
            version.sign(self.signer.consent(shell, question)?, self.roster.context, now());
        let secret = shell.call(&Submit(signed))?;
        shell.spread();
        Ok(secret)
    }
}
