//! Which project a name or a folder stands for.
//!
//! Two machines that first meet a repository while apart derive one id for it. If they saw different
//! marks, such as only one of them a remote, there are two records: *kin*, which queries treat as one.

use agents_shared::RecordId;

use super::{FIRST_COMMIT, HERE, REMOTE};
use crate::{
    Error, Reader,
    patch::means_none,
    record::Kind,
    view::{Facet, Filed},
};

/// What a folder says about its project.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Clues {
    /// The name that the user has set, which outweighs the rest.
    pub setting: Option<String>,
    /// Its git remote, as `host/path`.
    pub remote: Option<String>,
    /// The root of its git history.
    pub first_commit: Option<String>,
    /// What to call the project if it is new.
    pub name: String,
    /// What it seems to be written in.
    pub languages: Vec<String>,
    /// What seems to test it.
    pub checks: Vec<String>,
}

impl Reader<'_> {
    /// The project that `name` stands for, followed by its kin. For `.` there may be none,
    /// and for `none` there is none.
    pub fn project_ids(&self, name: &str) -> Result<Vec<RecordId>, Error> {
        if name == HERE {
            return self.projects_here();
        } else if means_none(name) {
            return Ok(Vec::new());
        }
        let candidates = by_seniority(self.candidates(Kind::Project, name.trim())?);
        let kin = candidates.first().map(|&first| self.kin(first)).transpose()?;
        match kin.filter(|kin| candidates.iter().all(|candidate| kin.contains(candidate))) {
            Some(kin) => Ok(kin),
            None => self.kin(self.id(Kind::Project, name)?),
        }
    }

    pub(crate) fn projects_here(&self) -> Result<Vec<RecordId>, Error> {
        match self.clues {
            Some(Clues { setting: Some(name), .. }) if name != HERE => match self.project_ids(name)
            {
                Err(Error::Invalid(crate::Invalid::Unknown { name, .. })) => {
                    Err(crate::Invalid::UnknownSetting(name).into())
                }
                found => found,
            },
            Some(clues) => self.marked_by(clues),
            None => Ok(Vec::new()),
        }
    }

    /// A project, followed by those that are the same repository.
    pub(crate) fn kin(&self, id: RecordId) -> Result<Vec<RecordId>, Error> {
        let content =
            self.view.record(Kind::Project, id)?.map(|it| it.record.content).unwrap_or_default();
        let marked = self.marked(&content.members(REMOTE), &content.members(FIRST_COMMIT))?;
        Ok([id].into_iter().chain(marked.into_iter().filter(|other| *other != id)).collect())
    }

    /// The projects that a folder's repository belongs to, whatever its setting says.
    pub(super) fn marked_by(&self, clues: &Clues) -> Result<Vec<RecordId>, Error> {
        self.marked(clues.remote.as_slice(), clues.first_commit.as_slice())
    }

    /// Two repositories that began as one are different projects once each has a remote of its own.
    fn marked(&self, remotes: &[String], first_commits: &[String]) -> Result<Vec<RecordId>, Error> {
        let shelf = self.view.shelf(Kind::Project);
        let with = |marks: &[String]| shelf.with_any(marks.iter().cloned().map(Facet::Mark));
        let by_remote = with(remotes);
        let mut by_history = self.read(Kind::Project, with(first_commits) - &by_remote)?;
        by_history.retain(|it| remotes.is_empty() || !has_remote(it));
        Ok(by_seniority(
            self.read(Kind::Project, by_remote)?.into_iter().chain(by_history).collect(),
        ))
    }
}

/// Puts kin in one order on every machine, whichever of them it heard of first.
fn by_seniority(mut projects: Vec<Filed>) -> Vec<RecordId> {
    projects.sort_by_key(|it| (!has_remote(it), it.record.content.created, it.id));
    projects.iter().map(|it| it.id).collect()
}

fn has_remote(project: &Filed) -> bool {
    project.record.content.items(REMOTE).next().is_some()
}
