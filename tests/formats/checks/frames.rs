//! All that arrives on a connection.

use agents_api::roster::Introduction;
use agents_daemon::{Signal, pairing::Application};
use agents_log::{
    Replica, Writer,
    net::{BlobReply, BlobRequest, Frame, Hello},
    sync::{Message, Peer, Session, SyncError},
};
use agents_shared::{SigningKey, codec};

use super::{SEPARATOR, assert_nothing_forged, pieces, round_trip, tagged};
use crate::{
    cast::{CAST, seed},
    golden,
};

/// In the first byte: the replica starts empty. The two bits below say who the peer is.
const EMPTY: u8 = 4;

/// Feeds each piece to one session, which must come to rest and must tell a stranger nothing.
pub(super) fn frames(input: &[u8]) {
    let Some((&tag, input)) = input.split_first() else { return };
    let (mut replica, _) = golden::replica(if tag & EMPTY == 0 { &golden::LOG } else { &[] });
    let (peer, may_read) = match tag & 3 {
        0 => (Peer::Mailbox, true),
        1 => (Peer::Key(CAST.server.key()), true),
        // It is a member for a part of the log.
        2 => (Peer::Key(CAST.stolen.key()), tag & EMPTY != 0),
        _ => (Peer::Key(SigningKey::from_seed(&seed("stranger")).public()), false),
    };
    let mut session = Session::new(peer, &replica);
    let _ = pieces(input).take(32).try_for_each(|piece| {
        drain(&mut session, &replica, may_read)?;
        decode_handshakes(piece);
        match round_trip(piece) {
            Some(Frame::Sync(message)) => {
                let Ok(message) = message.verify() else { return Ok(()) };
                session.handle(message, &mut replica)?;
                replica.commit().unwrap();
                replica.tend().unwrap();
            }
            Some(Frame::Signal { peer, sealed }) => {
                let mut writer = Writer::new(CAST.laptop.clone());
                writer.learn(&replica);
                if let Some(plain) = writer.open_signal(&replica, &peer, &sealed) {
                    assert_eq!(peer, CAST.server.key());
                    round_trip::<Signal>(&plain).unwrap();
                }
            }
            Some(Frame::Online(_)) | None => {}
        }
        drain(&mut session, &replica, may_read)
    });
    assert!(session.progress().confirmed <= replica.durable_end());
    assert_nothing_forged(&replica);
}

fn drain(session: &mut Session, replica: &Replica, may_read: bool) -> Result<(), SyncError> {
    for _ in 0..100 {
        let Some(message) = session.poll(replica)? else { return Ok(()) };
        assert!(may_read || matches!(message, Message::Known(_)), "a stranger got {message:?}");
    }
    panic!("the session does not come to rest");
}

fn decode_handshakes(bytes: &[u8]) {
    round_trip::<Hello>(bytes);
    round_trip::<BlobRequest>(bytes);
    round_trip::<BlobReply>(bytes);
    round_trip::<Signal>(bytes);
    round_trip::<Application>(bytes);
    round_trip::<Introduction>(bytes);
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let frames: Vec<_> = golden::values("frames.txt").into_iter().map(|(_, bytes)| bytes).collect();
    let mut seeds: Vec<_> = frames.iter().map(|frame| tagged(1, frame)).collect();
    let ids: Vec<_> = golden::ENTRIES.iter().map(|entry| entry.id()).collect();
    for tag in 0..2 * EMPTY {
        let (replica, _) = golden::replica(if tag & EMPTY == 0 { &golden::LOG } else { &[] });
        let Ok(Some(Message::Have(landmarks))) =
            Session::new(Peer::Mailbox, &replica).poll(&replica)
        else {
            panic!("a session starts with its landmarks")
        };
        for count in [3, ids.len()] {
            let entries =
                golden::ENTRIES[..count].iter().map(|entry| entry.bytes().to_vec().into());
            let conversation = [
                Message::Have(ids[..2].to_vec()),
                Message::Known(vec![false; landmarks.len()]),
                Message::Entries(entries.collect()),
                Message::Want(ids[ids.len() - 2..].to_vec()),
                Message::Check(1),
                Message::Checked(1),
            ];
            let frames = conversation.map(|message| codec::encode(&Frame::Sync(message)));
            seeds.push(tagged(tag, &frames.join(SEPARATOR)));
        }
    }
    seeds
}
