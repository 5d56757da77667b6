//! How records refer to each other, `[[links]]` in their bodies included.

use agents_shared::RecordId;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Reader, knowledge,
    record::{Content, Kind},
    task,
    view::{Facet, Filed, Relation},
};

/// Every kind of record has this field.
pub(crate) const TITLE: &str = "title";
/// The notes that a record was linked to by a command, and not in its text.
pub(crate) const LINK: &str = "link";
/// Records that are listed for one sort of relation.
const SHOWN: usize = 200;

/// Enough of a record to recognise it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mention {
    /// Its id.
    pub id: RecordId,
    /// What it is.
    pub kind: Kind,
    /// Its title, or a project's name.
    pub title: String,
    /// Its status, which a project lacks.
    pub status: String,
}

/// A record with those that it has to do with.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "{T}Detail")]
pub struct Detail<T> {
    /// The record.
    #[serde(flatten)]
    pub record: T,
    /// The others.
    pub related: Vec<Related>,
    /// What its `[[links]]` say that leads to no note.
    pub dead_links: Vec<String>,
}

/// One end of a relation.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Related {
    /// `parent`, `child`, `blocked_by`, `blocks`, `links_to`, `linked_from`, `replaces` or `replaced_by`.
    pub relation: String,
    /// The record at that end.
    #[serde(flatten)]
    pub record: Mention,
}

impl Detail<()> {
    pub(crate) fn of<T>(self, record: T) -> Detail<T> {
        Detail { record, related: self.related, dead_links: self.dead_links }
    }
}

impl Mention {
    pub(crate) fn of(kind: Kind, filed: &Filed) -> Self {
        let content = &filed.record.content;
        let status = match kind {
            Kind::Task => task::Status::of(content).to_string(),
            Kind::Knowledge => knowledge::Status::of(content).to_string(),
            Kind::Project | Kind::Team | Kind::Message => String::new(),
        };
        Self {
            id: filed.id,
            kind,
            title: content
                .field(TITLE)
                .unwrap_or_else(|| agents_shared::text::excerpt(&content.body, 60)),
            status,
        }
    }
}

impl Reader<'_> {
    /// The record that `name` stands for.
    pub fn mention(&self, kind: Kind, name: &str) -> Result<Mention, Error> {
        Ok(Mention::of(kind, &self.find(kind, name)?))
    }

    pub(crate) fn detail(&self, kind: Kind, filed: &Filed) -> Result<Detail<()>, Error> {
        let (content, id) = (&filed.record.content, filed.id);
        let (mut links, mut dead_links) = (Vec::new(), Vec::new());
        for target in targets(content).into_iter().take(SHOWN) {
            let found = self.linked(&target)?;
            dead_links.extend(found.is_empty().then_some(target));
            links.extend(found);
        }
        let with = |kind, facets: &[Facet]| -> Result<Vec<_>, Error> {
            let numbers = self.view.shelf(kind).with_any(facets.to_vec());
            Ok(self.view.records(kind, numbers).take(SHOWN).collect::<Result<_, _>>()?)
        };
        let mut groups = vec![("links_to", Kind::Knowledge, links)];
        if kind == Kind::Task {
            let mut blocked: Vec<_> = self.view.web(Relation::BlockedBy).sources(id).collect();
            blocked.sort();
            groups.extend([
                ("parent", kind, self.existing(kind, content.field(task::PARENT))?),
                ("child", kind, with(kind, &[Facet::Parent(id)])?),
                ("blocked_by", kind, self.existing(kind, content.ids(task::BLOCKED_BY))?),
                ("blocks", kind, self.existing(kind, blocked.into_iter().take(SHOWN))?),
            ]);
        } else {
            let names = [id.to_string(), id.short(), content.field(TITLE).unwrap_or_default()];
            let names = names.map(|name| Facet::text(Facet::Link, &name));
            groups.extend([
                ("linked_from", kind, with(kind, &names)?),
                ("linked_from", Kind::Task, with(Kind::Task, &names)?),
                ("replaces", kind, with(kind, &[Facet::ReplacedBy(id)])?),
                ("replaced_by", kind, self.existing(kind, content.ids(knowledge::REPLACED_BY))?),
            ]);
        }
        let related = groups.into_iter().flat_map(|(relation, kind, records)| {
            let mentions = records.into_iter().map(move |filed| Mention::of(kind, &filed));
            mentions.map(move |record| Related { relation: relation.into(), record })
        });
        Ok(Detail { record: (), related: related.collect(), dead_links })
    }

    /// The notes that a link leads to. A word such as `[[cafe]]` is no start of an id.
    fn linked(&self, target: &str) -> Result<Vec<Filed>, Error> {
        let shelf = self.view.shelf(Kind::Knowledge);
        let titled = shelf.with(&Facet::text(Facet::Title, target)).into_owned();
        let active = &titled & &*shelf.with(&Facet::Open);
        match (titled.is_empty(), target.len()) {
            (true, 8 | 32) => self.candidates(Kind::Knowledge, target),
            _ => {
                let found = if active.is_empty() { titled } else { active };
                self.read(Kind::Knowledge, found.iter().take(SHOWN).collect())
            }
        }
    }
}

/// What a record's links say, each once. Brackets in code are no links.
pub(crate) fn targets(content: &Content) -> Vec<String> {
    let mut targets = content.members(LINK);
    if content.body.contains("[[") {
        let events = Parser::new_ext(&content.body, Options::ENABLE_WIKILINKS);
        targets.extend(events.filter_map(|event| match event {
            Event::Start(Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. }) => {
                Some(dest_url.trim().to_owned())
            }
            _ => None,
        }));
        targets.sort();
        targets.dedup();
    }
    targets
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};

    use super::*;

    /// Every body is parsed in the fold, where a panic would stop each machine that received it.
    #[test]
    fn no_tangle_of_brackets_yields_more_links_than_it_opens() {
        let pieces = [
            "[[", "]]", "[", "]", "![[", "|", "(", ")", "*", "`", "\\", "\n", "> ", "é", "a", " ",
            "<", "&",
        ];
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..200_000 {
            let body: String = (0..12).filter_map(|_| pieces.choose(&mut rng).copied()).collect();
            let opened = body.matches("[[").count();
            let content = Content { body, ..Content::default() };
            assert!(targets(&content).len() <= opened, "{:?}", content.body);
        }
    }
}
