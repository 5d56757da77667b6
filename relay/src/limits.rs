//! What one relay gives to each space, and to all together.

use std::num::NonZeroU32;

use bytesize::ByteSize;

/// Past a limit the relay refuses with a reason, and the writer keeps its data.
#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The most that one space may store, log and blobs together
    #[arg(long, value_name = "SIZE", default_value = "20GiB")]
    pub quota: ByteSize,

    /// The most connections that one space may have open
    #[arg(long, value_name = "N", default_value = "64")]
    pub space_connections: usize,

    /// The most connections in all
    #[arg(long, value_name = "N", default_value = "900")]
    pub connections: usize,

    /// The most requests a minute from one space; each connection, batch of entries and blob is one
    #[arg(long, value_name = "N", default_value = "600000")]
    pub rate: NonZeroU32,
}
