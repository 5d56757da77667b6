//! This machine and the others.

use agents_shared::{Digest, Millis, PublicKey, SpaceId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

crate::operations! {
    "node.presence": Probe => Option<Presence>, for Cli;
    "node.survey": Survey => Vec<Surveyed>, for Cli, Console;
    "node.choose": Choose => Node, for Cli, Mcp;
    "node.status": Inspect => Status, for Cli, Console;
    "node.list": List => Vec<Node>, for Cli, Console;
    "node.find": Find => Node, for Cli;
    "node.probe": TestSandbox => Vec<Check>, for Cli;
    "node.stop": Stop => (), for Cli;
}

/// Reports on this node.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Inspect {}

/// Lists every machine that was ever admitted.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct List {}

/// Finds a machine that is a member.
#[derive(Debug, Serialize, Deserialize)]
pub struct Find {
    /// Its name, or the start of its key.
    pub name: String,
}

/// Runs a script in a sandbox like a job's, from the daemon, whose limits and `PATH` are what count.
#[derive(Debug, Serialize, Deserialize)]
pub struct TestSandbox {}

/// One thing that should hold on this machine.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// Its name.
    pub check: String,
    /// Whether it holds.
    pub ok: bool,
    /// Whether this machine can do its other work without it.
    pub optional: bool,
    /// What was seen.
    pub detail: String,
    /// What to do if it does not hold.
    pub fix: Option<String>,
}

/// Stops the daemon. Running jobs end as interrupted.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stop {}

/// The state of this node.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "NodeStatus")]
pub struct Status {
    /// Its name.
    pub name: String,
    /// Its key.
    pub node: String,
    /// Its space.
    pub space: SpaceId,
    /// The daemon's process.
    pub pid: u32,
    /// The entries that count.
    pub entries: usize,
    /// Those that no relay has confirmed; without a relay, no peer.
    pub unsynced: usize,
    /// The blobs held here that none has confirmed.
    pub unsynced_blobs: usize,
    /// Equal on nodes whose merged views are equal.
    pub digest: Digest,
    /// Whether syncing is switched off.
    pub paused: bool,
    /// Whether its own roster, or a relay, says that this node was revoked.
    pub revoked: bool,
    /// The configured relays.
    pub relays: Vec<Relay>,
    /// The machines that are connected directly.
    pub peers: Vec<String>,
    /// The machines whose home was copied or restored and then written to.
    pub forks: Vec<Count>,
    /// The entries that the view could not take, by reason.
    pub set_aside: Vec<Count>,
    /// The entries that wait for one that was lost to damage.
    pub stranded: usize,
    /// Why no job can start here, if none can.
    pub jobs_blocked: Option<String>,
}

/// How many there are of something.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Count {
    /// Of what.
    pub what: String,
    /// How many.
    pub count: usize,
}

/// The state of one relay.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Relay {
    /// Its address.
    pub url: String,
    /// Whether there is a connection.
    pub connected: bool,
    /// The entries that it has not confirmed.
    pub unsynced: usize,
    /// Why there is no connection, or what it refuses to store.
    pub problem: Option<String>,
}

/// A machine.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Machine")]
pub struct Node {
    /// What it calls itself, or the start of its key until it has said.
    pub name: String,
    /// Its key, as text.
    pub node: String,
    /// Its key, with its algorithm.
    pub key: PublicKey,
    /// Whether it is the machine that answers.
    pub this: bool,
    /// Whether it is connected, directly or to one of this node's relays.
    pub online: bool,
    /// When it was last known to be running.
    pub last_seen: Option<Millis>,
    /// Whether it holds an approver key.
    pub approver: bool,
    /// Whether it was cut off.
    pub revoked: bool,
}

/// Asks a machine how it is placed to run jobs. The reply is absent if it cannot be reached.
#[derive(Debug, Serialize, Deserialize)]
pub struct Probe {
    /// Its name, or none for this one.
    pub name: Option<String>,
}

/// Lists the machines, each with its presence if it answers at once.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Survey {}

/// A machine, and how it is placed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Surveyed {
    /// The machine.
    #[serde(flatten)]
    pub node: Node,
    /// Its presence.
    pub presence: Option<Presence>,
}

/// Finds the machine for a job: the one that is named, or for [`crate::job::AUTO`] the best placed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Choose {
    /// Its name.
    pub name: String,
    /// The agent that must be logged in there.
    pub provider: Option<String>,
    /// Whether its sandbox must work.
    pub sandboxed: bool,
    /// The name of a machine that it must not be.
    pub except: Option<String>,
}

/// How a machine is placed to run jobs at this moment. It never enters the log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Presence {
    /// Its load average of the last minute, for each core.
    pub load: f32,
    /// How many jobs it runs at once.
    pub slots: usize,
    /// How many it is running.
    pub running: usize,
    /// How many wait for a slot or for their repository.
    pub queued: usize,
    /// Whether its owner has typed there in the last minutes.
    pub attended: bool,
    /// Why its sandbox does not work, if it does not.
    pub sandbox_problem: Option<String>,
    /// The agents that it knows.
    pub providers: Vec<Provider>,
}

/// One coding agent on one machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Provider {
    /// What a job calls it.
    pub name: String,
    /// Where it was found, if it was.
    pub program: Option<String>,
    /// Whether a login or a key was found. Only a job shows whether the vendor accepts it.
    pub logged_in: bool,
    /// `stream-json`, `app-server` or `acp`.
    pub protocol: String,
    /// Whether its conversation goes along to a job's next attempt.
    pub resumes: bool,
    /// Whether its cost is known, so that it can be limited.
    pub cost: bool,
    /// Which uses of its tools go to the reviewer.
    pub asks: String,
    /// What it may always reach, each as `host:port`.
    pub hosts: Vec<String>,
    /// Why it cannot run a job there, with the next step, if it cannot.
    pub problem: Option<String>,
}

impl Presence {
    /// Why a job for this agent could not run there, if it could not.
    pub fn obstacle(&self, provider: Option<&str>, sandboxed: bool) -> Option<String> {
        let of_agent = |name| match self.providers.iter().find(|known| known.name == name) {
            Some(known) => known.problem.clone(),
            None => Some(format!("there is no provider `{name}`")),
        };
        self.sandbox_problem.clone().filter(|_| sandboxed).or_else(|| provider.and_then(of_agent))
    }
}
