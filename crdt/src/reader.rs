//! What every query on records has at hand, and how it finds a record by what people call it.

use agents_log::{Replica, Writer};
use agents_shared::{Millis, RecordId};
use roaring::RoaringBitmap;

use crate::{
    Error, Invalid,
    project::{self, Clues},
    record::{Content, Kind, Record},
    task,
    view::{Facet, Filed, Lookup, View},
};

/// Stands between a name and the start of an id, where two machines gave one name to two records.
const TWIN: char = '~';
/// The digits of an id that lists show.
const SHORT_ID: usize = 8;
/// How many records to offer when a name is ambiguous.
const SEVERAL: usize = 8;

/// The view at one moment, for someone in one folder. Made by [`crate::Ledger::reader`].
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub(crate) view: &'a View,
    pub(crate) writer: &'a Writer,
    pub(crate) replica: &'a Replica,
    pub(crate) now: Millis,
    pub(crate) clues: Option<&'a Clues>,
}

impl<'a> Reader<'a> {
    /// The same, for someone whose folder gives these clues to its project.
    pub fn within(self, clues: Option<&'a Clues>) -> Self {
        Self { clues, ..self }
    }

    /// The record that `name` stands for: a ref, a finding's label, a project's name, the start of an
    /// id, or a note's title.
    pub fn id(&self, kind: Kind, name: &str) -> Result<RecordId, Error> {
        Ok(self.find(kind, name)?.id)
    }

    pub(crate) fn find(&self, kind: Kind, name: &str) -> Result<Filed, Error> {
        let mut candidates = self.candidates(kind, name.trim())?;
        if candidates.len() > 1 {
            let candidates = candidates.iter().take(SEVERAL).map(|it| it.id.to_string()).collect();
            return Err(Invalid::Ambiguous { kind, name: name.into(), candidates }.into());
        }
        Ok(candidates.pop().ok_or_else(|| Invalid::Unknown { kind, name: name.into() })?)
    }

    /// [`Self::find`], as it was at `revision` if one is given.
    pub(crate) fn find_at(
        &self,
        kind: Kind,
        name: &str,
        revision: Option<&str>,
    ) -> Result<Filed, Error> {
        let filed = self.find(kind, name)?;
        Ok(Filed {
            record: self.earlier(&filed.record, revision)?.unwrap_or(filed.record),
            ..filed
        })
    }

    /// The record at `revision`, unless that is the latest.
    pub(crate) fn earlier(
        &self,
        record: &Record,
        revision: Option<&str>,
    ) -> Result<Option<Record>, Error> {
        let Some(revision) = revision.filter(|it| *it != record.content.revision.to_string())
        else {
            return Ok(None);
        };
        let earlier = record.as_of(revision, self.replica, self.writer)?;
        Ok(Some(earlier.ok_or_else(|| Invalid::Lacks("revision", revision.into()))?))
    }

    /// A few letters may be a label or a title as well as the start of an id, and then they are the name.
    pub(crate) fn candidates(&self, kind: Kind, name: &str) -> Result<Vec<Filed>, Error> {
        let by_id = || -> Result<Vec<Filed>, Error> {
            let ids = match self.view.find_record(kind, name)? {
                Lookup::Nothing => Vec::new(),
                Lookup::One(id) => vec![id],
                Lookup::Several(ids) => ids,
            };
            self.existing(kind, ids)
        };
        if name.len() >= SHORT_ID {
            return by_id().and_then(|found| {
                if found.is_empty() { self.by_name(kind, name) } else { Ok(found) }
            });
        }
        // Ids are shown in lower case, so `C3` is a finding even where there is no such finding.
        let may_be_id =
            !matches!(kind, Kind::Project | Kind::Team) && !name.contains(char::is_uppercase);
        self.by_name(kind, name)
            .and_then(|found| if found.is_empty() && may_be_id { by_id() } else { Ok(found) })
    }

    fn by_name(&self, kind: Kind, name: &str) -> Result<Vec<Filed>, Error> {
        let shelf = self.view.shelf(kind);
        let mut named = shelf.with(&Facet::name(name)).into_owned();
        if let (true, Some((name, start))) = (named.is_empty(), name.rsplit_once(TWIN)) {
            let mut twins = self.read(kind, shelf.with(&Facet::name(name)).into_owned())?;
            twins.retain(|filed| filed.id.to_string().starts_with(start));
            if !twins.is_empty() {
                return Ok(twins);
            }
        }
        // Every project has its H1, so one in another project is never the one that is meant.
        if kind == Kind::Knowledge && !named.is_empty() {
            let here = self.projects_here()?;
            if !here.is_empty() {
                named &= self.in_projects(kind, &here) | self.outside_projects(kind, named.clone());
            }
        }
        let in_use = if named.is_empty() {
            named = shelf.with(&Facet::text(Facet::Title, name)).into_owned();
            &named & &*shelf.with(&Facet::Open)
        } else {
            self.undropped(kind, &named)
        };
        self.nearest(kind, if in_use.is_empty() { &named } else { &in_use })
    }

    fn undropped(&self, kind: Kind, records: &RoaringBitmap) -> RoaringBitmap {
        records - &*self.view.shelf(kind).with(&Facet::Status(task::Status::Dropped))
    }

    /// Of several records with one name, those in this folder's project, if any are.
    fn nearest(&self, kind: Kind, numbers: &RoaringBitmap) -> Result<Vec<Filed>, Error> {
        let mut numbers = numbers.clone();
        if numbers.len() > 1 && kind != Kind::Project {
            let here = self.in_projects(kind, &self.projects_here().unwrap_or_default()) & &numbers;
            numbers = if here.is_empty() { numbers } else { here };
        }
        Ok(self.view.records(kind, numbers).take(SEVERAL).collect::<Result<_, _>>()?)
    }

    /// These records, oldest first.
    pub(crate) fn read(&self, kind: Kind, numbers: RoaringBitmap) -> Result<Vec<Filed>, Error> {
        Ok(self.view.records(kind, numbers).collect::<Result<_, _>>()?)
    }

    /// Those of these records that are here. Any other was erased.
    pub(crate) fn existing(
        &self,
        kind: Kind,
        ids: impl IntoIterator<Item = RecordId>,
    ) -> Result<Vec<Filed>, Error> {
        let records = ids.into_iter().filter_map(|id| self.view.record(kind, id).transpose());
        Ok(records.collect::<Result<_, _>>()?)
    }

    /// The records that have this name in one project, or outside all. A dropped task gives its ref up.
    pub(crate) fn named(
        &self,
        kind: Kind,
        name: &str,
        project: Option<RecordId>,
    ) -> Result<RoaringBitmap, Error> {
        self.beside(
            kind,
            self.undropped(kind, &self.view.shelf(kind).with(&Facet::name(name))),
            project,
        )
    }

    /// Those of `records` that are in one project, or outside all.
    pub(crate) fn beside(
        &self,
        kind: Kind,
        records: RoaringBitmap,
        project: Option<RecordId>,
    ) -> Result<RoaringBitmap, Error> {
        Ok(match project {
            Some(project) => records & self.in_projects(kind, &self.kin(project)?),
            None => self.outside_projects(kind, records),
        })
    }

    /// A record's name, followed by the start of its id if another in its project has the same.
    pub(crate) fn distinct(&self, kind: Kind, filed: &Filed, name: &str) -> Result<String, Error> {
        let is_shared = self.view.shelf(kind).with(&Facet::name(name)).len() > 1
            && self.twins(kind, &filed.record.content, name)?.len() > 1;
        Ok(if is_shared { format!("{name}{TWIN}{}", filed.id.short()) } else { name.into() })
    }

    pub(crate) fn twins(
        &self,
        kind: Kind,
        content: &Content,
        name: &str,
    ) -> Result<RoaringBitmap, Error> {
        self.named(kind, name, content.field(project::PROJECT))
    }
}
