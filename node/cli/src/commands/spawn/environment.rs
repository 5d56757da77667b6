//! A peer has its spawner's variables, but is in another session and on another terminal.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
};

use agents_api::Launched;

/// What agents tell the commands that they run about their own session. A `*` stands for any ending.
const OF_A_SESSION: &[&str] = &[
    "AGENTS_ROLE",
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_*",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_*",
    "CLAUDE_CODE_PERSONS_*",
    "CLAUDE_CODE_SESSION_*",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_CODE_STARTER_*",
    "CLAUDE_EFFORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_APPLY_PATCH_*",
    "CODEX_CI",
    "CODEX_MANAGED_*",
    "CODEX_SANDBOX*",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_TOOL_CALL_ID",
    "CODEX_VERSION",
    "GEMINI_CLI",
    "GEMINI_CLI_IN_SHELL",
    "GEMINI_CLI_NO_RELAUNCH",
    "GEMINI_SESSION_ID",
    "GROK_AGENT",
    "GROK_MANAGED_*",
    "GROK_SESSION_ID",
];

/// What each agent overrides because nobody watches its commands, by the variable that gives it away.
/// Anywhere else these are the user's own.
const OVERRIDDEN: [(&str, &[&str]); 4] = [
    ("CLAUDECODE", &["GIT_EDITOR"]),
    ("CODEX_THREAD_ID", &["GH_PAGER", "GIT_PAGER", "NO_COLOR", "PAGER"]),
    (
        "GEMINI_CLI",
        &[
            "DBUS_SESSION_BUS_ADDRESS",
            "GCM_INTERACTIVE",
            "GH_PROMPT_DISABLED",
            "GIT_ASKPASS",
            "GIT_CONFIG_*",
            "GIT_PAGER",
            "GIT_TERMINAL_PROMPT",
            "PAGER",
            "SSH_ASKPASS",
        ],
    ),
    (
        "GROK_AGENT",
        &[
            "CLICOLOR*",
            "FORCE_COLOR",
            "GH_PAGER",
            "GIT_EDITOR",
            "GIT_PAGER",
            "GIT_SEQUENCE_EDITOR",
            "NO_COLOR",
            "PAGER",
        ],
    ),
];

/// What a terminal tells the program that it runs.
const OF_A_TERMINAL: &[&str] = &[
    "COLORTERM",
    "COLUMNS",
    "KITTY_*",
    "KONSOLE_*",
    "LINES",
    "STY",
    "TERM",
    "TERMINFO",
    "TERM_*",
    "TMUX",
    "TMUX_PANE",
    "VTE_VERSION",
    "WEZTERM_*",
    "WINDOWID",
];

/// This process's variables, without those of the agent that runs it and of its launch.
pub(super) fn outside_session() -> impl Iterator<Item = (OsString, OsString)> {
    let overridden = OVERRIDDEN.iter().filter(|(sign, _)| std::env::var_os(sign).is_some());
    let unwanted = Vec::from_iter(overridden.flat_map(|it| it.1).chain(OF_A_SESSION).copied());
    let mut variables = BTreeMap::from_iter(std::env::vars_os());
    for (name, earlier) in Launched::reversal() {
        variables.remove(OsStr::new(&name));
        variables.extend(earlier.map(|value| (name.into(), value)));
    }
    variables.into_iter().filter(move |(name, _)| !is_among(&unwanted, name))
}

pub(super) fn is_of_terminal(name: &OsStr) -> bool {
    is_among(OF_A_TERMINAL, name)
}

fn is_among(patterns: &[&str], name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    patterns.iter().any(|it| it.strip_suffix('*').map_or(name == *it, |it| name.starts_with(it)))
}
