use std::path::{Component, Path, PathBuf};

use agents_api::{
    Failure, Result,
    knowledge::{
        Add, Amend, Authority, Confirm, Context, Knowledge, List, ReadWindow, ReadWording,
        Recalled, Retire, Show, Status, Wording,
    },
    record::{Detail, Mention, Window},
};
use agents_crdt::{knowledge::Request, record::Kind};
use agents_shared::RecordId;

use super::{Answer, Call};
use crate::{config::Config, search};

impl Answer for Add {
    fn answer(self, call: &Call<'_>) -> Result<Knowledge> {
        let Self(mut change) = self;
        spare_confirmed(call, &change.supersedes)?;
        let by_default = if call.is_agent() { Authority::Inferred } else { Authority::User };
        change.authority.get_or_insert(by_default);
        change.source = change.source.or_else(|| call.origin.agent.clone());
        show(call, call.write(|desk| desk.add_note(&change))?)
    }
}

impl Answer for Amend {
    fn answer(self, call: &Call<'_>) -> Result<Knowledge> {
        let Self { target, mut change } = self;
        call.guard_body(&target, &change.body)?;
        spare_confirmed(call, change.supersedes.iter().chain([&target.id]))?;
        let words = [&change.title, &change.body, &target.replace, &target.append];
        if call.is_agent() && change.authority.is_none() && words.iter().any(|it| it.is_some()) {
            change.authority = Some(Authority::Inferred);
            change.source = change.source.or_else(|| call.origin.agent.clone());
        }
        show(call, call.write(|desk| desk.amend_note(&target, &change))?)
    }
}

impl Answer for Retire {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Mention>> {
        if self.status != Status::Active {
            spare_confirmed(call, &self.ids)?;
        }
        let ids = call.write(|desk| desk.retire_notes(&self))?;
        call.read(|reader| {
            ids.iter().map(|id| reader.mention(Kind::Knowledge, &id.to_string())).collect()
        })
    }
}

impl Answer for Show {
    fn answer(self, call: &Call<'_>) -> Result<Detail<Knowledge>> {
        call.read(|reader| reader.note_detail(&self.id, self.revision.as_deref()))
    }
}

impl Answer for List {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Knowledge>> {
        let shape = |note| {
            if self.page.abridged { Knowledge { body: String::new(), ..note } } else { note }
        };
        call.read(|reader| {
            self.page.of(reader.notes(&self.filter)?).map(|note| note.map(shape)).collect()
        })
    }
}

impl Answer for ReadWindow {
    fn answer(self, call: &Call<'_>) -> Result<Window<Knowledge>> {
        call.read(|reader| reader.note_window(&self.filter, self.span))
    }
}

impl Answer for Context {
    fn answer(self, call: &Call<'_>) -> Result<Recalled> {
        let budget = self
            .budget
            .map_or_else(|| Config::load(&call.node.home).map(|it| it.context.budget), Ok)?;
        let (projects, served) = call.read(|reader| {
            let projects = reader.project_ids(self.project.as_deref().unwrap_or("."))?;
            let served = reader.served(&projects);
            Ok((projects, served))
        })?;
        let query = self.query.as_deref().filter(|query| !query.trim().is_empty());
        let ranked = query.map(|query| search::ranked(call.node, query, &served)).transpose()?;
        let files: Vec<_> =
            self.files.iter().flat_map(|file| from_top(call, file.as_ref())).collect();
        let request =
            Request { projects: &projects, files: &files, ranked: ranked.as_deref(), budget };
        call.read(|reader| reader.context(&request))
    }
}

impl Answer for ReadWording {
    fn answer(self, call: &Call<'_>) -> Result<Wording> {
        call.read(|reader| reader.wording(&self.id))
    }
}

impl Answer for Confirm {
    fn answer(self, call: &Call<'_>) -> Result<Knowledge> {
        show(call, call.write(|desk| desk.confirm_note(self.id, &self.confirmation))?)
    }
}

/// Any change voids a confirmation, so an agent could otherwise take the user's word out of service.
fn spare_confirmed<'a>(call: &Call<'_>, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    for name in names.into_iter().filter(|_| call.is_agent()) {
        if call.read(|reader| reader.note(name))?.confirmed {
            return Err(Failure::new(
                format!(
                    "the user has confirmed `{name}`, so only the user can change or retire it"
                ),
                "nothing was changed; add a note of your own, or tell the user",
            ));
        }
    }
    Ok(())
}

fn show(call: &Call<'_>, id: RecordId) -> Result<Knowledge> {
    call.read(|reader| reader.note(&id.to_string()))
}

/// A path as seen from the top of the checkout. A relative one may have been meant from there already.
fn from_top(call: &Call<'_>, file: &Path) -> Vec<String> {
    let dir = Path::new(call.origin.dir.as_deref().unwrap_or_default());
    let top = call.top.as_deref().unwrap_or(dir);
    let reading = |base: &Path| {
        let mut path = PathBuf::new();
        for part in base.join(file).components() {
            if part == Component::ParentDir { _ = path.pop() } else { path.push(part) }
        }
        Some(path.strip_prefix(top).unwrap_or(&path).to_str()?.to_owned())
    };
    // The top has its links resolved, and a path that an editor hands over may not.
    let resolved = dir.join(file).canonicalize().ok();
    let resolved =
        resolved.and_then(|path| Some(path.strip_prefix(top).ok()?.to_str()?.to_owned()));
    [dir, top].into_iter().filter_map(reading).chain(resolved).collect()
}
