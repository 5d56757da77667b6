use agents_api::{
    Failure, Result,
    record::Kind,
    task::{Add, Brief, Claim, Edit, Filter, List, Note, Priority, Release, Show, Task, due_here},
};
use agents_crdt::span;
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    parts::{self, Reading},
    reply::{self, PAGE, with},
    session::Session,
    tool::Tool,
};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::writing("task_add", "Add a task, by default to this project", add)
            .requiring("title")
            .without(&[
                "status", "log", "decision", "attach", "caption", "detach", "link", "unlink",
            ])
            .without(&["unlabel", "unblock", "check", "uncheck", "remove_steps"])
            .explaining(&["due", "remind"]),
        Tool::writing(
            "task_edit",
            "Change a task; none clears a field. Done says what it unblocked",
            edit,
        )
        .without(&["caption"])
        .explaining(&["revision", "check"]),
        Tool::reading(
            "task_show",
            "Read a task. part: history, or a field cut at offset more[field]",
            show,
        ),
        Tool::reading(
            "task_list",
            "Open tasks. ready: unblocked, unclaimed, by priority. Project . is this one",
            list,
        )
        .explaining(&["due_to"]),
        Tool::writing("task_claim", "Claim a task or renew a claim, by default for 1h", claim),
        Tool::reading("task_brief", "What is overdue, due, doing and ready", brief)
            .only(&["project"]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Claiming {
    id: String,
    r#as: Option<String>,
    r#for: Option<String>,
    #[serde(default)]
    release: bool,
}

fn add(session: &mut Session, mut request: Add) -> Result<Value> {
    request.0.due = request.0.due.as_deref().map(due_here).transpose()?;
    let task = session.call(&request)?;
    Ok(with(row(&task), "revision", &task.revision))
}

/// The new revision is not given: it may hold changes that the agent has not read, and naming it
/// would let the agent overwrite them.
fn edit(session: &mut Session, mut request: Edit) -> Result<Value> {
    request.change.due = request.change.due.as_deref().map(due_here).transpose()?;
    let outcome = session.call(&request)?;
    let unblocked = outcome.unblocked.iter().map(|it| reply::row(it, &["id", "title"]));
    let unblocked = reply::fit(unblocked, PAGE / 4);
    let unnamed = Some(outcome.unblocked.len() - unblocked.len()).filter(|&count| count > 0);
    let reply = with(with(row(&outcome.task), "unblocked", unblocked), "more_unblocked", unnamed);
    Ok(with(reply, "next", outcome.next.as_deref().map(row)))
}

fn show(session: &mut Session, Reading { show, part }: Reading<Show>) -> Result<Value> {
    let detail = session.call(&show)?;
    let mut record = json!(detail);
    record["log"] = newest_first(&detail.record.log);
    record["decisions"] = newest_first(&detail.record.decisions);
    part.of_record(session, Kind::Task, record, &detail.related)
}

fn list(session: &mut Session, List { filter, page }: List) -> Result<Value> {
    reply::page("tasks", page, |page| session.call(&List { filter, page }), row)
}

fn claim(session: &mut Session, request: Claiming) -> Result<Value> {
    let (id, by) =
        (request.id, request.r#as.map_or_else(|| session.claimant(), |it| it.trim().into()));
    if request.release {
        let task = session.call(&Release { id, by: by.clone(), force: false })?;
        session.claims.remove(&(task.id, by));
        return Ok(row(&task));
    }
    let unreadable =
        || Failure::new("the argument `for` is no length of time", "give one such as 30m or 2h");
    let length = request.r#for.map(|it| span::parse(&it).ok_or_else(unreadable)).transpose()?;
    let task = session.call(&Claim { id, by: by.clone(), length })?;
    session.claims.insert((task.id, by));
    Ok(row(&task))
}

fn brief(session: &mut Session, filter: Filter) -> Result<Value> {
    let brief = session.call(&Brief { day: Some(ZonedDateTime::now().date()), filter })?;
    let (sections, mut reply) = (brief.sections(), json!({ "day": brief.day }));
    for (name, section) in sections.iter().filter(|(_, section)| section.total > 0) {
        let tasks = reply::fit(section.tasks.iter().map(row), PAGE / sections.len());
        reply[name.to_lowercase().replace(' ', "_")] =
            json!({ "total": section.total, "tasks": tasks });
    }
    Ok(reply)
}

fn row(task: &Task) -> Value {
    let fields = [
        "id", "title", "status", "owner", "due", "project", "ref", "stage", "labels", "blocked",
        "cycles", "claim",
    ];
    let ticked = task.steps.iter().filter(|step| step.done).count();
    let progress = (!task.steps.is_empty()).then(|| format!("{ticked}/{}", task.steps.len()));
    let priority = Some(task.priority).filter(|&it| it != Priority::default());
    let row = with(with(reply::row(task, &fields), "priority", priority), "steps", progress);
    with(row, "conflicted", !task.conflicts.is_empty())
}

/// A line that is too long for one reply goes on in items that are `continued`.
fn newest_first(notes: &[Note]) -> Value {
    let items = notes.iter().rev().flat_map(|note| {
        let pieces = parts::pieces(&note.text).enumerate();
        pieces.map(|(index, text)| json!({ "at": note.at, "text": text, "continued": index > 0 }))
    });
    items.collect()
}
