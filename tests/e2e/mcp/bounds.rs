//! However much is stored, a reply is small, and all of it can be read.

use agents_harness::{Mcp, field, world};
use serde_json::{Value, json};

use super::{column, laptop};

const REPLY: usize = 17_000;

/// One field from each reply, following the offset at `next` until there is none.
fn pages(mcp: &mut Mcp, tool: &str, mut arguments: Value, name: &str, next: &str) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let mut reply = mcp.ok(tool, arguments.clone());
        assert!(reply.to_string().len() < REPLY, "{tool} gave {} bytes", reply.to_string().len());
        pages.push(reply[name].take());
        let Some(offset) = reply.pointer(next) else { return pages };
        arguments["offset"] = offset.clone();
    }
}

#[test]
fn a_huge_task_is_cut_and_can_be_read_to_its_end() {
    let world = world!();
    let laptop = laptop(&world);
    let mut mcp = laptop.mcp();
    let body = "窯 \"é\" \u{1}\n🔥 and plain words".repeat(8000);
    let steps: Vec<_> = (0..400).map(|step| format!("Step {step} {}", "x".repeat(90))).collect();
    let added =
        mcp.ok("task_add", json!({ "title": "T".repeat(4000), "body": body, "steps": steps }));
    assert!(added.to_string().len() < 400, "{added}");
    let (id, long_line) = (&added["id"], "y".repeat(60_000));
    mcp.ok("task_edit", json!({ "id": id, "log": long_line }));
    mcp.ok("task_edit", json!({ "id": id, "log": "Latest" }));

    let shown = mcp.ok("task_show", json!({ "id": id }));
    assert!(shown.to_string().len() < REPLY && body.starts_with(&field(&shown, "body")));
    assert_eq!(shown["more"]["body"], field(&shown, "body").chars().count());
    assert_eq!((column(&shown["log"], "text"), &shown["more"]["log"]), (vec!["Latest"], &json!(1)));

    let mut read = |part: &str| {
        pages(
            &mut mcp,
            "task_show",
            json!({ "id": id, "part": part }),
            part,
            &format!("/more/{part}"),
        )
    };
    let texts =
        |pages: Vec<Value>| pages.iter().flat_map(|page| column(page, "text")).collect::<String>();
    assert!(read("body").iter().filter_map(Value::as_str).collect::<String>() == body);
    assert!(texts(read("steps")) == steps.concat());
    assert!(texts(read("log")) == format!("Latest{long_line}"));

    let past_the_end = mcp.ok("task_show", json!({ "id": id, "offset": u64::MAX }));
    assert_eq!((&past_the_end["body"], past_the_end.get("more")), (&json!(""), None));
    assert!(mcp.fails("task_show", json!({ "id": long_line }), "no task").len() < 1500);
}

#[test]
fn lists_come_in_pages_that_leave_nothing_out() {
    let world = world!();
    let laptop = laptop(&world);
    let mut mcp = laptop.mcp();
    for (kind, rows) in [("task", "tasks"), ("knowledge", "notes")] {
        let (add, list) = (format!("{kind}_add"), format!("{kind}_list"));
        let record = json!({ "title": "窯 kiln ".repeat(300), "body": "Cone ten. ".repeat(300) });
        let ids: Vec<_> = (0..65).map(|_| field(&mcp.ok(&add, record.clone()), "id")).collect();
        let first = mcp.ok(&list, json!({}));
        assert_eq!((column(&first[rows], "id").len(), &first["next"]), (20, &json!(20)));
        for limit in [13, u64::MAX] {
            let pages = pages(&mut mcp, &list, json!({ "limit": limit }), rows, "/next");
            assert_eq!(pages.iter().flat_map(|page| column(page, "id")).collect::<Vec<_>>(), ids);
        }
    }
    let hits =
        pages(&mut mcp, "search", json!({ "query": "cone", "limit": 1000 }), "hits", "/next");
    let found: std::collections::BTreeSet<_> =
        hits.iter().flat_map(|page| column(page, "id")).collect();
    assert_eq!(found.len(), 130);
    let context = mcp.ok("context", json!({ "budget": 1000 }));
    assert!(
        field(&context, "text").chars().count() <= 1000 && context["omitted"] == 65,
        "{context}"
    );
}
