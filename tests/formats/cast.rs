//! The keys behind the golden files, and the randomness that they were written with.

use std::sync::LazyLock;

use agents_crdt::{
    Ledger,
    view::{MemoryStore, View},
};
use agents_log::{Writer, trust};
use agents_shared::{Identity, Millis, RecoveryCode, SecretKey, SigningKey, SpaceId};

/// 2025-01-01 00:00 UTC.
pub const NEW_YEAR: Millis = 1_735_689_600_000;

/// The one cast.
pub static CAST: LazyLock<Cast> = LazyLock::new(|| {
    let root = recovery_code().root();
    let identity = |name| Identity::from_seed(&seed(name));
    Cast {
        space: trust::home_space(&root).0,
        root,
        approver: SigningKey::from_seed(&seed("approver")),
        laptop: identity("laptop"),
        server: identity("server"),
        stolen: identity("stolen"),
        guest: identity("guest"),
    }
});

/// One person's keys, and the root of another.
pub struct Cast {
    pub space: SpaceId,
    pub root: Identity,
    pub approver: SigningKey,
    pub laptop: Identity,
    pub server: Identity,
    /// A node that gets revoked.
    pub stolen: Identity,
    pub guest: Identity,
}

/// The owner's code.
pub fn recovery_code() -> RecoveryCode {
    RecoveryCode::generate(&mut Stream::named("recovery code"))
}

/// The BLAKE3 hash of `name`, as a secret.
pub fn seed(name: &str) -> SecretKey {
    SecretKey::generate(&mut Stream::named(name))
}

/// A ledger that has folded nothing yet.
pub fn ledger(node: &Identity) -> Ledger {
    let view = View::open(MemoryStore::default(), false).unwrap();
    Ledger { writer: Writer::new(node.clone()), view }
}

/// BLAKE3's extended output for a name. Unlike `StdRng`, no upgrade can change it.
pub struct Stream(blake3::OutputReader);

impl Stream {
    pub fn named(name: &str) -> Self {
        Self(blake3::Hasher::new().update(name.as_bytes()).finalize_xof())
    }

    fn array<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill(&mut bytes);
        bytes
    }
}

impl rand::TryRng for Stream {
    type Error = !;

    fn try_next_u32(&mut self) -> Result<u32, !> {
        Ok(u32::from_le_bytes(self.array()))
    }

    fn try_next_u64(&mut self) -> Result<u64, !> {
        Ok(u64::from_le_bytes(self.array()))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), !> {
        self.0.fill(bytes);
        Ok(())
    }
}

impl rand::TryCryptoRng for Stream {}
