//! What one attempt has used, apart from all that its session used before.

use serde::{Deserialize, Deserializer, de::Error as _};

use crate::Happening;

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    #[serde(deserialize_with = "price")]
    input: f64,
    #[serde(deserialize_with = "price")]
    cached: f64,
    #[serde(deserialize_with = "price")]
    output: f64,
}

#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Tokens {
    /// Cached ones included.
    pub(super) input: u64,
    pub(super) cached: u64,
    pub(super) output: u64,
}

#[derive(Debug, Default)]
pub(super) struct Tally {
    pub(super) turns: u32,
    pub(super) tokens: Tokens,
    /// What the agent says that they cost.
    pub(super) cost: Option<f64>,
    /// Whether there were calls of whose tokens nothing is known, so that no cost can be told.
    pub(super) is_behind: bool,
    prices: Option<Prices>,
}

impl Tally {
    pub(super) fn new(prices: Option<Prices>) -> Self {
        Self { prices, ..Self::default() }
    }

    pub(super) fn usage(&self) -> Happening {
        let Tokens { input, cached, output } = self.tokens;
        let priced = self.prices.filter(|_| !self.is_behind).map(|price| {
            let fresh = input.saturating_sub(cached) as f64 * price.input;
            (fresh + cached as f64 * price.cached + output as f64 * price.output) / 1e6
        });
        Happening::Usage {
            turns: self.turns,
            input_tokens: input,
            cached_tokens: cached,
            output_tokens: output,
            cost_usd: priced.or(self.cost),
        }
    }
}

impl Tokens {
    pub(super) fn plus(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add)
    }

    pub(super) fn minus(self, other: Self) -> Self {
        self.combine(other, u64::saturating_sub)
    }

    fn combine(self, other: Self, by: fn(u64, u64) -> u64) -> Self {
        Self {
            input: by(self.input, other.input),
            cached: by(self.cached, other.cached),
            output: by(self.output, other.output),
        }
    }
}

fn price<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let price = Some(f64::deserialize(from)?).filter(|price| price.is_finite() && *price >= 0.0);
    price.ok_or_else(|| D::Error::custom("a price is US dollars for a million tokens, from 0 up"))
}
