//! The escaping pass for inline code spans.

use std::ops::Range;

use super::draft::{Cursor, Draft, Token};
use super::fence_line::{MIN_FENCE_LEN, measure_prefix, measure_run};
use super::fence_parser::iter_fences;
use super::rewriter::Rewriter;

/// Two runs of backticks of equal length in one paragraph of the template.
struct CodeSpan {
    delimiter_len: usize,
    content: Range<usize>,
    /// Whether the span is in a heading or a table row, which a line break would end.
    is_single_line: bool,
    /// Whether the paragraph has another run of backticks after the span.
    precedes_backtick: bool,
}

/// Prevents values from ending a code span.
pub(super) fn escape_code_spans(draft: Draft<'_>, rewriter: &mut Rewriter<'_>) {
    let mut escape_prose = |prose: Range<usize>| {
        for span in iter_code_spans(draft, prose) {
            if draft.has_value_in(span.content.clone()) {
                escape_code_span(draft, &span, rewriter);
            }
        }
    };
    let mut prose_start = 0;
    for fence in iter_fences(draft) {
        escape_prose(prose_start..fence.opener.start);
        prose_start = fence.get_end();
    }
    escape_prose(prose_start..draft.text.len());
}

fn escape_code_span(draft: Draft<'_>, span: &CodeSpan, rewriter: &mut Rewriter<'_>) {
    let Range { start, end } = span.content;
    let content = &draft.text[start..end];
    let mut values = draft.iter_values(start..end);
    let mut delimiter_len = span.delimiter_len;
    if values.any(|value| draft.get_value_text(value).contains('`')) {
        let longest_run = content.split(|c| c != '`').map(str::len).max();
        delimiter_len = delimiter_len.max(longest_run.unwrap_or(0) + 1);
    }
    let added_len = delimiter_len - span.delimiter_len;
    // A parser removes one space from each end if both ends have one.
    let padding = if content.starts_with('`') || content.ends_with('`') {
        " "
    } else {
        ""
    };

    // An adjacent value must not extend a delimiter or escape it with a backslash.
    let opener_start = start - span.delimiter_len;
    if draft.has_value_in(opener_start..opener_start)
        && draft.text[..opener_start].ends_with(['`', '\\'])
    {
        rewriter.insert_text(opener_start, " ");
    }
    rewriter.insert_repeated(start, "`", added_len);
    rewriter.insert_text(start, padding);

    // Without content, the delimiters merge into one run that can open another span or a fence.
    if content.is_empty() && (span.precedes_backtick || delimiter_len > 1) {
        rewriter.insert_text(start, " ");
    }
    // A long delimiter opens a fence if no other backtick is on its line.
    let is_single_line = span.is_single_line || delimiter_len >= MIN_FENCE_LEN;
    for value in draft.iter_values(start..end) {
        for index in memchr::memchr2_iter(b'\n', b'\r', draft.get_value_text(value).as_bytes()) {
            let offset = value.start + index;
            if is_single_line || may_end_paragraph(skip_line_break(&draft.text[offset..])) {
                rewriter.replace_byte(offset, " ");
            }
        }
    }

    rewriter.insert_text(end, padding);
    rewriter.insert_repeated(end, "`", added_len);
    let closer_end = end + span.delimiter_len;
    if draft.text[closer_end..].starts_with('`') {
        rewriter.insert_text(closer_end, " ");
    }
}

/// Removes the LF, CR or CRLF at the start of `text`.
fn skip_line_break(text: &str) -> &str {
    text.strip_prefix("\r\n").unwrap_or(&text[1..])
}

/// Whether the first line of `text` is blank or may start a Markdown block.
fn may_end_paragraph(text: &str) -> bool {
    let first_char = text.trim_start_matches([' ', '\t']).chars().next();
    first_char.is_none_or(|c| c.is_whitespace() || c.is_ascii_digit() || "#>-+*_=~`<|:".contains(c))
}

/// A position in the prose of a template.
#[derive(Clone, Copy)]
struct Scanner<'a> {
    cursor: Cursor<'a>,
    end: usize,
    /// Whether the current line is a heading or a table row.
    is_single_line: bool,
}

impl Scanner<'_> {
    /// Classifies the line that starts at the cursor, and returns whether it starts a new block.
    fn start_line(&mut self) -> bool {
        let literal = self.cursor.peek_literal();
        let (prefix, body) = literal.split_at(measure_prefix(literal));
        let follows_single_line = self.is_single_line;
        self.is_single_line = body.starts_with(['#', '|']);
        let has_list_marker = prefix.contains(|c| !matches!(c, ' ' | '\t' | '>'));
        follows_single_line
            || self.is_single_line
            || has_list_marker
            || body.starts_with(['\n', '\r'])
    }

    /// Advances past the next run of backticks and returns its range. Returns `None` at the end of
    /// the paragraph.
    fn find_next_run(&mut self) -> Option<Range<usize>> {
        loop {
            let byte = self
                .cursor
                .seek_byte(|bytes| memchr::memchr3(b'`', b'\n', b'\r', bytes))?;
            let start = self.cursor.offset;
            if start >= self.end {
                return None;
            }
            if byte == b'`' {
                self.cursor.offset += measure_run(self.cursor.peek_literal(), b'`');
                return Some(start..self.cursor.offset);
            }
            self.cursor.offset += 1;
            if byte == b'\r' && self.cursor.peek_token() == Some(Token::Byte(b'\n')) {
                self.cursor.offset += 1;
            }
            if self.start_line() {
                return None;
            }
        }
    }
}

fn iter_code_spans(draft: Draft<'_>, prose: Range<usize>) -> impl Iterator<Item = CodeSpan> {
    let mut scanner = Scanner {
        cursor: draft.create_cursor(prose.start),
        end: prose.end,
        is_single_line: false,
    };
    scanner.start_line();
    std::iter::from_fn(move || {
        while scanner.cursor.offset < scanner.end {
            let Some(mut opener) = scanner.find_next_run() else {
                continue;
            };
            opener.start += usize::from(is_escaped(draft, opener.start));
            if opener.is_empty() {
                continue;
            }
            let mut lookahead = scanner;
            let mut runs = std::iter::from_fn(|| lookahead.find_next_run());
            if let Some(closer) = runs.find(|run| run.len() == opener.len()) {
                scanner = lookahead;
                return Some(CodeSpan {
                    delimiter_len: opener.len(),
                    content: opener.end..closer.start,
                    is_single_line: scanner.is_single_line,
                    precedes_backtick: lookahead.find_next_run().is_some(),
                });
            }
        }
        None
    })
}

/// Whether an odd number of the template's backslashes precedes `offset`.
fn is_escaped(draft: Draft<'_>, offset: usize) -> bool {
    let run_start = draft.text[..offset].trim_end_matches('\\').len();
    let last_value = draft.iter_values(run_start..offset).last();
    (offset - last_value.map_or(run_start, |value| value.end)) % 2 == 1
}

#[cfg(test)]
mod tests {
    use super::super::draft::with_draft;
    use super::*;

    fn list_contents(source: &str) -> Vec<String> {
        with_draft(source, |draft| {
            let spans = iter_code_spans(draft, 0..draft.text.len());
            spans.map(|span| draft.text[span.content].into()).collect()
        })
    }

    #[test]
    fn runs_pair_by_length() {
        assert_eq!(
            list_contents("``` ``a`b`` `«`»` `c\r\nd`"),
            ["a`b", "`", "c\r\nd"]
        );
    }

    #[test]
    fn backslash_escapes_only_an_opener() {
        assert_eq!(list_contents(r"\` \\`a\` «\»`b`"), [r"a\", "b"]);
    }

    #[test]
    fn span_does_not_cross_a_block_boundary() {
        for source in [
            "`a\n\nb`",
            "> `a\n>\n> b`",
            "- `a\n- b`",
            "# `a\nb`",
            "`a\n# b`",
        ] {
            assert!(list_contents(source).is_empty(), "{source:?}");
        }
    }
}
