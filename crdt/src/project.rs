//! Projects: a repository or a folder of work, known by marks that are the same in every clone.

mod change;
mod identity;

use agents_shared::RecordId;
use roaring::RoaringBitmap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{change::Change, identity::Clues};
use crate::{
    Error, Invalid, Reader,
    conflict::{self, Conflict},
    links::TITLE,
    patch::means_none,
    record::{Content, Kind},
    view::{Facet, Filed},
};

/// The field in which a task or a note names its project.
pub(crate) const PROJECT: &str = "project";
const REMOTE: &str = "remote";
const FIRST_COMMIT: &str = "first_commit";
const LANGUAGE: &str = "language";
const CHECK: &str = "check";
/// Stands for the project of the caller's folder.
const HERE: &str = ".";

/// A project as people see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    /// Its id.
    pub id: RecordId,
    /// What people call it.
    pub name: String,
    /// Markdown.
    pub description: String,
    /// What it is written in.
    pub languages: Vec<String>,
    /// The commands that show whether a change is sound. Nothing here runs them.
    pub checks: Vec<String>,
    /// The git remotes that it is known by.
    pub remotes: Vec<String>,
    /// The first commits that it is known by.
    pub first_commits: Vec<String>,
    /// How many of its tasks are open.
    pub open_tasks: u64,
    /// How many of its notes are active.
    pub notes: u64,
    /// What was set to different values on machines that had not seen each other's.
    pub conflicts: Vec<Conflict>,
}

impl Reader<'_> {
    /// All projects, by name.
    pub fn projects(&self) -> Result<Vec<Project>, Error> {
        let mut projects = Vec::new();
        for filed in self.read(Kind::Project, self.view.shelf(Kind::Project).all())? {
            let project = self.to_project(filed)?;
            // Kin of one name are one project, unless the junior one has something of its own to say.
            let senior = self.project_ids(&project.name).ok().and_then(|kin| kin.first().copied());
            if senior.is_none_or(|id| id == project.id) || !project.description.is_empty() {
                projects.push(project);
            }
        }
        projects.sort_by_cached_key(|project| project.name.to_lowercase());
        Ok(projects)
    }

    /// The project that `name` stands for, or for `.` that of the caller's folder.
    pub fn project(&self, name: &str) -> Result<Project, Error> {
        let id = self.project_ids(name)?.into_iter().next().ok_or(Invalid::NoProject)?;
        self.to_project(self.find(Kind::Project, &id.to_string())?)
    }

    /// The name of the project of the caller's folder, if that has one.
    pub fn name_of_project_here(&self) -> Result<Option<String>, Error> {
        let Some(id) = self.projects_here()?.into_iter().next() else { return Ok(None) };
        self.name_of_project(&self.find(Kind::Project, &id.to_string())?).map(Some)
    }

    /// The records in the project that `name` stands for, or for `none` those in no project.
    pub(crate) fn in_project(&self, kind: Kind, name: &str) -> Result<RoaringBitmap, Error> {
        Ok(match means_none(name) {
            true => self.outside_projects(kind, self.view.shelf(kind).all()),
            false => self.in_projects(kind, &self.project_ids(name)?),
        })
    }

    pub(crate) fn in_projects(&self, kind: Kind, projects: &[RecordId]) -> RoaringBitmap {
        self.view.shelf(kind).with_any(projects.iter().copied().map(Facet::Project))
    }

    pub(crate) fn outside_projects(&self, kind: Kind, records: RoaringBitmap) -> RoaringBitmap {
        let facets = self.view.shelf(kind).facets_from(Facet::Project(RecordId::default()));
        let projects = facets.take_while(|(facet, _)| matches!(facet, Facet::Project(_)));
        projects.fold(records, |records, (_, in_project)| records - in_project)
    }

    /// The name of the project that a task or a note is in.
    pub(crate) fn project_name(&self, content: &Content) -> Result<Option<String>, Error> {
        let project = self.existing(Kind::Project, content.field(PROJECT))?.pop();
        project.map(|project| self.name_of_project(&project)).transpose()
    }

    fn name_of_project(&self, project: &Filed) -> Result<String, Error> {
        let name = project.record.content.text(TITLE).unwrap_or_default();
        match self.is_one_project(name) {
            true => Ok(name.into()),
            false => self.distinct(Kind::Project, project, name),
        }
    }

    /// Whether all the projects with this name are kin.
    pub(crate) fn is_one_project(&self, name: &str) -> bool {
        self.view.shelf(Kind::Project).with(&Facet::name(name)).len() < 2
            || self.project_ids(name).is_ok()
    }

    fn to_project(self, filed: Filed) -> Result<Project, Error> {
        let (content, kin) = (&filed.record.content, self.kin(filed.id)?);
        let open = |kind| {
            self.in_projects(kind, &kin).intersection_len(&self.view.shelf(kind).with(&Facet::Open))
        };
        Ok(Project {
            id: filed.id,
            name: self.name_of_project(&filed)?,
            languages: content.members(LANGUAGE),
            checks: content.members(CHECK),
            remotes: content.members(REMOTE),
            first_commits: content.members(FIRST_COMMIT),
            open_tasks: open(Kind::Task),
            notes: open(Kind::Knowledge),
            conflicts: conflict::of(content),
            description: filed.record.content.body,
        })
    }
}

pub(crate) fn facets(content: &Content) -> Vec<Facet> {
    let marks = content.members(REMOTE).into_iter().chain(content.members(FIRST_COMMIT));
    marks.map(Facet::Mark).chain(content.text(TITLE).map(Facet::name)).collect()
}
