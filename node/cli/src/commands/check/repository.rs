//! The files in a repository that an agent reads beside those of the config folder.

use std::process::Command;

use agents_api::{Failure, Hint, Result};

use super::{Finding, Kind};

const NAMES: [&str; 11] = [
    ".agents/skills",
    ".claude",
    ".codex",
    ".gemini",
    ".grok",
    ".mcp.json",
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.local.md",
    "CLAUDE.md",
    "GEMINI.md",
];

/// In the repository of the working folder, if it has one. Ignored files count at its top only: further
/// down they are some dependency's.
pub(super) fn agent_files() -> Result<Vec<Finding>> {
    let git = |args: &[&str], paths: &[String]| {
        Command::new("git").args(args).args(paths).output().explain("cannot run git", "install it")
    };
    if !git(&["rev-parse", "--is-inside-work-tree"], &[])?.stdout.starts_with(b"true") {
        return Ok(Vec::new());
    }
    let anywhere =
        NAMES.map(|name| [format!(":(top,glob)**/{name}"), format!(":(top,glob)**/{name}/**")]);
    let at_top = NAMES.map(|name| format!(":(top){name}"));
    let mut findings = Vec::new();
    for (kind, which, paths) in [
        (Kind::Tracked, &["--cached"][..], anywhere.as_flattened()),
        (Kind::Untracked, &["--others", "--exclude-standard"], anywhere.as_flattened()),
        (Kind::Untracked, &["--others"], &at_top),
    ] {
        let output = git(&[&["ls-files", "-z", "--full-name"], which, &["--"]].concat(), paths)?;
        if !output.status.success() {
            return Err(Failure::new(
                String::from_utf8_lossy(&output.stderr),
                "see to that in git",
            ));
        }
        let listed = String::from_utf8_lossy(&output.stdout);
        findings.extend(listed.split_terminator('\0').map(|path| Finding {
            kind,
            place: path.into(),
            detail: "an agent's file in this repository".into(),
        }));
    }
    Ok(findings)
}
