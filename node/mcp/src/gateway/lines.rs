//! One message on each line, which is how clients, hosts and local servers all talk.

use std::mem;

use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    sync::mpsc::UnboundedReceiver,
};

/// Reads lines of bounded length. A read may be cancelled without losing anything.
pub(super) struct Lines<R> {
    reader: BufReader<R>,
    limit: usize,
    line: Vec<u8>,
    is_skipping: bool,
}

/// A line that was passed over whole.
pub(super) struct TooLong;

impl<R: AsyncRead + Unpin> Lines<R> {
    pub(super) fn new(reader: R, limit: usize) -> Self {
        Self { reader: BufReader::new(reader), limit, line: Vec::new(), is_skipping: false }
    }

    /// For another process of ours, which has checked the sizes of what it passes on.
    pub(super) fn unbounded(reader: R) -> Self {
        Self::new(reader, usize::MAX)
    }

    pub(super) async fn next(&mut self) -> Option<Result<String, TooLong>> {
        loop {
            let room = (self.limit - self.line.len()) as u64;
            (&mut self.reader).take(room).read_until(b'\n', &mut self.line).await.ok()?;
            let line = mem::take(&mut self.line);
            let is_cut = *line.last()? != b'\n' && line.len() == self.limit;
            if !mem::replace(&mut self.is_skipping, is_cut) {
                let text = || String::from_utf8_lossy(line.trim_ascii_end()).into_owned();
                return Some(if is_cut { Err(TooLong) } else { Ok(text()) });
            }
        }
    }

    /// The next line as JSON. One that is not counts as the end.
    pub(super) async fn next_value<T: DeserializeOwned>(&mut self) -> Option<T> {
        serde_json::from_str(&self.next().await?.ok()?).ok()
    }
}

/// Writes until `queue` closes. Run as a task, it keeps a slow reader from holding anyone else up.
pub(super) async fn write(
    mut writer: impl AsyncWrite + Unpin,
    mut queue: UnboundedReceiver<impl Serialize>,
) -> io::Result<()> {
    while let Some(value) = queue.recv().await {
        let mut line = serde_json::to_vec(&value)?;
        // Raw JSON may have come with line breaks, which it can hold only between tokens.
        line.retain(|byte| !matches!(byte, b'\n' | b'\r'));
        line.push(b'\n');
        writer.write_all(&line).await?;
        writer.flush().await?;
    }
    Ok(())
}
