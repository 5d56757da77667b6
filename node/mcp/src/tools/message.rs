use agents_api::{
    Failure, Result,
    delivery::{BATCH, Bundle, abridged},
    message::{History, Send, Show, Take},
    team::{ActAs, DropRole, Identity, Join, Leave, List, Roll, Who, WhoAmI},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    parts::Part,
    reply::{self, MAX_ROWS, PAGE, ROWS, with},
    session::Session,
    tool::Tool,
};

/// Seconds. Codex gives up on a tool after 60.
const LONGEST_WAIT: u64 = 50;
/// Bytes of each message in a history.
const GLIMPSE: usize = 2000;
const HELD: &str = "Agents have answered each other for too long, so this wakes nobody. \
    Stop, and tell the user";

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::writing("msg_send", "Message teammates. Never just to thank", send)
            .requiring("body")
            .explaining(&["to", "links"]),
        Tool::writing("msg_inbox", "Take your unread messages", inbox).explaining(&["wait"]),
        Tool::reading("msg_history", "A team's last messages, or one by id with receipts", history)
            .without(&["part"]),
        Tool::writing("team", "Teams and your name in them; actas holds a name", team),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Inbox {
    #[serde(flatten)]
    who: Who,
    /// Seconds, up to 50
    wait: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct Lookup {
    id: Option<String>,
    #[serde(flatten)]
    part: Part,
    #[serde(flatten)]
    history: History,
}

#[derive(Deserialize, JsonSchema)]
struct Membership {
    action: Action,
    team: Option<String>,
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Join,
    Leave,
    Whoami,
    List,
    Actas,
    Drop,
}

fn send(session: &mut Session, request: Send) -> Result<Value> {
    let sent = session.call(&request)?;
    let row = reply::row(&sent.message, &["id", "team", "from", "to"]);
    Ok(with(row, "next_step", sent.held.then_some(HELD)))
}

fn inbox(session: &mut Session, Inbox { who, wait }: Inbox) -> Result<Value> {
    let wait = wait.filter(|wait| *wait > 0).map(|wait| wait.min(LONGEST_WAIT) * 1000);
    let mut client = session.connect()?;
    let taken = client.call(&Take { who, wait, limit: Some(BATCH), ..Take::default() })?;
    let Bundle { text, ids } = Bundle::of(&taken, PAGE);
    let reply = with(json!({ "count": ids.len() }), "messages", text);
    session.handover.hold(client, ids);
    Ok(reply)
}

fn history(session: &mut Session, Lookup { id, part, history }: Lookup) -> Result<Value> {
    if let Some(id) = id {
        let message = session.call(&Show { id })?;
        let (body, receipts) = (
            message.quoted(),
            Value::from_iter(
                message.receipts.iter().map(|(name, progress)| format!("{name}: {progress}")),
            ),
        );
        return part
            .of(json!({ "id": message.id, "at": message.at, "body": body, "receipts": receipts }));
    }
    let limit = Some(history.limit.unwrap_or(ROWS).clamp(1, MAX_ROWS));
    let found = session.call(&History { limit, ..history })?;
    let mut shown = reply::fit(found.iter().rev().map(|it| abridged(it, GLIMPSE).into()), PAGE);
    shown.reverse();
    let left_out = Some(found.len() - shown.len()).filter(|count| *count > 0);
    Ok(with(json!({ "messages": shown }), "older_left_out", left_out))
}

fn team(session: &mut Session, Membership { action, team, name }: Membership) -> Result<Value> {
    let who = Who { team, name };
    let (key, identities) = match action {
        Action::List => {
            let teams = session.call(&List { team: who.team })?;
            return Ok(json!({ "teams": reply::fit(teams.iter().map(roll), PAGE) }));
        }
        Action::Join => {
            let (team, name) = who.team.zip(who.name).ok_or_else(|| {
                Failure::new("joining needs a `team` and a `name`", "nothing was done; give both")
            })?;
            ("you", vec![session.call(&Join { team, name, agent: None, reserved: false })?])
        }
        Action::Whoami => ("you", session.call(&WhoAmI {})?),
        Action::Actas => ("you", session.call(&ActAs(who))?),
        Action::Leave => ("left", session.call(&Leave(who))?),
        Action::Drop => ("dropped", session.call(&DropRole(who))?),
    };
    let row = |it: &Identity| reply::row(it, &["team", "name", "held", "unread"]);
    Ok(json!({ key: Value::from_iter(identities.iter().map(row)) }))
}

fn roll(team: &Roll) -> Value {
    let members = team.members.iter();
    let members = members.map(|it| reply::row(it, &["name", "agent", "machine", "presence"]));
    json!({ "name": team.name, "members": reply::fit(members, PAGE) })
}
