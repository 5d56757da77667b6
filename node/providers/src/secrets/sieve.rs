//! Masking a stream, with the same result wherever its reads happen to end.

use std::ops::Range;

use super::Secrets;

pub(super) const MASK: &str = "[secret]";

/// Holds back what may be the start of a secret, until the next bytes tell.
pub struct Sieve {
    secrets: Secrets,
    held: Vec<u8>,
    /// How many of the held bytes belong to a mask that was given out already.
    covered: usize,
}

impl Sieve {
    pub(super) fn new(secrets: Secrets) -> Self {
        Self { secrets, held: Vec::new(), covered: 0 }
    }

    /// Takes more of the stream, and gives what can be shown so far.
    pub fn pass(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.held.extend(bytes);
        let undecided = self.secrets.patterns().undecided_from(&self.held);
        self.release(undecided)
    }

    /// Gives the rest, once the stream has ended.
    pub fn finish(&mut self) -> Vec<u8> {
        self.release(self.held.len())
    }

    /// Occurrences that overlap share one mask, so that no part of either shows.
    fn release(&mut self, end: usize) -> Vec<u8> {
        let mut found: Vec<_> = self.secrets.patterns().find(&self.held).collect();
        found.retain(|range| range.start < end);
        found.sort_by_key(|range| range.start);
        let (mut shown, mut done) = (Vec::new(), self.covered);
        for Range { start, end } in found {
            if start >= done {
                shown.extend(&self.held[done..start]);
                shown.extend(MASK.bytes());
            }
            done = done.max(end);
        }
        shown.extend(&self.held[done.min(end)..end]);
        self.held.drain(..end);
        self.covered = done.saturating_sub(end);
        shown
    }
}
