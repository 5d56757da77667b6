//! Codex's app server: `initialize`, then a thread, then one turn.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    Adapter, Outbox, Outcome, Question, ToolUse, items, number, prose,
    rpc::{self, Calls, Message},
    tally::Tokens,
    text,
};
use crate::{Happening, Launch};

const ELICITATION: &str = "mcpServer/elicitation/request";

#[derive(Default)]
pub(super) struct AppServer {
    calls: Calls,
    model: Option<String>,
    /// Ours. Subagents have others, whose turns end without ending the job.
    thread: Value,
    /// A resumed thread reports its old usage before this.
    has_begun: bool,
    /// Whether the model's current reply is counted. Its usage comes only after its tools have run.
    is_counted: bool,
    /// Each thread's total so far. The same one may be reported twice.
    totals: BTreeMap<String, u64>,
    /// What the items in progress do, since a request for a patch names only its item.
    open: BTreeMap<String, Vec<ToolUse>>,
}

impl Adapter for AppServer {
    fn open(&mut self, out: &mut Outbox) {
        let client = json!({ "name": "agents", "version": env!("CARGO_PKG_VERSION") });
        out.send(self.calls.make("initialize", json!({ "clientInfo": client })));
    }

    fn hear(&mut self, message: &Value, out: &mut Outbox) {
        match self.calls.read(message) {
            Some(Message::Reply("initialize", Ok(_))) => self.start_thread(out),
            Some(Message::Reply("thread/start" | "thread/resume", Ok(result))) => {
                self.thread = result["thread"]["id"].clone();
                out.record(Happening::Session { id: text(&self.thread).into() });
                let turn = json!({ "threadId": self.thread, "input": input(&out.opening.prompt) });
                out.send(self.calls.make("turn/start", turn));
            }
            Some(Message::Reply("thread/resume", Err(error))) => {
                out.end(Outcome::NotResumed, rpc::words(error))
            }
            Some(Message::Reply("turn/steer", _) | Message::Reply(_, Ok(_))) | None => {}
            Some(Message::Reply(_, Err(error))) => out.end(Outcome::Error, rpc::words(error)),
            Some(Message::Request(method, params)) => match self.asked(method, params) {
                Some(uses) => out.ask(message, uses),
                None => out.send(rpc::unsupported(message)),
            },
            Some(Message::Notification(method, params)) => self.notified(method, params, out),
        }
    }

    fn answer(&mut self, question: &Question, decision: Result<(), String>, out: &mut Outbox) {
        let (request, params) = (&question.request, &question.request["params"]);
        // A refusal has no room for a reason.
        if let Err(why) = &decision {
            let steer = json!({ "threadId": params["threadId"], "expectedTurnId": params["turnId"], "input": input(why) });
            out.send(self.calls.make("turn/steer", steer));
        }
        let word = if decision.is_ok() { "accept" } else { "decline" };
        out.send(match request["method"] == ELICITATION {
            true => rpc::reply(request, json!({ "action": word, "content": {} })),
            false => rpc::reply(request, json!({ "decision": word })),
        });
    }
}

impl AppServer {
    pub(super) fn new(launch: &Launch) -> Self {
        Self { model: launch.model.clone(), ..Self::default() }
    }

    fn start_thread(&mut self, out: &mut Outbox) {
        out.send(json!({ "method": "initialized" }));
        let folder = &out.opening.folder;
        let mut params = json!({
            // A resumed thread would keep its old folder and policy.
            "cwd": folder,
            "model": self.model,
            "approvalPolicy": "untrusted",
            "approvalsReviewer": "user",
            // The job's own sandbox is its limit.
            "sandbox": "danger-full-access",
            // It would otherwise trust the repository, whose rules can let commands run unasked.
            "config": { "projects": { folder: { "trust_level": "untrusted" } } },
        });
        let mut method = "thread/start";
        if let Some(thread) = &out.opening.resume {
            method = "thread/resume";
            params["threadId"] = thread.as_str().into();
            params["excludeTurns"] = true.into();
        }
        out.send(self.calls.make(method, params));
    }

    fn asked(&self, method: &str, params: &Value) -> Option<Vec<ToolUse>> {
        match method {
            "item/commandExecution/requestApproval" => {
                Some(vec![shell(params["command"].as_str()?)])
            }
            "item/fileChange/requestApproval" => self.open.get(text(&params["itemId"])).cloned(),
            // It names only the server, so it stands for every call to that which is in progress.
            ELICITATION => {
                let prefix = format!("mcp__{}__", text(&params["serverName"]));
                let calls = self.open.values().flatten().filter(|it| it.tool.starts_with(&prefix));
                Some(calls.cloned().collect())
            }
            _ => None,
        }
        .filter(|uses| !uses.is_empty())
    }

    fn notified(&mut self, method: &str, params: &Value, out: &mut Outbox) {
        let item = &params["item"];
        match method {
            "turn/started" => self.has_begun = true,
            _ if !self.has_begun => {}
            "item/started" => {
                let uses = uses(item);
                if !uses.is_empty() || item["type"] == "agentMessage" {
                    self.count_reply(out);
                }
                uses.iter().for_each(|used| out.call(&item["id"], used.clone()));
                self.open.insert(text(&item["id"]).into(), uses);
            }
            "item/completed" => {
                let was_tool = self.open.remove(text(&item["id"])).is_some_and(|it| !it.is_empty());
                if was_tool {
                    let parts = [
                        &item["aggregatedOutput"],
                        &item["result"]["content"],
                        &item["error"]["message"],
                        &item["status"],
                    ];
                    let answer = parts.into_iter().find(|part| !part.is_null()).map(prose);
                    out.result(
                        &item["id"],
                        answer.unwrap_or_default(),
                        item["status"] != "completed",
                    );
                } else if item["type"] == "agentMessage" {
                    out.say(text(&item["text"]));
                }
            }
            "thread/tokenUsage/updated" => self.used(params, out),
            "error" if params["willRetry"] == true => {
                out.record(Happening::Notice { text: text(&params["error"]["message"]).into() })
            }
            "turn/completed" if params["threadId"] == self.thread => match &params["turn"] {
                turn if turn["status"] == "completed" => out.done(),
                turn if turn["error"].is_null() => {
                    out.end(Outcome::Error, format!("its turn was {}", text(&turn["status"])))
                }
                turn => {
                    out.end(failure(&turn["error"]["codexErrorInfo"]), rpc::words(&turn["error"]))
                }
            },
            _ => {}
        }
    }

    fn count_reply(&mut self, out: &mut Outbox) {
        if !std::mem::replace(&mut self.is_counted, true) {
            out.count(|tally| tally.turns += 1);
        }
    }

    /// The total is the thread's through all its resumes, so the latest call's share is added up.
    fn used(&mut self, params: &Value, out: &mut Outbox) {
        let (usage, thread) = (&params["tokenUsage"], text(&params["threadId"]));
        let (total, last) = (number(&usage["total"]["totalTokens"]), &usage["last"]);
        if self.totals.insert(thread.into(), total) != Some(total) {
            let [input, cached, output] =
                ["inputTokens", "cachedInputTokens", "outputTokens"].map(|key| number(&last[key]));
            self.count_reply(out);
            self.is_counted = false;
            out.count(|tally| tally.tokens = tally.tokens.plus(Tokens { input, cached, output }));
        }
    }
}

fn input(words: &str) -> Value {
    json!([{ "type": "text", "text": words }])
}

fn uses(item: &Value) -> Vec<ToolUse> {
    match text(&item["type"]) {
        "commandExecution" => vec![shell(text(&item["command"]))],
        "fileChange" => items(&item["changes"]).flat_map(edits).collect(),
        "mcpToolCall" => vec![ToolUse::mcp(&item["server"], &item["tool"], &item["arguments"])],
        "imageView" => vec![ToolUse::new("Read", json!({ "file_path": item["path"] }))],
        "collabAgentToolCall" => vec![ToolUse::new(
            "Agent",
            json!({ "description": item["tool"], "prompt": item["prompt"] }),
        )],
        _ => Vec::new(),
    }
}

/// A file that is moved is changed in both places.
fn edits(change: &Value) -> impl Iterator<Item = ToolUse> {
    let is_new = change["kind"]["type"] == "add";
    let (tool, key) = if is_new { ("Write", "content") } else { ("Edit", "diff") };
    let paths =
        [&change["path"], &change["kind"]["move_path"]].into_iter().filter(|it| it.is_string());
    paths.map(move |path| ToolUse::new(tool, json!({ "file_path": path, key: change["diff"] })))
}

/// Rules are about the script, which Codex wraps in a shell. The model may name any program as that
/// shell, so only the system's own are taken off.
fn shell(command: &str) -> ToolUse {
    let is_system_shell = |program: &str| {
        let name = program.strip_prefix("/usr").unwrap_or(program).strip_prefix("/bin/");
        matches!(name, Some("sh" | "bash" | "dash" | "zsh"))
    };
    let words = shlex::split(command).unwrap_or_default();
    let script = match words.as_slice() {
        [program, flag, script] if is_system_shell(program) && (flag == "-c" || flag == "-lc") => {
            script
        }
        _ => command,
    };
    ToolUse::new("Bash", json!({ "command": script }))
}

/// `info` is a word, or an object with one key whose value has the status.
fn failure(info: &Value) -> Outcome {
    match info.as_str() {
        Some("unauthorized") => Outcome::LoggedOut,
        Some(word) if word.ends_with("LimitExceeded") => Outcome::UsageLimit,
        _ => {
            let detail = info.as_object().and_then(|info| info.values().next());
            Outcome::of_status(detail.and_then(|detail| detail["httpStatusCode"].as_i64()))
        }
    }
}
