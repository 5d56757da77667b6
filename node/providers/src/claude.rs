//! Claude Code, headless, over its stream-json protocol.

mod login;
mod stream;

use std::path::Path;

pub use self::stream::{hear, opening};
use crate::{Launch, Settings, Unavailable};

/// What a job calls it.
pub const NAME: &str = "claude";

/// How to start it for the user whose home folder is `user_home`.
pub fn launch(
    settings: &Settings,
    user_home: &Path,
    model: Option<&str>,
) -> Result<Launch, Unavailable> {
    let program = which::which(settings.command.as_deref().unwrap_or(Path::new(NAME))).ok();
    let program = program
        .and_then(|program| program.canonicalize().ok())
        .ok_or(Unavailable::NotInstalled(NAME))?;
    let (login_file, mut env) =
        login::find(settings, user_home).ok_or(Unavailable::LoggedOut(NAME))?;
    for switch in
        ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"]
    {
        env.entry(switch.into()).or_insert("1".into());
    }
    let args = [
        "--print",
        "--verbose",
        "--input-format=stream-json",
        "--output-format=stream-json",
        "--permission-prompt-tool=stdio",
        "--permission-mode=default",
        "--strict-mcp-config",
        // An `ask` rule goes before any `allow` that the repository's own settings bring.
        r#"--settings={"permissions":{"ask":["WebFetch","WebSearch"]}}"#,
    ];
    let args = args
        .map(String::from)
        .into_iter()
        .chain(model.map(|model| format!("--model={model}")))
        .collect();
    Ok(Launch {
        program,
        args,
        env,
        home_variable: login::HOME_VARIABLE,
        login_file,
        login_folder: "",
        hosts: vec![("api.anthropic.com".into(), 443)],
        files: Vec::new(),
    })
}
