//! One space on the relay: its replica, who is connected, and how much more it may have.

use std::sync::Arc;

use agents_log::{
    Space,
    net::{Demand, Frame, Host, Link, NetError},
};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;

use crate::Limits;

/// Room above the quota for revocations and erasures, and the entries that they descend from.
const STATEMENT_RESERVE: u64 = 16 << 20;
/// Connections to one space from keys that its roster does not list.
const STRANGERS: usize = 8;

pub(crate) struct Tenant {
    pub(crate) space: Arc<Space>,
    limits: Limits,
    rate: DefaultDirectRateLimiter,
    links: Mutex<Vec<Arc<Link>>>,
    /// The bytes in blobs, with those that were allowed since they were measured.
    blob_bytes: Mutex<u64>,
}

impl Tenant {
    pub(crate) fn new(space: Space, limits: Limits) -> Self {
        let (rate, blob_bytes) = (
            RateLimiter::direct(Quota::per_minute(limits.rate)),
            Mutex::new(space.blobs().size().unwrap_or(0)),
        );
        Self { space: Arc::new(space), limits, rate, links: Mutex::default(), blob_bytes }
    }

    pub(crate) fn enter(&self, link: &Arc<Link>) -> Result<(), NetError> {
        self.pace().map_err(NetError::Rejected)?;
        let mut links = self.links.lock();
        // Callers that are no members, as a revoked machine is, must not crowd out those that are.
        let is_member = link.may_read();
        let open = links.iter().filter(|other| other.may_read() == is_member).count();
        if open >= if is_member { self.limits.space_connections } else { STRANGERS } {
            return Err(NetError::Rejected(format!("the space has its {open} connections open")));
        }
        links.push(link.clone());
        Ok(())
    }

    pub(crate) fn leave(&self, link: &Arc<Link>) {
        self.links.lock().retain(|other| !Arc::ptr_eq(other, link));
        self.tell_who_is_online();
    }

    pub(crate) fn tell_who_is_online(&self) {
        let links = self.links.lock();
        let members: Vec<_> = links.iter().filter(|link| link.may_read()).collect();
        let online: Vec<_> = members.iter().filter_map(|link| link.peer().key()).collect();
        members.iter().for_each(|link| link.send(Frame::Online(online.clone())));
    }

    fn pace(&self) -> Result<(), String> {
        self.rate.check().map_err(|_| {
            format!("the space is over the relay's limit of {} requests a minute", self.limits.rate)
        })
    }
}

impl Host for Tenant {
    fn hear(&self, from: &Arc<Link>, frame: Frame) {
        let (Frame::Signal { peer: recipient, sealed }, Some(sender)) = (frame, from.peer().key())
        else {
            return;
        };
        for link in self
            .links
            .lock()
            .iter()
            .filter(|link| link.peer().key() == Some(recipient) && link.may_read())
        {
            link.send(Frame::Signal { peer: sender, sealed: sealed.clone() });
        }
    }

    fn allow(&self, demand: Demand) -> Result<(), String> {
        self.pace()?;
        let (wanted, reserve) = match demand {
            Demand::Entries(bytes) | Demand::Blob(bytes) => (bytes, 0),
            Demand::Statements(bytes) => (bytes, STATEMENT_RESERVE),
        };
        let log_bytes = self.space.replica().size();
        let fits = |blob_bytes: u64| {
            log_bytes + blob_bytes + wanted <= self.limits.quota.as_u64().saturating_add(reserve)
        };
        let mut blob_bytes = self.blob_bytes.lock();
        if !fits(*blob_bytes) {
            // The count only ever rises, while uploads break off and blobs are collected.
            *blob_bytes = self.space.blobs().size().map_err(|error| error.kind().to_string())?;
        }
        if !fits(*blob_bytes) {
            return Err(format!(
                "the space would exceed its quota of {} on the relay; raise the relay's --quota",
                self.limits.quota
            ));
        }
        if let Demand::Blob(bytes) = demand {
            *blob_bytes += bytes;
        }
        Ok(())
    }
}
