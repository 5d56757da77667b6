use agents_api::{
    Caller, Hint, Result,
    record::{Kind, Mention},
    search::{Hit, Search},
};
use agents_search::{Query, Snippet};

use super::{Answer, Call};
use crate::search::{self, Fact};

impl Answer for Search {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Hit>> {
        let is_typing = call.origin.caller == Caller::Console;
        let parse = if is_typing { Query::while_typing } else { Query::parse };
        let query = parse(&self.query).hint("keep the words that matter most")?;
        let kinds =
            self.kind.map_or(vec![Kind::Task, Kind::Knowledge, Kind::Message], |kind| vec![kind]);
        let mut filter: Vec<Vec<_>> = vec![kinds.into_iter().map(Fact::Kind).collect()];
        filter.extend((!self.all).then(|| vec![Fact::Served]));
        if let Some(name) = &self.project {
            filter.push(match &call.read(|reader| reader.project_ids(name))?[..] {
                [] => vec![Fact::Project(None)],
                ids => ids.iter().map(|&id| Fact::Project(Some(id))).collect(),
            });
        }
        let page = (self.page.offset, self.page.limit.unwrap_or(usize::MAX));
        search::find(call.node, &query, &filter, page, |found| {
            let Mention { id, kind, title, status } = found.record;
            let Snippet { text: snippet, matches } = query.snippet(&found.text);
            Hit { id, kind, title, status, snippet, matches }
        })
    }
}
