//! The escaping pass for code fences.

use super::container::Container;
use super::draft::Draft;
use super::fence_line::{FenceLine, find_fence_run, measure_run};
use super::fence_parser::{Delimiter, iter_fences};
use super::rewriter::Rewriter;
use super::unclosed_fence::escape_unclosed_fences;

/// Prevents values from closing a fence, leaving its container or changing its delimiters.
pub(super) fn escape_fences(draft: Draft<'_>, rewriter: &mut Rewriter<'_>) {
    let mut prose_start = 0;
    for fence in iter_fences(draft) {
        let opener = &fence.opener;
        let prose = prose_start..opener.start;
        if draft.has_value_in(prose.clone()) {
            escape_unclosed_fences(draft.text, prose, rewriter);
        }

        let mut run_len = opener.line.run.len();
        if draft.has_value_in(fence.content.clone()) {
            let content = &draft.text[fence.content.clone()];
            run_len = run_len.max(measure_longest_closer(content, &opener.line) + 1);
        }
        write_delimiter(draft, opener, run_len, rewriter);
        escape_info_string(draft, opener, rewriter);
        if !opener.line.prefix.is_empty() {
            Container::new(opener.line.prefix).indent_values(
                draft,
                fence.content.clone(),
                rewriter,
            );
        }
        if let Some(closer) = &fence.closer {
            write_delimiter(draft, closer, run_len, rewriter);
        }
        prose_start = fence.get_end();
    }
}

/// Moves the delimiter's run to the start of a line and extends it to at least `run_len` bytes.
fn write_delimiter(
    draft: Draft<'_>,
    delimiter: &Delimiter<'_>,
    run_len: usize,
    rewriter: &mut Rewriter<'_>,
) {
    if let Some(values) = delimiter
        .leading_values
        .clone()
        .filter(|values| !values.is_empty())
    {
        if !draft.text[values].ends_with(['\n', '\r']) {
            rewriter.insert_text(delimiter.start, "\n");
        }
        rewriter.insert_text(
            delimiter.start,
            Container::new(delimiter.line.prefix).get_prefix(),
        );
    }
    let run = delimiter.line.run;
    rewriter.insert_repeated(
        delimiter.info.start,
        &run[..1],
        run_len.saturating_sub(run.len()),
    );
}

/// Returns the length of the longest run of the opener's marker that is alone on its line.
///
/// Any indentation is accepted, because the maximum depends on the lists around the fence.
fn measure_longest_closer(content: &str, opener: &FenceLine<'_>) -> usize {
    let is_inline_space = |c: char| c.is_whitespace() && c != '\n' && c != '\r';
    let is_in_block_quote = opener.is_in_block_quote();
    let mut longest_len = 0;
    let mut end = 0;
    while let Some(index) = find_fence_run(&content.as_bytes()[end..], opener.get_marker()) {
        let start = end + index;
        end = start + measure_run(&content[start..], opener.get_marker());
        let before = content[..start]
            .trim_end_matches(|c| is_inline_space(c) || (is_in_block_quote && c == '>'));
        let after = content[end..].trim_start_matches(is_inline_space);
        if before.ends_with(['\n', '\r']) && (after.is_empty() || after.starts_with(['\n', '\r'])) {
            longest_len = longest_len.max(end - start);
        }
    }
    longest_len
}

fn escape_info_string(draft: Draft<'_>, opener: &Delimiter<'_>, rewriter: &mut Rewriter<'_>) {
    let marker = opener.line.get_marker();
    if marker == b'~' && draft.text[opener.info.clone()].starts_with('~') {
        rewriter.insert_text(opener.info.start, " ");
    }
    for (offset, byte) in draft.iter_value_bytes(opener.info.clone()) {
        match (byte, marker) {
            (b'\n' | b'\r', _) => rewriter.replace_byte(offset, " "),
            (b'`', b'`') => rewriter.replace_byte(offset, "&#96;"),
            _ => {}
        }
    }
}
