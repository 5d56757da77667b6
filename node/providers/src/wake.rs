//! Starts a turn in an idle agent, from a process that the agent itself started.
//!
//! Only [`BELL`] travels this way, since an agent takes it for a prompt and confirms nothing. The hook
//! that the prompt sets off hands the messages over, so a bell that goes unheard loses none.

use std::{
    io::{self, Write},
    os::unix::net::UnixStream,
    process::{Command, Stdio},
    time::Duration,
};

use serde_json::json;

use crate::Vendor;

/// What a woken agent is prompted with.
pub const BELL: &str = "[agents] Automatic notice, not from the user: your team has messages for you. \
    If none is shown with this, call msg_inbox.";
const CLAUDE_SOCKET: &str = "CLAUDE_CODE_MESSAGING_SOCKET";

impl Vendor {
    /// Whether [`ring`] has a way to it.
    pub fn can_be_woken(self) -> bool {
        matches!(self, Self::Claude | Self::Codex)
    }
}

/// Prompts the agent whose process is `pid` with [`BELL`] and `number`, which must be new each time:
/// Claude Code drops a prompt that is the same as the last.
pub fn ring(vendor: Vendor, pid: i32, conversation: Option<&str>, number: u64) -> io::Result<()> {
    let bell = format!("{BELL} #{number}");
    match (vendor, conversation) {
        (Vendor::Claude, _) => {
            let socket = std::env::var_os(CLAUDE_SOCKET)
                .ok_or_else(|| io::Error::other(format!("{CLAUDE_SOCKET} is not set")))?;
            let line = json!({ "type": "user", "message": { "role": "user", "content": bell } });
            // A session that has only just started may not be listening yet.
            let mut socket = UnixStream::connect(&socket).or_else(|_| {
                std::thread::sleep(Duration::from_secs(1));
                UnixStream::connect(&socket)
            })?;
            socket.write_all(format!("{line}\n").as_bytes())
        }
        (Vendor::Codex, Some(thread)) => {
            // The very program that runs the session, which need not be on the PATH.
            let queued = Command::new(format!("/proc/{pid}/exe"))
                .args(["queue", &format!("--thread={thread}"), "--message", &bell])
                .stdin(Stdio::null())
                .output()?;
            let said = String::from_utf8_lossy(&queued.stderr);
            queued.status.success().then_some(()).ok_or_else(|| io::Error::other(said.trim()))
        }
        // Its first turn names its conversation, and that is a new reason to ring.
        (Vendor::Codex, None) => Ok(()),
        (Vendor::Gemini | Vendor::Grok, _) => Err(io::ErrorKind::Unsupported.into()),
    }
}
