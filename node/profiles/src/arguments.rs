//! Joins the user's arguments to ours, so that neither quietly takes the place of the other.

use std::ffi::{OsStr, OsString};

use crate::Plan;

/// Flags of which a vendor takes only the last.
const SINGLE: [&str; 3] = ["--settings", "--agent", "--rules"];
/// Codex's flag for one setting.
pub(crate) const CONFIG: &str = "--config=";

impl Plan {
    /// All of the program's arguments. The error is the first of the user's that would replace one of
    /// ours, and so drop deny rules, guards or instructions.
    pub fn arguments(&self, user: &[OsString]) -> Result<Vec<OsString>, String> {
        let ours = Vec::from_iter(self.args.iter().filter_map(|arg| arg.strip_prefix(CONFIG)));
        let (mut settings, mut others, mut rest) = (Vec::new(), Vec::new(), user);
        while let Some(arg) = rest.first().filter(|arg| *arg != "--") {
            // After a subcommand, one setting makes Codex forget all those before the subcommand.
            if let Some((setting, count)) = leading_setting(rest).filter(|_| !ours.is_empty()) {
                if ours.iter().any(|ours| overlap(ours, setting)) {
                    return Err(format!("--config {}", name(setting)));
                }
                settings.push(format!("{CONFIG}{setting}"));
                rest = &rest[count..];
                continue;
            }
            self.refuse_second(arg)?;
            others.push(arg);
            rest = &rest[1..];
        }
        let first = settings.iter().chain(&self.args).map(OsString::from);
        Ok(first.chain(others.into_iter().chain(rest).cloned()).collect())
    }

    fn refuse_second(&self, arg: &OsStr) -> Result<(), String> {
        let arg = arg.to_string_lossy();
        let flag = name(&arg);
        if SINGLE.contains(&flag) && self.args.iter().any(|ours| name(ours) == flag) {
            return Err(flag.into());
        }
        Ok(())
    }
}

/// The `KEY=VALUE` that `args` start with, in any spelling of `-c`, and how many of them it takes.
fn leading_setting(args: &[OsString]) -> Option<(&str, usize)> {
    let (setting, count) = match args.first()?.to_str()? {
        "-c" | "--config" => (args.get(1)?.to_str()?, 2),
        arg => ([CONFIG, "-c=", "-c"].into_iter().find_map(|flag| arg.strip_prefix(flag))?, 1),
    };
    // Anything else is another program's, as in `codex sandbox sh -c ls`.
    let is_setting = setting.contains('=') && !name(setting).contains(char::is_whitespace);
    is_setting.then_some((setting, count))
}

/// Whether two settings have the same key, or one is inside the other.
fn overlap(one: &str, other: &str) -> bool {
    name(one).split('.').zip(name(other).split('.')).all(|(one, other)| one == other)
}

fn name(arg: &str) -> &str {
    arg.split_once('=').map_or(arg, |(name, _)| name).trim()
}
