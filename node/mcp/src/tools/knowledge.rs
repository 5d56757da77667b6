use agents_api::{
    Result,
    knowledge::{Add, Amend, Context, Knowledge, List, Retire, Show, Status},
    record::Kind,
};
use serde_json::{Value, json};

use crate::{
    parts::Reading,
    reply::{self, PAGE, with},
    session::Session,
    tool::Tool,
};

pub(super) fn tools() -> Vec<Tool> {
    let adding =
        Tool::writing("knowledge_add", "Keep a note for later sessions and other agents", add)
            .requiring("title")
            .without(&["untag", "remove_paths", "state", "reason"]);
    let editing =
        Tool::writing("knowledge_edit", "Change a note; arguments as for task_edit", edit)
            .without(&["supersedes"])
            .undescribed();
    vec![
        adding,
        editing,
        Tool::reading("knowledge_show", "Read a note by id or title, like task_show", show)
            .undescribed(),
        Tool::reading("knowledge_list", "List notes", list),
        Tool::writing("knowledge_retire", "Stop serving notes; their history stays", retire),
        Tool::reading("context", "The notes that apply to a piece of work", context),
    ]
}

fn add(session: &mut Session, request: Add) -> Result<Value> {
    let note = session.call(&request)?;
    Ok(with(row(&note), "revision", &note.revision))
}

fn edit(session: &mut Session, request: Amend) -> Result<Value> {
    Ok(row(&session.call(&request)?))
}

fn show(session: &mut Session, Reading { show, part }: Reading<Show>) -> Result<Value> {
    let detail = session.call(&show)?;
    part.of_record(session, Kind::Knowledge, json!(detail), &detail.related)
}

fn list(session: &mut Session, List { filter, page }: List) -> Result<Value> {
    reply::page("notes", page, |page| session.call(&List { filter, page }), row)
}

fn retire(session: &mut Session, request: Retire) -> Result<Value> {
    let notes = session.call(&request)?;
    let ids = reply::fit(notes.iter().map(|note| note.id.short().into()), PAGE);
    Ok(json!({ "status": request.status, "count": notes.len(), "ids": ids }))
}

/// The text quotes each note under its origin, and says what it left out.
fn context(session: &mut Session, request: Context) -> Result<Value> {
    let context = session.call(&request)?;
    Ok(json!({ "text": context.text, "omitted": context.omitted }))
}

fn row(note: &Knowledge) -> Value {
    let fields = [
        "id",
        "title",
        "type",
        "scope",
        "project",
        "authority",
        "confirmed",
        "tags",
        "finding",
        "state",
    ];
    let status = Some(note.status).filter(|&it| it != Status::Active);
    with(
        with(reply::row(note, &fields), "status", status),
        "conflicted",
        !note.conflicts.is_empty(),
    )
}
