//! Seats a job in the role that its signed spec names. It takes and sends messages by the same operations
//! as any other caller, as a peer that can be that one member and no other.

use std::{cell::RefCell, io, os::unix::net::UnixListener as StdListener, pin::Pin, sync::Arc};

use agents_api::{
    Failure, Result,
    message::{Acknowledge, Message, Take},
    team::{Identity, Who},
};
use agents_crdt::job::{Role, Spec};
use agents_providers::Secrets;
use agents_runner::Mailbox;
use agents_shared::RecordId;
use tokio::{net::UnixListener, runtime::Handle, task::JoinSet};

use crate::{
    node::Node,
    ops::{Answer, Attend, Call},
    post::{Peer, Place, Process, Seat, identify},
    server,
};

/// Bytes of messages in one turn.
const BATCH: usize = 64 << 10;

pub(super) struct Seated {
    peer: Arc<Peer>,
    identity: Identity,
    seat: Seat,
    unacknowledged: RefCell<Vec<RecordId>>,
    /// The daemon's own. Operations cannot run on a job's.
    runtime: Handle,
    _server: JoinSet<io::Result<()>>,
}

impl Seated {
    pub(super) fn open(
        node: &Arc<Node>,
        runtime: &Handle,
        spec: &Spec,
        role: Role,
        secrets: Secrets,
        socket: StdListener,
    ) -> Result<Self> {
        let mut peer = Peer::new(node.clone(), None, Some(role));
        peer.secrets = secrets;
        let (peer, origin) = (Arc::new(peer), Peer::JOB);
        let (call, agent) = (Call::new(&peer, &origin)?, spec.action.provider());
        let identity = identify(&call, &call.lineage(), &Who::default())?.remove(0);
        let name = &identity.member.name;
        // So that the team's list says where it is.
        call.write(|desk| desk.join_team(&role.team.to_string(), name, agent))?;
        let seat = Seat {
            team: role.team,
            member: role.member,
            agent: agent.map(str::to_owned),
            place: Place::Folder(node.places.job(&spec.id()).into()),
            holder: Some(Process::this()?),
            conversation: None,
            reserved: true,
        };
        node.post.reseat(&node.home, |seats| match seats.holder(role.member) {
            Some(holder) => Err(holder.refusal(name)),
            None => {
                seats.0.push(seat.clone());
                Ok(())
            }
        })?;
        // A person has signed its prompt.
        node.post.hear(role.member, 0);
        let mut _server = JoinSet::new();
        _server.spawn_on(serve(peer.clone(), socket), runtime);
        let (unacknowledged, runtime) = (RefCell::default(), runtime.clone());
        Ok(Self { peer, identity, seat, unacknowledged, runtime, _server })
    }
}

impl Mailbox for Seated {
    fn names(&self) -> (&str, &str) {
        (&self.identity.member.name, &self.identity.team)
    }

    fn take(&self) -> Pin<Box<dyn Future<Output = io::Result<Vec<Message>>> + '_>> {
        Box::pin(async {
            let take = Take { wait: Some(u64::MAX), bytes: Some(BATCH), ..Take::default() };
            // The set ends the wait if the job is stopped.
            let (peer, mut waiting) = (self.peer.clone(), JoinSet::new());
            waiting.spawn_on(async move { take.attend(&peer, &Peer::JOB).await }, &self.runtime);
            let taken = waiting.join_next().await.expect("one was spawned")?.map_err(in_words)?;
            // An answer may be sent before the acknowledgement, and must count against the budget too.
            let hops = taken.iter().map(|message| message.hops).max();
            self.peer.node.post.hear(self.seat.member, hops.unwrap_or(0));
            self.unacknowledged.replace(taken.iter().map(|message| message.id).collect());
            Ok(taken)
        })
    }

    fn acknowledge(&self) -> io::Result<()> {
        let mut ids = self.unacknowledged.borrow_mut();
        if !ids.is_empty() {
            Call::new(&self.peer, &Peer::JOB)
                .and_then(|call| Acknowledge { ids: ids.clone() }.answer(&call))
                .map_err(in_words)?;
            ids.clear();
        }
        Ok(())
    }
}

impl Drop for Seated {
    fn drop(&mut self) {
        let node = &self.peer.node;
        let left = node.post.reseat(&node.home, |seats| {
            seats.0.retain(|seat| seat.place != self.seat.place);
            Ok(())
        });
        if let Err(failure) = left {
            tracing::warn!(error = failure.message, "cannot free a job's role");
        }
    }
}

/// One connection at a time, so that a job can keep nobody waiting but itself.
async fn serve(peer: Arc<Peer>, socket: StdListener) -> io::Result<()> {
    let socket = UnixListener::from_std(socket)?;
    loop {
        let _ = server::attend(&peer, socket.accept().await?.0).await;
    }
}

pub(super) fn in_words(Failure { message, hint }: Failure) -> io::Error {
    io::Error::other([message].into_iter().chain(hint).collect::<Vec<_>>().join("; "))
}
