//! Escapes a code fence that a value opens, but does not close, in the prose before a fence.
//!
//! The template's next opening delimiter would close it, and the content of the template's fence
//! would become prose. The delimiter is escaped with a backslash. Appending a closing delimiter
//! would instead open a fence whenever the line was misclassified.

use std::ops::Range;

use super::fence_line::{FenceLine, count_columns, find_fence_run, get_first_line, measure_indent};
use super::rewriter::Rewriter;

pub(super) fn escape_unclosed_fences(text: &str, prose: Range<usize>, rewriter: &mut Rewriter<'_>) {
    let bytes = text[prose.clone()].as_bytes();
    if find_fence_run(bytes, b'`').is_none() && find_fence_run(bytes, b'~').is_none() {
        return;
    }
    let Some(unclosed_start) = find_unclosed_fence(text, prose.clone()) else {
        return;
    };
    for (line_start, line) in iter_lines(text, unclosed_start..prose.end) {
        if let Some(opener) = parse_opener(line) {
            rewriter.insert_text(line_start + opener.prefix.len(), "\\");
        }
    }
}

/// Returns the start of the first line that opens a fence that is not certain to be closed.
fn find_unclosed_fence(text: &str, prose: Range<usize>) -> Option<usize> {
    let mut lines = iter_lines(text, prose);
    loop {
        let (line_start, opener) =
            lines.find_map(|(line_start, line)| Some((line_start, parse_opener(line)?)))?;
        if !is_closed(&opener, lines.by_ref().map(|(_, line)| line)) {
            return Some(line_start);
        }
    }
}

/// Consumes `lines` through the closing delimiter. An indented fence may or may not be in a list
/// item, so it must be closed under both interpretations.
fn is_closed<'a>(opener: &FenceLine<'_>, lines: impl Iterator<Item = &'a str>) -> bool {
    let column = count_columns(opener.prefix);
    // Only a list that starts at 1 can interrupt a paragraph, so another number may be plain text.
    let may_be_text = opener
        .prefix
        .split([' ', '\t'])
        .any(|marker| marker.len() > 1 && !matches!(marker, "1." | "1)"));
    for line in lines {
        let indent = measure_indent(line);
        if indent < column && !line.trim_start_matches([' ', '\t']).is_empty() {
            return false;
        }
        if let Some(closer) = FenceLine::parse_line(line).filter(|closer| closer.can_close(opener))
        {
            // Parsers disagree about trailing whitespace other than spaces.
            return !may_be_text
                && (column == 0 || indent == column)
                && closer.info.bytes().all(|byte| byte == b' ');
        }
    }
    false
}

/// Ignores a fence in a block quote, because it ends with the block quote.
fn parse_opener(line: &str) -> Option<FenceLine<'_>> {
    FenceLine::parse_line(line).filter(|line| line.can_open() && !line.is_in_block_quote())
}

/// Iterates over the start offset and text of each line in `range`.
fn iter_lines(text: &str, mut range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    std::iter::from_fn(move || {
        let line_start = range.start;
        let line = get_first_line(text.get(range.clone())?);
        range.start += line.len() + 1;
        Some((line_start, line))
    })
}
