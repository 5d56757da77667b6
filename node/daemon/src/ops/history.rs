//! The log in words: who changed what, on which machine.

use std::sync::Arc;

use agents_api::{
    Result, job,
    log::{Activity, Follow, Line, ReadWindow, Show},
    phrase,
    record::{Kind, Window},
};
use agents_crdt::{
    Event, Ledger, Reader,
    job::{JobEvent, Step},
    secret::Signed,
};
use agents_log::{
    Entry, Position, Replica, now,
    trust::{Action, Control},
};
use agents_shared::{PublicKey, text};
use strum::VariantArray;
use tokio::task::block_in_place;

use super::Perform;
use crate::node::Node;

/// Characters of a job's action that a line shows.
const EXCERPT: usize = 80;
/// Lines in one reply to someone who follows the log.
const PAGE: usize = 1000;

impl Perform for Show {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Line>> {
        block_in_place(|| {
            let subject =
                self.id.as_deref().map(|id| super::roster::subject(node, id)).transpose()?;
            node.read(|ledger, replica| {
                let mut lines = Vec::new();
                for at in (0..replica.graph().end()).rev() {
                    if Some(lines.len()) == self.limit {
                        break;
                    }
                    let entry = replica.read(at)?;
                    if subject
                        .as_ref()
                        .is_none_or(|subject| entry.header().is_marked_by(&subject.secrets))
                    {
                        lines.push(line(ledger, replica, at, &entry));
                    }
                }
                lines.reverse();
                Ok(lines)
            })
        })
    }
}

impl Perform for ReadWindow {
    async fn perform(self, node: &Arc<Node>) -> Result<Window<Activity>> {
        block_in_place(|| {
            node.read(|ledger, replica| {
                let (total, mut rows) = (u64::from(replica.graph().end()), Vec::new());
                let confirmed = node.network.best_confirmed(replica).entries;
                for at in self.0.within(total).map(|place| (total - 1 - place) as Position) {
                    let line = line(ledger, replica, at, &replica.read(at)?);
                    let title = title(ledger.reader(replica, now()), &line);
                    rows.push(Activity { line, title, synced: at < confirmed });
                }
                Ok(Window { total, rows })
            })
        })
    }
}

impl Perform for Follow {
    async fn perform(self, node: &Arc<Node>) -> Result<Vec<Line>> {
        let mut changes = node.space.changes();
        loop {
            let lines = block_in_place(|| {
                node.read(|ledger, replica| {
                    let next = replica.graph().position(&self.after).map_or(0, |at| at + 1);
                    let news = (next..replica.durable_end()).take(PAGE);
                    news.map(|at| Ok(line(ledger, replica, at, &replica.read(at)?)))
                        .collect::<std::result::Result<Vec<_>, _>>()
                })
            })?;
            if !lines.is_empty() || changes.changed().await.is_err() {
                return Ok(lines);
            }
        }
    }
}

pub(super) fn line(ledger: &Ledger, replica: &Replica, position: Position, entry: &Entry) -> Line {
    let name = |key: &PublicKey| ledger.view.name_of(key);
    let (mut at, mut subject) = (None, None);
    let (kind, summary) = match (Control::of(entry), ledger.view.set_aside().get(&position)) {
        (Ok(Some(control)), _) => ("roster", describe_control(&control, name)),
        (_, Some(why)) => ("set aside", why.to_string()),
        _ => match Event::read(&ledger.writer, entry) {
            Ok((written, event)) => {
                at = Some(written);
                match event {
                    Event::Machine(machine) => {
                        ("machine", format!("described itself as {}", machine.name))
                    }
                    Event::Record(kind, edit) => {
                        subject = Some(edit.record.to_string());
                        (kind.noun(), edit.describe())
                    }
                    Event::Message(letter) => {
                        subject = Some(letter.id().to_string());
                        ("message", text::excerpt(&letter.body, EXCERPT))
                    }
                    Event::Receipt(receipt) => (
                        "receipt",
                        format!(
                            "marked {} as {}",
                            phrase::count(receipt.messages.len(), "message", "messages"),
                            receipt.progress
                        ),
                    ),
                    Event::Config(snapshot) => {
                        ("config", format!("posted snapshot {}", snapshot.id().short()))
                    }
                    Event::Secret(signed) => ("secret", describe_secret(&signed, name)),
                    Event::Job(event) => {
                        subject = Some(event.job().to_string());
                        ("job", describe_job(&event, name))
                    }
                }
            }
            Err(_) => ("erased", String::new()),
        },
    };
    Line {
        id: entry.id(),
        at,
        node: signer(replica, entry.author(), name),
        kind: kind.into(),
        subject,
        summary,
    }
}

fn title(reader: Reader<'_>, line: &Line) -> Option<String> {
    let kind = Kind::VARIANTS.iter().find(|it| it.noun() == line.kind && **it != Kind::Message)?;
    Some(reader.mention(*kind, line.subject.as_ref()?).ok()?.title)
}

fn signer(replica: &Replica, key: &PublicKey, name: impl Fn(&PublicKey) -> String) -> String {
    let role = replica.roster().standing().people().find_map(|(person, household)| match household
        .approvers
        .get(key)
    {
        Some(approver) => Some(format!("approver on {}", name(&approver.machine?))),
        None => (key == person || *key == household.root.key).then(|| "recovery code".to_owned()),
    });
    role.unwrap_or_else(|| name(key))
}

fn describe_control(control: &Control, name: impl Fn(&PublicKey) -> String) -> String {
    let names =
        |keys: &mut dyn Iterator<Item = &PublicKey>| keys.map(&name).collect::<Vec<_>>().join(", ");
    match control {
        Control::Grant(grant) => {
            format!(
                "sealed key {:?} to {}",
                grant.key,
                phrase::count(grant.envelopes.len(), "member", "members")
            )
        }
        Control::Lacking(key) => format!("asked for key {key:?}"),
        Control::Statement(statement) => match &statement.action {
            Action::Found { .. } => "founded the space".into(),
            Action::AddApprover(approver) => {
                format!("made an approver on {}", names(&mut approver.machine.iter()))
            }
            Action::Reset { number, nodes, .. } => format!(
                "reset the roster ({number}) to {}",
                names(&mut nodes.iter().map(|node| &node.key))
            ),
            Action::Admit(node) => format!("admitted {}", name(&node.key)),
            Action::AddPerson(root) => format!("let the person {:?} in", root.key),
            Action::Revoke(keys) => format!("revoked {}", names(&mut keys.iter())),
            Action::Erase(_) => "erased a record".into(),
        },
    }
}

/// Any node can write such an event, so this does not say that it took effect.
fn describe_secret(signed: &Signed, name: impl Fn(&PublicKey) -> String) -> String {
    let Signed { version, approval } = signed;
    let change = match version.value {
        Some(_) => format!("for {}", Vec::from_iter(version.holders().map(name)).join(", ")),
        None => "deleted".into(),
    };
    format!("passed on a signature by {:?}: {} {change}", approval.approver, version.name)
}

fn describe_job(event: &JobEvent, name: impl Fn(&PublicKey) -> String) -> String {
    match event {
        JobEvent::Proposed(spec) => format!(
            "proposed for {}: {}",
            name(&spec.target),
            text::excerpt(&job::describe(&spec.action), EXCERPT)
        ),
        JobEvent::Noted(_, Step::Approved(approval)) => {
            format!("passed on an approval by {:?}", approval.approver)
        }
        JobEvent::Noted(_, Step::Declined) => "declined".into(),
        JobEvent::Noted(_, Step::Cancelled) => "cancelled".into(),
        JobEvent::Noted(_, Step::Refused(_, why)) => format!("refused: {why}"),
        JobEvent::Noted(_, Step::Started(_)) => "started".into(),
        JobEvent::Noted(_, Step::Ended(ending)) => {
            format!("ended: {}", ending.cause)
        }
        JobEvent::Noted(_, Step::Asked(request)) => format!("asks: {}", request.id().short()),
        JobEvent::Noted(_, Step::Allowed(it)) => format!("signature for {}", it.request.short()),
        JobEvent::Noted(_, Step::Denied(request, _)) => format!("denial of {}", request.short()),
        JobEvent::Noted(_, Step::Decided(it)) => {
            format!("{} {}", if it.allowed { "allowed" } else { "denied" }, it.tool)
        }
        JobEvent::Noted(_, Step::Yield) => "asked to stop at a checkpoint".into(),
        JobEvent::Noted(_, Step::Saved(saved)) => format!("saved checkpoint {}", saved.serial),
    }
}
