//! `agents demo`: the main story, played by real processes.

mod scenery;
mod stage;

use agents_api::{Failure, Result};
use serde_json::{Value, json};

use self::stage::Stage;
use crate::{shell::Shell, show::STRONG};

const NOTES: &str = "Steps:\n1. Reproduce it\n2. Fix it\n";

/// Watch a relay and two machines merge offline edits and run a signed job, in a temporary folder
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Then leave it open in the console, until Ctrl-C
    #[arg(long)]
    console: bool,
    /// Only print the console's link
    #[arg(long, requires = "console")]
    no_open: bool,
}

impl Args {
    pub(crate) fn run(self, shell: &mut Shell) -> Result<()> {
        let mut stage = Stage::new(shell.options.json)?;
        pair(&mut stage)?;
        let task = merge(&stage)?;
        let (job, sandboxed) = run_job(&stage)?;
        if self.console {
            stage.tell("The laptop's console, with a day's work added.");
            scenery::set(&stage)?;
            let link = serde_json::from_value(stage.quietly("laptop", &["console", "--no-open"])?)?;
            super::console::offer(shell, &link, !self.no_open)?;
            stage.stay();
        }
        drop(stage);
        shell.print(&json!({ "task": task, "job": job, "sandboxed": sandboxed }), || {
            format!("\n{STRONG}All stopped and removed.{STRONG:#} To set up your own first machine: agents node enable --name NAME")
        })
    }
}

fn pair(stage: &mut Stage) -> Result<()> {
    stage.tell("A relay and two machines, all on this computer's loopback address.");
    let relay_ticket = stage.start_relay()?;
    stage.quietly(
        "laptop",
        &["node", "enable", "--name=laptop", "--listen=127.0.0.1:0", "--relay", &relay_ticket],
    )?;
    let ticket = stage.start_invitation("laptop")?;
    stage.quietly(
        "server",
        &["node", "enable", "--name=server", "--listen=127.0.0.1:0", "--join", &ticket],
    )?;
    stage.show("laptop", &["nodes"])
}

fn merge(stage: &Stage) -> Result<Value> {
    stage.tell("One task, edited on both machines while neither is connected.");
    stage.show("laptop", &["task", "add", "Fix the flaky login test", "--body", NOTES])?;
    let id = short_id(&stage.quietly("laptop", &["task", "list"])?[0]);
    stage.on_both(&["sync"])?;
    stage.show("laptop", &["sync", "pause"])?;
    stage.show("server", &["sync", "pause"])?;
    let (first, second) = (
        NOTES.replace("Reproduce it", "Reproduce it under load"),
        format!("{NOTES}3. Add a test\n"),
    );
    stage.show(
        "laptop",
        &["task", "edit", &id, "--status", "doing", "--label", "auth", "--body", &first],
    )?;
    stage.show(
        "server",
        &["task", "edit", &id, "--status", "waiting", "--label", "ci", "--body", &second],
    )?;

    stage.tell("Back online. Both edits of the body and both labels survive; the status, set twice, is a conflict.");
    stage.on_both(&["sync", "resume"])?;
    stage.on_both(&["sync"])?;
    stage.on_both(&["sync"])?;
    stage.show("server", &["task", "show", &id])?;
    let [laptop, server] = stage.on_both(&["node", "status"])?;
    expect(laptop["digest"] == server["digest"], "the two views differ")?;
    stage.tell(&format!(
        "Both machines have the same view, with digest {:.8}.",
        laptop["digest"].as_str().unwrap_or_default()
    ));
    stage.quietly("laptop", &["task", "show", &id])
}

fn run_job(stage: &Stage) -> Result<(Value, bool)> {
    stage.tell("A job for the server. The repository travels with it, sealed.");
    stage.make_repository()?;
    let sandbox = agents_runner::sandbox::probe();
    let mut proposal = vec!["job", "propose", "--node", "server", "--repo", "."];
    if let Err(why) = &sandbox {
        stage.tell(&format!(
            "Here {why}, so this job's spec waives the sandbox, and the signature covers that."
        ));
        proposal.push("--no-sandbox");
    }
    stage.show(
        "laptop",
        &[&proposal[..], &["--", "sh", "-c", "echo fixed on the server | tee login.txt"]].concat(),
    )?;
    let id = short_id(&stage.quietly("laptop", &["job", "list"])?[0]);

    stage.tell("The server has the proposal, and without a signature it waits.");
    stage.on_both(&["sync"])?;
    stage.show("server", &["job", "list"])?;
    expect(
        stage.quietly("server", &["job", "show", &id])?["status"] == "proposed",
        "the unsigned job did not wait",
    )?;

    stage.tell("The laptop signs it, with a passphrase that the demo made up.");
    stage.show("laptop", &["job", "approve", &id])?;
    let job = stage.quietly("laptop", &["job", "wait", &id, "--timeout", "60"])?;
    stage.show("laptop", &["job", "logs", &id])?;
    stage.show("laptop", &["job", "fetch", &id])?;
    Ok((job, sandbox.is_ok()))
}

fn short_id(record: &Value) -> String {
    format!("{:.8}", record["id"].as_str().unwrap_or_default())
}

fn expect(holds: bool, otherwise: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Failure::new(otherwise, "this is a fault in agents; please report it"))
    }
}
