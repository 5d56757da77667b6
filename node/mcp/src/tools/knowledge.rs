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
    vec![
        Tool::writing("knowledge_add", "Keep a note. A severity makes it a review finding", add)
            .requiring("title")
            .without(&["untag", "remove_paths", "state", "reason"])
            .explaining(&["authority", "paths"]),
        Tool::writing("knowledge_edit", "Change a note, like task_edit", edit)
            .without(&["supersedes"]),
        Tool::reading("knowledge_show", "Read a note, like task_show", show),
        Tool::reading("knowledge_list", "Active notes", list),
        Tool::writing("knowledge_retire", "Stop serving notes, or merge them into others", retire),
        Tool::reading(
            "context",
            "The notes that apply to a piece of work; budget in characters",
            context,
        ),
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
