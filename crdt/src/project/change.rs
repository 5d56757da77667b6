//! Adding and describing projects, and making one for a repository at its first write.

use agents_shared::{RecordId, limits};
use serde::{Deserialize, Serialize};

use super::{CHECK, Clues, FIRST_COMMIT, HERE, LANGUAGE, REMOTE};
use crate::{
    Desk, Error, Invalid, Target,
    links::TITLE,
    patch::{Patch, line, means_none},
    record::{Kind, Register},
    view::Facet,
};

/// Characters of its id that follow a new project's name, if another has that name.
const SUFFIX: usize = 4;

/// What to set on a project. Whatever is left out stays as it is.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// A new name.
    pub name: Option<String>,
    /// The whole new description.
    pub description: Option<String>,
    /// Languages to add.
    pub language: Vec<String>,
    /// Languages to remove.
    pub remove_language: Vec<String>,
    /// Checks to add.
    pub check: Vec<String>,
    /// Checks to remove.
    pub remove_check: Vec<String>,
    /// Makes the caller's repository belong to it.
    pub here: bool,
    /// Forgets the repositories that belonged to it so far.
    pub detach: bool,
}

impl Desk<'_> {
    /// Adds a project. The caller's repository belongs to it if the change says so, or if it has that
    /// very name and no project yet.
    pub fn add_project(&mut self, change: &Change) -> Result<RecordId, Error> {
        let name = change.name.clone().unwrap_or_default();
        let is_meant =
            |clues: &&Clues| change.here || Facet::name(&clues.name) == Facet::name(&name);
        let clues = match self.clues.filter(is_meant) {
            Some(clues) if self.marked_by(clues)?.is_empty() => Clues { name, ..clues.clone() },
            _ => Clues { name, ..Clues::default() },
        };
        let patch = self.new_project(&clues)?;
        self.change_project(patch, change)
    }

    /// Changes a project. For `.` it makes that of the caller's repository, if there is none yet.
    pub fn edit_project(&mut self, name: &str, change: &Change) -> Result<RecordId, Error> {
        let patch = match self.project_ids(name)?.first() {
            Some(id) => self.revise(Kind::Project, &Target::new(id), &None)?,
            None if name == HERE => self.first_meeting()?.ok_or(Invalid::NoProject)?,
            None => return Err(Invalid::NoProject.into()),
        };
        self.change_project(patch, change)
    }

    /// The project for a write that names one. Only `.` can make a new one.
    pub(crate) fn choose_project(&mut self, name: &str) -> Result<RecordId, Error> {
        let id = if name == HERE {
            self.adopt_project()?
        } else {
            self.project_ids(name)?.first().copied()
        };
        Ok(id.ok_or(Invalid::NoProject)?)
    }

    /// The project of the caller's folder, which is drafted if this is the first write from there.
    pub fn adopt_project(&mut self) -> Result<Option<RecordId>, Error> {
        let Some(&known) = self.projects_here()?.first() else {
            return self.first_meeting()?.map(|patch| self.draft(patch)).transpose();
        };
        // A repository may have gained its remote or its first commit since.
        if let Some(clues) = self.clues.filter(|clues| clues.setting.is_none()) {
            let mut patch = self.open(Kind::Project, &known.to_string())?;
            learn_marks(&mut patch, clues)?;
            self.draft(patch)?;
        }
        Ok(Some(known))
    }

    fn first_meeting(&self) -> Result<Option<Patch>, Error> {
        let Some(clues) = self.clues.filter(|clues| clues.setting.is_none()) else {
            return Ok(None);
        };
        let mut patch = self.new_project(clues)?;
        let name = &clues.name[..clues.name.floor_char_boundary(limits::NAME - 1 - SUFFIX)];
        let is_taken = !self.view.shelf(Kind::Project).with(&Facet::name(name)).is_empty();
        let name = match is_taken || is_reserved(name) {
            true => format!("{name}-{}", &patch.id.short()[..SUFFIX]),
            false => name.to_owned(),
        };
        patch.set(TITLE, Some(name));
        Ok(Some(patch))
    }

    fn new_project(&self, clues: &Clues) -> Result<Patch, Error> {
        let name = clues.name.trim().to_lowercase();
        let cause = clues.remote.as_ref().or(clues.first_commit.as_ref()).unwrap_or(&name);
        let mut patch = Patch::creating(Kind::Project, self.derive_id(Kind::Project, cause)?);
        learn_marks(&mut patch, clues)?;
        patch.toggle_texts(LANGUAGE, &clues.languages, &[])?;
        patch.toggle_texts(CHECK, &clues.checks, &[])?;
        Ok(patch)
    }

    fn change_project(&mut self, mut patch: Patch, change: &Change) -> Result<RecordId, Error> {
        let name = change.name.as_deref().or(patch.value(TITLE).is_none().then_some(""));
        if let Some(name) = name.map(|name| line("name", name, limits::NAME)).transpose()? {
            let holders = self.read(Kind::Project, self.named(Kind::Project, name, None)?)?;
            if let Some(holder) = holders.iter().find(|holder| holder.id != patch.id) {
                return Err(Invalid::Taken {
                    what: "name",
                    name: name.into(),
                    by: holder.id.short(),
                }
                .into());
            } else if is_reserved(name) {
                return Err(Invalid::Needs("a project cannot be called `.` or `none`").into());
            }
            patch.set(TITLE, Some(name));
        }
        patch.set_body(change.description.as_ref());
        let lower = |names: &[String]| Vec::from_iter(names.iter().map(|it| it.to_lowercase()));
        patch.toggle_texts(LANGUAGE, &lower(&change.language), &lower(&change.remove_language))?;
        patch.toggle_texts(CHECK, &change.check, &change.remove_check)?;
        for list in [REMOTE, FIRST_COMMIT].into_iter().filter(|_| change.detach) {
            for mark in patch.latest.members(list) {
                patch.write(Register::item(list, mark), None::<&str>);
            }
        }
        if change.here {
            let has_marks = |clues: &&Clues| clues.remote.is_some() || clues.first_commit.is_some();
            let needs =
                Invalid::Needs("this folder has no git remote and no commit to be known by");
            learn_marks(&mut patch, self.clues.filter(has_marks).ok_or(needs)?)?;
        }
        self.draft(patch)
    }
}

fn learn_marks(patch: &mut Patch, clues: &Clues) -> Result<(), Invalid> {
    for (list, mark) in [(REMOTE, &clues.remote), (FIRST_COMMIT, &clues.first_commit)] {
        let new = mark.clone().filter(|mark| !patch.after().members(list).contains(mark));
        patch.toggle_texts(list, new.as_slice(), &[])?;
    }
    Ok(())
}

fn is_reserved(name: &str) -> bool {
    name == HERE || means_none(name)
}
