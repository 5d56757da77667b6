//! The only way out of a sandbox that has a network of its own.
//!
//! The [init](crate::init) carries each connection from the sandbox's loopback to a socket in the job's
//! folder. The fence judges where it wants to go, and makes the connection from the node. It runs on the
//! job's thread, and trusts nothing that comes through those sockets.

mod address;
mod allowance;
mod dial;
mod proxy;

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    io,
    net::SocketAddr,
    rc::Rc,
    time::Duration,
};

use agents_crdt::job::Sandbox;
use futures_util::{StreamExt, stream};
use hyper::StatusCode;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::{Value, json};
use tokio::{
    net::{UnixListener, UnixStream, lookup_host},
    sync::{OnceCell, Semaphore},
};

pub use self::address::{Domain, NotADomain};
pub(crate) use self::{address::Target, allowance::Allowance};
use self::{address::is_public, allowance::Grant, dial::Route};
use crate::{context::Context, init::PROXY_SOCKET, registries, workspace::Workspace};

/// What the reviewer knows a connection as.
const TOOL: &str = "Network";
/// How many connections one job has at once. More are closed, since a client that keeps a pool would
/// wait for ever for its own idle ones to end.
const CONNECTIONS: usize = 512;
/// Each connection takes two descriptors, in the daemon and in the init, and the usual limit is 1,024.
const DESCRIPTORS: u64 = 16 << 10;
/// Nothing in a sandbox may listen below it.
const FIRST_PORT: u16 = 1024;
/// How many of those may wait for an answer, so that the others, the model's among them, go on.
const WAITING: usize = 48;
/// How many different remarks go into one job's output.
const REMARKS: usize = 100;

/// Who decides what the allow-list does not, and tells the job's reader.
pub(crate) trait Warden {
    /// Whether it needs a review whatever any list says.
    fn restricts(&self, target: &Target) -> bool;
    async fn review(&self, request: &Value) -> Result<(), String>;
    fn remark(&self, words: String);
}

pub(crate) struct Fence<'a, W> {
    warden: &'a W,
    allowance: Allowance,
    /// Each socket, with the place on loopback that it leads to. The proxy's leads anywhere.
    doors: Vec<(UnixListener, Option<Target>)>,
    /// The open questions, by their text.
    questions: RefCell<BTreeMap<String, Rc<Answer>>>,
    waiting: Semaphore,
    remarks: RefCell<BTreeSet<String>>,
}

type Answer = OnceCell<Result<(), String>>;

/// What a client is told in place of its answer.
struct Refused {
    status: StatusCode,
    words: String,
}

impl<'a> Fence<'a, Context> {
    /// The fence of a job whose clone is made, and which has run nothing yet.
    pub(crate) fn around(job: &'a Context) -> io::Result<Self> {
        if job.rules.sandbox >= Sandbox::Networked {
            return Ok(Self::shut(job, Allowance::default()));
        }
        let mut allowance = Allowance::of(&job.rules).map_err(io::Error::other)?;
        job.agent.iter().for_each(|agent| allowance.add_model(&agent.hosts));
        if job.rules.sandbox == Sandbox::Fenced && job.rules.registries {
            let of_project = registries::of_project(&job.workspace.dir.join("work"));
            allowance.add_registries(&job.workspace.registries, of_project);
        }
        Self::open(job, &job.workspace, allowance)
    }
}

impl<'a, W: Warden> Fence<'a, W> {
    /// Commands that start from now on find it.
    pub(crate) fn open(
        warden: &'a W,
        workspace: &Workspace,
        allowance: Allowance,
    ) -> io::Result<Self> {
        allow_more_descriptors()?;
        let mut ports = BTreeMap::new();
        for target in allowance.on_loopback() {
            if target.port < FIRST_PORT {
                warden.remark(format!(
                    "{target} cannot appear in the sandbox; give it a port from {FIRST_PORT} up"
                ));
                continue;
            }
            for address in target.fixed_addresses() {
                ports.entry(address).or_insert_with(|| target.clone());
            }
        }
        let mut doors = vec![(workspace.listen(PROXY_SOCKET)?, None)];
        for (address, target) in ports {
            doors.push((workspace.listen(&address.to_string())?, Some(target)));
        }
        Ok(Self { doors, ..Self::shut(warden, allowance) })
    }

    fn shut(warden: &'a W, allowance: Allowance) -> Self {
        let (doors, questions, remarks) = Default::default();
        Self { warden, allowance, doors, questions, waiting: Semaphore::new(WAITING), remarks }
    }

    pub(crate) async fn serve(&self) -> ! {
        let arrivals = self.doors.iter().map(|(listener, door)| {
            let arrival = move |()| async move { Some(((accept(listener).await, door), ())) };
            Box::pin(stream::unfold((), arrival))
        });
        let places = &Semaphore::new(CONNECTIONS);
        let attend = async |(inside, door): (_, &Option<Target>)| match places.try_acquire() {
            Ok(_place) => self.attend(inside, door.as_ref()).await,
            Err(_) => {
                drop(self.remark(format!("it has {CONNECTIONS} connections, and more are closed")))
            }
        };
        stream::select_all(arrivals).for_each_concurrent(None, attend).await;
        std::future::pending().await
    }

    /// A name is looked up only once it is allowed, since a lookup alone carries data out.
    async fn admit(&self, target: &Target, only_reads: bool) -> Result<Route, Refused> {
        let mut request = json!({ "host": target.host(), "port": target.port });
        let refused = |why: &str| {
            self.refuse(StatusCode::FORBIDDEN, format!("no connection to {target}: {why}"))
        };
        let grant = self.allowance.grant(target);
        match grant {
            Some(Grant::Read) if !only_reads => {
                return Err(refused("only the repository names it, so it takes only GET and HEAD"));
            }
            None if !self.allowance.may_ask => return Err(refused("this job has no network")),
            Some(_) if !self.warden.restricts(target) => {}
            // The reviewer tells the job's reader itself.
            _ => self
                .ask(&request)
                .await
                .map_err(|words| Refused { status: StatusCode::FORBIDDEN, words })?,
        }
        let mut addresses = target.fixed_addresses();
        if addresses.is_empty() {
            // Behind a proxy, only the proxy may be able to resolve it.
            addresses.extend(lookup_host((target.host(), target.port)).await.into_iter().flatten());
        } else if grant != Some(Grant::IfPublic) {
            return Ok(Route { target: target.clone(), addresses });
        }
        let mut ips = addresses.iter().map(SocketAddr::ip);
        if let Some(ip) = ips.find(|ip| !is_public(*ip)).filter(|_| grant != Some(Grant::Named)) {
            request["address"] = ip.to_string().into();
            let refused = |why| refused(&format!("it leads to {ip}, which is not public. {why}"));
            self.ask(&request).await.map_err(refused)?;
        }
        Ok(Route { target: target.clone(), addresses })
    }

    /// All who want the same while it is being asked share the answer.
    async fn ask(&self, request: &Value) -> Result<(), String> {
        let _place = self.waiting.try_acquire().map_err(|_| {
            self.remark(format!("{WAITING} connections wait for an answer, and more are refused"))
        })?;
        let question = request.to_string();
        let answer = self.questions.borrow_mut().entry(question.clone()).or_default().clone();
        let review = || async {
            let answer = self.warden.review(request).await;
            self.questions.borrow_mut().remove(&question);
            answer
        };
        answer.get_or_init(review).await.clone()
    }

    fn unreachable(&self, target: &Target, why: impl Display) -> Refused {
        self.refuse(StatusCode::BAD_GATEWAY, format!("{target} cannot be reached: {why}"))
    }

    fn refuse(&self, status: StatusCode, words: String) -> Refused {
        Refused { status, words: self.remark(words) }
    }

    /// Most clients hide what a proxy says, so it goes into the job's output too, once.
    fn remark(&self, words: String) -> String {
        let mut remarks = self.remarks.borrow_mut();
        if remarks.len() < REMARKS && remarks.insert(words.clone()) {
            self.warden.remark(words.clone());
        }
        words
    }
}

impl Warden for Context {
    fn restricts(&self, target: &Target) -> bool {
        self.restricts(&target.host(), target.port)
    }

    async fn review(&self, request: &Value) -> Result<(), String> {
        self.review(TOOL, request).await
    }

    fn remark(&self, words: String) {
        self.notice(words);
    }
}

fn allow_more_descriptors() -> io::Result<()> {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.map_or(DESCRIPTORS, |maximum| maximum.min(DESCRIPTORS));
    let current = current.map(|current| current.max(wanted));
    Ok(setrlimit(Resource::Nofile, Rlimit { current, maximum })?)
}

async fn accept(listener: &UnixListener) -> UnixStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return stream,
            // The daemon is out of file descriptors, until a connection ends.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}
