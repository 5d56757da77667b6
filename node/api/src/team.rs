//! Teams, and which member a caller is.

pub use agents_crdt::team::{EVERYONE, Member, Team};
use agents_shared::RecordId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

crate::operations! {
    "team.join": Join => Identity, for Cli, Mcp, Console;
    "team.leave": Leave => Vec<Identity>, for Cli, Mcp;
    "team.rename": Rename => Team, for Cli;
    "team.delete": Delete => Team, for Cli;
    "team.list": List => Vec<Roll>, for Cli, Mcp, Console;
    "team.whoami": WhoAmI => Vec<Identity>, for Cli, Mcp, Console;
    "team.actas": ActAs => Vec<Identity>, for Cli, Mcp;
    "team.drop": DropRole => Vec<Identity>, for Cli, Mcp;
}

/// Whom a caller speaks as. What it leaves out follows from its role, its folder and its agent.
#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[allow(missing_docs, reason = "agents pay for each word here")]
pub struct Who {
    pub team: Option<String>,
    /// Your name
    #[serde(rename = "as")]
    pub name: Option<String>,
}

/// Joins a team on this machine and in the caller's project, and makes the team if there is none.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Join {
    /// The team.
    pub team: String,
    /// The member.
    pub name: String,
    /// The kind of agent that it is, if the caller is not that agent itself.
    pub agent: Option<String>,
    /// Only a session that takes it as its role is this member, and not any agent of its kind here.
    #[serde(default)]
    pub reserved: bool,
}

/// Leaves a team, or all that the caller is in.
#[derive(Debug, Serialize, Deserialize)]
pub struct Leave(pub Who);

/// Renames a member, or without one the team.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rename {
    /// The team.
    pub team: String,
    /// The member.
    pub member: Option<String>,
    /// The new name.
    pub name: String,
}

/// Ends a team.
#[derive(Debug, Serialize, Deserialize)]
pub struct Delete {
    /// Which.
    pub team: String,
}

/// Lists teams, and asks the machines who is there.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {
    /// Only this one.
    pub team: Option<String>,
}

/// Lists the members that the caller may be.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct WhoAmI {}

/// Makes the caller's session the one that is this member on this machine, until it drops that or ends.
#[derive(Debug, Serialize, Deserialize)]
pub struct ActAs(pub Who);

/// Gives up the roles of the caller's session, or those that it names.
#[derive(Debug, Serialize, Deserialize)]
pub struct DropRole(pub Who);

/// One member of one team.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    /// The team's name.
    pub team: String,
    /// The team's id.
    pub team_id: RecordId,
    /// The member.
    #[serde(flatten)]
    pub member: Member,
    /// Whether the caller's session holds it as its role.
    pub held: bool,
    /// The vendor's id of its latest conversation on this machine.
    pub conversation: Option<String>,
}

/// A team, with who is there.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Roll {
    /// Its id.
    pub id: RecordId,
    /// Its name.
    pub name: String,
    /// Its members.
    pub members: Vec<Present>,
}

impl From<Roll> for Team {
    fn from(Roll { id, name, members }: Roll) -> Self {
        Self { id, name, members: members.into_iter().map(|it| it.member).collect() }
    }
}

/// A member, and whether it is there.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Present {
    /// The member.
    #[serde(flatten)]
    pub member: Member,
    /// Whether it is there.
    pub presence: Attendance,
}

/// How soon a member will see a message, the latest first.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Attendance {
    /// No machine on which it has joined can be reached.
    Offline,
    /// One can.
    Away,
    /// A live session holds it as its role.
    Active,
    /// Something waits for its messages at this moment.
    Listening,
}
