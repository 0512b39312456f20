//! Distinguishes the prose of a Markdown body from its fenced code blocks.

/// Lists the lines of `text` with their line feeds, each with its byte offset. It is several times
/// faster than `split_inclusive`.
pub(super) fn list_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1);
    let mut next_start = 0;
    line_ends.chain([text.len()]).filter_map(move |end| {
        let start = std::mem::replace(&mut next_start, end);
        (start < end).then(|| (start, &text[start..end]))
    })
}

/// Lists the lines outside fenced code blocks, each with its byte offset in `text`.
pub(super) fn list_prose_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut open_fence = None::<&str>;
    list_lines(text).filter_map(move |(start, line)| {
        match (open_fence, parse_fence(line)) {
            (None, None) => return Some((start, line)),
            (None, Some((fence, _))) => open_fence = Some(fence),
            (Some(opening), Some((fence, ""))) if fence.starts_with(opening) => open_fence = None,
            (Some(_), _) => {}
        }
        None
    })
}

/// Returns the fence and the info string of `line`, which may be in a list item or a block quote.
fn parse_fence(line: &str) -> Option<(&str, &str)> {
    let is_container_prefix = |c| {
        matches!(
            c,
            '0'..='9' | ' ' | '\t' | '>' | '-' | '*' | '+' | '.' | ')'
        )
    };
    let content = line.trim_start_matches(is_container_prefix);
    let marker = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = content.trim_start_matches(marker);
    let fence = &content[..content.len() - info.len()];
    let is_code_span = marker == '`' && info.contains('`');
    (fence.len() >= 3 && !is_code_span).then_some((fence, info.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fenced_lines_are_excluded() {
        for (text, expected) in [
            ("a\n```sh\nb\n```\nc", "a\nc"),
            ("````\n```\n~~~~\nb\n`````\nc", "c"),
            ("1. ~~~\n   b\n   ~~~\nc", "c"),
            ("```a``` b\nc", "```a``` b\nc"),
            ("a\n```\nb\n```sh\nc", "a\n"),
        ] {
            let lines = list_prose_lines(text).map(|(start, line)| &text[start..][..line.len()]);
            assert_eq!(String::from_iter(lines), expected);
        }
    }
}
