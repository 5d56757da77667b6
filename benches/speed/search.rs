//! Search and context through MCP, beside SQLite's FTS5 in this process.

use std::time::Duration;

use agents_harness::{Mcp, world};
use rusqlite::Connection;
use serde_json::json;

use crate::{
    data::{add_notes, prose, word},
    measure::{Figure, percentile, report, time},
};

const SAMPLES: usize = 100;
const TOP_TEN: &str = "SELECT rowid, title, snippet(notes, 1, '', '', '…', 24) FROM notes \
    WHERE notes MATCH ? ORDER BY rank LIMIT 10";

/// The target is set against FTS5's commonest word among 10k notes, or among more if there are more.
pub(crate) fn run() {
    let mut at_10k = None;
    for (count, size) in [(10_000, "10k"), (100, "100"), (100_000, "100k")] {
        let (world, notes) = (world!(), prose(count));
        let laptop = world.machine("laptop");
        laptop.enable(None);
        add_notes(&laptop, &notes);
        let sqlite = index(Connection::open(world.path("baseline.db")).unwrap(), &notes);
        let mut query = sqlite.prepare(TOP_TEN).unwrap();
        let mut fts5 = |word: &str| {
            let snippet = |row: &rusqlite::Row<'_>| row.get::<_, String>(2);
            time(|| {
                assert!(query.query_map([word], snippet).unwrap().map(Result::unwrap).count() > 0)
            })
        };
        let mut mcp = laptop.mcp();
        // This one waits for the index to be built.
        search(&mut mcp, &word(0));

        let is_used = |word: &String| notes.iter().any(|(_, body)| body.contains(word));
        let words = [("the commonest", 0), ("a middling", 300), ("a rare", 15_000)].map(
            |(how_common, rank)| {
                let word = (rank..).map(word).find(is_used).unwrap();
                let (ours, theirs): (Vec<_>, Vec<_>) =
                    (0..SAMPLES).map(|_| (search(&mut mcp, &word), fts5(&word))).unzip();
                (how_common, percentile(&ours, 50), percentile(&theirs, 50))
            },
        );
        let commonest = words[0].2;
        let at_10k = *at_10k.get_or_insert(commonest);
        let (among, bar) = if count < 10_000 { ("10k", at_10k) } else { (size, commonest) };
        let name = format!("FTS5 {}, commonest of {among}", rusqlite::version());
        let row = |work: &str, ours, target| {
            report(&format!("{work}, {size} notes"), ours, (&name, bar), target)
        };
        for (how_common, ours, theirs) in words {
            row(&format!("Search for {how_common} word"), ours, Some(0.5));
            report("The same", ours, ("FTS5, same word and notes", theirs), None);
        }

        let topic = [0, 40, 300, 2000].map(word).join(" ");
        let work = json!({ "query": topic, "files": ["src/part-50/a.rs"] });
        for (which, request) in [("alone", json!({})), ("with a query and a file", work)] {
            let context = median(|_| time(|| _ = mcp.ok("context", request.clone())));
            row(&format!("`context` {which}"), context, None);
        }
        let after_write = median(|number| {
            let new = format!("new{number}x");
            mcp.ok("knowledge_add", json!({ "title": new, "body": notes[number].1 }));
            let taken = search(&mut mcp, &word(0));
            // It must have been found by then.
            search(&mut mcp, &new);
            taken
        });
        row("Search for the commonest word right after a write", after_write, Some(0.5));
    }
}

fn search(mcp: &mut Mcp, word: &str) -> Duration {
    let request = json!({ "query": word, "limit": 10 });
    time(|| assert!(mcp.ok("search", request)["hits"][0].is_object(), "nothing has {word}"))
}

fn median(sample: impl FnMut(usize) -> Duration) -> Figure {
    percentile(&Vec::from_iter((0..SAMPLES).map(sample)), 50)
}

fn index(sqlite: Connection, notes: &[(String, String)]) -> Connection {
    sqlite.execute_batch("CREATE VIRTUAL TABLE notes USING fts5(title, body); BEGIN").unwrap();
    for (title, body) in notes {
        sqlite.execute("INSERT INTO notes VALUES (?, ?)", [title, body]).unwrap();
    }
    sqlite.execute_batch("INSERT INTO notes (notes) VALUES ('optimize'); COMMIT").unwrap();
    sqlite
}
