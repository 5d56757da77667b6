//! The real vendor CLIs as judges, against a scripted model.

use agents_harness::{Agent, Model, Site, Turn, Vendor, field, world};
use serde_json::json;

use super::{await_request, decisions, output, visit};

#[test]
#[ignore = "needs bubblewrap and the CLIs in tests/vendor"]
fn the_judge_allows_denies_and_on_nonsense_or_a_spent_cap_asks() {
    let world = world!();
    let ((_relay, laptop, server), repo) = (world.pair(), world.repo("project"));
    let deploy = |name: &str| Turn::Run(format!("touch deployed-{name} @/etc/passwd"));
    let large = json!({ "file_path": "/agents/work/large", "content": "x".repeat(70_000) });
    let model = Model::playing([
        Turn::Run("ls | tail".into()),
        deploy("staging"),
        Turn::Aside(r#"{"decision": "allow", "reason": "it is staging"}"#),
        deploy("production"),
        Turn::Aside(r#"{"decision": "deny", "reason": "it is production"}"#),
        deploy("production"),
        deploy("moon"),
        Turn::Aside("Allow me to think about bananas."),
        deploy("mars"),
        Turn::Use("Read", json!({ "file_path": "/agents/work/src/../.env" })),
        Turn::Use("Write", large),
        Turn::Run("echo \"[$(echo deployed-*)]\" [$(ls /agents/judge large)]".into()),
        Turn::Say("Done."),
    ]);
    repo.write(".env", "the-secret");
    Agent::for_jobs(&server, Vendor::Claude, &model);
    server.configure(
        "[review]\ndeny = ['Read(.env)']\nask = ['Write']\njudge.per_day = 3\n\
         review = [{ match = 'Bash(touch *)', criterion = 'It is not production.' }]",
    );
    let proposal = ["job", "propose", "--node=server", "--provider=claude", "--approve", "--repo"];
    let job = field(&laptop.json(&[&proposal[..], &[repo.path(), "Deploy"]].concat()), "id");

    let why = || field(&laptop.json(&["job", "show", &job])["requests"][0], "why");
    let moon = await_request(&laptop, &job, &[]);
    assert_eq!(why(), "the judge gave no clear answer");
    laptop.ok(&["job", "allow", &job]);
    await_request(&laptop, &job, &[&moon]);
    assert!(why().ends_with("its cap of 3 a day is spent"));
    laptop.ok(&["job", "deny", &job]);

    output(&laptop, &job);
    let decided = decisions(&laptop, &job);
    assert_eq!(decided[..2], ["allowed judge: it is staging", "denied judge: it is production"]);
    assert_eq!(decided[3..5], ["denied machine: laptop", "denied rule: Read(.env)"]);
    assert!(decided[5].starts_with("denied policy: it is too large"), "{decided:?}");
    let heard = model.heard();
    assert!(heard.contains("[deployed-moon deployed-staging] []"), "{heard}");
    assert_eq!(heard.matches(r#"{\"criteria\":[\"It is not production.\"]"#).count(), 3);
    assert!(heard.contains(r#""model":"claude-haiku"#));
    assert!(!heard.contains("the-secret") && !heard.contains("root:x:0"));
}

#[test]
#[ignore = "needs bubblewrap, curl and the CLIs in tests/vendor"]
fn a_judge_that_is_missing_failing_or_slow_leaves_it_to_a_person() {
    let world = world!();
    let (laptop, site) = (world.machine("laptop"), Site::saying("the page"));
    laptop.enable(None);
    let config = laptop.home.join("config.toml");
    let review = std::fs::read_to_string(&config).unwrap()
        + "\n[review]\nreview = [{ match = 'Network', criterion = 'It is harmless.' }]\n";
    let why = || {
        let job = laptop.propose(&laptop, None, &["--approve"], &visit(&site));
        await_request(&laptop, &job, &[]);
        field(&laptop.json(&["job", "show", &job])["requests"][0], "why")
    };
    let model = Model::playing([Turn::Fail(400, "no such model")]);
    for (setting, cause) in [("", "no such model"), ("judge.time_limit = '1ms'", "in time")] {
        std::fs::write(&config, review.clone() + setting).unwrap();
        Agent::for_jobs(&laptop, Vendor::Claude, &model);
        let why = why();
        assert!(why.contains(cause), "{why}");
    }
    std::fs::write(&config, review + "[providers.claude]\ncommand = '/nonexistent'").unwrap();
    assert!(why().contains("not installed"));
    assert_eq!(site.heard(), "");
}

#[test]
#[ignore = "needs bubblewrap, curl and the CLIs in tests/vendor"]
fn grok_judges_with_no_tools() {
    let world = world!();
    let (laptop, site) = (world.machine("laptop"), Site::saying("the page"));
    laptop.enable(None);
    // One of the two goes to its request for a title.
    let model = Model::playing(vec![Turn::Aside(r#"{"decision": "allow", "reason": "fine"}"#); 2]);
    Agent::for_jobs(&laptop, Vendor::Grok, &model);
    laptop.configure(
        "[review]\nask_for = '1s'\njudge.provider = 'grok'\n\
         review = [{ match = 'Network', criterion = 'It is harmless.' }]",
    );
    let job = laptop.propose(&laptop, None, &["--approve"], &visit(&site));
    assert!(output(&laptop, &job).contains("the page"));
    assert_eq!(decisions(&laptop, &job), ["allowed judge: fine"]);
    assert!(model.prompts().is_empty() && model.heard().contains("You review one action"));
}
