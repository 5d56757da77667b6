//! The pure decision: what the rules and the mode say about one use of a tool.

use agents_crdt::job::{Decider, Mode};

use super::{
    call::{Call, Ground},
    rule::{BadRule, Rule},
    settings::{Restrictions, Settings},
};

#[derive(Debug, Default)]
pub(super) struct Rulebook {
    deny: Vec<Rule>,
    ask: Vec<Rule>,
    review: Vec<(Rule, String)>,
    allow: Vec<Rule>,
    /// The repository's `ask` rules. They never open what would be denied without them.
    also_ask: Vec<Rule>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict<'a> {
    /// It stays inside, and is not worth a record.
    Routine,
    Allow(Decider),
    /// The judge must find all these criteria met.
    Review(Vec<&'a str>),
    /// A person is asked, for this reason.
    Ask(String),
    Deny(Decider),
}

impl Rulebook {
    pub(super) fn new(owner: &Settings, repository: &Restrictions) -> Result<Self, BadRule> {
        let bad = |rule: &str, why: &str| BadRule { rule: rule.into(), why: why.into() };
        let vouching = |text: &String| match Rule::parse(text)? {
            rule if rule.can_vouch() => Ok(rule),
            _ => Err(bad(text, "only `deny` and `ask` can match by an argument")),
        };
        let review = owner.review.iter().map(|it| match it.criterion.trim() {
            "" => Err(bad(&it.rule, "its criterion is empty")),
            criterion => Ok((vouching(&it.rule)?, criterion.to_owned())),
        });
        let restricting = |texts: &[String]| -> Result<Vec<_>, _> {
            texts.iter().map(|text| Rule::parse(text)).collect()
        };
        Ok(Self {
            deny: restricting(&[&owner.deny[..], &repository.deny].concat())?,
            ask: restricting(&owner.ask)?,
            review: review.collect::<Result<_, _>>()?,
            allow: owner.allow.iter().map(vouching).collect::<Result<_, _>>()?,
            also_ask: restricting(&repository.ask)?,
        })
    }

    /// The most restrictive match wins.
    pub(super) fn decide(&self, call: &Call<'_>, ground: &Ground) -> Verdict<'_> {
        if let Some(rule) = self.deny.iter().find(|rule| rule.touches(call, ground)) {
            return Verdict::Deny(Decider::Rule(rule.text.clone()));
        }
        let by_owner = self.by_owner(call, ground);
        match self.also_ask.iter().find(|rule| rule.touches(call, ground)) {
            Some(rule) if !matches!(by_owner, Verdict::Deny(_)) => {
                Verdict::Ask(format!("the repository's rule {} asks", rule.text))
            }
            _ => by_owner,
        }
    }

    /// Whether a rule holds the call back, whatever would become of it with none.
    pub(super) fn restricts(&self, call: &Call<'_>, ground: &Ground) -> bool {
        let reviews = self.review.iter().map(|(rule, _)| rule);
        let mut rules = self.deny.iter().chain(&self.ask).chain(&self.also_ask).chain(reviews);
        rules.any(|rule| rule.touches(call, ground))
    }

    fn by_owner(&self, call: &Call<'_>, ground: &Ground) -> Verdict<'_> {
        let unruled = by_mode(call, ground);
        if matches!(unruled, Verdict::Deny(_)) {
            return unruled;
        }
        if let Some(rule) = self.ask.iter().find(|rule| rule.touches(call, ground)) {
            return Verdict::Ask(format!("the rule {} asks", rule.text));
        }
        let (whole, partial): (Vec<_>, Vec<_>) = (self.review.iter())
            .filter(|(rule, _)| rule.touches(call, ground))
            .partition(|(rule, _)| rule.covers(call, ground));
        // Adding `| cat` must be no way around a review, and so it goes to a person.
        if let Some((rule, _)) = partial.first() {
            return Verdict::Ask(format!("the review rule {} covers only part of it", rule.text));
        }
        if !whole.is_empty() {
            return Verdict::Review(whole.iter().map(|(_, it)| it.as_str()).collect());
        }
        match self.allow.iter().find(|rule| rule.covers(call, ground)) {
            Some(rule) if unruled != Verdict::Routine => {
                Verdict::Allow(Decider::Rule(rule.text.clone()))
            }
            _ => unruled,
        }
    }
}

fn by_mode(call: &Call<'_>, ground: &Ground) -> Verdict<'static> {
    match (ground.mode, call.acts(), call.stays_inside(ground)) {
        (Mode::Plan, true, _) => {
            Verdict::Deny(Decider::Policy("in mode plan the job only reads".into()))
        }
        (.., false) if ground.sandboxed => Verdict::Ask("it reaches outside the sandbox".into()),
        (.., false) => Verdict::Ask("the job has no sandbox".into()),
        (Mode::Ask, true, _) => Verdict::Ask("in mode ask each edit and command is asked".into()),
        _ => Verdict::Routine,
    }
}

#[cfg(test)]
mod tests;
