use std::os::unix::fs::PermissionsExt;

use agents_api::{
    Failure, Hint, Result,
    log::Verify,
    node::{Check, Inspect, Status, TestSandbox},
    roster::Read,
    sync::Now,
};
use agents_daemon::{
    config::Config,
    stored::{Membership, Stored},
};
use agents_shared::LockedKey;

use crate::{shell::Shell, show};

/// Check everything that should hold, and say how to fix what does not
#[derive(clap::Args)]
pub(crate) struct Args {}

#[derive(Default)]
struct Checks(Vec<Check>);

impl Checks {
    fn require(&mut self, check: &'static str, outcome: Result<String>) {
        let (ok, (detail, fix)) = (
            outcome.is_ok(),
            outcome.map_or_else(|failure| (failure.message, failure.hint), |detail| (detail, None)),
        );
        self.0.push(Check { check: check.into(), ok, optional: false, detail, fix });
    }

    fn prefer(&mut self, check: &'static str, outcome: Result<String>) {
        self.require(check, outcome);
        self.0.last_mut().into_iter().for_each(|check| check.optional = true);
    }
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let mut checks = Checks::default();
        checks.require("home", home(shell));
        checks.require(
            "config",
            Config::load(&shell.home).and_then(|config| {
                config
                    .review
                    .check()
                    .hint("correct it in config.toml; no job starts until then")?;
                Ok(shell.home.config_file().display().to_string())
            }),
        );
        let daemon = shell.call(&Inspect {}).hint("run `agents node run` to see why");
        let is_running = daemon.is_ok();
        checks.require("daemon", daemon.map(|status| format!("process {}", status.pid)));
        if is_running {
            checks.require("sync", sync(shell));
            checks.require("log", log(shell));
            checks.require("approver", approver(shell));
            checks.prefer("published", published(shell));
            of_status(&mut checks, &shell.call(&Inspect {})?);
            // A machine that runs no jobs needs no sandbox. If the config is at fault, that is listed.
            let sandbox = shell.call_long("Testing the sandbox", &TestSandbox {});
            let sandbox = sandbox.into_iter().flatten().filter(|found| found.check != "git");
            checks.0.extend(sandbox.map(|found| Check { optional: true, ..found }));
        }
        let git = which::which("git").map(|path| path.display().to_string());
        checks.prefer(
            "git",
            git.explain("git is missing", "install it, to send or run jobs that have a repository"),
        );
        report(shell, &checks.0)
    }
}

/// Prints checks, and fails if one that is not optional did.
pub(super) fn report(shell: &Shell, checks: &[Check]) -> Result<()> {
    let rows = checks.iter().flat_map(|Check { check, ok, optional, detail, fix }| {
        let state = if *ok {
            "ok"
        } else if *optional {
            "note"
        } else {
            "FAILED"
        };
        let fix = fix.iter().map(|fix| [String::new(), String::new(), format!("fix: {fix}")]);
        [[check.clone(), state.into(), detail.split_whitespace().collect::<Vec<_>>().join(" ")]]
            .into_iter()
            .chain(fix)
    });
    shell.print(&checks, || show::table(["CHECK", "STATE", "DETAIL"], rows, ""))?;
    match checks.iter().filter(|check| !check.ok && !check.optional).count() {
        0 => Ok(()),
        failed => Err(Failure::new(
            show::count(failed, "check failed", "checks failed"),
            "each is listed with its fix",
        )),
    }
}

fn home(shell: &Shell) -> Result<String> {
    let (name, dir) = (Membership::of(&shell.home)?.name, shell.home.data.display());
    match fs_err::metadata(&shell.home.data)?.permissions().mode() & 0o077 {
        0 => Ok(format!("{name}, in {dir}")),
        _ => Err(Failure::new(
            format!("other users can enter {dir}"),
            format!("run `chmod 700 {dir}`"),
        )),
    }
}

fn sync(shell: &mut Shell) -> Result<String> {
    let synced = shell.call_long("Syncing", &Now::default())?;
    match (&synced.problems[..], &synced.with[..]) {
        ([], []) => Ok("there is nobody to sync with".into()),
        ([], with) => Ok(format!("level with {}", with.join(", "))),
        (problems, _) => Err(Failure::new(
            problems.join("; "),
            "start the relay, or replace it with `agents node relay add`, or remove it",
        )),
    }
}

fn log(shell: &mut Shell) -> Result<String> {
    let verdict = shell.call_long("Checking the log", &Verify {})?;
    if !verdict.problems.is_empty() {
        return Err(Failure::new(
            verdict.problems.join("; "),
            "run `agents sync` while a relay or a machine that has them is online",
        ));
    }
    Ok([
        vec![format!("{} entries and {} blobs check out", verdict.entries, verdict.blobs)],
        verdict.repaired,
    ]
    .concat()
    .join("; "))
}

fn published(shell: &mut Shell) -> Result<String> {
    let status = shell.call(&agents_api::config::Inspect {})?;
    let fine = status.applied.map_or("nothing yet".into(), |id| format!("snapshot {}", id.short()));
    status.problem.map_or(Ok(fine), Err)
}

fn approver(shell: &mut Shell) -> Result<String> {
    let approvers = shell.call(&Read {})?.approvers;
    let own = LockedKey::load(&shell.home)?
        .filter(|own| approvers.iter().any(|approver| approver.key == own.key));
    match (own, approvers.len()) {
        (_, 0) => Err(Failure::new(
            "no key can approve",
            "make one with the recovery code: `agents owner add-approver`",
        )),
        (Some(_), count) => Ok(format!("{count} in all, one of them here")),
        (None, count) => Ok(format!("{count} in all, none of them here")),
    }
}

fn of_status(checks: &mut Checks, status: &Status) {
    let unless = |fine: &str, problem: Option<String>, fix: &str| {
        problem.map_or_else(|| Ok(fine.to_owned()), |problem| Err(Failure::new(problem, fix)))
    };
    let listed = |counts: &[agents_api::node::Count]| {
        (!counts.is_empty()).then(|| {
            counts
                .iter()
                .map(|group| format!("{} ({})", group.what, group.count))
                .collect::<Vec<_>>()
                .join("; ")
        })
    };
    let revoked = status.revoked.then(|| "this machine was revoked".to_owned());
    checks.require(
        "member",
        unless(
            "yes",
            revoked,
            "join again from a new home, or take the roster back with `agents owner reset`",
        ),
    );
    let blocked = status.jobs_blocked.clone();
    checks.require(
        "jobs",
        unless(
            "can start",
            blocked,
            "sync; then upgrade this machine, or revoke the one that `agents log show` names",
        ),
    );
    let lone = (status.unsynced > 0 && status.relays.is_empty())
        .then(|| format!("{} entries exist on this machine alone", status.unsynced));
    checks.prefer(
        "copies",
        unless("fine", lone, "add a relay or another machine, or run `agents backup` regularly"),
    );
    let fix = "sync, and upgrade this machine; entries that were written wrongly, or by a revoked machine, do no harm";
    checks.prefer("set aside", unless("nothing", listed(&status.set_aside), fix));
    let fix = "nothing is lost; if two machines still share one home, join one of them anew";
    checks.prefer(
        "forks",
        unless(
            "none",
            listed(&status.forks).map(|homes| format!("copied or restored: {homes}")),
            fix,
        ),
    );
}
