//! What a query finds, in which order, and what its snippets show.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::BTreeMap;

use agents_search::{Document, Index, Query};
use proptest::prelude::*;

fn note(key: u64, body: &str) -> Document {
    Document { key, body: body.into(), ..Document::default() }
}

fn index_of(bodies: &[&str]) -> Index {
    let mut index = Index::in_memory().unwrap();
    index.update((0..).zip(bodies).map(|(key, body)| note(key, body))).unwrap();
    index
}

fn find(index: &Index, query: &str) -> Vec<u64> {
    index.search(&Query::parse(query).unwrap(), &[], usize::MAX).unwrap()
}

fn sorted(mut keys: Vec<u64>) -> Vec<u64> {
    keys.sort_unstable();
    keys
}

/// The snippet, with brackets around its matches.
fn marked(query: &str, text: &str) -> String {
    let mut snippet = Query::parse(query).unwrap().snippet(text);
    for range in snippet.matches.iter().rev() {
        snippet.text.insert(range.end, ']');
        snippet.text.insert(range.start, '[');
    }
    snippet.text
}

#[test]
fn a_word_is_found_and_marked_however_it_is_written() {
    for (query, expected) in [
        ("CAFE", "le [café] noir"),
        ("café", "le [cafe\u{301}] noir"),
        ("cafe\u{301}", "[CAFÉ]"),
        ("strasse", "[Straße]"),
        ("lodz", "[Łódź]"),
        ("istanbul", "[İstanbul]"),
        ("viet", "[Việt] Nam"),
        ("ΟΔΟΣ", "[οδός]"),
        ("api2", "[ＡＰＩ２]"),
        ("file", "[ﬁle]"),
        ("acme", "[Acme]™"),
        ("שלום", "[שָׁלוֹם]"),
        ("हिन्दी", "[हिन्दी] भाषा"),
        ("policy", "two [policies]"),
        ("running tests", "[run] the [test]"),
        ("config", "parse[Config]"),
        ("parseconfig", "[parseConfig]()"),
        ("parseConfig", "[parse]_[config]"),
        ("parse_config", "[parseConfig]"),
        ("GitHub", "[github]"),
        ("server", "HTTP[Server]"),
        ("url", "[URLs]"),
        ("main.rs", "src/[main].[rs]"),
        ("库", "迁移数据[库]"),
        ("迁移", "数据库[迁移]失败"),
        ("数据库迁移", "先做[数据库迁移]。"),
        ("redis缓存", "使用[Redis缓存]会话"),
        ("猫", "[猫]"),
        ("東京", "[東京]都に行く"),
        ("データ", "[ﾃﾞｰﾀ]ベース"),
        ("がっこう", "[か\u{3099}っこう]へ"),
        ("서버", "[서버]에서 실행"),
        ("한", "[\u{1112}\u{1161}\u{11AB}]국"),
        ("ข้อมูล", "ฐาน[ข้อมูล]ใหม่"),
    ] {
        let text = expected.replace(['[', ']'], "");
        assert_eq!(find(&index_of(&["other 其他", &text]), query), [1], "{query} in {text}");
        assert_eq!(marked(query, &text), expected);
    }
}

#[test]
fn what_only_looks_alike_is_not_found() {
    for (query, text) in [
        ("かき", "がき"),
        ("京東", "東京"),
        ("据库", "数据，库"),
        ("log", "catalog"),
        ("ไม้", "ใหม่"),
        ("\"login flaky\"", "flaky login"),
    ] {
        assert_eq!(find(&index_of(&[text]), query), [0; 0], "{query} in {text}");
    }
}

#[test]
fn all_words_come_first_and_any_word_only_if_nothing_has_all() {
    let index = index_of(&[
        "flaky login test",
        "login page",
        "login is flaky",
        "数据库迁移",
        "数据库的迁移",
    ]);
    assert_eq!(sorted(find(&index, "flaky login")), [0, 2]);
    assert_eq!(sorted(find(&index, "flaky page")), [0, 1, 2]);
    assert_eq!(find(&index, "a b c d e f g flaky test"), [0, 2]);
    assert_eq!(find(&index, "“flaky login”"), [0]);
    assert_eq!(sorted(find(&index, "\"flaky login")), [0, 2]);
    assert_eq!(find(&index, "数据库迁移"), [3]);
    assert_eq!(find(&index, "如何做数据库迁移"), [3, 4]);
    assert_eq!(sorted(index.search(&Query::any_of("flaky login"), &[], 9).unwrap()), [0, 1, 2]);
}

#[test]
fn a_title_outranks_a_tag_which_outranks_a_body() {
    let document = |key, [title, tag, body]: [&str; 3]| Document {
        title: title.into(),
        tags: vec![tag.into()],
        ..note(key, body)
    };
    let mut index = index_of(&[]);
    for (key, words) in (0..).zip([["a", "sled", "b"], ["sled", "a", "b"], ["a", "b", "sled"]]) {
        index.update([document(key, words)].into_iter()).unwrap();
    }
    assert_eq!(find(&index, "sled"), [1, 0, 2]);
    assert_eq!(find(&index, "\"sled sled\""), [0; 0], "repeats are no phrase");
}

#[test]
fn a_filter_wants_one_fact_from_each_list_and_applies_before_the_limit() {
    let mut index = index_of(&[]);
    let facts = |key| vec![format!("two:{}", key % 2), format!("hundred:{}", key % 100)];
    index.update((0..300).map(|key| Document { facts: facts(key), ..note(key, "word") })).unwrap();
    let search = |filter: &[&[&str]]| {
        let filter: Vec<Vec<_>> =
            filter.iter().map(|any| any.iter().map(ToString::to_string).collect()).collect();
        index.search(&Query::any_of("word"), &filter, 4).unwrap()
    };
    assert_eq!(search(&[&["two:1"], &["hundred:7", "hundred:8", "hundred:99"]]), [7, 99, 107, 199]);
    assert_eq!(search(&[&["two:1"], &["unknown"]]), [0; 0]);
    assert_eq!(find(&index, "hundred"), [0; 0]);
    assert_eq!(index.search_among(&Query::any_of("word"), |key| key > 200, 2).unwrap(), [201, 202]);
}

#[test]
fn only_the_latest_version_is_found_through_layers_commits_and_reopening() {
    let dir = tempfile::tempdir().unwrap();
    let (mut index, mut model) = (Index::create(dir.path()).unwrap(), BTreeMap::new());
    let words = ["red", "green", "blue"];
    for turn in 0..400_usize {
        let keys = [turn * 7 % 23, turn % 5, turn * 7 % 23].map(|key| key as u64);
        let edits = keys.into_iter().zip(words.into_iter().cycle().skip(turn % 3));
        model.extend(edits.clone());
        index.update(edits.map(|(key, word)| note(key, word))).unwrap();
        if turn % 150 == 149 {
            index.close().unwrap();
            index = Index::open(dir.path()).unwrap();
        }
        for word in words {
            let expected = model.iter().filter(|(_, has)| **has == word).map(|(key, _)| *key);
            assert_eq!(sorted(find(&index, word)), Vec::from_iter(expected), "{word} at {turn}");
        }
    }
}

#[test]
fn a_document_ranks_the_same_in_a_layer_as_once_committed() {
    let dir = tempfile::tempdir().unwrap();
    let body = |key: u64| note(key, &format!("{}{}", "sled ".repeat(key as usize), "x ".repeat(9)));
    let mut index = Index::create(dir.path()).unwrap();
    index
        .update([1, 3, 5, 0].map(body).into_iter().chain((9..99).map(|key| note(key, "y"))))
        .unwrap();
    index.close().unwrap();
    let mut index = Index::open(dir.path()).unwrap();
    index.update([2, 4].map(body).into_iter()).unwrap();
    assert_eq!(find(&index, "sled"), [5, 4, 3, 2, 1]);
}

#[test]
fn an_update_too_large_for_a_layer_keeps_the_last_of_each_key() {
    let (mut index, padding) = (index_of(&["first"]), " ".repeat(600_000));
    let edits = [(0, "second"), (1, "second"), (2, "second"), (2, "third"), (0, "third")];
    index
        .update(edits.map(|(key, word)| note(key, &format!("{word}{padding}"))).into_iter())
        .unwrap();
    let found = ["first", "second", "third"].map(|word| sorted(find(&index, word)));
    assert_eq!(found, [vec![], vec![1], vec![0, 2]]);
}

#[test]
fn a_damaged_file_is_refused_at_open() {
    let dir = tempfile::tempdir().unwrap();
    let mut index = Index::create(dir.path()).unwrap();
    index.update([note(0, "some words")].into_iter()).unwrap();
    index.close().unwrap();
    let mut files = std::fs::read_dir(dir.path()).unwrap().map(|file| file.unwrap().path());
    let postings = files.find(|file| file.extension().is_some_and(|it| it == "idx")).unwrap();
    let mut bytes = std::fs::read(&postings).unwrap();
    bytes[9] ^= 1;
    std::fs::write(postings, bytes).unwrap();
    assert!(Index::open(dir.path()).err().unwrap().to_string().contains("damaged"));
}

#[test]
fn a_snippet_shows_where_most_words_meet_on_one_line() {
    let filler = "and so on ".repeat(30);
    let snippet =
        marked("flaky login", &format!("login {filler}the flaky\r\n\n login test {filler}"));
    assert!(snippet.starts_with("…on and so") && snippet.ends_with(" so on…"), "{snippet}");
    assert!(snippet.contains("the [flaky] [login] test"), "{snippet}");
    assert_eq!(marked("absent", " a short\ntext\n"), "a short text");
}

#[test]
fn a_snippet_reaches_the_end_of_a_megabyte() {
    let filler = "a catalog of 文字 ".repeat(50_000);
    for (query, word) in [("policies", "Policy"), ("log", "logs"), ("迁移", "迁移")] {
        let snippet = marked(query, &format!("{filler}{word} at last"));
        assert!(snippet.ends_with(&format!("[{word}] at last")), "{snippet}");
    }
}

#[test]
fn a_query_over_the_limit_is_refused_and_prose_is_cut() {
    assert!(Query::parse(&"库".repeat(1000)).is_ok());
    let long = format!("early {} late", "库".repeat(1000));
    let refusal = Query::parse(&long).unwrap_err().to_string();
    assert_eq!(refusal, "the query has 1011 characters, and the limit is 1000");
    assert_eq!(index_of(&["early", "late"]).search(&Query::any_of(&long), &[], 9).unwrap(), [0]);
}

proptest! {
    #[test]
    fn any_text_finds_itself_and_gives_a_well_formed_snippet(
        text in "(\\PC|[a-cA-C \"(*:\\-\n\u{301}\u{3099}库ﬁข้]){0,300}",
        skip in 0..300_usize,
    ) {
        let (index, part) = (index_of(&[&text]), text.chars().skip(skip).take(9).collect::<String>());
        let has_words = !Query::any_of(&text).snippet(&text).matches.is_empty();
        prop_assert!(!has_words || find(&index, &text) == [0]);
        prop_assert!(find(&index, &part).len() <= 1);
        let snippet = Query::parse(&part).unwrap().snippet(&text);
        prop_assert!(snippet.text.len() <= 166 && !snippet.text.contains('\n'));
        prop_assert!(snippet.matches.iter().all(|range| snippet.text.get(range.clone()).is_some()));
        prop_assert!(snippet.matches.is_sorted_by(|a, b| a.end < b.start));
    }
}
