//! Keeps the lines of a value inside the list items and block quotes that contain a code fence.

use std::ops::Range;

use super::draft::{Draft, ValueKind, ValueSpan};
use super::fence_line::{count_columns, count_quote_markers, get_first_line, measure_indent};
use super::rewriter::Rewriter;

/// The list items, block quotes and indentation around a fence.
pub(super) struct Container {
    /// What each line after the first must start with to stay in the container.
    prefix: String,
    quote_depth: usize,
    column_count: usize,
}

impl Container {
    /// `opener_prefix` is the text before the run on the fence's first line.
    pub fn new(opener_prefix: &str) -> Self {
        let mut prefix = opener_prefix.replace(|c| !matches!(c, '>' | '\t'), " ");
        // A parser removes one space after `>`, which must not be one of the value's spaces.
        if prefix.ends_with('>') {
            prefix.push(' ');
        }
        Self {
            quote_depth: count_quote_markers(&prefix),
            column_count: count_columns(&prefix),
            prefix,
        }
    }

    pub fn get_prefix(&self) -> &str {
        &self.prefix
    }

    /// Inserts the prefix after each line break of the values in `content`.
    ///
    /// A value is skipped if the template's line is itself outside the container.
    pub fn indent_values(
        &self,
        draft: Draft<'_>,
        content: Range<usize>,
        rewriter: &mut Rewriter<'_>,
    ) {
        let mut literal_start = content.start;
        let mut is_line_inside = false;
        for value in draft.iter_values(content.clone()) {
            let literal = &draft.text[literal_start..value.start];
            if let Some(index) = memchr::memrchr2(b'\n', b'\r', literal.as_bytes()) {
                // With `indent(first=true)`, the prefix of the first line is part of the value.
                let end = if value.kind == ValueKind::Indented {
                    value.end
                } else {
                    value.start
                };
                is_line_inside = self.contains_line(&draft.text[literal_start + index + 1..end]);
            }
            if is_line_inside {
                self.indent_value(&draft.text[..content.end], value, rewriter);
            }
            literal_start = value.end;
        }
    }

    fn contains_line(&self, line: &str) -> bool {
        if self.quote_depth == 0 {
            return measure_indent(line) >= self.column_count;
        }
        let prefix_len = line.len() - line.trim_start_matches([' ', '\t', '>']).len();
        count_quote_markers(&line[..prefix_len]) >= self.quote_depth
    }

    /// `text` is the draft up to the end of the fence's content.
    fn indent_value(&self, text: &str, value: ValueSpan, rewriter: &mut Rewriter<'_>) {
        let bytes = text.as_bytes();
        for index in memchr::memchr2_iter(b'\n', b'\r', &bytes[value.start..value.end]) {
            let line_start = value.start + index + 1;
            let prefix = match bytes[line_start - 1..] {
                // The closing delimiter gets its prefix separately, and CRLF is one line break.
                [_] | [b'\r', b'\n', ..] => continue,
                [_, b'\n' | b'\r', ..] => self.prefix.trim_end(),
                _ => &self.prefix,
            };
            if value.kind != ValueKind::Indented {
                rewriter.insert_text(line_start, prefix);
                continue;
            }
            let line = get_first_line(&text[line_start..]);
            if self.quote_depth == 0 && !line.is_empty() {
                let missing_count = self.column_count.saturating_sub(measure_indent(line));
                rewriter.insert_repeated(line_start, " ", missing_count);
            } else if !self.contains_line(line) {
                rewriter.insert_text(line_start, prefix);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn list_markers_become_spaces() {
        for (opener_prefix, expected) in [
            ("10. ", "    "),
            ("- > * ", "  >   "),
            ("-\t", " \t"),
            (">>", ">> "),
        ] {
            assert_eq!(Container::new(opener_prefix).get_prefix(), expected);
        }
    }
}
