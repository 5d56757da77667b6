//! The server's side of a push, as `git help protocol-pack` has it.

use std::{collections::BTreeMap, io, net::Shutdown, os::unix::net::UnixStream, path::Path};

use agents_log::files;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::repository::{Format, is_hash};

const FLUSH: &str = "0000";
/// Refs in one push, and bytes in the line of each.
const UPDATES: usize = 100;
const LINE: usize = 1000;

/// What git asks for one ref.
pub(super) struct Update {
    pub(super) name: String,
    /// Absent for a deletion.
    pub(super) commit: Option<String>,
}

/// Joins this process's standard streams to the socket. git runs this in place of `git receive-pack`.
pub fn bridge(socket: &Path) -> io::Result<()> {
    let mut from_node = files::with_socket(socket, |path| UnixStream::connect(path))?;
    let mut to_node = from_node.try_clone()?;
    std::thread::spawn(move || {
        let _ = pass(&mut io::stdin(), &mut to_node);
        to_node.shutdown(Shutdown::Write)
    });
    pass(&mut from_node, &mut io::stdout())
}

/// Unlike `io::copy`, it holds nothing back, and does not splice, which locks a pipe while it waits.
fn pass(from: &mut dyn io::Read, to: &mut dyn io::Write) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    while let count @ 1.. = from.read(&mut buffer)? {
        to.write_all(&buffer[..count])?;
        to.flush()?;
    }
    Ok(())
}

/// Deletions are offered so that they reach the node, which refuses them on the record.
pub(super) fn advertise(
    format: Format,
    base: Option<&str>,
    pushed: &BTreeMap<String, String>,
) -> Vec<u8> {
    let refs = pushed.iter().map(|(name, commit)| format!("{commit} {name}"));
    let mut lines: Vec<_> = refs.chain(base.map(|base| format!("{base} .have"))).collect();
    if lines.is_empty() {
        let digits = if format == Format::Sha256 { 64 } else { 40 };
        lines.push(format!("{} capabilities^{{}}", "0".repeat(digits)));
    }
    lines[0] += &format!("\0report-status delete-refs ofs-delta object-format={}", format.name());
    packets(lines)
}

/// Reads no further than the list, so that the pack is next on the stream.
pub(super) async fn read_updates(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<Update>> {
    let malformed = || io::Error::other("it is not a push of up to 100 refs");
    let mut updates = Vec::new();
    while updates.len() <= UPDATES {
        let mut length = [0; 4];
        stream.read_exact(&mut length).await?;
        let mut line = match str::from_utf8(&length).map(|it| usize::from_str_radix(it, 16)) {
            Ok(Ok(0)) => return Ok(updates),
            Ok(Ok(length @ 4..LINE)) => vec![0; length - 4],
            _ => break,
        };
        stream.read_exact(&mut line).await?;
        let line = String::from_utf8(line).map_err(|_| malformed())?;
        let words = line.split(['\0', '\n']).next().unwrap_or_default().split(' ');
        let [_, new, name] = words.collect::<Vec<_>>()[..] else { break };
        if !is_hash(new) {
            break;
        }
        let commit = new.bytes().any(|digit| digit != b'0').then(|| new.into());
        updates.push(Update { name: name.into(), commit });
    }
    Err(malformed())
}

pub(super) fn report(verdicts: &[(&str, Result<(), String>)]) -> Vec<u8> {
    let lines = verdicts.iter().map(|(name, verdict)| match verdict {
        Ok(()) => format!("ok {name}"),
        Err(why) => format!("ng {name} {why}"),
    });
    packets(["unpack ok".into()].into_iter().chain(lines))
}

fn packets(lines: impl IntoIterator<Item = String>) -> Vec<u8> {
    let packets = lines.into_iter().map(|line| format!("{:04x}{line}\n", line.len() + 5));
    packets.chain([FLUSH.into()]).collect::<String>().into_bytes()
}
