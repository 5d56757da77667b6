//! Who gets into the console, and what its page may ask. `ui/web/tests` has the page itself.

use std::{
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    os::unix::process::CommandExt,
    process::Command,
};

use agents_harness::{Machine, eventually, field, files_with, world};
use serde_json::{Value, json};

/// A browser that has followed a link.
struct Visitor {
    host: String,
    root: String,
    cookie: String,
}

struct Answer {
    status: u16,
    head: String,
    body: String,
}

/// HTTP/1.0, so that a stream comes whole and unchunked. The first header of a name counts.
fn request(host: &str, line: &str, headers: &[(&str, &str)], body: &str) -> Answer {
    let mut message = format!("{line} HTTP/1.0\r\ncontent-length: {}\r\n", body.len());
    let mut headers = [headers, &[("host", host)]].concat();
    headers.sort_by_key(|(name, _)| *name);
    headers.dedup_by_key(|(name, _)| *name);
    headers.retain(|(_, value)| !value.is_empty());
    message.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
    write!(stream, "{message}\r\n{body}").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    Answer { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
}

fn link(machine: &Machine) -> String {
    field(&machine.json(&["console", "--no-open"]), "url")
}

fn follow(url: &str, headers: &[(&str, &str)]) -> Answer {
    let (host, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    request(host, &format!("GET /{path}"), headers, "")
}

impl Answer {
    fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(&format!("{name}: "))).unwrap()
    }
}

impl Visitor {
    fn by(url: &str) -> Self {
        let answer = follow(url, &[]);
        Self {
            host: url.split('/').nth(2).unwrap().into(),
            root: answer.header("location").into(),
            cookie: answer.header("set-cookie").split(';').next().unwrap().into(),
        }
    }

    /// An empty value takes a header away.
    fn post(&self, path: &str, body: &Value, instead: &[(&str, &str)]) -> Answer {
        let origin = format!("http://{}", self.host);
        let usual = [
            ("cookie", self.cookie.as_str()),
            ("origin", &origin),
            ("sec-fetch-site", "same-origin"),
            ("content-type", "application/json"),
        ];
        let line = format!("POST {}{path}", self.root);
        request(&self.host, &line, &[instead, &usual].concat(), &body.to_string())
    }

    fn call(&self, op: &str, args: Value) -> Value {
        serde_json::from_str(&self.post(&format!("api/{op}"), &args, &[]).body).unwrap()
    }

    fn errand(&self, errand: Value) -> Vec<Value> {
        let updates = self.post("errand", &json!({ "errand": errand }), &[]).body;
        updates.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[test]
fn a_link_works_once_and_its_cookie_stays_under_a_secret_path() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let url = link(&laptop);
    assert_eq!(follow(&url, &[("sec-fetch-site", "cross-site")]).status, 403);
    let entered = follow(&url, &[]);
    let (cookie, root) = (entered.header("set-cookie"), entered.header("location"));
    assert!(root.len() > 32 && url.starts_with("http://127.0.0.1:"));
    for attribute in ["HttpOnly", "SameSite=Strict", &format!("Path={root};")] {
        assert!(cookie.contains(attribute), "{cookie}");
    }
    let again = follow(&url, &[]);
    assert!(again.status == 401 && !again.head.contains("set-cookie"));
    let token = cookie.split([';', '=']).nth(1).unwrap();
    assert!(files_with(&laptop.home, token).is_empty());
}

#[test]
fn no_token_a_foreign_host_or_origin_and_another_site_get_nothing() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let visitor = Visitor::by(&link(&laptop));
    let port = visitor.host.split(':').nth(1).unwrap();
    let (rebound, forged) = (format!("example.org:{port}"), format!("agents-console={:064}", 0));
    let proposal = json!({ "errand": {
        "kind": "propose", "node": "laptop", "text": "true", "mode": "auto", "sandbox": "fenced",
    }});
    for (header, status) in [
        (("cookie", ""), 401),
        (("cookie", &forged), 401),
        (("host", &rebound), 403),
        (("origin", "http://example.org"), 403),
        (("origin", "http://127.0.0.1:1"), 403),
        (("origin", "null"), 403),
        (("origin", ""), 403),
        (("sec-fetch-site", "cross-site"), 403),
        (("sec-fetch-site", "same-site"), 403),
        (("content-type", "text/plain"), 415),
    ] {
        for (path, body) in [("api/task.add", &json!({ "title": "Let in" })), ("errand", &proposal)]
        {
            assert_eq!(visitor.post(path, body, &[header]).status, status, "{path} {header:?}");
        }
    }
    assert!(laptop.titles().is_empty() && laptop.json(&["job", "list"]) == json!([]));

    let get = |path: &str, cookie| {
        request(&visitor.host, &format!("GET {path}"), &[("cookie", cookie)], "")
    };
    assert_eq!(get(&visitor.root, "").status, 401);
    assert_eq!(get("/", &visitor.cookie).status, 404);
    assert_eq!(get(&format!("{}../package.json", visitor.root), &visitor.cookie).status, 404);
    let page = get(&visitor.root, &visitor.cookie);
    assert!(page.body.contains("<script") && page.header("content-type").starts_with("text/html"));
    let policy = page.header("content-security-policy");
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));

    assert_eq!(visitor.call("task.add", json!({ "title": "Let in" }))["Ok"]["title"], "Let in");
    assert_eq!(visitor.errand(proposal["errand"].clone()).last().unwrap()["type"], "done");
}

#[test]
#[ignore = "needs root and curl"]
fn another_user_cannot_use_a_link_that_they_have_seen() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let url = link(&laptop);
    let fetch =
        |user| Command::new("curl").env_clear().uid(user).args(["-si", &url]).output().unwrap();
    assert!(fetch(65534).stdout.is_empty());
    assert!(fetch(0).stdout.starts_with(b"HTTP/1.1 303"));
}

#[test]
fn a_session_outlasts_a_kill_but_not_a_close() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let visitor = Visitor::by(&link(&laptop));
    laptop.kill();
    laptop.ok(&["node", "start"]);
    assert_eq!(visitor.call("console.greet", json!({}))["Ok"]["stage"], "ready");

    laptop.ok(&["console", "--close"]);
    laptop.stop();
    laptop.ok(&["node", "start"]);
    assert!(!laptop.home.join("console").exists() && TcpStream::connect(&visitor.host).is_err());
    laptop.ok(&["console", "--no-open", "--port", visitor.host.split(':').nth(1).unwrap()]);
    assert_eq!(visitor.post("api/console.greet", &json!({}), &[]).status, 404);
}

#[test]
fn another_port_or_a_stranger_on_ours_ends_every_session_for_good() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let visitor = Visitor::by(&link(&laptop));
    let other = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    laptop.ok(&["console", "--no-open", "--port", &other.port().to_string()]);
    laptop.stop();
    laptop.ok(&["node", "start"]);
    assert!(TcpStream::connect(&visitor.host).is_err() && TcpStream::connect(other).is_ok());

    laptop.stop();
    let _stranger = TcpListener::bind(other).unwrap();
    laptop.ok(&["node", "start"]);
    assert!(!laptop.home.join("console").exists());
}

#[test]
fn the_page_can_use_only_its_own_operations_and_signs_nothing() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let visitor = Visitor::by(&link(&laptop));
    for op in
        ["console.open", "job.approve", "job.save", "roster.submit", "sync.export", "node.stop"]
    {
        assert_eq!(
            visitor.call(op, json!({}))["Err"]["message"],
            format!("`{op}` cannot be used from here")
        );
    }

    // Neither a prompt nor a name can become an option.
    let updates = visitor.errand(json!({
        "kind": "propose", "node": "laptop", "provider": "claude", "model": "--no-sandbox",
        "text": "--approve", "mode": "plan", "sandbox": "fenced",
    }));
    let job = &updates.iter().find(|update| update["type"] == "value").unwrap()["value"];
    assert_eq!((&job["status"], &job["sandbox"]), (&"proposed".into(), &"fenced".into()));
    let id = field(job, "id");
    let typed = format!("agents job approve {id}");
    assert_eq!(
        visitor.errand(json!({ "kind": "approve", "job": id })),
        [json!({ "type": "command", "text": typed })]
    );
    assert_eq!(visitor.call("job.waiting", json!({}))["Ok"][0]["job"]["id"], id);
}

#[test]
fn a_window_is_any_part_of_its_list_by_priority_and_then_newest_first() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    let visitor = Visitor::by(&link(&laptop));
    for (title, priority) in
        [("d", "normal"), ("b", "high"), ("e", "low"), ("c", "normal"), ("a", "high")]
    {
        visitor.call("task.add", json!({ "title": title, "priority": priority }));
    }
    for (offset, limit, titles) in
        [(0, 9, "abcde"), (1, 3, "bcd"), (4, u64::MAX, "e"), (u64::MAX, 1, "")]
    {
        let window =
            visitor.call("task.window", json!({ "filter": {}, "offset": offset, "limit": limit }));
        let rows = window["Ok"]["rows"].as_array().unwrap();
        assert_eq!(rows.iter().map(|task| field(task, "title")).collect::<String>(), titles);
        assert_eq!(window["Ok"]["total"], 5);
    }
}

#[test]
fn a_word_is_found_while_it_is_being_typed() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    ["Run the migration", "Run the mill", "Sell the car"]
        .iter()
        .for_each(|it| _ = laptop.add_task(it));
    let visitor = Visitor::by(&link(&laptop));
    let found = |query: &str| visitor.call("search", json!({ "query": query }))["Ok"].clone();
    for typed in 3..="migration".len() {
        let hits = found(&format!("run {}", &"migration"[..typed]));
        assert_eq!((&hits[0]["title"], &hits[1]), (&"Run the migration".into(), &Value::Null));
    }
    assert_eq!(found("mi").as_array().unwrap().len(), 2);
    assert_eq!((found("mi "), laptop.json(&["search", "mi"])), (json!([]), json!([])));
}

#[test]
fn the_page_marks_a_persons_messages_as_read_and_never_an_agents() {
    let world = world!();
    let laptop = world.machine("laptop");
    laptop.enable(None);
    laptop.ok(&["team", "join", "kiln", "ada"]);
    laptop.ok(&["team", "join", "kiln", "bo", "--agent=claude"]);
    let send =
        |from, to| field(&laptop.json(&["msg", "send", "--from", from, "--to", to, "Hello"]), "id");
    let (first, _, for_agent) = (send("bo", "ada"), send("bo", "ada"), send("ada", "bo"));
    let visitor = Visitor::by(&link(&laptop));
    let mark = |member, ids: Value| {
        let reply = visitor
            .call("message.mark_read", json!({ "team": "kiln", "member": member, "ids": ids }));
        (reply["Err"].is_null(), visitor.call("console.pulse", json!({}))["Ok"]["unread"].clone())
    };
    assert_eq!(mark("bo", json!([for_agent])), (false, 2.into()));
    assert_eq!(mark("ada", json!([first, for_agent])), (true, 1.into()));
    assert_eq!(mark("ada", Value::Null), (true, 0.into()));
    assert_ne!(laptop.json(&["msg", "show", &for_agent])["status"], "read");
}

#[test]
fn the_demo_stays_open_in_the_console_until_it_is_interrupted() {
    let world = world!();
    let (mut machine, scratch) = (world.machine("newcomer"), world.path("scratch"));
    std::fs::create_dir(&scratch).unwrap();
    machine.env.insert("TMPDIR".into(), scratch.display().to_string());
    let mut demo = machine.spawn(&["demo", "--console", "--no-open", "--json"]);
    let visitor = Visitor::by(&field(&serde_json::from_str(&demo.line()).unwrap(), "url"));
    eventually("a proposal and a conflict wait", || {
        (visitor.call("console.pulse", json!({}))["Ok"]["waiting"] == 2).then_some(())
    });
    demo.interrupt();
    assert!(demo.succeeds());
    assert_eq!(std::fs::read_dir(&scratch).unwrap().count(), 0);
}
