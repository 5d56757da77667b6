//! Claude Code's stream-json.
//!
//! Its totals are the whole session's, even across a resume, and the counts on streamed messages are
//! not final. So it is asked for its totals before the prompt and after every message.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    Adapter, Outbox, Outcome, Question, ToolUse, items, number, prose, tally::Tokens, text,
};
use crate::Happening;

const BASELINE: &str = "baseline";

#[derive(Default)]
pub(super) struct StreamJson {
    /// What the session had used and cost before this attempt.
    baseline: Option<(Tokens, f64)>,
    /// One reply of the model's comes as an event for each of its blocks.
    replies: BTreeSet<String>,
}

impl Adapter for StreamJson {
    fn open(&mut self, out: &mut Outbox) {
        ask_for_totals(BASELINE, out);
    }

    fn hear(&mut self, event: &Value, out: &mut Outbox) {
        match (text(&event["type"]), text(&event["subtype"])) {
            ("system", "init") => {
                out.record(Happening::Session { id: text(&event["session_id"]).into() })
            }
            ("system", "api_retry") => {
                let why = [&event["error_status"], &event["error"]].map(Value::to_string).join(" ");
                out.record(Happening::Notice {
                    text: format!("the model failed ({why}); retrying"),
                })
            }
            ("assistant", _) => self.reply(&event["message"], out),
            ("user", _) => {
                let blocks = items(&event["message"]["content"]);
                for block in blocks.filter(|block| block["type"] == "tool_result") {
                    let failed = block["is_error"] == true;
                    out.result(&block["tool_use_id"], prose(&block["content"]), failed);
                }
            }
            ("control_request", _) => match &event["request"] {
                request if request["subtype"] == "can_use_tool" => {
                    let asked = ToolUse::new(text(&request["tool_name"]), request["input"].clone());
                    out.ask(event, vec![asked]);
                }
                _ => respond(event, json!({ "subtype": "error", "error": "not supported" }), out),
            },
            ("control_response", _) => self.totals(&event["response"], out),
            ("result", _) => self.result(event, out),
            _ => {}
        }
    }

    fn answer(&mut self, question: &Question, decision: Result<(), String>, out: &mut Outbox) {
        let decision = match decision {
            Ok(()) => json!({ "behavior": "allow", "updatedInput": question.uses[0].input }),
            Err(why) => json!({ "behavior": "deny", "message": why }),
        };
        respond(&question.request, json!({ "subtype": "success", "response": decision }), out);
    }
}

impl StreamJson {
    fn reply(&mut self, message: &Value, out: &mut Outbox) {
        // The program's own errors come as messages too, and again in the result.
        if message["model"] == "<synthetic>" {
            return;
        }
        let id = text(&message["id"]);
        if self.replies.insert(id.into()) {
            out.count(|tally| tally.turns += 1);
            ask_for_totals(id, out);
        }
        for block in items(&message["content"]) {
            match text(&block["type"]) {
                "text" => out.say(text(&block["text"])),
                "tool_use" => out
                    .call(&block["id"], ToolUse::new(text(&block["name"]), block["input"].clone())),
                _ => {}
            }
        }
    }

    fn totals(&mut self, response: &Value, out: &mut Outbox) {
        let session = &response["response"]["session"];
        let totals = totals(&session["model_usage"], &session["total_cost_usd"]);
        if response["request_id"] == BASELINE {
            self.baseline = totals;
            let message = json!({ "role": "user", "content": out.opening.prompt });
            out.send(json!({ "type": "user", "message": message }));
        }
        self.count(totals, out);
    }

    fn count(&self, totals: Option<(Tokens, f64)>, out: &mut Outbox) {
        if let Some(((tokens, cost), (tokens_before, cost_before))) = totals.zip(self.baseline) {
            out.count(|tally| {
                tally.tokens = tokens.minus(tokens_before);
                tally.cost = Some((cost - cost_before).max(0.0));
            });
        }
    }

    /// A usage limit comes with the subtype `success`, so `is_error` is what counts.
    fn result(&mut self, result: &Value, out: &mut Outbox) {
        // A release that cannot be asked still says at the end what a new session has used.
        self.baseline = self.baseline.or(out.opening.resume.is_none().then(Default::default));
        self.count(totals(&result["modelUsage"], &result["total_cost_usd"]), out);
        let words = [&result["result"], &result["errors"][0], &result["subtype"]];
        let words = words.into_iter().find_map(Value::as_str).unwrap_or_default();
        let outcome = if result["is_error"] == false {
            Outcome::Done
        } else if result["startup_failure_reason"] == "resume_target_not_found" {
            Outcome::NotResumed
        } else if result["api_error"] == "usage_limit_reached" || words.contains("Credit balance") {
            Outcome::UsageLimit
        } else if words.contains("/login") || words.starts_with("Failed to authenticate") {
            Outcome::LoggedOut
        } else {
            Outcome::of_status(result["api_error_status"].as_i64())
        };
        out.end(outcome, words);
    }
}

fn ask_for_totals(id: &str, out: &mut Outbox) {
    let request = json!({ "subtype": "get_usage", "skip_behaviors": true });
    out.send(json!({ "type": "control_request", "request_id": id, "request": request }));
}

fn respond(request: &Value, mut response: Value, out: &mut Outbox) {
    response["request_id"] = request["request_id"].clone();
    out.send(json!({ "type": "control_response", "response": response }));
}

fn totals(by_model: &Value, cost: &Value) -> Option<(Tokens, f64)> {
    let tokens = by_model.as_object()?.values().map(|used| {
        let cached = number(&used["cacheReadInputTokens"]);
        let fresh =
            number(&used["inputTokens"]).saturating_add(number(&used["cacheCreationInputTokens"]));
        Tokens {
            input: fresh.saturating_add(cached),
            cached,
            output: number(&used["outputTokens"]),
        }
    });
    Some((tokens.fold(Tokens::default(), Tokens::plus), cost.as_f64()?))
}
