//! Keeps a profile from the logins, skills and servers of the user's usual homes. A vendor's variable
//! moves most of those; this closes the ways that it leaves open.

use std::{io, path::Path, process::Command};

use agents_providers::Vendor;
use agents_shared::variable;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::{DEFAULT, VENDORS, folder::create_dir, moved_home};

/// The starts of the names of variables that choose an account, or where its requests go.
const OF_AN_ACCOUNT: [&str; 25] = [
    "ANTHROPIC_",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AZURE_OPENAI_",
    "CLAUDE_CODE_API_KEY",
    "CLAUDE_CODE_OAUTH_",
    "CLAUDE_CODE_USE_",
    "CODEX_ACCESS_TOKEN",
    "CODEX_API_KEY",
    "CODEX_SQLITE_HOME",
    "GEMINI_API_KEY",
    "GEMINI_BASE_URL",
    "GOOGLE_API_KEY",
    "GOOGLE_CLOUD_ACCESS_TOKEN",
    "GOOGLE_GEMINI_",
    "GOOGLE_GENAI_",
    "GOOGLE_VERTEX_",
    "GROK_AUTH",
    "GROK_CLI_CHAT_PROXY_",
    "GROK_CODE_XAI_",
    "GROK_CONFIG",
    "GROK_DEPLOYMENT_KEY",
    "GROK_MODELS_",
    "GROK_XAI_",
    "OPENAI_",
    "XAI_",
];

/// Has `command` run under `profile`. Every vendor's home is moved, so that an agent which starts
/// another stays in the profile.
pub fn isolate(command: &mut Command, data: &Path, profile: &str) -> io::Result<()> {
    command.env(variable::PROFILE, profile);
    if profile == DEFAULT {
        return Ok(());
    }
    for (name, _) in std::env::vars_os() {
        if OF_AN_ACCOUNT.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            command.env_remove(name);
        }
    }
    for &vendor in VENDORS {
        let home = moved_home(data, profile, vendor).expect("it is not the default profile");
        create_dir(&home)?;
        command.env(vendor.home_variable(), home);
    }
    // Gemini fills in what is not set from a `.env` in any folder above, the user's home included,
    // and all of its homes share one entry in the keyring.
    command.envs([
        ("GEMINI_API_KEY", ""),
        ("GOOGLE_API_KEY", ""),
        ("GEMINI_FORCE_FILE_STORAGE", "true"),
    ]);
    Ok(())
}

/// The settings that stop `vendor` from reading the user's other folders.
pub(crate) fn settings(vendor: Vendor, user_home: &Path) -> Value {
    let shared = user_home.join(".agents");
    match vendor {
        Vendor::Claude => {
            // From a folder in the user's home, it would take these for a project's.
            json!({ "claudeMdExcludes": [user_home.join(".claude/**").to_string_lossy()] })
        }
        Vendor::Codex => {
            // It has no switch for the folder, only one for each skill.
            let walk = WalkDir::new(shared.join("skills")).follow_links(true).max_depth(7);
            let files = walk.sort_by_file_name().into_iter().flatten();
            let skills = files.filter(|entry| entry.file_name() == "SKILL.md");
            let off =
                skills.map(|it| json!({ "path": it.path().to_string_lossy(), "enabled": false }));
            json!({ "skills": { "config": Vec::from_iter(off) } })
        }
        Vendor::Gemini => json!({}),
        Vendor::Grok => {
            let off = json!({ "agents": false, "hooks": false, "mcps": false, "rules": false, "skills": false });
            json!({
                "compat": { "claude": off, "codex": { "hooks": false, "skills": false }, "cursor": off },
                // Until then it obeys the permission rules in Claude Code's settings.
                "claude_compat": { "imported": true },
                "skills": { "ignore": [shared.to_string_lossy()] },
            })
        }
    }
}
