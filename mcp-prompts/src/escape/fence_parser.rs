//! Finds the code fences of a template.

use std::ops::Range;

use super::draft::{Cursor, Draft, Token};
use super::fence_line::{FenceLine, find_line_break, get_first_line, measure_prefix};

pub(super) struct Fence<'a> {
    pub opener: Delimiter<'a>,
    /// From the end of the opener's line, before its line break, to the closer.
    pub content: Range<usize>,
    /// `None` if the fence extends to the end of the text.
    pub closer: Option<Delimiter<'a>>,
}

impl Fence<'_> {
    /// Returns the offset at which the text after the fence starts.
    pub fn get_end(&self) -> usize {
        self.closer
            .as_ref()
            .map_or(self.content.end, |closer| closer.info.end)
    }
}

/// A template line that can open or close a fence.
pub(super) struct Delimiter<'a> {
    pub line: FenceLine<'a>,
    /// The start of the line, or the end of `leading_values`.
    pub start: usize,
    /// From the end of the run to the end of the line.
    pub info: Range<usize>,
    /// The values between the prefix and the run, as in ```` {code}``` ````.
    pub leading_values: Option<Range<usize>>,
    info_has_value: bool,
    info_has_backtick: bool,
    is_last_line: bool,
}

impl Delimiter<'_> {
    fn can_open(&self) -> bool {
        let is_code_span = self.line.get_marker() == b'`' && self.info_has_backtick;
        // In `{title}~~~{date}` on the last line, the run is punctuation.
        let is_punctuation = self.leading_values.is_some() && self.is_last_line;
        !is_code_span && !is_punctuation
    }

    fn can_close(&self, opener: &Self) -> bool {
        !self.info_has_value && self.line.can_close(&opener.line)
    }
}

pub(super) fn iter_fences(draft: Draft<'_>) -> impl Iterator<Item = Fence<'_>> {
    let mut cursor = draft.create_cursor(0);
    let mut delimiters = std::iter::from_fn(move || find_next_delimiter(&mut cursor));
    std::iter::from_fn(move || {
        let opener = delimiters.find(Delimiter::can_open)?;
        let closer = delimiters.find(|delimiter| delimiter.can_close(&opener));
        let content_end = closer
            .as_ref()
            .map_or(draft.text.len(), |closer| closer.start);
        Some(Fence {
            content: opener.info.end..content_end,
            opener,
            closer,
        })
    })
}

fn find_next_delimiter<'a>(cursor: &mut Cursor<'a>) -> Option<Delimiter<'a>> {
    while cursor.peek_token().is_some() {
        let delimiter = parse_delimiter(cursor);
        if cursor.seek_byte(find_line_break).is_some() {
            cursor.offset += 1;
        }
        if delimiter.is_some() {
            return delimiter;
        }
    }
    None
}

/// Parses the line that starts at `cursor`, and leaves `cursor` on that line.
fn parse_delimiter<'a>(cursor: &mut Cursor<'a>) -> Option<Delimiter<'a>> {
    let line_start = get_first_line(cursor.peek_literal());
    let mut literal = line_start;
    let mut leading_values = None;
    if measure_prefix(line_start) == cursor.peek_literal().len() {
        cursor.offset += line_start.len();
        let values_start = cursor.offset;
        while cursor.consume_value() {}
        leading_values = Some(values_start..cursor.offset);
        literal = get_first_line(cursor.peek_literal());
    }
    let mut line = FenceLine::parse_line(literal)?;
    let start = cursor.offset;
    let info_start = start + literal.len() - line.info.len();
    if leading_values.is_some() {
        if !line.prefix.is_empty() {
            return None;
        }
        line.prefix = line_start;
    }

    cursor.offset += literal.len();
    let info_has_value = cursor.peek_token() == Some(Token::Value);
    let has_backtick_after_value =
        cursor.seek_byte(|bytes| memchr::memchr3(b'\n', b'\r', b'`', bytes)) == Some(b'`');
    let is_last_line = cursor.seek_byte(find_line_break).is_none();
    Some(Delimiter {
        line,
        start,
        info: info_start..cursor.offset,
        leading_values,
        info_has_value,
        info_has_backtick: has_backtick_after_value || !line.can_open(),
        is_last_line,
    })
}

#[cfg(test)]
mod tests {
    use super::super::draft::with_draft;
    use super::*;

    fn list_contents(source: &str) -> Vec<String> {
        with_draft(source, |draft| {
            iter_fences(draft)
                .map(|fence| draft.text[fence.content].into())
                .collect()
        })
    }

    #[test]
    fn values_neither_open_nor_close_a_fence() {
        assert_eq!(list_contents("«```\n»a\n~~~\n«~~~»\n~~~"), ["\n~~~\n"]);
    }

    #[test]
    fn closer_may_follow_a_value_or_be_missing() {
        assert_eq!(list_contents("```\n«a»```\n```\nb"), ["\na", "\nb"]);
    }

    #[test]
    fn code_span_is_not_a_fence() {
        assert!(list_contents("```«a»```\nb").is_empty());
    }
}
