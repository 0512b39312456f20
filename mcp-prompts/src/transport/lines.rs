//! Splits a byte stream into lines, in bounded memory.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::codec::{self, ID_SUFFIX_LENGTH};
use crate::protocol::RequestId;

/// Most servers receive only small messages. The buffer doubles whenever a read fills it.
const INITIAL_BUFFER_SIZE: usize = 2 << 10;
const READ_SIZE: usize = 64 << 10;
/// A buffer that one large message grew beyond this size is shrunk afterward.
pub(super) const MAX_RETAINED_CAPACITY: usize = 8 << 20;

#[derive(Debug, PartialEq)]
pub(super) enum Line<'a> {
    Complete(&'a [u8]),
    /// A line that exceeded the limit, with the ID of its message if that could be read.
    TooLong(Option<RequestId>),
}

#[derive(Clone, Copy, PartialEq)]
enum ReaderState {
    Buffering,
    /// Discarding the rest of a line that was already reported as too long.
    Discarding,
    /// Discarding a line that is reported at its end, because its ID may be the last member.
    DiscardingUntilId,
}

pub(super) struct LineReader {
    buffer: Vec<u8>,
    /// The unconsumed bytes are `buffer[start..end]`.
    start: usize,
    end: usize,
    /// `buffer[start..search_start]` is known to contain no line feed.
    search_start: usize,
    max_line_length: usize,
    state: ReaderState,
    is_at_end_of_input: bool,
}

impl LineReader {
    pub fn new(max_message_size: usize) -> Self {
        Self {
            buffer: vec![0; INITIAL_BUFFER_SIZE],
            start: 0,
            end: 0,
            search_start: 0,
            // The decoder applies the exact limit, without a byte order mark or carriage return.
            max_line_length: max_message_size.saturating_add(ID_SUFFIX_LENGTH),
            state: ReaderState::Buffering,
            is_at_end_of_input: false,
        }
    }

    /// Reads once from `reader`. Returns `false` if an earlier call reached the end of the input.
    pub async fn fill_buffer(&mut self, reader: &mut (impl AsyncRead + Unpin)) -> io::Result<bool> {
        if self.is_at_end_of_input {
            return Ok(false);
        }
        let was_full = self.end == self.buffer.len();
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.search_start -= self.start;
            self.end -= self.start;
            self.start = 0;
        }
        if self.end == 0 && self.buffer.len() > MAX_RETAINED_CAPACITY {
            self.buffer = vec![0; READ_SIZE];
        } else if was_full && self.buffer.len() - self.end < READ_SIZE {
            let max_size = self.max_line_length.saturating_add(READ_SIZE);
            self.buffer.resize((self.buffer.len() * 2).min(max_size), 0);
        }
        let byte_count = reader.read(&mut self.buffer[self.end..]).await?;
        self.end += byte_count;
        if byte_count == 0 {
            // The last line need not end with a line feed.
            self.buffer[self.end] = b'\n';
            self.end += 1;
            self.is_at_end_of_input = true;
        }
        Ok(true)
    }

    /// Returns the next line in the buffer, or `None` if the buffer must be filled first.
    pub fn take_line(&mut self) -> Option<Line<'_>> {
        while let Some(offset) = memchr::memchr(b'\n', &self.buffer[self.search_start..self.end]) {
            let range = self.start..self.search_start + offset;
            self.start = range.end + 1;
            self.search_start = self.start;
            match std::mem::replace(&mut self.state, ReaderState::Buffering) {
                ReaderState::Buffering => return Some(Line::Complete(&self.buffer[range])),
                ReaderState::DiscardingUntilId => {
                    return Some(Line::TooLong(codec::find_trailing_id(&self.buffer[range])));
                }
                ReaderState::Discarding => {}
            }
        }
        self.search_start = self.end;
        let mut too_long = None;
        if self.state == ReaderState::Buffering && self.end - self.start > self.max_line_length {
            let prefix = codec::trim_message(&self.buffer[self.start..self.end]);
            let id = codec::find_leading_id(prefix);
            if id.is_none() && prefix.starts_with(b"{\"") {
                self.state = ReaderState::DiscardingUntilId;
            } else {
                self.state = ReaderState::Discarding;
                too_long = Some(Line::TooLong(id));
            }
        }
        if self.state != ReaderState::Buffering {
            self.start = self.start.max(self.end.saturating_sub(ID_SUFFIX_LENGTH));
        }
        too_long
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn long_line_is_reported_once_and_not_buffered() {
        let padding = "x".repeat(1 << 20);
        let input = format!("a\n{{\"p\":\"{padding}\",\"id\":7}}\nb");
        let mut source = input.as_bytes();
        let mut reader = LineReader::new(100);
        let mut lines = Vec::new();
        while reader.fill_buffer(&mut source).await.unwrap() {
            while let Some(line) = reader.take_line() {
                lines.push(format!("{line:?}"));
            }
            assert!(reader.buffer.len() <= 2 * READ_SIZE);
        }
        let expected = [
            Line::Complete(b"a"),
            Line::TooLong(Some(RequestId::Number(7))),
            Line::Complete(b"b"),
        ];
        assert_eq!(lines, expected.map(|line| format!("{line:?}")));
    }
}
