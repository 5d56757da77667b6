//! Accepts nodes and syncs each with its space.

use std::{collections::BTreeMap, sync::Arc};

use agents_log::{
    LogError, Space,
    net::{Channel, Connection, Endpoint, Greeted, Link, NetError},
    sync::Peer,
};
use agents_shared::SpaceId;
use parking_lot::Mutex;
use tokio::{sync::Semaphore, task::block_in_place};

use crate::{Data, Limits, tenant::Tenant};

pub(crate) struct Mailbox {
    data: Arc<Data>,
    limits: Limits,
    tenants: Mutex<BTreeMap<SpaceId, Arc<Tenant>>>,
}

impl Mailbox {
    pub(crate) fn new(data: Arc<Data>, limits: Limits) -> Self {
        Self { data, limits, tenants: Mutex::default() }
    }

    pub(crate) async fn serve(self: Arc<Self>, endpoint: Endpoint) {
        let room = Arc::new(Semaphore::new(self.limits.connections));
        while let Some(incoming) = endpoint.accept().await {
            let Ok(place) = room.clone().try_acquire_owned() else {
                incoming.refuse();
                continue;
            };
            let (mailbox, endpoint) = (self.clone(), endpoint.clone());
            tokio::spawn(async move {
                let Ok(connection) = incoming.await else { return };
                if let Err(NetError::Rejected(reason)) =
                    mailbox.attend(&connection, &endpoint).await
                {
                    tracing::info!(reason, "turned a caller away");
                    Channel::refuse(&connection, &reason);
                }
                drop(place);
            });
        }
    }

    /// Removes the blobs that no space needs any more.
    pub(crate) fn collect(&self) -> Result<(), LogError> {
        self.data
            .spaces()?
            .iter()
            .try_for_each(|space| Ok(self.tenant(space)?.space.collect_blobs()?))
    }

    pub(crate) fn close(&self) {
        for tenant in self.tenants.lock().values() {
            let _ = tenant
                .space
                .close()
                .inspect_err(|error| tracing::warn!(%error, "cannot save a space's index"));
        }
    }

    async fn attend(&self, connection: &Connection, endpoint: &Endpoint) -> Result<(), NetError> {
        let greeted = Greeted::by(connection, endpoint.id()).await?;
        let hello = greeted.hello.clone();
        let tenant = block_in_place(|| match hello.pass {
            Some(pass) if self.data.admits(&pass, &hello.space)? => {
                self.tenant(&hello.space).map(Some)
            }
            _ => Ok(None),
        });
        let tenant = tenant.map_err(|error| {
            tracing::error!(%error, space = ?hello.space, "cannot open a space");
            NetError::Rejected("the relay cannot open the space; its log says why".into())
        })?;
        let unknown = "the ticket is not this relay's, or another space has used it; get a new one with `agents-relay invite`";
        let tenant = tenant.ok_or_else(|| NetError::Rejected(unknown.into()))?;

        let link = Link::new(tenant.space.clone(), Peer::Key(hello.key), connection.clone());
        tenant.enter(&link)?;
        tracing::info!(space = ?hello.space, node = ?hello.key, "connected");
        // A caller may be a member only by the entries that it is about to bring.
        let announce = async {
            link.until_reader().await;
            tenant.tell_who_is_online();
            std::future::pending().await
        };
        let reason = match greeted.welcome().await {
            Ok(channel) => tokio::select! {
                reason = link.clone().run(channel, tenant.clone()) => reason,
                never = announce => never,
            },
            Err(reason) => reason,
        };
        tenant.leave(&link);
        tracing::info!(space = ?hello.space, node = ?hello.key, %reason, "disconnected");
        Ok(())
    }

    fn tenant(&self, space: &SpaceId) -> Result<Arc<Tenant>, LogError> {
        let mut tenants = self.tenants.lock();
        if let Some(tenant) = tenants.get(space) {
            return Ok(tenant.clone());
        }
        let tenant =
            Arc::new(Tenant::new(Space::open(*space, &self.data.space_dir(space))?, self.limits));
        tenants.insert(*space, tenant.clone());
        Ok(tenant)
    }
}
