//! Performs the operations that `agents_api` defines.

mod call;
mod config;
mod console;
mod delivery;
mod history;
mod job;
mod knowledge;
mod log;
mod message;
mod node;
mod notice;
mod presence;
mod project;
mod propose;
mod record;
mod repository;
mod request;
mod roster;
mod search;
mod sync;
mod task;
mod team;
mod vault;
mod waiting;

use std::{borrow::Cow, fmt::Display, sync::Arc};

use agents_api::{self as api, Caller, Failure, Hint, Operation, Origin, Request, Result};
use agents_crdt::view::Lookup;
use serde_json::value::RawValue;
use tokio::task::block_in_place;

pub(crate) use self::{
    call::Call,
    job::secure,
    presence::best_placed,
    propose::propose_next,
    team::attendance,
    vault::{open_secrets, past_secrets},
};
use crate::{node::Node, post::Peer};

/// What the daemon does for one operation.
trait Perform: Operation {
    fn perform(self, node: &Arc<Node>) -> impl Future<Output = Result<Self::Reply>> + Send;
}

/// The same for one that waits for nothing but the disk, and that may depend on who asks.
pub(crate) trait Answer: Operation {
    fn answer(self, call: &Call<'_>) -> Result<Self::Reply>;
}

/// The same for one that both waits and depends on who asks.
pub(crate) trait Attend: Operation {
    fn attend(
        self,
        peer: &Peer,
        origin: &Origin,
    ) -> impl Future<Output = Result<Self::Reply>> + Send;
}

/// Answers one line of the socket.
pub(crate) async fn perform(peer: &Peer, line: &[u8]) -> Vec<u8> {
    let reply = match serde_json::from_slice(line).explain("the request is malformed", STALE) {
        Ok(request) => dispatch(peer, request).await,
        Err(failure) => Err(failure),
    };
    reply.unwrap_or_else(refusal)
}

pub(crate) async fn dispatch(peer: &Peer, mut request: Request<'_, &RawValue>) -> Result<Vec<u8>> {
    if peer.role.is_some() {
        request.origin = Cow::Owned(Peer::JOB);
    }
    macro_rules! dispatch {
        ($($how:ident $module:ident: $($operation:ident),*;)*) => {
            match request.op {
                $($(api::$module::$operation::NAME => Box::pin($how::<api::$module::$operation>(peer, &request.origin, request.args)).await,)*)*
                unknown => Err(Failure::new(format!("the daemon has no operation `{unknown}`"), STALE)),
            }
        };
    }
    dispatch! {
        performed config: Inspect, Heads, History, Save, Stage, Publish, Discard;
        performed console: Open, Close, Greet, AwaitPulse;
        answered delivery: Choose, List, Begin, Collect;
        attended delivery: Watch;
        performed job: Propose, Show, ReadSpec, List, Approve, Withdraw, Yield, Continue, Deliver, Wait, Tail, Secure, Save, Chains, Clean;
        answered job: ListWaiting, ReadForm;
        answered knowledge: Add, Amend, Retire, Show, List, ReadWindow, Context, ReadWording, Confirm;
        performed log: Show, ReadWindow, Follow, Verify, Rebuild;
        answered message: Send, Acknowledge, History, ReadWindow, MarkRead, Show, Prompted;
        attended message: Take;
        performed node: TestSandbox, Inspect, List, Find, Stop, Probe, Survey, Choose;
        performed notice: Collect;
        answered project: Add, Edit, Here, Show, List;
        answered record: History, Conflicts, Settle;
        answered request: Read, Allow, Deny, Decisions;
        performed roster: Read, Submit, Knows, Introduce, FindSubject;
        answered search: Search;
        performed sync: Now, Pause, Export, Import, Backup, AddRelay, RemoveRelay;
        answered task: Add, Edit, Show, List, ReadWindow, Claim, Release, LostClaims, Brief, Attach;
        performed task: Save;
        answered team: Join, Leave, Rename, Delete, WhoAmI, ActAs, DropRole;
        performed team: List;
        answered vault: Open, List, Audit, Read, Submit;
    }
}

const STALE: &str = "the daemon may be another release; run `agents node stop` and try again";

async fn performed<O: Perform>(peer: &Peer, origin: &Origin, args: &RawValue) -> Result<Vec<u8>> {
    Ok(encode(&Result::Ok(admit::<O>(origin, args)?.perform(&peer.node).await?)))
}

async fn answered<O: Answer>(peer: &Peer, origin: &Origin, args: &RawValue) -> Result<Vec<u8>> {
    let operation = admit::<O>(origin, args)?;
    block_in_place(|| Ok(encode(&Result::Ok(operation.answer(&Call::new(peer, origin)?)?))))
}

async fn attended<O: Attend>(peer: &Peer, origin: &Origin, args: &RawValue) -> Result<Vec<u8>> {
    Ok(encode(&Result::Ok(admit::<O>(origin, args)?.attend(peer, origin).await?)))
}

fn admit<O: Operation>(origin: &Origin, args: &RawValue) -> Result<O> {
    if !O::CALLERS.contains(&origin.caller) {
        return Err(Failure::new(
            format!("`{}` cannot be used from here", O::NAME),
            match origin.caller {
                Caller::Job => "a job has only `agents msg send`",
                Caller::Cli | Caller::Mcp | Caller::Console => "use the `agents` command",
            },
        ));
    }
    serde_json::from_str(args.get()).explain("the request is malformed", STALE)
}

pub(crate) fn refusal(failure: Failure) -> Vec<u8> {
    encode(&Result::<()>::Err(failure))
}

pub(crate) fn encode(reply: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(reply).expect("no reply has a map with keys that are not strings")
}

/// The one `kind` of thing whose id starts with `prefix`.
fn the_one<T: Display>(lookup: Lookup<T>, kind: &str, prefix: &str, listing: &str) -> Result<T> {
    match lookup {
        Lookup::One(id) => Ok(id),
        Lookup::Nothing => Err(Failure::new(
            format!("no {kind} has an id that starts with `{prefix}`"),
            format!(
                "see `agents {listing}`; if it was made on another machine, run `agents sync` first"
            ),
        )),
        Lookup::Several(ids) => {
            let ids: Vec<_> = ids.iter().map(ToString::to_string).collect();
            Err(Failure::new(
                format!("more than one {kind} has an id that starts with `{prefix}`"),
                format!("type more of it: {}", ids.join(", ")),
            ))
        }
    }
}
