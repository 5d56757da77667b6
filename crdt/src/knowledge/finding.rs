//! A review's findings: notes with a severity, a state, and a label such as `H2`.

use agents_shared::RecordId;

use super::{Change, FINDING, SEVERITY, STATE, TYPE, Type};
use crate::{Desk, Error, Invalid, patch::Patch, project::PROJECT, record::Kind, view::Facet};

impl Desk<'_> {
    /// A finding's label is its first severity's letter and a number. It never changes.
    pub(super) fn set_finding(&self, patch: &mut Patch, change: &Change) -> Result<(), Error> {
        patch.set(SEVERITY, change.severity);
        patch.set(STATE, change.state);
        let is_review = patch.value(TYPE) == Some(&Type::Review.to_string());
        let has_label = patch.value(FINDING).is_some();
        let refused = |why| Err(Invalid::Needs(why).into());
        match patch.value(SEVERITY).and_then(|it| it.to_uppercase().chars().next()) {
            _ if has_label && !is_review && change.r#type.is_some() => {
                refused("a finding stays a review, though a note of another type can supersede it")
            }
            _ if !is_review && change.severity.is_some() => refused("only a review has a severity"),
            None if change.state.is_some() => {
                refused("it is no finding: only a review with a severity has a state")
            }
            Some(letter) if is_review && !has_label => {
                let project = patch.value(PROJECT).and_then(|id| id.parse().ok());
                patch.set(FINDING, Some(self.next_label(letter, project)?));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Each project counts each letter by itself.
    fn next_label(&self, letter: char, project: Option<RecordId>) -> Result<String, Error> {
        let series = self.view.shelf(Kind::Knowledge).with(&Facet::Series(letter)).into_owned();
        let mut number = self.beside(Kind::Knowledge, series, project)?.len() + 1;
        while !self.named(Kind::Knowledge, &format!("{letter}{number}"), project)?.is_empty() {
            number += 1;
        }
        Ok(format!("{letter}{number}"))
    }
}
