//! What reaches outside a sandbox waits for the owner's signature, a rule or the judge.

mod approve;
mod judge;
mod notices;
mod signatures;

use agents_harness::{Machine, Repo, Site, eventually, field, world};
use serde_json::Value;

/// Shell that asks the fence for `site`, and prints its front page or the refusal.
fn visit(site: &Site) -> String {
    format!("curl -s --noproxy '' {}/; echo", site.url())
}

fn set_policy(repo: &Repo, text: &str) {
    std::fs::create_dir_all(format!("{}/.agents", repo.path())).unwrap();
    repo.write(".agents/policy.toml", text);
}

/// Waits until `machine` shows exactly `count` open requests of the job, none of them among `past`.
#[track_caller]
fn await_requests(machine: &Machine, job: &str, count: usize, past: &[&str]) -> Vec<String> {
    eventually(&format!("job {job} has {count} new requests"), || {
        let job: Value =
            serde_json::from_slice(&machine.run(&["--json", "job", "show", job]).stdout).ok()?;
        assert!(job["ended_at"].is_null(), "{job}");
        let ids: Vec<_> = job["requests"].as_array()?.iter().map(|it| field(it, "id")).collect();
        (ids.len() == count && !ids.iter().any(|id| past.contains(&id.as_str()))).then_some(ids)
    })
}

#[track_caller]
fn await_request(machine: &Machine, job: &str, past: &[&str]) -> String {
    await_requests(machine, job, 1, past).remove(0)
}

/// `outcome by: detail` for each of the job's decisions.
fn decisions(machine: &Machine, job: &str) -> Vec<String> {
    let line = |it: &Value| {
        let by = it["by"].as_str().unwrap_or("-");
        format!("{} {by}: {}", field(it, "outcome"), field(it, "detail"))
    };
    machine.json(&["review", job]).as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn output(machine: &Machine, job: &str) -> String {
    machine.await_job(job, "done");
    machine.ok(&["job", "logs", job])
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn a_request_is_allowed_once_denied_allowed_for_the_job_and_withdrawn() {
    let world = world!();
    let ((_relay, laptop, server), site) = (world.pair(), Site::saying("the page"));
    let (gate, go) = (Site::saying("open"), visit(&site));
    let script = format!("{go}; {go}; {go}; {go}; {go}; {}; {go}", visit(&gate));
    let job = laptop.propose(&server, None, &["--approve"], &script);

    let first = await_request(&laptop, &job, &[]);
    let command = format!("agents job allow {} {}", &job[..8], &first[..8]);
    assert!(laptop.ok(&["job", "show", &job]).contains(&command));
    assert!(laptop.ok(&["job", "list"]).contains("running, asks"));
    eventually("the log says it", || {
        laptop.ok(&["job", "logs", &job]).contains(&command).then_some(())
    });
    server.fails(&["job", "allow", &job], "no approver key");
    assert_eq!(site.heard(), "");
    let screen = String::from_utf8(laptop.run(&["job", "allow", &job]).stderr).unwrap();
    assert!(screen.contains(&format!("port (JSON)\n  | {}\n", site.port)), "{screen}");

    let second = await_request(&laptop, &job, &[&first]);
    laptop.fails(&["job", "allow", &job, &first], "no open request");
    laptop.fails(&["job", "deny", &job, &first], "no longer waits");
    server.ok(&["job", "deny", &job, "--reason", "use the \"mirror\""]);

    let third = await_request(&laptop, &job, &[&second]);
    laptop.ok(&["job", "allow", &job, &third[..6], "--for-job"]);
    let at_gate = await_request(&laptop, &job, &[&third]);
    laptop.ok(&["job", "deny", &job, &third]);
    laptop.ok(&["job", "allow", &job]);
    await_request(&laptop, &job, &[&at_gate]);
    laptop.ok(&["job", "deny", &job]);

    let printed = output(&laptop, &job);
    assert_eq!((printed.matches("the page").count(), site.heard().matches("GET").count()), (4, 4));
    assert!(printed.contains(r#"with the reason "use the \"mirror\"""#), "{printed}");
    let decided = decisions(&laptop, &job);
    assert!(decided[0].starts_with("allowed approver") && decided[0].ends_with("on laptop, once"));
    assert_eq!(decided[1], "denied machine: server: use the \"mirror\"");
    assert!(decided[2].ends_with("for the job") && decided.len() == 5, "{decided:?}");
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn rules_settle_what_they_cover_and_the_rest_is_bounded_and_runs_out() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    let [allowed, listed, tightened] =
        ["allowed page", "listed page", "other page"].map(Site::saying);
    let rule = |site: &Site| format!("WebFetch(domain:127.0.0.1:{})", site.port);
    laptop.configure(&format!(
        "[jobs]\ndomains = ['127.0.0.1:{}']\n[review]\nask_for = '3s'\nallow = {:?}\ndeny = {:?}",
        listed.port,
        [rule(&allowed), rule(&tightened)],
        [rule(&listed)],
    ));
    set_policy(&repo, &format!("[review]\ndeny = {:?}", [rule(&tightened)]));
    let unknown = [(); 10].map(|()| Site::saying("unknown page"));
    let flood: String =
        unknown.iter().chain(&unknown).map(|it| format!("({}) &", visit(it))).collect();
    let visits = [&allowed, &allowed, &listed, &tightened].map(visit).join("; ");
    let job =
        laptop.propose(&laptop, Some(&repo), &["--approve"], &format!("{visits}; {flood} wait"));

    let printed = output(&laptop, &job);
    assert_eq!((printed.matches("allowed page").count(), printed.matches(" page").count()), (2, 2));
    let decided = decisions(&laptop, &job);
    let by_rule = [("allowed", &allowed), ("denied", &listed), ("denied", &tightened)];
    assert_eq!(
        decided[..3],
        by_rule.map(|(outcome, site)| format!("{outcome} rule: {}", rule(site)))
    );
    let count = |start: &str| decided.iter().filter(|line| line.starts_with(start)).count();
    assert_eq!(
        (count("denied timeout"), count("denied policy: 8 requests")),
        (8, 2),
        "{decided:?}"
    );
    laptop.fails(&["job", "allow", &job], "no open request");
}

#[test]
fn a_rule_that_cannot_be_parsed_refuses_the_job_by_name() {
    let world = world!();
    let (laptop, repo) = (world.machine("laptop"), world.repo("project"));
    laptop.enable(None);
    let refusal = |repo| {
        let job = laptop.propose(&laptop, repo, &["--approve", "--no-sandbox"], "true");
        field(&laptop.await_job(&job, "refused"), "reason")
    };
    set_policy(&repo, "[review]\nask = ['Read([a)']");
    assert!(refusal(Some(&repo)).contains("`Read([a)`"));
    laptop.configure("[review]\ndeny = ['Bash(rm']");
    assert!(refusal(None).contains("`Bash(rm`"));
    assert!(String::from_utf8_lossy(&laptop.run(&["doctor"]).stdout).contains("`Bash(rm`"));
}
