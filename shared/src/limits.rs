//! Every size and time limit of the formats. `docs/limits.md` lists them for users.

use crate::Millis;

/// One minute.
pub const MINUTE: Millis = 60_000;
/// One day.
pub const DAY: Millis = 24 * 60 * MINUTE;

/// Bytes in an entry's body: room to replace the largest text, with its encoding.
pub const ENTRY_BODY: usize = 2 << 20;
/// Entries that one entry may name as seen.
pub const PARENTS: usize = 512;
/// Blobs that one entry may name.
pub const ENTRY_BLOBS: usize = 64;
/// Bytes in one frame of the sync protocol.
pub const FRAME: usize = 4 << 20;
/// Bytes in one blob.
pub const BLOB: u64 = 16 << 30;

/// Bytes in a record's body, a prompt or a command line.
pub const TEXT: usize = 1 << 20;
/// Bytes in a title, a step, a link or another line of text.
pub const TITLE: usize = 4096;
/// Bytes in a label or a machine's name.
pub const NAME: usize = 128;
/// Bytes in one line of a task's log or decisions.
pub const NOTE: usize = 64 << 10;
/// Fields, labels, steps and other items that one command may set on a record.
pub const CHANGES: usize = 1000;
/// Bytes in a secret.
pub const SECRET: usize = 32 << 10;
/// Secrets of one job. Together they must fit in a process's environment.
pub const JOB_SECRETS: usize = 32;

/// How long a claim on a task lasts, unless it says otherwise.
pub const CLAIM_DEFAULT: Millis = 60 * MINUTE;
/// The longest claim.
pub const CLAIM: Millis = 30 * DAY;
/// The furthest ahead of its due time that a task can be reminded of.
pub const REMINDER: Millis = 30 * DAY;
/// The characters that an agent's context may be asked to fit in.
pub const CONTEXT: std::ops::RangeInclusive<usize> = 1000..=100_000;

/// How long a job may wait to start, unless its proposal says otherwise.
pub const JOB_EXPIRY_DEFAULT: Millis = DAY;
/// The longest that a job may wait to start.
pub const JOB_EXPIRY: Millis = 7 * DAY;
/// How long a job may run, unless its proposal says otherwise.
pub const JOB_TIME_DEFAULT: Millis = DAY / 2;
/// Bytes of a job's output that are kept.
pub const JOB_OUTPUT: u64 = 256 << 20;
/// How long after a job's expiry the repository that was sent with it is kept.
pub const JOB_INPUT_RETENTION: Millis = 30 * DAY;
/// Bytes of unpacked repositories that a machine keeps for later jobs.
pub const REPOSITORY_CACHE: u64 = 16 << 30;
/// How long the blobs of a running job's checkpoint are kept.
pub const CHECKPOINT_RETENTION: Millis = 14 * DAY;
/// Bytes in the arguments of one request from a job.
pub const REQUEST: usize = 64 << 10;
/// Requests of one attempt that may wait for an answer at once.
pub const OPEN_REQUESTS: usize = 8;
/// Requests that one attempt may make.
pub const JOB_REQUESTS: usize = 200;
/// Bytes in the arguments of all of them.
pub const JOB_REQUEST_BYTES: usize = 2 << 20;
/// Decisions of one attempt that go into the log, besides those on requests.
pub const JOB_DECISIONS: usize = 300;
/// How long a pairing ticket is good for.
pub const PAIRING: Millis = 10 * MINUTE;
/// How long a link to the console may wait to be used.
pub const CONSOLE_LINK: Millis = 5 * MINUTE;
/// How long a browser stays signed in.
pub const CONSOLE_SESSION: Millis = 30 * DAY;
