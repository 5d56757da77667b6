//! Passphrases and the recovery code. They come from the terminal or a named file, stay in this
//! process, and are wiped after use.

use std::{
    cell::OnceCell,
    io::IsTerminal,
    path::{Path, PathBuf},
};

use agents_api::{
    Failure, Hint, Result,
    roster::{Read, Roster, Submit},
};
use agents_daemon::stored::Stored;
use agents_log::trust::Action;
use agents_shared::{Identity, LockedKey, PublicKey, RecoveryCode, SecretKey, SigningKey};
use zeroize::Zeroizing;

use crate::{passphrase, shell::Shell};

#[derive(clap::Args)]
pub(crate) struct RecoveryArgs {
    /// Read the recovery code from a file, not from the terminal
    #[arg(long, value_name = "FILE")]
    recovery_file: Option<PathBuf>,
}

impl RecoveryArgs {
    /// The root keys. If `expected` is given, a code for any other root is refused.
    pub(crate) fn root(&self, expected: Option<&PublicKey>) -> Result<Identity> {
        let text = match &self.recovery_file {
            Some(file) => read_file(file)?,
            None => ask("Recovery code: ", "--recovery-file")?,
        };
        let hint = "it is the eight groups of five characters that `agents node enable` showed on your first machine";
        let root =
            text.parse::<RecoveryCode>().explain("that is not a recovery code", hint)?.root();
        if expected.is_some_and(|expected| *expected != root.key()) {
            return Err(Failure::new("that is someone else's recovery code", hint));
        }
        Ok(root)
    }
}

/// A passphrase for a new key, from `file` or else typed twice.
pub(crate) fn new_passphrase(file: Option<&Path>, option: &str) -> Result<Zeroizing<String>> {
    let chosen = passphrase::choose(&read_or_ask(file, "New passphrase for approving: ", option)?)?;
    if file.is_none() {
        passphrase::check_repeated(&chosen, &ask("The same again: ", option)?)?;
    }
    Ok(chosen)
}

/// This machine's approver, for one command. The passphrase is asked for once, when first needed.
pub(crate) struct Signer {
    locked: LockedKey,
    key: OnceCell<SigningKey>,
}

impl Signer {
    /// Fails at once without an approver, or on a wrong passphrase in a file.
    pub(crate) fn new(shell: &mut Shell) -> Result<Self> {
        let signer = Self { locked: shell.approver()?, key: OnceCell::new() };
        if shell.options.passphrase_file.is_some() {
            signer.key(shell)?;
        }
        Ok(signer)
    }

    /// The key, once the person has had the chance to say no to what they were just shown. Typing the
    /// passphrase is that chance, and a script that passes it in a file has decided already.
    pub(crate) fn consent(&self, shell: &Shell, question: &str) -> Result<&SigningKey> {
        if let Some(screen) = shell.screen {
            let seed = screen.unlock(question, &self.locked)?;
            return Ok(self.key.get_or_init(|| SigningKey::from_seed(&seed)));
        }
        if self.key.get().is_some() && std::io::stdin().is_terminal() {
            shell.confirm(question)?;
        }
        self.key(shell)
    }

    pub(crate) fn key(&self, shell: &Shell) -> Result<&SigningKey> {
        match self.key.get() {
            Some(key) => Ok(key),
            None => shell.unlock(&self.locked).map(|key| self.key.get_or_init(|| key)),
        }
    }
}

impl Shell<'_> {
    pub(crate) fn new_passphrase(&self) -> Result<Zeroizing<String>> {
        match self.screen {
            Some(screen) => screen.new_passphrase(),
            None => new_passphrase(self.options.passphrase_file.as_deref(), "--passphrase-file"),
        }
    }

    /// This machine's approver key, still locked.
    pub(crate) fn approver(&mut self) -> Result<LockedKey> {
        let (roster, locked) = (self.call(&Read {})?, LockedKey::load(&self.home)?);
        let hint = "do this on a machine that has one (see `agents nodes`), or make one here with `agents owner add-approver`";
        match locked {
            Some(locked) if roster.approvers.iter().any(|approver| approver.key == locked.key) => {
                Ok(locked)
            }
            Some(_) => Err(Failure::new("this machine's approver key was revoked", hint)),
            None => Err(Failure::new(
                "this machine has no approver key, so it cannot approve anything",
                hint,
            )),
        }
    }

    /// Asks for the passphrase, and returns the approver's seed.
    pub(crate) fn unlock_seed(&self, locked: &LockedKey) -> Result<SecretKey> {
        let file = self.options.passphrase_file.as_deref();
        passphrase::unlock(locked, &read_or_ask(file, "Passphrase: ", "--passphrase-file")?)
    }

    pub(crate) fn unlock(&self, locked: &LockedKey) -> Result<SigningKey> {
        Ok(SigningKey::from_seed(&self.unlock_seed(locked)?))
    }

    /// Signs a statement on top of all that the node knows at this moment, and adds it to the log.
    pub(crate) fn state(&mut self, key: &SigningKey, action: Action) -> Result<()> {
        let Roster { context, owner, .. } = self.call(&Read {})?;
        self.call(&Submit { entry: context.sign(key, owner, action)?.bytes().to_vec() })
    }
}

fn read_or_ask(file: Option<&Path>, prompt: &str, option: &str) -> Result<Zeroizing<String>> {
    file.map_or_else(|| ask(prompt, option), read_file)
}

fn read_file(file: &Path) -> Result<Zeroizing<String>> {
    let bytes = Zeroizing::new(fs_err::read(file).hint("check the file's name")?);
    crate::parse::decode(&bytes).map(Zeroizing::new).explain(file.display(), "save it as UTF-8")
}

fn ask(prompt: &str, option: &str) -> Result<Zeroizing<String>> {
    rpassword::prompt_password(prompt)
        .map(Zeroizing::new)
        .explain("cannot ask on the terminal", format!("run this in one, or pass {option} FILE"))
}
