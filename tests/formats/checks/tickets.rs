//! What people paste: relay tickets, pairing tickets and recovery codes.

use std::{fmt::Display, str::FromStr};

use agents_daemon::pairing::Ticket;
use agents_log::net::RelayTicket;
use agents_shared::{RecoveryCode, armor, codec};
use serde::{Serialize, Serializer, ser::SerializeTuple};

use crate::golden;

/// Reads the input as text, and as the value inside text whose checksum is right.
pub(super) fn tickets(input: &[u8]) {
    check::<RelayTicket>("agents-relay-", input);
    check::<Ticket>("agents-join-", input);
    check::<RecoveryCode>("", input);
}

fn check<T: FromStr + Display>(label: &str, input: &[u8]) {
    let reprint = |text: &str| text.parse::<T>().ok().map(|value| value.to_string());
    for text in [String::from_utf8_lossy(input).into_owned(), armor::encode(label, &Raw(input))] {
        if let Some(printed) = reprint(&text) {
            assert_eq!(reprint(&printed).as_ref(), Some(&printed));
            assert_eq!(reprint(&format!(" {}\n", printed.to_uppercase())), Some(printed));
        }
    }
}

/// Bytes that encode as themselves.
struct Raw<'a>(&'a [u8]);

impl Serialize for Raw<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (_, text) in golden::texts("tickets.txt") {
        seeds.extend(text.parse::<RelayTicket>().map(|ticket| codec::encode(&ticket)));
        seeds.extend(text.parse::<Ticket>().map(|ticket| codec::encode(&ticket)));
        seeds.extend(armor::decode::<[u8; 21]>("", &text).map(Vec::from));
        seeds.push(text.into_bytes());
    }
    seeds
}
