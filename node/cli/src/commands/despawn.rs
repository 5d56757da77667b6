use std::time::{Duration, Instant};

use agents_api::{Failure, Result, team::List};
use agents_shared::text;
use serde_json::json;

use super::spawn::{is_same, live_presence, peer::Peer, remote};
use crate::shell::Shell;

/// How long an agent's MCP server, in a process group of its own, may take to notice that it is alone.
const LINGERING: Duration = Duration::from_secs(10);

/// End an agent that `spawn` opened; it stays in the team, and keeps its inbox and its conversation
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The member
    name: String,
    /// Its team, if there is one of that name in several
    #[arg(long)]
    team: Option<String>,
    /// Kill it at once, or cancel its job
    #[arg(long)]
    force: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        if remote::despawn(shell, self.team.as_deref(), &self.name, self.force)? {
            return Ok(());
        }
        let peer = self.find(shell)?;
        let was_running = peer.is_alive();
        if was_running {
            let _progress = shell.progress("Waiting for it to exit");
            peer.end(self.force)?;
            let ended = Instant::now();
            while live_presence(shell, peer.member)?.is_some() && ended.elapsed() < LINGERING {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
        peer.clear()?;
        let value = json!({ "team": peer.team, "name": peer.name, "was_running": was_running });
        shell.print(&value, || {
            let end = if was_running { "has ended" } else { "had ended already" };
            text::line(&format!("{} {end}. Its messages will wait for it.", peer.name)).to_string()
        })
    }

    fn find(&self, shell: &mut Shell) -> Result<Peer> {
        let (mut peers, rolls) = (Peer::all(&shell.home)?, shell.call(&List::default())?);
        // It may have been renamed. One that has left its team goes by the names that it had.
        for (roll, present) in rolls.iter().flat_map(|it| it.members.iter().map(move |m| (it, m))) {
            if let Some(peer) = peers.iter_mut().find(|peer| peer.member == present.member.id) {
                (peer.team, peer.name) = (roll.name.clone(), present.member.name.clone());
            }
        }
        peers.retain(|peer| {
            is_same(&peer.name, &self.name)
                && self.team.as_ref().is_none_or(|team| is_same(team, &peer.team))
        });
        if peers.iter().any(Peer::is_alive) {
            peers.retain(Peer::is_alive);
        }
        if peers.len() > 1 {
            let teams = Vec::from_iter(peers.iter().map(|peer| peer.team.as_str())).join(", ");
            let message = format!("{} was spawned in several teams: {teams}", self.name);
            return Err(Failure::new(message, "name one with --team"));
        }
        peers.pop().ok_or_else(|| {
            Failure::new(
                format!("`agents spawn` has no {} open on this machine", self.name),
                "see `agents team list`; a session that was started by hand is ended where it runs",
            )
        })
    }
}
