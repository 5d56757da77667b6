//! Every frame of the sync, blob and pairing protocols.

use std::fmt::Debug;

use agents_api::roster::Introduction;
use agents_daemon::{Question, Signal, pairing::Application};
use agents_log::{
    Writer,
    net::{
        self, ALPN, Binding, BlobReply, BlobRequest, EndpointId, Frame, Hello, Pass, PeerAddress,
        RelayTicket,
    },
    sync::Message,
    trust,
};
use agents_shared::{BlobId, Digest, EntryId, JobId, PublicKey, SigningKey, codec};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    cast::{CAST, Stream, seed},
    golden, pin, story,
};

#[test]
fn each_frame_is_written_as_pinned() {
    let sync = |message| both_ways(Frame::Sync(message));
    let (ids, blob) = (vec![EntryId([1; 32]), EntryId([2; 32])], BlobId([3; 32]));
    let founding = trust::home_space(&CAST.root).1.bytes().to_vec();
    let introduction = codec::encode(&Introduction {
        relays: vec![relay_ticket()],
        inviter: Some((CAST.laptop.key(), address())),
    });
    let read: Introduction = codec::decode(&introduction).unwrap();
    assert_eq!((read.relays, read.inviter.unwrap().1), (vec![relay_ticket()], address()));
    pin::values(
        "frames.txt",
        [
            ("hello", both_ways(hello())),
            ("have", sync(Message::Have(ids.clone()))),
            ("known", sync(Message::Known(vec![true, false]))),
            ("entries", sync(Message::Entries(vec![founding.into()]))),
            ("want", sync(Message::Want(ids))),
            ("check", sync(Message::Check(300))),
            ("checked", sync(Message::Checked(300))),
            ("full", sync(Message::Full("no room".into()))),
            ("online", both_ways(Frame::Online(vec![CAST.laptop.key()]))),
            ("signal", both_ways(sealed_signal())),
            ("signal-ask", both_ways(ask())),
            (
                "signal-answer",
                both_ways(Signal::Answer(
                    Digest([4; 32]),
                    agents_daemon::Reply::Tail(b"ok".into()),
                )),
            ),
            ("blob-get", both_ways(BlobRequest::Get(blob, 70_000))),
            ("blob-put", both_ways(BlobRequest::Put(blob))),
            ("blob-from", both_ways(BlobReply::From(70_000))),
            ("blob-stored", both_ways(BlobReply::Stored)),
            ("blob-refused", both_ways(BlobReply::Refused("no room".into()))),
            ("application", both_ways(application())),
            ("introduction", introduction),
        ],
    );
}

#[test]
fn the_pinned_signal_opens_for_its_recipient_alone() {
    let Ok(Frame::Signal { peer, sealed }) = codec::decode(&pinned("signal")) else { panic!() };
    let (replica, _) = golden::replica(&golden::LOG);
    let [laptop, server] = [&CAST.laptop, &CAST.server].map(|node| {
        let mut writer = Writer::new(node.clone());
        writer.learn(&replica);
        writer.open_signal(&replica, &peer, &sealed)
    });
    assert_eq!((laptop, server), (Some(pinned("signal-ask")), None));
}

#[tokio::test]
async fn on_a_connection_each_frame_follows_its_length() {
    let socket = "127.0.0.1:0".parse().ok();
    let bind = |accepts| Binding { socket, accepts, ..Binding::default() }.bind();
    let (caller, called) = (bind(None).await.unwrap(), bind(Some(b"agents/sync/1")).await.unwrap());
    let expected = pinned("hello");
    let call = async {
        let connection = net::dial(&caller, &PeerAddress::of(&called), &[], ALPN).await.unwrap();
        hello().say(&connection).await.unwrap();
    };
    let answer = async {
        let connection = called.accept().await.unwrap().await.unwrap();
        let (mut sender, mut receiver) = connection.accept_bi().await.unwrap();
        let mut heard = vec![0; 4 + expected.len()];
        receiver.read_exact(&mut heard).await.unwrap();
        let welcome = [0; 4];
        sender.write_all(&welcome).await.unwrap();
        (heard, connection)
    };
    let ((), (heard, _connection)) = tokio::join!(call, answer);
    assert_eq!(heard, [&(expected.len() as u32).to_be_bytes()[..], &expected].concat());
}

fn pinned(name: &str) -> Vec<u8> {
    golden::values("frames.txt").into_iter().find(|(line, _)| line == name).unwrap().1
}

/// The encoding of `value`, which must decode to it again.
fn both_ways<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T) -> Vec<u8> {
    let bytes = codec::encode(&value);
    assert_eq!(codec::decode(&bytes), Ok(value));
    bytes
}

fn hello() -> Hello {
    let ticket = relay_ticket();
    Hello::new(
        CAST.space,
        &CAST.laptop.signing,
        Some(ticket.pass),
        endpoint("caller"),
        ticket.mailbox,
    )
}

fn ask() -> Signal {
    Signal::Ask(
        Digest([4; 32]),
        Question::Tail { job: JobId([5; 32]), stream: agents_runner::Stream::Output, offset: 300 },
    )
}

/// From the server to the laptop, as a relay passes it on.
fn sealed_signal() -> Frame {
    let dir = tempfile::tempdir().unwrap();
    let (space, mut server) = (story::write(dir.path()), Writer::new(CAST.server.clone()));
    let (replica, rng) = (space.replica(), &mut Stream::named("signal"));
    server.learn(&replica);
    let sealed = server.seal_signal(&replica, rng, &CAST.laptop.key(), &codec::encode(&ask()));
    Frame::Signal { peer: server.key(), sealed: sealed.unwrap().into() }
}

pub(crate) fn relay_ticket() -> RelayTicket {
    let url = "http://127.0.0.1:7400".parse().unwrap();
    RelayTicket { url, mailbox: endpoint("mailbox"), pass: Pass(Digest([6; 32])) }
}

pub(crate) fn address() -> PeerAddress {
    let sockets = vec!["127.0.0.1:7401".parse().unwrap()];
    PeerAddress { endpoint: Digest(*endpoint("inviter").as_bytes()), sockets }
}

pub(crate) fn application() -> Application {
    Application { secret: Digest([2; 32]), name: "server".into(), node: CAST.server.public() }
}

fn endpoint(name: &str) -> EndpointId {
    let PublicKey::Ed25519(point) = SigningKey::from_seed(&seed(name)).public();
    EndpointId::from_bytes(&point.0).unwrap()
}
