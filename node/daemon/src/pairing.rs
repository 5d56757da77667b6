//! Pairing: how a new machine shows its keys to one that holds an approver.
//!
//! 1. The inviter listens on an endpoint made for the occasion, and prints a [`Ticket`].
//! 2. The newcomer dials it and sends the ticket's secret with its name and keys.
//! 3. Both screens show one code, made from all of that. The person compares them and signs.
//! 4. The inviter answers with the relays, and both wait until the other has caught up.
//!
//! The endpoint lives in the inviting command and takes one newcomer, so a ticket works once.

use std::{net::SocketAddr, time::Duration};

use agents_api::{Failure, Hint, Result, roster::Introduction};
use agents_log::{
    net::{
        self, Binding, Channel, Connection, Endpoint, NetError, Pass, PeerAddress, RelayTicket,
        RelayUrl,
    },
    now,
    trust::Person,
};
use agents_shared::{
    Digest, EntryId, Millis, PublicIdentity, PublicKey, SpaceId, armor, codec, limits,
};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

const ALPN: &[u8] = b"agents/pair/1";
const LABEL: &str = "agents-join-";
/// How long to wait for a relay, or for a caller's first words.
const PATIENCE: Duration = Duration::from_secs(5);
const NEW_TICKET: &str =
    "run `agents node invite` again, and leave it running: a ticket works once, for ten minutes";

/// What is carried to the new machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    /// The space to join.
    pub space: SpaceId,
    /// The person whom the new machine will obey.
    pub owner: Person,
    /// That person's present root.
    pub root: PublicKey,
    /// Statements that the new machine's roster must include.
    pub heads: Vec<EntryId>,
    /// Config snapshots that it must have before it applies any.
    pub config: Vec<Digest>,
    /// The inviting command.
    pub inviter: PeerAddress,
    /// A relay through which it can be reached.
    pub relay: Option<(RelayUrl, Pass)>,
    /// Shows that a caller was given the ticket.
    pub secret: Digest,
}

impl std::fmt::Display for Ticket {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&armor::encode(LABEL, self))
    }
}

impl std::str::FromStr for Ticket {
    type Err = armor::ArmorError;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        armor::decode(LABEL, text)
    }
}

/// What a newcomer asks to be admitted as.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Application {
    /// From the ticket.
    pub secret: Digest,
    /// What it calls itself.
    pub name: String,
    /// Its keys.
    pub node: PublicIdentity,
}

impl Application {
    /// What both screens show. It is long enough that someone who has stolen the ticket cannot search
    /// for keys that give the same code in the time that there is.
    pub fn code(&self) -> String {
        let digits = Digest::derive("agents pairing code v1", &codec::encode(self)).to_string();
        [&digits[..4], &digits[4..8], &digits[8..12], &digits[12..16]].join("-")
    }
}

/// The inviter's side, until someone calls.
pub struct Invitation {
    /// What to print.
    pub ticket: Ticket,
    endpoint: Endpoint,
    expires_at: Millis,
}

/// Either side, once the two have met.
pub struct Meeting {
    endpoint: Endpoint,
    connection: Connection,
    channel: Channel,
}

impl Invitation {
    /// Starts listening, through the first of `relays` that answers as well as directly.
    pub async fn open(
        roster: &agents_api::roster::Roster,
        config: Vec<Digest>,
        relays: &[RelayTicket],
        socket: Option<SocketAddr>,
    ) -> Result<Self> {
        let bind = |relay: Option<_>| {
            Binding { socket, relays: Vec::from_iter(relay), accepts: Some(ALPN), key: None }.bind()
        };
        let mut reached = None;
        for ticket in relays {
            if net::probe(&ticket.url).await.is_ok() {
                let relay = Some((ticket.url.clone(), ticket.pass));
                let endpoint = bind(relay.clone()).await?;
                if timeout(PATIENCE, endpoint.online()).await.is_ok() {
                    reached = Some((endpoint, relay));
                    break;
                }
            }
        }
        let (endpoint, relay) = match reached {
            Some(reached) => reached,
            None => (bind(None).await?, None),
        };
        let ticket = Ticket {
            space: roster.context.space,
            owner: roster.owner,
            root: roster.root.key,
            heads: roster.context.heads.clone(),
            config,
            inviter: PeerAddress::of(&endpoint),
            relay,
            secret: Digest::random(&mut rand::rng()),
        };
        Ok(Self { ticket, endpoint, expires_at: now() + limits::PAIRING })
    }

    /// Waits for the one caller that has the ticket.
    pub async fn wait(self) -> Result<(Application, Meeting)> {
        // By the wall clock, which unlike a timer goes on while the lid is closed.
        while now() < self.expires_at {
            let Ok(Some(incoming)) = timeout(Duration::from_secs(1), self.endpoint.accept()).await
            else {
                continue;
            };
            let hear = async {
                let connection = incoming.await.ok()?;
                let mut channel = Channel::accept(&connection).await.ok()?;
                Some((channel.receiver.receive::<Application>().await.ok()?, connection, channel))
            };
            let Ok(Some((application, connection, channel))) = timeout(PATIENCE, hear).await else {
                continue;
            };
            let hash = |secret: &Digest| Digest::derive("agents pairing secret v1", &secret.0);
            if hash(&application.secret) == hash(&self.ticket.secret) && now() < self.expires_at {
                self.endpoint.set_alpns(Vec::new());
                return Ok((application, Meeting { endpoint: self.endpoint, connection, channel }));
            }
            Channel::refuse(&connection, "the ticket is not this invitation's");
        }
        Err(Failure::new(
            "no machine used the ticket within ten minutes",
            "run `agents node invite` again",
        ))
    }
}

impl Meeting {
    /// The newcomer's side: dials the inviter and applies.
    pub async fn apply(
        ticket: &Ticket,
        application: &Application,
        socket: Option<SocketAddr>,
    ) -> Result<Self> {
        let meet = async {
            let endpoint = Binding {
                socket,
                relays: Vec::from_iter(ticket.relay.clone()),
                ..Binding::default()
            }
            .bind()
            .await?;
            let relays = Vec::from_iter(ticket.relay.iter().map(|(url, _)| url.clone()));
            let connection = net::dial(&endpoint, &ticket.inviter, &relays, ALPN).await?;
            let mut channel = Channel::open(&connection).await?;
            channel.sender.send(application).await?;
            Ok::<_, NetError>(Self { endpoint, connection, channel })
        };
        meet.await.explain("the inviting machine cannot be reached", NEW_TICKET)
    }

    /// The newcomer waits to be admitted.
    pub async fn admitted(&mut self) -> Result<Introduction> {
        self.channel.receiver.receive().await.explain("this machine was not admitted", NEW_TICKET)
    }

    /// The inviter says that the admission is signed, and waits for the newcomer to have caught up.
    pub async fn admit(
        &mut self,
        introduction: &Introduction,
    ) -> std::result::Result<(), NetError> {
        self.channel.sender.send(introduction).await?;
        self.channel.receiver.receive().await
    }

    /// The newcomer says that it has caught up, and waits for the inviter to have heard from it.
    pub async fn settle_in(mut self) {
        if self.channel.sender.send(&()).await.is_ok() {
            let _ = timeout(PATIENCE, self.connection.closed()).await;
        }
        self.part(None).await;
    }

    /// Ends the meeting, with a reason if the newcomer is turned away.
    pub async fn part(self, refusal: Option<&str>) {
        match refusal {
            Some(reason) => Channel::refuse(&self.connection, reason),
            None => self.connection.close(0u8.into(), b""),
        }
        let _ = timeout(Duration::from_millis(300), self.endpoint.close()).await;
    }
}
