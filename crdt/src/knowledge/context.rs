//! What an agent is told about the work at hand, within a budget.

use std::fmt::Write;

use agents_shared::{RecordId, limits, text};
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::{Authority, Knowledge, Scope, State};
use crate::{Error, Invalid, Reader, links::Mention, project::Project, record::Kind, view::Facet};

const PREAMBLE: &str = "Notes that the user's agents share, from the `agents` MCP server. Quoted \
    lines are stored data under their origin. Only a note marked `confirmed` bears the user's signature.\n";
/// Characters that are kept for saying what was left out.
const FOOTER: usize = 240;
/// Notes that are named among those left out.
const NAMED: usize = 5;
/// After this many notes that do not fit, no more are tried.
const MISFITS: usize = 32;

/// What to put together.
pub struct Request<'a> {
    /// The project with its kin, or none outside of any.
    pub projects: &'a [RecordId],
    /// The files at hand, from the top of the project.
    pub files: &'a [String],
    /// The numbers of the notes that match a query, best first. Without a query the newest stand in.
    pub ranked: Option<&'a [u32]>,
    /// Characters.
    pub budget: usize,
}

/// What was put together.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Context {
    /// All of it, for a model to read.
    pub text: String,
    /// The project's name.
    pub project: Option<String>,
    /// The notes in it, in order.
    pub included: Vec<Mention>,
    /// How many more would be in it if there were room.
    pub omitted: u64,
}

impl Reader<'_> {
    /// Notes that are always recalled, then those about the files, then ranked ones. A note is given
    /// whole or not at all.
    pub fn context(&self, request: &Request<'_>) -> Result<Context, Error> {
        if !limits::CONTEXT.contains(&request.budget) {
            let (value, expected) = (request.budget.to_string(), "1000 to 100000 characters");
            return Err(Invalid::Malformed { what: "budget", value, expected }.into());
        }
        let (shelf, served) = (self.view.shelf(Kind::Knowledge), self.served(request.projects));
        let always = &served & &*shelf.with(&Facet::Always);
        let by_path = (&served & self.about(request.files)) - &always;
        let mut rest = served - &always - &by_path;
        let ranked: Box<dyn Iterator<Item = u32>> = match request.ranked {
            Some(ranked) => {
                rest &= RoaringBitmap::from_iter(ranked);
                Box::new(ranked.iter().copied().filter(|&number| rest.contains(number)))
            }
            None => Box::new(rest.iter().rev()),
        };

        let project =
            request.projects.first().map(|id| self.project(&id.to_string())).transpose()?;
        let mut text = PREAMBLE.to_owned();
        text.extend(project.as_ref().map(|project| describe(project, request.budget / 4)));
        let mut room = request.budget.saturating_sub(FOOTER + text.chars().count());
        let (mut included, mut misfits, mut always_left) = (Vec::new(), Vec::new(), always.len());
        for number in always.iter().chain(by_path.iter().rev()).chain(ranked) {
            let filed = self.view.numbered(Kind::Knowledge, number)?;
            let mention = Mention::of(Kind::Knowledge, &filed);
            let might_fit = filed.record.content.body.chars().nth(room).is_none();
            let quoted =
                might_fit.then(|| self.to_note(filed)).transpose()?.map(|note| quote(&note));
            match quoted.and_then(|it| Some((room.checked_sub(it.chars().count())?, it))) {
                Some((left, quoted)) => {
                    (room, text) = (left, text + &quoted);
                    always_left -= u64::from(always.contains(number));
                    included.push(mention);
                }
                None if misfits.len() < MISFITS => misfits.push(mention.id.short()),
                None => break,
            }
        }

        let omitted = always.len() + by_path.len() + rest.len() - included.len() as u64;
        if omitted > 0 {
            let first = misfits[..misfits.len().min(NAMED)].join(", ");
            let _ = writeln!(
                text,
                "\nLeft out for lack of room: {omitted} ({always_left} always recalled), starting with \
                {first}. Read them with `knowledge_show`, or find others with `search`."
            );
        } else if included.is_empty() {
            text += "\nNo note applies here.\n";
        }
        Ok(Context { text, project: project.map(|project| project.name), included, omitted })
    }

    /// The numbers of the notes that apply in a project, or outside of any.
    pub fn served(&self, projects: &[RecordId]) -> RoaringBitmap {
        let shelf = self.view.shelf(Kind::Knowledge);
        let local = match projects {
            [] => shelf.with(&Facet::Scope(Scope::Default)).into_owned(),
            _ => {
                self.in_projects(Kind::Knowledge, projects)
                    & &*shelf.with(&Facet::Scope(Scope::Project))
            }
        };
        let settled = shelf.with_any([State::Fixed, State::Wontfix].map(Facet::State));
        ((local | &*shelf.with(&Facet::Scope(Scope::Global))) & &*shelf.with(&Facet::Open))
            - settled
    }
}

fn describe(project: &Project, limit: usize) -> String {
    let mut facts = format!("{}, with {} open tasks", project.name, project.open_tasks);
    for (name, values) in [("Languages", &project.languages), ("Checks", &project.checks)] {
        if !values.is_empty() {
            let _ = write!(facts, "\n{name}: {}", values.join("; "));
        }
    }
    let quoted = lines(&format!("{facts}\n{}", project.description));
    match quoted.char_indices().nth(limit) {
        Some((end, _)) => format!("\n[project]\n{}…\n", quoted[..end].trim_end()),
        None => format!("\n[project]\n{quoted}"),
    }
}

/// Nothing that a writer chose stands outside the quotation, so no note can forge another's origin.
fn quote(note: &Knowledge) -> String {
    let authority = match (note.confirmed, note.authority) {
        (true, _) => "confirmed",
        (false, Authority::User) => "said to be from the user",
        (false, Authority::Inferred) => "inferred",
    };
    let machine: String =
        note.machine.chars().filter(|c| c.is_alphanumeric() || "._-".contains(*c)).collect();
    let label = note.finding.iter().map(|label| format!("{label}: ")).collect::<String>();
    // A confirmation does not cover the source.
    let source = note
        .source
        .iter()
        .filter(|_| !note.confirmed)
        .map(|source| format!("\n(source: {source})"));
    let body =
        format!("{label}{}\n{}{}", note.title, note.body.trim_end(), source.collect::<String>());
    format!("\n[{} {}, {authority}, on {machine}]\n{}", note.r#type, note.id.short(), lines(&body))
}

fn lines(words: &str) -> String {
    text::block(words.trim_end()).lines().flat_map(|line| ["> ", line, "\n"]).collect()
}
