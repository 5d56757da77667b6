//! Claims: who is working on a task, and until when.
//!
//! Each claimant has a register of its own, holding a turn and an end. A new claim takes a turn above
//! all that it has seen, and a renewal keeps its turn. The highest turn holds the task, with ties broken
//! by the claimant, so neither a clock nor a renewal can change who won, or hide who lost. A release
//! sets the end to 0, and the turn of each claim that it knows to have lost; neither can win after that.

use agents_shared::{Millis, PublicKey, RecordId, limits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CLAIM, STATUS, Status};
use crate::{
    Desk, Error, Invalid, Reader,
    links::Mention,
    patch::{Patch, line},
    record::{Content, Kind, Register},
    view::Facet,
};

/// Someone's hold on a task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// Who.
    pub by: String,
    /// On which machine.
    pub machine: String,
    /// When it ends unless it is renewed.
    pub until: Millis,
}

/// A claim that was made on this machine while another machine made one too.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LostClaim {
    /// The task.
    pub task: Mention,
    /// The claim that lost.
    pub lost: Claim,
    /// The one that won.
    pub winner: Claim,
}

/// A claim as it is stored.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Bid<'a> {
    stands: bool,
    turn: u32,
    /// The start of the node's key, a space, and the name.
    claimant: &'a str,
    until: Millis,
}

impl std::fmt::Display for LostClaim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { task, lost, winner } = self;
        let (id, by, machine) = (task.id.short(), &winner.by, &winner.machine);
        write!(
            f,
            "{} lost the claim on task {id} to {by} on {machine}, and should stop work on it unless it can claim it again",
            lost.by
        )
    }
}

impl Reader<'_> {
    /// This machine's claims that lost, until they end or are released.
    pub fn lost_claims(&self) -> Result<Vec<LostClaim>, Error> {
        let (shelf, me) = (self.view.shelf(Kind::Task), claimant(&self.writer.key(), ""));
        let mut lost_claims = Vec::new();
        for filed in self.read(Kind::Task, shelf.with(&Facet::Contested).into_owned())? {
            let bids = bids(&filed.record.content);
            let Some((winner, losers)) = bids.split_last() else { continue };
            for lost in
                losers.iter().filter(|it| it.claimant.starts_with(&me) && it.until > self.now)
            {
                let task = Mention::of(Kind::Task, &filed);
                lost_claims.push(LostClaim {
                    task,
                    lost: self.claim(lost),
                    winner: self.claim(winner),
                });
            }
        }
        Ok(lost_claims)
    }

    /// The claim that holds an open task, and those that lost.
    pub(super) fn claims(&self, content: &Content) -> (Option<Claim>, Vec<Claim>) {
        let mut bids = bids(content);
        let live = |bid: Bid<'_>| (bid.until > self.now).then(|| self.claim(&bid));
        let winner =
            bids.pop().filter(|bid| bid.stands && Status::of(content).is_open()).and_then(live);
        (winner, bids.into_iter().filter_map(live).collect())
    }

    fn claim(&self, bid: &Bid<'_>) -> Claim {
        let (node, by) = bid.claimant.split_once(' ').unwrap_or(("", bid.claimant));
        let key = self.replica.roster().ever_admitted().iter().find(|key| key.short() == node);
        let machine = key.map_or_else(|| node.into(), |key| self.view.name_of(key));
        Claim { by: by.into(), machine, until: bid.until }
    }
}

impl Desk<'_> {
    /// Claims a task and marks it as being worked on, or renews the claim that `by` has on this machine.
    pub fn claim_task(&mut self, task: &str, by: &str, length: Millis) -> Result<RecordId, Error> {
        if !(1..=limits::CLAIM).contains(&length) {
            return Err(
                Invalid::Needs("a claim must last for some time, and for 30 days at most").into()
            );
        }
        let (mut patch, me) = self.open_claims(task, by)?;
        let content = patch.latest.clone();
        let (status, bids) = (Status::of(&content), bids(&content));
        if !status.is_open() {
            return Err(Invalid::Closed("the task".into(), status.to_string()).into());
        }
        let turn = match bids.last() {
            Some(held) if !held.stands || held.until <= self.now => {
                bids.iter().map(|bid| bid.turn.saturating_add(1)).fold(1, u32::max)
            }
            Some(held) if held.claimant == me => held.turn,
            Some(held) => return Err(self.held(held)),
            None => 1,
        };
        for ended in bids.iter().filter(|bid| bid.until <= self.now) {
            patch.write(Register::item(CLAIM, ended.claimant), None::<&str>);
        }
        patch.write(Register::item(CLAIM, me), Some(format!("{turn} {}", self.now + length)));
        patch.set(STATUS, (status != Status::Doing).then_some(Status::Doing));
        self.draft(patch)
    }

    /// Gives up the claim that `by` has on this machine, or with `force` whichever holds the task.
    pub fn release_task(&mut self, task: &str, by: &str, force: bool) -> Result<RecordId, Error> {
        let (mut patch, me) = self.open_claims(task, by)?;
        let content = patch.latest.clone();
        let bids = bids(&content);
        match bids.split_last() {
            Some((held, losers)) if held.stands && (held.claimant == me || force) => {
                for lost in losers.iter().filter(|lost| lost.stands) {
                    patch.write(
                        Register::item(CLAIM, lost.claimant),
                        Some(format!("0 {}", lost.until)),
                    );
                }
                patch.write(Register::item(CLAIM, held.claimant), Some(format!("{} 0", held.turn)));
                patch.set(STATUS, (Status::of(&content) == Status::Doing).then_some(Status::Todo));
            }
            _ if bids.iter().any(|lost| lost.claimant == me && lost.until > 0) => {
                patch.write(Register::item(CLAIM, me), None::<&str>);
            }
            Some((held, _)) if held.stands && held.until > self.now => return Err(self.held(held)),
            _ => return Err(Invalid::Lacks("claim by", by.into()).into()),
        }
        self.draft(patch)
    }

    fn open_claims(&self, task: &str, by: &str) -> Result<(Patch, String), Error> {
        let me = claimant(&self.writer.key(), line("claimant's name", by, limits::NAME)?);
        Ok((self.open(Kind::Task, task)?, me))
    }

    fn held(&self, bid: &Bid<'_>) -> Error {
        let Claim { by, machine, until } = self.claim(bid);
        Invalid::Claimed { by, machine, minutes: (until - self.now).div_ceil(limits::MINUTE) }
            .into()
    }
}

pub(super) fn is_contested(content: &Content) -> bool {
    bids(content).iter().rev().skip(1).any(|lost| lost.until > 0)
}

pub(super) fn is_held(content: &Content) -> bool {
    bids(content).last().is_some_and(|bid| bid.stands)
}

/// For a task that is opened again.
pub(super) fn end_all(patch: &mut Patch) {
    for bid in bids(&patch.latest.clone()) {
        patch.write(Register::item(CLAIM, bid.claimant), None::<&str>);
    }
}

/// The winner last. A renewal counts even where another machine cleared the claim as ended.
fn bids(content: &Content) -> Vec<Bid<'_>> {
    let bids = content.registers.iter().filter_map(|(register, values)| {
        let Register::Item(list, claimant) = register else { return None };
        let bid = |value: &String| {
            let (turn, until) = value.split_once(' ')?;
            let (turn, until) = (turn.parse().ok()?, until.parse().ok()?);
            Some(Bid { stands: turn > 0 && until > 0, turn, claimant, until })
        };
        values.iter().flatten().filter(|_| list == CLAIM).filter_map(bid).max()
    });
    let mut bids: Vec<_> = bids.collect();
    bids.sort();
    bids
}

fn claimant(node: &PublicKey, name: &str) -> String {
    format!("{} {name}", node.short())
}
