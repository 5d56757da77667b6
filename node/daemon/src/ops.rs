//! Performs the operations that `agents_api` defines.

mod history;
mod job;
mod log;
mod node;
mod roster;
mod sync;
mod task;

use std::{fmt::Display, sync::Arc};

use agents_api::{self as api, Caller, Failure, Hint, Operation, Request, Result};
use agents_crdt::view::Lookup;
use serde_json::value::RawValue;

use crate::node::Node;

/// What the daemon does for one operation.
trait Perform: Operation {
    fn perform(self, node: &Arc<Node>) -> impl Future<Output = Result<Self::Reply>> + Send;
}

/// Answers one line of the socket.
pub(crate) async fn perform(node: &Arc<Node>, caller: Caller, line: &[u8]) -> Vec<u8> {
    dispatch(node, caller, line).await.unwrap_or_else(|failure| encode(&Result::<()>::Err(failure)))
}

async fn dispatch(node: &Arc<Node>, caller: Caller, line: &[u8]) -> Result<Vec<u8>> {
    let request: Request<'_, &RawValue> =
        serde_json::from_slice(line).explain("the request is malformed", STALE)?;
    macro_rules! dispatch {
        ($($module:ident: $($operation:ident),*;)*) => {
            match request.op {
                $($(api::$module::$operation::NAME => Box::pin(call::<api::$module::$operation>(node, caller, request.args)).await,)*)*
                unknown => Err(Failure::new(format!("the daemon has no operation `{unknown}`"), STALE)),
            }
        };
    }
    dispatch! {
        job: Propose, Show, ReadSpec, List, Approve, Withdraw, Deliver, Wait, Tail, Save;
        log: Show, Follow, Verify, Rebuild;
        node: Inspect, List, Find, Stop;
        roster: Read, Submit, Knows, Introduce, FindSubject;
        sync: Now, Pause, Export, Import, Backup, AddRelay, RemoveRelay;
        task: Add, Edit, Show, List;
    }
}

const STALE: &str = "the daemon may be another release; run `agents node stop` and try again";

async fn call<O: Perform>(node: &Arc<Node>, caller: Caller, args: &RawValue) -> Result<Vec<u8>> {
    if !O::CALLERS.contains(&caller) {
        return Err(Failure::new(
            format!("`{}` cannot be used from here", O::NAME),
            "use the `agents` command",
        ));
    }
    let operation: O =
        serde_json::from_str(args.get()).explain("the request is malformed", STALE)?;
    Ok(encode(&Result::Ok(operation.perform(node).await?)))
}

fn encode(reply: &impl serde::Serialize) -> Vec<u8> {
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
