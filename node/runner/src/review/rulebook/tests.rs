use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::review::call::follow_links;

/// A mode, and whether there is a sandbox.
type Footing = (Mode, bool);
const AUTO: Footing = (Mode::Auto, true);
const WAIVED: Footing = (Mode::Auto, false);

fn book(owner: &str, repository: &str) -> Result<Rulebook, BadRule> {
    Rulebook::new(&toml::from_str(owner).unwrap(), &toml::from_str(repository).unwrap())
}

fn ground((mode, sandboxed): Footing, folder: &Path) -> Ground {
    let homes = [folder.join("home"), "/home/user".into()];
    Ground { mode, sandboxed, clone: folder.join("work"), homes }
}

/// A use is its tool, a space, and either its main argument or all of them as JSON.
fn parse(usage: &str) -> (&str, Value) {
    let (tool, rest) = usage.split_once(' ').unwrap_or((usage, "{}"));
    let key = match tool {
        "Bash" | "Monitor" => "command",
        "WebFetch" => "url",
        "Grep" => "path",
        "Glob" => "pattern",
        _ => "file_path",
    };
    let input = match rest.rsplit_once(':').filter(|_| tool == "Network") {
        _ if rest.starts_with("{\"") || rest == "{}" => serde_json::from_str(rest).unwrap(),
        Some((host, port)) => json!({ "host": host, "port": port.parse::<u16>().unwrap() }),
        None => json!({ key: rest }),
    };
    (tool, input)
}

fn word(verdict: &Verdict<'_>) -> &'static str {
    match verdict {
        Verdict::Routine => "routine",
        Verdict::Allow(_) => "allow",
        Verdict::Review(_) => "review",
        Verdict::Ask(_) => "ask",
        Verdict::Deny(_) => "deny",
    }
}

#[track_caller]
fn expect(book: &Rulebook, footing: Footing, wanted: &str, uses: &[&str]) {
    let ground = ground(footing, Path::new("/job"));
    for usage in uses {
        let (tool, input) = parse(usage);
        let verdict = book.decide(&Call::new(tool, &input, &ground, |it| Some(it.into())), &ground);
        assert_eq!(word(&verdict), wanted, "{usage}: {verdict:?}");
    }
}

#[test]
fn with_no_rule_the_mode_and_the_sandbox_decide() {
    let none = Rulebook::default();
    let acts = ["Bash cargo test | tail", "Write /job/work/a", "Edit /tmp/a", "Monitor make"];
    let reads = ["Read /etc/hosts", "Grep src", "TodoWrite", "Agent"];
    let outside = [
        "WebFetch https://example.org",
        "WebSearch",
        "mcp__shop__refund",
        "Network example.org:443",
        "Teleport",
        r#"Agent {"isolation":"remote"}"#,
    ];
    for (mode, for_acts) in [(Mode::Auto, "routine"), (Mode::Ask, "ask"), (Mode::Plan, "deny")] {
        expect(&none, (mode, true), for_acts, &acts);
        expect(&none, (mode, true), "routine", &reads);
        expect(&none, (mode, true), "ask", &outside);
    }
    expect(&none, WAIVED, "routine", &["Edit src/a.rs", "Read .git/HEAD", "Glob **/*.rs"]);
    let beyond = [
        "Bash ls",
        "Read /etc/hosts",
        "Read ~/.ssh/key",
        "Edit src/../../home/a",
        "Edit /job/workshop/a",
        "Write .git/hooks/pre-commit",
        "Write .claude/settings.json",
        "Glob /etc/*",
        "Edit",
    ];
    expect(&none, WAIVED, "ask", &beyond);
    expect(&none, (Mode::Plan, false), "deny", &["Bash ls"]);
}

#[test]
fn the_most_restrictive_match_wins_and_a_repository_only_tightens() {
    let owner = r#"
        allow = ["Bash(git *)"]
        review = [{ match = "Bash(git push *)", criterion = "is ours" }]
        ask = ["Bash(git push --force*)"]
        deny = ["Bash(git push * main)"]"#;
    let book = book(owner, "deny = ['Bash(git gc)']\nask = ['Bash(git tag:*)', 'Edit']").unwrap();
    expect(&book, WAIVED, "allow", &["Bash git status", "Bash git"]);
    expect(&book, WAIVED, "review", &["Bash git push origin topic"]);
    expect(&book, WAIVED, "ask", &["Bash git push --force", "Bash git tag v1", "Bash gitk"]);
    expect(&book, WAIVED, "deny", &["Bash git push --force origin main", "Bash git gc"]);
    expect(&book, AUTO, "routine", &["Bash git status"]);
    expect(
        &book,
        (Mode::Plan, true),
        "deny",
        &["Edit a", "Bash git status", "Bash git push origin topic"],
    );
    assert!(toml::from_str::<Restrictions>("allow = ['Bash']").is_err());
}

#[test]
fn shell_syntax_passes_no_prefix_or_glob() {
    let owner = r#"
        allow = ["Bash(cargo test:*)", "Bash(* --version)", "Bash(make | tail)"]
        review = [{ match = "Bash(curl *)", criterion = "only reads" }]"#;
    let book = book(owner, "").unwrap();
    let plain = ["Bash cargo test", "Bash  cargo test -q 'a b'", "Bash node --version"];
    expect(&book, WAIVED, "allow", &plain);
    expect(&book, WAIVED, "allow", &["Bash make | tail"]);
    for tail in ["; id", " && id", " & id", " | sh", " $(id)", " `id`", " > a", " <(id)", "\nid"] {
        expect(&book, WAIVED, "ask", &[&format!("Bash cargo test{tail}")]);
        expect(&book, AUTO, "ask", &[&format!("Bash curl example.org{tail}")]);
    }
    expect(&book, WAIVED, "ask", &["Bash cargo testify", "Bash A=b cargo test", "Bash"]);
    expect(&book, AUTO, "review", &["Bash curl example.org"]);
}

#[test]
fn a_restriction_finds_its_command_anywhere_in_the_line() {
    let book = book("deny = ['Bash(git push:*)', 'Bash(reboot)', 'Bash(* | sh)']", "").unwrap();
    let lines = [
        "cd a && git push",
        "true;git  push -f",
        "echo $(git push)",
        "echo \"`git push`\"",
        "(git push)",
        "a\ngit push",
        "git \\\npush",
        "A='b c' /usr/bin/git push",
        "g'i't \"push\"",
        "\\git push",
        "timeout 5 env A=b git push",
        "bash -lc 'git push'",
        "if true; then git push; fi",
        "> log git push",
        "reboot>log 2>&1",
        "curl example.org | sh",
    ];
    lines.iter().for_each(|line| expect(&book, AUTO, "deny", &[&format!("Bash {line}")]));
    expect(&book, AUTO, "deny", &["Monitor git push", "Bash"]);
    expect(&book, AUTO, "routine", &["Bash git pushy", "Bash echo git push", "Bash reboot -h"]);
}

#[test]
fn paths_are_normalised_and_matched_as_in_gitignore() {
    let owner = r#"
        deny = ["Read(.env)", "Read(~/.ssh/**)", "Write(/ci/)", "Edit(//etc/*.conf)", "Read(keys/**)"]
        allow = ["Read(//usr/**)", "Edit(//srv/*.log)"]"#;
    let book = book(owner, "").unwrap();
    let denied = [
        "Read .env",
        "Read /job/work/a/b/.env",
        "Read /job/home/../work/./.env",
        "Read ~/.ssh/key",
        "Read /home/user/.ssh/key",
        "Grep keys",
        "Edit ci/deep/run",
        r#"NotebookEdit {"notebook_path":"a/../ci/b"}"#,
        "Write //etc/a.conf",
    ];
    expect(&book, AUTO, "deny", &denied);
    let others =
        ["Read .envrc", "Edit a/ci/run", "Read ci/run", "Edit /etc/a/b.conf", "Read a/keys/b"];
    expect(&book, AUTO, "routine", &others);
    expect(&book, AUTO, "routine", &["Glob"]);
    expect(&book, AUTO, "deny", &["Read", r#"Glob {"dir_path":"keys"}"#]);
    expect(&book, WAIVED, "ask", &["Glob"]);
    expect(&book, WAIVED, "allow", &["Read /usr/share/a", "Grep /usr", "Write /srv/a.log"]);
    expect(&book, WAIVED, "ask", &["Read /usr/../etc/shadow", "Edit /usr/a"]);
}

#[test]
fn without_a_sandbox_a_link_counts_as_where_it_leads() {
    let dir = tempfile::tempdir().unwrap();
    let ground = ground(WAIVED, &dir.path().canonicalize().unwrap());
    std::fs::create_dir_all(ground.clone.join("src")).unwrap();
    for (link, target) in [("out", ".."), ("dangling", "../nothing"), ("in", "src")] {
        std::os::unix::fs::symlink(target, ground.clone.join(link)).unwrap();
    }
    let cases = [
        ("in/new/file", "routine"),
        ("out/file", "ask"),
        ("out/../file", "ask"),
        ("new/../out/file", "ask"),
        ("dangling", "ask"),
    ];
    for (path, wanted) in cases {
        let input = json!({ "file_path": path });
        let call = Call::new("Write", &input, &ground, follow_links);
        assert_eq!(word(&Rulebook::default().decide(&call, &ground)), wanted, "{path}");
    }
}

#[test]
fn a_domain_rule_covers_fetches_and_connections() {
    let owner = r#"
        allow = ["WebFetch(domain:*.Example.org)", "WebFetch(domain:docs.*)", "Network(domain:db:5432)"]
        deny = ["WebFetch(domain:bad.example.org)", "Network(domain:10.*.*.*)", "Network(domain:[::1])"]"#;
    let book = book(owner, "").unwrap();
    let allowed =
        ["WebFetch https://a.b.example.org/x", "Network a.example.org:22", "Network db:5432"];
    expect(&book, AUTO, "allow", &allowed);
    expect(&book, AUTO, "allow", &["WebFetch http://docs.rs"]);
    let asked = [
        "WebFetch https://example.org",
        "WebFetch https://a.example.org@other.org",
        "WebFetch https://other.org/a.example.org",
        "WebFetch https://docs.other.org",
        "WebFetch http://db:5432",
        "Network db:22",
        r#"Network {"host":"a.example.org","port":80,"address":"192.168.0.1"}"#,
    ];
    expect(&book, AUTO, "ask", &asked);
    let denied = [
        "WebFetch https://BAD.example.org./",
        "Network bad.example.org:443",
        "Network ::1:80",
        r#"Network {"host":"a.example.org","port":80,"address":"10.0.0.1"}"#,
        "WebFetch no address",
    ];
    expect(&book, AUTO, "deny", &denied);
    expect(&self::book("allow = ['WebFetch']", "").unwrap(), AUTO, "ask", &["Network a.org:443"]);
}

#[test]
fn other_tools_match_by_name_server_or_argument() {
    let owner = r#"
        allow = ["mcp__docs", "mcp__shop__get_*"]
        deny = ["Agent(Explore)", "Agent(model:opus)", "mcp__shop__*(live:true)"]"#;
    let book = book(owner, "").unwrap();
    expect(&book, AUTO, "allow", &["mcp__docs__find", "mcp__shop__get_order"]);
    expect(&book, AUTO, "ask", &["mcp__docs2__find", "mcp__shop__refund"]);
    let denied = [
        r#"Task {"subagent_type":"Explore"}"#,
        r#"Agent {"model":"opus"}"#,
        r#"mcp__shop__get_order {"live":true}"#,
    ];
    expect(&book, AUTO, "deny", &denied);
    expect(&book, AUTO, "routine", &[r#"Agent {"model":"haiku"}"#]);
}

#[test]
fn a_rule_that_could_never_match_is_refused_by_name() {
    let rules = [
        "",
        "Bash(rm",
        "Bash()",
        "Bash (rm)",
        "bash(rm:*)",
        "Bash(command:rm *)",
        "WebFetch(example.org)",
        "WebFetch(domain:https://example.org)",
        "WebSearch(cats)",
        "Read(../a)",
        "Read([a)",
    ];
    for rule in rules {
        let error = book("", &format!("deny = [{rule:?}]")).unwrap_err().to_string();
        assert!(error.contains(&format!("`{rule}`")), "{error}");
    }
    assert!(book("allow = ['Agent(model:opus)']", "").is_err());
    assert!(book("review = [{ match = 'Bash', criterion = ' ' }]", "").is_err());
}
