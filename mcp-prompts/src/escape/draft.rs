//! Text before escaping, and a cursor that reads its template and skips its values.

use std::ops::Range;

/// The location of one interpolated value in a draft.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ValueSpan {
    pub start: usize,
    pub end: usize,
    pub kind: ValueKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ValueKind {
    Plain,
    /// The template has already indented the value's lines, for example with the `indent` filter.
    Indented,
    /// A single character that marks where the escaped text is split.
    Separator,
}

/// A template concatenated with its unescaped values.
#[derive(Clone, Copy)]
pub(super) struct Draft<'a> {
    pub text: &'a str,
    /// Sorted and disjoint. Empty values are included.
    pub values: &'a [ValueSpan],
}

impl<'a> Draft<'a> {
    /// Returns a cursor at `offset`, which must not be inside a value. Values that start at
    /// `offset` are ahead of the cursor.
    pub fn create_cursor(self, offset: usize) -> Cursor<'a> {
        let first_index = self.values.partition_point(|value| value.start < offset);
        Cursor {
            text: self.text,
            offset,
            remaining_values: &self.values[first_index..],
        }
    }

    /// Iterates over the values that overlap or touch `range`, clipped to it.
    pub fn iter_values(self, range: Range<usize>) -> impl Iterator<Item = ValueSpan> {
        let first_index = self.values.partition_point(|value| value.end < range.start);
        self.values[first_index..]
            .iter()
            .take_while(move |value| value.start <= range.end)
            .map(move |value| ValueSpan {
                start: value.start.max(range.start),
                end: value.end.min(range.end),
                kind: value.kind,
            })
    }

    pub fn has_value_in(self, range: Range<usize>) -> bool {
        self.iter_values(range).next().is_some()
    }

    /// Iterates over the offset and value of each byte in `range` that belongs to a value.
    pub fn iter_value_bytes(self, range: Range<usize>) -> impl Iterator<Item = (usize, u8)> {
        self.iter_values(range)
            .flat_map(|value| value.start..value.end)
            .map(move |offset| (offset, self.text.as_bytes()[offset]))
    }

    pub fn get_value_text(self, value: ValueSpan) -> &'a str {
        &self.text[value.start..value.end]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token {
    /// One byte of the template.
    Byte(u8),
    /// One whole value.
    Value,
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub offset: usize,
    remaining_values: &'a [ValueSpan],
}

impl<'a> Cursor<'a> {
    pub fn peek_token(&self) -> Option<Token> {
        match self.remaining_values.first() {
            Some(value) if value.start <= self.offset => Some(Token::Value),
            _ => self
                .text
                .as_bytes()
                .get(self.offset)
                .copied()
                .map(Token::Byte),
        }
    }

    /// Advances past `byte` if it is the next token.
    pub fn consume_byte(&mut self, byte: u8) -> bool {
        let is_match = self.peek_token() == Some(Token::Byte(byte));
        self.offset += usize::from(is_match);
        is_match
    }

    /// Advances past a value if it is the next token.
    pub fn consume_value(&mut self) -> bool {
        let is_match = self.peek_token() == Some(Token::Value);
        if is_match {
            self.offset = self.remaining_values[0].end;
            self.remaining_values = &self.remaining_values[1..];
        }
        is_match
    }

    /// Returns the template text from the cursor to the next value or the end of the draft.
    pub fn peek_literal(&self) -> &'a str {
        let end = self
            .remaining_values
            .first()
            .map_or(self.text.len(), |value| value.start);
        &self.text[self.offset..end.max(self.offset)]
    }

    pub fn skip_whitespace(&mut self) {
        let literal = self.peek_literal();
        self.offset += literal.len() - literal.trim_start().len();
    }

    /// Advances to the first template byte that `find` reports and returns it. Without a match,
    /// advances to the end of the draft.
    pub fn seek_byte(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> Option<u8> {
        loop {
            let literal = self.peek_literal().as_bytes();
            if let Some(index) = find(literal) {
                self.offset += index;
                return Some(literal[index]);
            }
            self.offset += literal.len();
            if !self.consume_value() {
                return None;
            }
        }
    }

    /// Advances to `offset`, which may be inside a value.
    pub fn advance_to(&mut self, offset: usize) {
        let skipped_count = self
            .remaining_values
            .iter()
            .take_while(|value| value.end <= offset)
            .count();
        self.remaining_values = &self.remaining_values[skipped_count..];
        self.offset = offset;
    }
}

/// Calls `test` with the draft of `source`, in which `«` and `»` delimit the values.
#[cfg(test)]
pub(super) fn with_draft<T>(source: &str, test: impl FnOnce(Draft<'_>) -> T) -> T {
    let mut text = String::new();
    let mut values = Vec::new();
    for (index, segment) in source.split(['«', '»']).enumerate() {
        let start = text.len();
        text.push_str(segment);
        if index % 2 == 1 {
            values.push(ValueSpan {
                start,
                end: text.len(),
                kind: ValueKind::Plain,
            });
        }
    }
    test(Draft {
        text: &text,
        values: &values,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seek_byte_skips_values() {
        with_draft("a«<»b<", |draft| {
            let mut cursor = draft.create_cursor(0);
            assert_eq!(
                cursor.seek_byte(|bytes| memchr::memchr(b'<', bytes)),
                Some(b'<')
            );
            assert_eq!(cursor.offset, 3);
        });
    }

    #[test]
    fn empty_value_is_a_token() {
        with_draft("«»a", |draft| {
            let mut cursor = draft.create_cursor(0);
            assert!(!cursor.consume_byte(b'a'));
            assert!(cursor.consume_value());
            assert!(cursor.consume_byte(b'a'));
            assert_eq!(cursor.peek_token(), None);
        });
    }

    #[test]
    fn iter_values_clips_to_the_range() {
        with_draft("«ab»c«de»f«g»", |draft| {
            let values = draft
                .iter_values(2..4)
                .map(|value| draft.get_value_text(value));
            assert_eq!(Vec::from_iter(values), ["", "d"]);
        });
    }
}
