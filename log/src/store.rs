//! The log file: a versioned preamble, then records that each have a marker, a length and a checksum.
//!
//! Records are only ever appended. Reading mends a single flipped bit, skips worse damage, and cuts
//! off a torn tail.

mod disk;
mod record;

use std::{
    io::{self, Write},
    ops::Range,
    sync::Arc,
};

pub use self::disk::{Disk, FileDisk, MemoryDisk};
use self::record::{FRAME, MARKER, Window};
use crate::LogError;

const MAGIC: &[u8; 8] = b"AGENTLOG";
const VERSION: u32 = 1;
const PREAMBLE: u64 = 16;

/// Where a record starts.
pub(crate) type Offset = u64;

pub(crate) struct Store {
    disk: Arc<dyn Disk>,
    end: Offset,
}

impl Store {
    /// Opens a log, or starts one on an empty disk. A later format is refused before any write.
    pub(crate) fn open(disk: Arc<dyn Disk>) -> Result<Self, LogError> {
        let size = disk.size()?;
        let mut found = [0; PREAMBLE as usize];
        if size >= PREAMBLE {
            disk.read_at(&mut found, 0)?;
        }
        let version = u32::from_le_bytes(std::array::from_fn(|index| found[MAGIC.len() + index]));
        if version > VERSION && found[..] == preamble(version) {
            return Err(LogError::Newer(version));
        }
        if found[..] != preamble(VERSION) {
            disk.write_at(&preamble(VERSION), 0)?;
        }
        Ok(Self { disk, end: size.max(PREAMBLE) })
    }

    pub(crate) fn disk(&self) -> &Arc<dyn Disk> {
        &self.disk
    }

    pub(crate) fn size(&self) -> u64 {
        self.end
    }

    /// Appends a record, which is not durable until the disk is synced.
    pub(crate) fn append(&mut self, payload: &[u8]) -> io::Result<Offset> {
        let (offset, record) = (self.end, record::frame(payload));
        if let Err(error) = self.disk.write_at(&record, offset) {
            // If this fails too, the next record overwrites the fragment, or opening cuts it off.
            let _ = self.disk.truncate(offset);
            return Err(error);
        }
        self.end += record.len() as u64;
        Ok(offset)
    }

    /// The payload at `offset`, or nothing if it is damaged.
    pub(crate) fn read(&self, offset: Offset) -> io::Result<Option<Vec<u8>>> {
        Window::new(&*self.disk, self.end, 512).record(offset)
    }

    /// Puts right a record with one flipped bit, and returns its payload if `is_genuine` agrees.
    pub(crate) fn mend(
        &self,
        offset: Offset,
        is_genuine: impl FnOnce(&Vec<u8>) -> bool,
    ) -> io::Result<Option<Vec<u8>>> {
        let payload = Window::new(&*self.disk, self.end, 512).mended(offset)?.filter(is_genuine);
        if let Some(payload) = &payload {
            self.disk.write_at(&record::frame(payload), offset)?;
        }
        Ok(payload)
    }

    /// Visits every record that can be read, telling `visit` whether damage came before it or in it.
    /// Returns the stretches that could not be read.
    pub(crate) fn scan<E: From<io::Error>>(
        &mut self,
        mut visit: impl FnMut(Offset, Vec<u8>, bool) -> Result<(), E>,
    ) -> Result<Vec<Range<Offset>>, E> {
        let mut window = Window::new(&*self.disk, self.end, 1 << 20);
        let (mut offset, mut suspect, mut damage) = (PREAMBLE, false, Vec::new());
        while offset < self.end {
            let payload = if let Some(payload) = window.record(offset)? {
                payload
            } else if let Some(payload) = window.mended(offset)? {
                self.disk.write_at(&record::frame(&payload), offset)?;
                suspect = true;
                payload
            } else if let Some(next) = next_record(&mut window, offset + 1..self.end)? {
                damage.push(offset..next);
                (offset, suspect) = (next, true);
                continue;
            } else {
                self.disk.truncate(offset)?;
                self.end = offset;
                break;
            };
            let start = offset;
            offset += (FRAME + payload.len()) as u64;
            visit(start, payload, suspect)?;
        }
        Ok(damage)
    }

    /// Replaces the file, all or nothing, with one that holds `payloads`. Returns their offsets.
    pub(crate) fn rewrite(
        &self,
        mut payloads: impl Iterator<Item = io::Result<Vec<u8>>>,
    ) -> io::Result<(Self, Vec<Offset>)> {
        let (mut end, mut offsets) = (PREAMBLE, Vec::new());
        let disk = self.disk.replace(&mut |file: &mut dyn Write| {
            file.write_all(&preamble(VERSION))?;
            payloads.try_for_each(|payload| {
                let record = record::frame(&payload?);
                offsets.push(end);
                end += record.len() as u64;
                file.write_all(&record)
            })
        })?;
        Ok((Self { disk, end }, offsets))
    }
}

fn next_record(window: &mut Window<'_>, within: Range<Offset>) -> io::Result<Option<Offset>> {
    for offset in within {
        if window.bytes(offset, MARKER.len())? == Some(&MARKER[..])
            && window.record(offset)?.is_some()
        {
            return Ok(Some(offset));
        }
    }
    Ok(None)
}

/// It has a checksum of its own, so that a damaged version is not taken for a later one.
fn preamble(version: u32) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &version.to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORDS: [&[u8]; 3] = [b"first", b"the second record", b"third"];

    fn file() -> Vec<u8> {
        let disk = MemoryDisk::default();
        let mut store = Store::open(Arc::new(disk.clone())).unwrap();
        RECORDS.iter().for_each(|payload| _ = store.append(payload).unwrap());
        disk.bytes()
    }

    fn reopen(bytes: Vec<u8>) -> (Vec<Vec<u8>>, usize, Vec<u8>) {
        let disk = MemoryDisk::holding(bytes);
        let mut found = Vec::new();
        let damage = Store::open(Arc::new(disk.clone())).unwrap().scan(|_, payload, _| {
            found.push(payload);
            io::Result::Ok(())
        });
        (found, damage.unwrap().len(), disk.bytes())
    }

    #[test]
    fn any_one_flipped_bit_is_mended_in_place() {
        for bit in 0..file().len() * 8 {
            let mut bytes = file();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(reopen(bytes), (RECORDS.map(Vec::from).to_vec(), 0, file()), "bit {bit}");
        }
    }

    #[test]
    fn a_tail_torn_anywhere_is_cut_off() {
        let whole = file().len() - FRAME - RECORDS[2].len();
        for size in whole..file().len() {
            let (found, damage, bytes) = reopen(file()[..size].to_vec());
            assert_eq!((found.len(), damage, bytes.len()), (2, 0, whole));
        }
    }

    #[test]
    fn records_behind_damage_are_still_found() {
        let mut bytes = file();
        bytes[35..50].fill(0);
        let (found, damage, _) = reopen(bytes);
        assert_eq!((found, damage), (vec![RECORDS[0].to_vec(), RECORDS[2].to_vec()], 1));
    }

    #[test]
    fn a_later_format_is_refused_untouched() {
        let bytes = [preamble(2), b"anything".to_vec()].concat();
        let disk = MemoryDisk::holding(bytes.clone());
        assert!(matches!(Store::open(Arc::new(disk.clone())), Err(LogError::Newer(2))));
        assert_eq!(disk.bytes(), bytes);
    }
}
