//! Usage over ACP, which has no one way to tell it. Limits need it while a prompt runs, so it is
//! estimated from what each agent says on the way, and put right by the prompt's result.

use serde_json::Value;

use crate::{
    Vendor,
    dialogue::{
        number,
        tally::{Tally, Tokens},
        text,
    },
};

#[derive(Default)]
pub(super) struct Meter {
    vendor: Option<Vendor>,
    /// What the prompts that are over have used.
    settled: Tokens,
    /// The size of the context after the latest call.
    context: Option<u64>,
    /// For an agent that tells of no calls: whether the model's current reply is counted.
    is_counted: bool,
}

impl Meter {
    pub(super) fn new(vendor: Option<Vendor>) -> Self {
        Self { vendor, ..Self::default() }
    }

    pub(super) fn observe(&mut self, update: &Value, tally: &mut Tally) {
        match (text(&update["sessionUpdate"]), self.vendor) {
            ("response_completed", Some(Vendor::Grok)) => {
                let [fresh, cached, output] =
                    ["input_tokens", "cache_read_input_tokens", "output_tokens"]
                        .map(|key| number(&update["usage"][key]));
                let input = fresh.saturating_add(cached);
                tally.tokens = tally.tokens.plus(Tokens { input, cached, output });
                tally.turns += 1;
            }
            // Gemini tells only the context's size. Its growth is the most that the model can have written.
            ("usage_update", Some(Vendor::Gemini)) => {
                let size = number(&update["used"]);
                let output = size.saturating_sub(self.context.replace(size).unwrap_or(size));
                tally.tokens =
                    tally.tokens.plus(Tokens { input: size - output, cached: 0, output });
                tally.turns += 1;
            }
            ("agent_message_chunk" | "tool_call", None) => {
                tally.is_behind = true;
                tally.turns += u32::from(!std::mem::replace(&mut self.is_counted, true))
            }
            ("tool_call_update", None)
                if matches!(text(&update["status"]), "completed" | "failed") =>
            {
                self.is_counted = false
            }
            _ => {}
        }
    }

    pub(super) fn settle(&mut self, result: &Value, tally: &mut Tally) {
        if let Some(usage) =
            [&result["usage"], &result["_meta"]["usage"]].into_iter().find(|it| it.is_object())
        {
            let [input, cached, output, total] =
                ["inputTokens", "cachedReadTokens", "outputTokens", "totalTokens"]
                    .map(|key| number(&usage[key]));
            // Agents differ on whether input includes what was cached, and output what was thought.
            let (input, output) = match self.vendor {
                Some(_) => (input, output.max(total.saturating_sub(input))),
                None => (input.max(total.saturating_sub(output)), output),
            };
            tally.is_behind = false;
            tally.tokens = self.settled.plus(Tokens { input, cached, output });
        }
        (self.settled, self.is_counted) = (tally.tokens, false);
    }
}
