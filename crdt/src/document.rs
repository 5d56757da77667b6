//! Records as a search index sees them.

use agents_shared::RecordId;

use crate::{
    Error, Reader, knowledge,
    links::Mention,
    project::PROJECT,
    record::{Content, Kind},
    task,
};

/// A record's words, and what a search may be narrowed by.
#[derive(Debug, Clone)]
pub struct Document {
    /// Its id, kind, title and status.
    pub record: Mention,
    /// Its labels or tags, and its ref or finding's label.
    pub tags: Vec<String>,
    /// Its body, followed by a task's steps and notes.
    pub text: String,
    /// Its project.
    pub project: Option<RecordId>,
    /// Where it applies, if it is knowledge.
    pub scope: Option<knowledge::Scope>,
    /// Whether it is an open task or active knowledge.
    pub open: bool,
}

impl Reader<'_> {
    /// The record with a number that [`crate::view::View::take_changed`] gave.
    pub fn document(&self, kind: Kind, number: u32) -> Result<Document, Error> {
        let filed = self.view.numbered(kind, number)?;
        let record = Mention::of(kind, &filed);
        let mut content: Content = filed.record.content;
        let mut text = std::mem::take(&mut content.body);
        for line in task::lines(&content) {
            text.extend(["\n", &line]);
        }
        let names = [task::REF, knowledge::FINDING].into_iter().filter_map(|it| content.text(it));
        Ok(Document {
            record,
            tags: content.labels().chain(names).map(str::to_owned).collect(),
            text,
            project: content.field(PROJECT),
            scope: (kind == Kind::Knowledge).then(|| knowledge::Scope::of(&content)),
            open: self.view.shelf(kind).with(&crate::view::Facet::Open).contains(number),
        })
    }
}
