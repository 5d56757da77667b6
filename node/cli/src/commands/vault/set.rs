use std::io::{self, IsTerminal, Read};

use agents_api::{Failure, Hint, Result};
use agents_shared::{PublicIdentity, limits};
use agents_vault::{BadValue, Value};
use zeroize::Zeroizing;

use super::{change::Change, list::opens_on};
use crate::shell::Shell;

/// Give a secret a new value, from standard input or a hidden prompt
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The secret, which is also the name of its variable
    name: String,
    /// Seal it to this machine, and to none that is not named; may be repeated [default: those that have it, or else this one]
    #[arg(long, value_name = "NAME")]
    node: Vec<String>,
    /// Caught here, since the parser's own complaint would print it.
    #[arg(hide = true)]
    misplaced_value: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        if !self.misplaced_value.is_empty() || self.name.contains('=') {
            return Err(Failure::new(
                "a value is never an argument, which other users and your shell's history can read",
                "run `agents vault set NAME` and type it, or pipe it in",
            ));
        }
        let change = Change::begin(shell, self.name)?;
        let nodes = match self.node.is_empty() {
            true => usual_machines(&change),
            false => change.machines(shell, &self.node)?,
        };
        let value = read_value(&change.name)?;
        let version = change.draft().set(&mut rand::rng(), &value, &change.roster.root, &nodes);
        let version = version.ok_or_else(|| {
            Failure::new(
                "one of the machines has a key that hides nothing",
                "leave it out, and revoke it",
            )
        })?;
        let secret = change.sign(shell, version, "Set this secret?")?;
        shell.print(&secret, || format!("Set {}. {}", secret.name, opens_on(&secret)))
    }
}

fn usual_machines(change: &Change) -> Vec<PublicIdentity> {
    let own = || change.standing.machines.iter().copied();
    let holders = Vec::from_iter(change.present().into_iter().flat_map(|it| it.holders()));
    match Vec::from_iter(own().filter(|machine| holders.contains(&&machine.key))) {
        none if none.is_empty() => own().filter(|it| it.key == change.roster.node).collect(),
        holders => holders,
    }
}

fn read_value(name: &str) -> Result<Value> {
    // Room for a line ending and one byte too many, so that no copy is left behind by growing.
    let room = limits::SECRET + 3;
    let mut bytes = Zeroizing::new(Vec::with_capacity(room));
    if io::stdin().is_terminal() {
        let typed = rpassword::prompt_password(format!("Value of {name} (one line): "));
        bytes.extend(Zeroizing::new(typed.hint("pipe the value in")?).bytes());
    } else {
        io::stdin().take(room as u64).read_to_end(&mut bytes)?;
    }
    let value = bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(&bytes[..]);
    Value::new(value).map_err(|why| {
        let hint = match why {
            BadValue::Empty => "pipe it in, or run this in a terminal and type it",
            BadValue::TooLong => "encrypt the file, and keep its key here",
            BadValue::NotText => "pipe it through `base64` first",
        };
        Failure::new(why, hint)
    })
}
