//! Server-sent events, of which MCP needs only the data. No I/O.

use std::mem;

#[derive(Default)]
pub(super) struct Events {
    line: Vec<u8>,
    data: Vec<u8>,
    /// A line feed that follows a carriage return ends no second line.
    is_after_return: bool,
}

impl Events {
    /// Returns the data of each event that `bytes` complete.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut events = Vec::new();
        for &byte in bytes {
            let is_after_return = mem::replace(&mut self.is_after_return, byte == b'\r');
            match byte {
                b'\n' if is_after_return => {}
                b'\n' | b'\r' if self.line.is_empty() => events.push(mem::take(&mut self.data)),
                b'\n' | b'\r' => {
                    if let Some(data) = mem::take(&mut self.line).strip_prefix(b"data:") {
                        self.data.extend_from_slice(data);
                        self.data.push(b'\n');
                    }
                }
                _ => self.line.push(byte),
            }
        }
        events
    }

    /// Bytes of the event that is not complete yet.
    pub(super) fn held(&self) -> usize {
        self.line.len() + self.data.len()
    }
}
