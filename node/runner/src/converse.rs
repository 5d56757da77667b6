//! One prompt's exchange with an agent: carries its lines, puts its requests to the reviewer, and
//! holds it to its limits.

use std::{io, pin::pin, process::Stdio, time::Duration};

use agents_crdt::job::{Cause, Ending};
use agents_providers::{Cue, Dialogue, Happening, Launch, Loan, Opening, Outcome, Question};
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    time::{Instant, sleep, timeout},
};

use crate::{context::Context, process::Process};

/// How long an agent may take to exit after its verdict.
const EXIT_TIME: Duration = Duration::from_secs(5);
/// Bytes in one line from an agent. Longer ones are split, and then mean nothing.
const LINE: u64 = 64 << 20;
/// How often to look at the login, and whether a quiet agent is waiting for a person.
const GLANCE: Duration = Duration::from_millis(500);
/// Writes the files that the arguments name from numbered variables, and links the repository's
/// instructions, or puts them after the profile's.
const SEED: &str = r#"
umask 077; folder=$HOME/.agent; number=0; mkdir -p "$folder"
for name; do
    mkdir -p "$(dirname "$folder/$name")"; rm -f "$folder/$name"
    printenv "SETTINGS_$number" >"$folder/$name"; number=$((number + 1))
done
both=$folder/$INSTRUCTIONS
if [ -f "$both$OWN_PART" ]; then
    rm -f "$both"; cat "$both$OWN_PART" >"$both"
    if [ -f "$INSTRUCTIONS" ]; then { echo; cat "./$INSTRUCTIONS"; } >>"$both"; fi
elif [ -f "$INSTRUCTIONS" ]; then ln -sf "$PWD/$INSTRUCTIONS" "$folder/"; fi"#;

/// Calls `heard` whenever the model says or does something, which shows that it has the prompt.
pub(crate) async fn converse(
    job: &Context,
    launch: &Launch,
    prompt: &str,
    heard: &dyn Fn(),
) -> io::Result<Ending> {
    let resume = job.transcript.session();
    let folder = crate::conversation::working_directory(job)?.display().to_string();
    let opening = Opening { prompt: prompt.into(), folder, resume };
    if !launch.files.is_empty() || launch.instructions.is_some() {
        seed(job, launch).await?;
    }
    let mut login = job.workspace.lend_login(launch)?;
    let mut agent = job.workspace.entrust(job.workspace.agent(launch));
    agent.args(launch.args_for(&opening));
    let mut process = Process::spawn(agent, Stdio::piped(), Some(Stdio::piped()))?;
    let (input, lines) =
        process.child.stdin.take().zip(process.child.stdout.take()).expect("both are piped");

    let mut talk = pin!(talk(job, launch, Dialogue::open(launch, opening), input, lines, heard));
    let mut exit = pin!(process.finish(&job.output));
    let (ending, status) = tokio::select! {
        ending = &mut talk => match ending {
            Some(Parting::Stopped(ending)) => return Ok(ending),
            ending => (ending, timeout(EXIT_TIME, exit).await.ok()),
        },
        never = keep_login(job, &mut login) => match never {},
        status = &mut exit => (timeout(EXIT_TIME, talk).await.ok().flatten(), Some(status)),
    };
    if status.is_none() {
        job.notice(format!("`{}` did not exit by itself, and was stopped", launch.name));
    }
    let ending = match ending {
        Some(Parting::Finished(ending) | Parting::Stopped(ending)) => ending,
        None => {
            let what =
                job.output.explain(format_args!("`{}` stopped without a result", launch.name));
            let step = format!(
                "Check that `{}` works on its machine, then {}",
                launch.name,
                resume_step(job)
            );
            Ending::new(Cause::Error, format!("{what}\n{step}"))
        }
    };
    Ok(Ending { exit_code: status.transpose()?.and_then(|status| status.code()), ..ending })
}

enum Parting {
    /// The agent ended its turn, and gets time to save its session.
    Finished(Ending),
    /// It is past a limit, and gets none.
    Stopped(Ending),
}

/// Writes the agent's settings. The job has had its home folder already, so that is done from inside.
async fn seed(job: &Context, launch: &Launch) -> io::Result<()> {
    let names: Vec<_> = launch.files.iter().map(|(name, _)| *name).collect();
    let mut script = job.script(SEED, &names);
    // Arguments can be read by every user of the machine, and these texts may hold a key.
    for (number, (_, text)) in launch.files.iter().enumerate() {
        script.env(format!("SETTINGS_{number}"), text);
    }
    script.envs(launch.instructions.map(|file| ("INSTRUCTIONS", file)));
    script.env("OWN_PART", crate::profile::OWN_PART);
    match Process::spawn(script, Stdio::null(), None)?.finish(&job.output).await?.success() {
        true => Ok(()),
        false => {
            Err(io::Error::other(job.output.explain("the agent's settings cannot be written")))
        }
    }
}

async fn keep_login(job: &Context, login: &mut Option<Loan>) -> ! {
    let Some(loan) = login else { std::future::pending().await };
    let mut has_failed = false;
    loop {
        sleep(GLANCE).await;
        if let Err(error) = loan.settle()
            && !std::mem::replace(&mut has_failed, true)
        {
            job.notice(format!("its login cannot be kept in step with the user's: {error}"));
        }
        job.agent.iter().for_each(|launch| job.secrets.learn(launch));
    }
}

/// Ends with nothing if the agent closes its output first. Its input is closed on return.
async fn talk(
    job: &Context,
    launch: &Launch,
    mut dialogue: Dialogue,
    mut input: ChildStdin,
    lines: ChildStdout,
    heard: &dyn Fn(),
) -> Option<Parting> {
    let (mut lines, mut line) = (BufReader::new(lines), Vec::new());
    let (mut reviews, mut unsent) = (FuturesUnordered::new(), Vec::new());
    let (mut quiet_since, mut stray) = (Instant::now(), job.output.inlet());
    loop {
        while let Some(cue) = dialogue.next_cue() {
            // A tool's result is of use only to a further call of the model.
            let goes_on = matches!(cue, Cue::Ask(_) | Cue::Record(Happening::ToolResult { .. }));
            if matches!(cue, Cue::Record(Happening::Message { .. } | Happening::ToolCall { .. })) {
                heard();
            }
            match cue {
                Cue::Send(message) => unsent.extend(format!("{message}\n").bytes()),
                Cue::Record(happening) => job.record(&happening),
                Cue::Ask(question) => reviews.push(review(job, question)),
                Cue::End(outcome, words) => {
                    return Some(Parting::Finished(verdict(job, launch, outcome, words)));
                }
            }
            if let Some(ending) = past_limit(job, goes_on) {
                return Some(Parting::Stopped(ending));
            }
        }
        let mut rest_of_line = (&mut lines).take(LINE - line.len() as u64);
        tokio::select! {
            biased;
            written = input.write(&unsent), if !unsent.is_empty() => {
                // If it has stopped reading, its output and exit code say why.
                unsent.drain(..written.unwrap_or(unsent.len()));
            }
            Some((question, decision)) = reviews.next() => {
                dialogue.answer(question, decision);
                quiet_since = Instant::now();
            }
            read = rest_of_line.read_until(b'\n', &mut line) => {
                if read.is_err() || line.is_empty() {
                    return None;
                }
                if !dialogue.hear(&line) {
                    stray.write(&line);
                }
                line.clear();
                quiet_since = Instant::now();
            }
            () = sleep(GLANCE), if reviews.is_empty() => {
                // One of its commands may be held at the fence.
                if job.awaits_a_person() {
                    quiet_since = Instant::now();
                } else if quiet_since.elapsed() >= job.rules.silence {
                    return Some(Parting::Stopped(silent(job, launch)));
                }
            }
        }
    }
}

async fn review(job: &Context, question: Question) -> (Question, Result<(), String>) {
    for asked in &question.uses {
        if let Err(why) = job.review(&asked.tool, &asked.input).await {
            return (question, Err(why));
        }
    }
    (question, Ok(()))
}

/// An agent that has used up a limit may still give its answer, but not go on.
pub(crate) fn past_limit(job: &Context, goes_on: bool) -> Option<Ending> {
    let (used, rules) = (job.transcript.usage(), &job.rules);
    let (cause, what) = match (rules.turns, rules.cost, used.cost) {
        (Some(limit), ..) if used.turns > limit || goes_on && used.turns == limit => {
            (Cause::TurnLimit, format!("it used up its limit of turns ({limit})"))
        }
        (_, Some(limit), Some(cost)) if goes_on && cost >= limit => {
            (Cause::CostLimit, format!("it used up its limit of ${}", limit as f64 / 1e6))
        }
        (_, Some(_), None) if goes_on => {
            (Cause::CostLimit, "it has a cost limit, and its agent does not tell its cost".into())
        }
        _ => return None,
    };
    Some(Ending::new(cause, format!("{what}\nTo let it go on, {}", resume_step(job))))
}

fn silent(job: &Context, launch: &Launch) -> Ending {
    let time = jiff::SignedDuration::try_from(job.rules.silence).unwrap_or_default();
    let what = job.output.explain(format_args!("`{}` said nothing for {time:#}", launch.name));
    let step = "Check that its machine reaches the model, or raise `jobs.silence` there, then";
    Ending::new(Cause::Silent, format!("{what}\n{step} {}", resume_step(job)))
}

/// The agent's own words, and for a failure a next step.
fn verdict(job: &Context, launch: &Launch, outcome: Outcome, words: String) -> Ending {
    let (name, resume) = (&launch.name, resume_step(job));
    let (cause, step) = match outcome {
        Outcome::Done => return Ending::new(Cause::Done, words),
        Outcome::UsageLimit => {
            (Cause::UsageLimit, format!("When its account has room again, {resume}"))
        }
        Outcome::LoggedOut => {
            let profile = job.spec.profile.as_ref().map(|profile| format!(" --profile {profile}"));
            let login = format!("agents login {name}{}", profile.unwrap_or_default());
            (Cause::LoggedOut, format!("Run `{login}` on its machine, then {resume}"))
        }
        Outcome::NotResumed => (
            Cause::Error,
            format!(
                "`{name}` could not take up the conversation. Fetch the work with `agents job fetch`, and propose a new job"
            ),
        ),
        Outcome::Error => (Cause::Error, format!("To try again, {resume}")),
    };
    Ending::new(cause, format!("{}\n{step}", words.trim_end()))
}

fn resume_step(job: &Context) -> String {
    format!("run `agents job resume {}`", job.spec.job().short())
}
