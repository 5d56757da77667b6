//! Seals and opens a stream of any length in bounded memory.
//!
//! Every chunk but the last is full, and the last is marked, so a stream cannot be cut short unseen.

use std::io::{self, BufRead, Read, Write};

use agents_shared::SecretKey;

const CHUNK: usize = 64 << 10;

/// Seals what is written to it. The key must be used for no other stream.
pub struct Sealer<W> {
    key: SecretKey,
    sink: W,
    index: u64,
    plain: Vec<u8>,
}

impl<W: Write> Sealer<W> {
    /// Starts a stream.
    pub fn new(key: SecretKey, sink: W) -> Self {
        Self { key, sink, index: 0, plain: Vec::new() }
    }

    /// Ends the stream, which does not open without this.
    pub fn finish(mut self) -> io::Result<W> {
        self.emit(true)?;
        Ok(self.sink)
    }

    fn emit(&mut self, last: bool) -> io::Result<()> {
        self.sink.write_all(&self.key.seal_chunk(self.index, last, &self.plain))?;
        self.index += 1;
        self.plain.clear();
        Ok(())
    }
}

impl<W: Write> Write for Sealer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(CHUNK - self.plain.len());
        self.plain.extend(&bytes[..taken]);
        if self.plain.len() == CHUNK {
            self.emit(false)?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

/// Reads what a [`Sealer`] wrote.
pub struct Opener<R> {
    key: SecretKey,
    source: R,
    index: u64,
    plain: io::Cursor<Vec<u8>>,
    ended: bool,
}

impl<R: Read> Opener<R> {
    /// Starts at the beginning of a stream.
    pub fn new(key: SecretKey, source: R) -> Self {
        Self { key, source, index: 0, plain: io::Cursor::default(), ended: false }
    }
}

impl<R: Read> Read for Opener<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.plain.fill_buf()?.is_empty() && !self.ended {
            let mut sealed = Vec::with_capacity(CHUNK + SecretKey::TAG);
            self.source.by_ref().take((CHUNK + SecretKey::TAG) as u64).read_to_end(&mut sealed)?;
            let last = sealed.len() < CHUNK + SecretKey::TAG;
            let plain = self.key.open_chunk(self.index, last, &sealed);
            self.plain = io::Cursor::new(
                plain.map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?,
            );
            (self.index, self.ended) = (self.index + 1, last);
        }
        self.plain.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_of_any_length_open_whole_or_not_at_all() {
        for length in [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK] {
            let key = SecretKey::generate(&mut rand::rng());
            let plain: Vec<_> = (0..length).map(|index| index as u8).collect();
            let mut sealer = Sealer::new(key.clone(), Vec::new());
            sealer.write_all(&plain).unwrap();
            let sealed = sealer.finish().unwrap();
            let open = |sealed: &[u8]| {
                let mut opened = Vec::new();
                Opener::new(key.clone(), sealed).read_to_end(&mut opened).map(|_| opened).ok()
            };
            assert_eq!(open(&sealed), Some(plain));
            let at_chunk_boundary = length / CHUNK * (CHUNK + SecretKey::TAG);
            assert_eq!(open(&sealed[..at_chunk_boundary]), None);
        }
    }
}
