//! One request on records, with the project that its caller is in.

use std::path::{Path, PathBuf};

use agents_api::{Caller, Failure, Origin, Result, record::Target};
use agents_crdt::{Desk, Error, Reader, project::Clues};
use agents_log::now;

use crate::{
    node::Node,
    post::{Lineage, Peer},
};

pub(crate) struct Call<'a> {
    pub(crate) node: &'a Node,
    pub(crate) peer: &'a Peer,
    pub(crate) origin: &'a Origin,
    /// The top of the caller's checkout.
    pub(crate) top: Option<PathBuf>,
    clues: Option<Clues>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(peer: &'a Peer, origin: &'a Origin) -> Result<Self> {
        let node = &*peer.node;
        let found = origin.dir.as_ref().map(|dir| node.checkouts.find(Path::new(dir)));
        let (top, mut clues) = found.transpose()?.flatten().map(|it| (it.top, it.clues)).unzip();
        if origin.project.is_some() {
            clues.get_or_insert_default().setting.clone_from(&origin.project);
        }
        Ok(Self { node, peer, origin, top, clues })
    }

    pub(crate) fn read<T>(
        &self,
        mut query: impl FnMut(Reader<'_>) -> std::result::Result<T, Error>,
    ) -> Result<T> {
        self.node.read(|ledger, replica| {
            query(ledger.reader(replica, now()).within(self.clues.as_ref()))
        })
    }

    /// Runs a command with no other in between, and returns once what it wrote is durable.
    pub(crate) fn write<T>(
        &self,
        command: impl FnOnce(&mut Desk<'_>) -> std::result::Result<T, Error>,
    ) -> Result<T> {
        // This repairs a damaged view, and lets others in during a long fold.
        self.node.read(|_, _| Ok(()))?;
        self.node.write(|ledger, replica| {
            ledger.perform(replica, &mut rand::rng(), now(), self.clues.as_ref(), command)
        })
    }

    pub(crate) fn lineage(&self) -> Lineage {
        Lineage::of(self.peer.pid, self.origin)
    }

    pub(super) fn is_agent(&self) -> bool {
        self.origin.caller == Caller::Mcp
    }

    /// An agent may have read a body long ago, and cannot know what it would overwrite.
    pub(super) fn guard_body(&self, target: &Target, body: &Option<String>) -> Result<()> {
        if self.is_agent() && body.is_some() && target.revision.is_none() {
            return Err(Failure::new(
                "replacing the whole body needs the `revision` that you read",
                "pass it along, or use `append`, or `find` with `replace`",
            ));
        }
        Ok(())
    }
}
