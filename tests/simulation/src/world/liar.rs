//! What a dishonest relay sends in place of the truth. It has seen every entry, and holds no key.

use agents_log::{Class, Entry, Place, Verified, sync::Message, trust::Action};
use agents_shared::{Identity, KeyId};
use rand::{RngExt, seq::IteratorRandom};

use super::{FOUNDER, RELAY, World};
use crate::Checked;

impl World {
    pub(super) fn lie(&mut self, truth: Message) -> Checked<Vec<Message>> {
        let (kind, messages) = match (truth, self.rng.random_range(0..6)) {
            (Message::Known(known), 0..5) => {
                let made_up = known.iter().map(|_| self.rng.random_bool(0.7)).collect();
                ("lie: false Known", vec![Message::Known(made_up)])
            }
            (Message::Have(_), 0..3) => (
                "lie: false Have",
                vec![Message::Have(self.model.entries.keys().copied().collect())],
            ),
            (Message::Entries(mut entries), 0) => {
                entries.remove(self.rng.random_range(0..entries.len()));
                ("lie: entry withheld", vec![Message::Entries(entries)])
            }
            (Message::Entries(_), 1) => {
                ("lie: false Checked", vec![Message::Checked(self.rng.random_range(1..4))])
            }
            (Message::Entries(mut entries), 2..5) => {
                for bytes in &mut entries {
                    let mut entry = Entry::parse(bytes.to_vec())?;
                    // Stripping a clear body just ends the session, so that is kept rare.
                    let sealed = matches!(entry.header().class, Class::Data { .. });
                    if self.rng.random_bool(if sealed { 0.6 } else { 0.02 }) {
                        entry.hollow();
                        *bytes = entry.bytes().to_vec().into();
                    }
                }
                ("lie: bodies stripped", vec![Message::Entries(entries)])
            }
            (truth, 5) => {
                ("lie: forgery", vec![Message::Entries(vec![self.forgery()?.into()]), truth])
            }
            (truth, _) => ("lie: replay", vec![truth, self.replay()]),
        };
        self.note(RELAY, kind, "");
        Ok(messages)
    }

    /// Old entries, and those that an honest relay would not carry, such as a revoked node's.
    fn replay(&mut self) -> Message {
        let source = self.rng.random_range(0..self.nodes.len());
        let graph = self.nodes[source].storage.replica.graph();
        let entries = (0..graph.end()).map(|at| &self.model.entries[&graph.id(at)].entry);
        Message::Entries(entries.map(|entry| entry.bytes().to_vec().into()).collect())
    }

    fn forgery(&mut self) -> Checked<Vec<u8>> {
        let (forger, context) = (Identity::generate(&mut self.rng), self.replica(RELAY).context());
        Ok(match self.rng.random_range(0..3) {
            0 => {
                let person = self.nodes[FOUNDER].here.owner;
                context
                    .sign(&forger.signing, person, Action::Admit(forger.public()))?
                    .bytes()
                    .to_vec()
            }
            1 => {
                let (space, author) = (Some(self.space), forger.key());
                let place = Place {
                    space,
                    author,
                    previous: context.tips.first().copied(),
                    seen: context.heads,
                };
                let class = Class::Data { key: KeyId::default(), mark: [0; 16], blobs: Vec::new() };
                Verified::sign(&forger.signing, place, class, true, b"forged")?.bytes().to_vec()
            }
            _ => {
                let genuine = self.model.entries.values().choose(&mut self.rng);
                let mut bytes = genuine.expect("the space was founded").entry.bytes().to_vec();
                let index = self.rng.random_range(0..bytes.len());
                bytes[index] ^= self.rng.random_range(1..=u8::MAX);
                bytes
            }
        })
    }
}
