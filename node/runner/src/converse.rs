//! One turn with an agent.

use std::{io, process::Stdio, time::Duration};

use agents_crdt::job::{Cause, Ending};
use agents_providers::{Launch, claude};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    time::timeout,
};

use crate::{context::Context, process::Process};

/// How long an agent may take to exit after its verdict.
const EXIT_TIME: Duration = Duration::from_secs(10);
/// Bytes in one line from an agent. Longer ones are split, and then mean nothing.
const LINE: u64 = 64 << 20;

pub(crate) async fn converse(job: &Context, launch: &Launch, prompt: &str) -> io::Result<Ending> {
    let (agent, output) = (job.workspace.agent(launch), &job.output);
    let mut process = Process::spawn(agent, Stdio::piped(), Some(Stdio::piped()))?;
    let (mut input, lines) =
        process.child.stdin.take().zip(process.child.stdout.take()).expect("both are piped");
    let talk = async move {
        let (mut lines, mut to_send) = (BufReader::new(lines), Some(claude::opening(prompt)));
        loop {
            if let Some(line) = to_send {
                // If it has stopped reading, its output and exit code say why.
                let _ = input.write_all(format!("{line}\n").as_bytes()).await;
            }
            let mut line = Vec::new();
            (&mut lines)
                .take(LINE)
                .read_until(b'\n', &mut line)
                .await
                .ok()
                .filter(|&count| count > 0)?;
            let reaction = claude::hear(String::from_utf8_lossy(&line).trim_end());
            output.write(reaction.show.as_bytes());
            if reaction.verdict.is_some() {
                return reaction.verdict;
            }
            to_send = reaction.reply;
        }
    };
    let (mut talk, mut exit) = (std::pin::pin!(talk), std::pin::pin!(process.finish(output)));
    let (verdict, status) = tokio::select! {
        verdict = &mut talk => (verdict, timeout(EXIT_TIME, exit).await.ok()),
        status = &mut exit => (timeout(EXIT_TIME, talk).await.ok().flatten(), Some(status)),
    };
    let code = status.transpose()?.and_then(|status| status.code());
    let ending = match verdict {
        Some(Ok(words)) => Ending::new(Cause::Done, words),
        Some(Err(words)) => Ending::new(Cause::Error, words),
        None => Ending::new(Cause::Error, output.explain("the agent stopped without a result")),
    };
    Ok(Ending { exit_code: code, ..ending })
}
