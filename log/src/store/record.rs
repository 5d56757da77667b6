//! One record of the log file: marker, payload length, CRC-32 of the payload, payload.

use std::io;

use agents_shared::limits;

use super::{Disk, Offset};

/// Lets a reader find the next record after damage.
pub(super) const MARKER: [u8; 4] = [0xa6, 0xe7, 0x15, 0xc3];
pub(super) const FRAME: usize = 12;

pub(super) fn frame(payload: &[u8]) -> Vec<u8> {
    [
        &MARKER[..],
        &(payload.len() as u32).to_le_bytes(),
        &crc32fast::hash(payload).to_le_bytes(),
        payload,
    ]
    .concat()
}

/// Reads records through a buffer.
pub(super) struct Window<'a> {
    disk: &'a dyn Disk,
    end: Offset,
    read_ahead: usize,
    start: Offset,
    buffer: Vec<u8>,
}

impl<'a> Window<'a> {
    pub(super) fn new(disk: &'a dyn Disk, end: Offset, read_ahead: usize) -> Self {
        Self { disk, end, read_ahead, start: 0, buffer: Vec::new() }
    }

    /// The bytes at `offset`, or nothing if the file ends sooner.
    pub(super) fn bytes(&mut self, offset: Offset, count: usize) -> io::Result<Option<&[u8]>> {
        let end = offset + count as u64;
        if end > self.end {
            return Ok(None);
        }
        if offset < self.start || end > self.start + self.buffer.len() as u64 {
            self.buffer.resize(count.max(self.read_ahead).min((self.end - offset) as usize), 0);
            self.start = offset;
            self.disk.read_at(&mut self.buffer, offset)?;
        }
        Ok(Some(&self.buffer[(offset - self.start) as usize..][..count]))
    }

    /// The payload of the record at `offset`, if that is intact.
    pub(super) fn record(&mut self, offset: Offset) -> io::Result<Option<Vec<u8>>> {
        let Some([marker, length, checksum]) = self.frame(offset)? else { return Ok(None) };
        if marker != u32::from_le_bytes(MARKER) {
            return Ok(None);
        }
        Ok(self
            .payload(offset, length)?
            .filter(|payload| crc32fast::hash(payload) == checksum)
            .map(Vec::from))
    }

    /// The payload of the record at `offset`, if one flipped bit is all that is wrong with it.
    /// A machine without peers has no other copy to fetch.
    pub(super) fn mended(&mut self, offset: Offset) -> io::Result<Option<Vec<u8>>> {
        let Some([marker, length, checksum]) = self.frame(offset)? else { return Ok(None) };
        if (marker ^ u32::from_le_bytes(MARKER)).count_ones() > 1 {
            return Ok(None);
        }
        if let Some(payload) =
            self.payload(offset, length)?.and_then(|payload| correct(payload, checksum))
        {
            return Ok(Some(payload));
        }
        for bit in 0..u32::BITS {
            let payload = self.payload(offset, length ^ (1 << bit))?;
            if let Some(payload) = payload.filter(|payload| crc32fast::hash(payload) == checksum) {
                return Ok(Some(payload.to_vec()));
            }
        }
        Ok(None)
    }

    fn frame(&mut self, offset: Offset) -> io::Result<Option<[u32; 3]>> {
        let words = |frame: &[u8]| {
            std::array::from_fn(|index| u32::from_le_bytes(frame.as_chunks().0[index]))
        };
        Ok(self.bytes(offset, FRAME)?.map(words))
    }

    fn payload(&mut self, offset: Offset, length: u32) -> io::Result<Option<&[u8]>> {
        if length == 0 || length as usize > limits::FRAME {
            return Ok(None);
        }
        self.bytes(offset + FRAME as u64, length as usize)
    }
}

/// A CRC is linear: flipping a bit changes it by a value that depends only on the bit's distance
/// from the end, and each step further back is one more shift of the register.
fn correct(payload: &[u8], checksum: u32) -> Option<Vec<u8>> {
    const POLYNOMIAL: u32 = 0xedb8_8320;
    let mut payload = payload.to_vec();
    let syndrome = crc32fast::hash(&payload) ^ checksum;
    if syndrome.count_ones() > 1 {
        let mut change = 1;
        let bit = (0..payload.len() * 8).rev().find(|_| {
            change = (change >> 1) ^ (POLYNOMIAL * (change & 1));
            change == syndrome
        })?;
        payload[bit / 8] ^= 1 << (bit % 8);
    }
    Some(payload)
}
