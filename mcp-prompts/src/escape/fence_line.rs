//! The syntax of a line that opens or closes a Markdown code fence.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// The minimum number of backticks or tildes in a fence delimiter.
pub(super) const MIN_FENCE_LEN: usize = 3;
/// The maximum indentation of a closing fence relative to its container, in columns.
const MAX_CLOSER_INDENT: usize = 3;

/// A line whose prefix is followed by at least three backticks or tildes.
#[derive(Clone, Copy)]
pub(super) struct FenceLine<'a> {
    /// Indentation, block quote markers and list markers.
    pub prefix: &'a str,
    /// The backticks or tildes.
    pub run: &'a str,
    /// The text after `run`.
    pub info: &'a str,
}

impl<'a> FenceLine<'a> {
    pub fn parse_line(line: &'a str) -> Option<Self> {
        let (prefix, body) = line.split_at(measure_prefix(line));
        let marker = body
            .bytes()
            .next()
            .filter(|marker| matches!(marker, b'`' | b'~'))?;
        let (run, info) = body.split_at(measure_run(body, marker));
        (run.len() >= MIN_FENCE_LEN).then_some(Self { prefix, run, info })
    }

    pub fn get_marker(&self) -> u8 {
        self.run.as_bytes()[0]
    }

    pub fn is_in_block_quote(&self) -> bool {
        self.prefix.contains('>')
    }

    /// A run of backticks that is followed by another backtick starts a code span, not a fence.
    pub fn can_open(&self) -> bool {
        self.get_marker() == b'~' || !self.info.contains('`')
    }

    pub fn can_close(&self, opener: &Self) -> bool {
        self.get_marker() == opener.get_marker()
            && self.run.len() >= opener.run.len()
            && self.info.trim().is_empty()
            && self
                .prefix
                .bytes()
                .all(|byte| matches!(byte, b' ' | b'\t' | b'>'))
            && count_quote_markers(self.prefix) == count_quote_markers(opener.prefix)
            && count_columns(self.prefix) <= count_columns(opener.prefix) + MAX_CLOSER_INDENT
    }
}

/// Returns the index of the first `MIN_FENCE_LEN` consecutive `marker` bytes.
pub(super) fn find_fence_run(bytes: &[u8], marker: u8) -> Option<usize> {
    // Building a finder costs more than searching a short value.
    static FINDERS: LazyLock<[Finder<'static>; 2]> =
        LazyLock::new(|| ["```", "~~~"].map(Finder::new));
    let start = memchr::memchr(marker, bytes)?;
    Some(start + FINDERS[usize::from(marker == b'~')].find(&bytes[start..])?)
}

/// Returns the number of `marker` bytes at the start of `text`.
pub(super) fn measure_run(text: &str, marker: u8) -> usize {
    text.bytes().take_while(|&byte| byte == marker).count()
}

pub(super) fn count_quote_markers(prefix: &str) -> usize {
    prefix.bytes().filter(|&byte| byte == b'>').count()
}

/// Returns the width of `prefix`, with a tab stop every four columns.
pub(super) fn count_columns(prefix: &str) -> usize {
    prefix.bytes().fold(0, |column, byte| {
        if byte == b'\t' {
            column / 4 * 4 + 4
        } else {
            column + 1
        }
    })
}

/// Returns the width of the spaces and tabs at the start of `line`.
pub(super) fn measure_indent(line: &str) -> usize {
    count_columns(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
}

/// Returns the byte length of the indentation, block quote markers and list markers of `line`.
pub(super) fn measure_prefix(line: &str) -> usize {
    let mut remaining = line.as_bytes();
    loop {
        let digit_count = remaining
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        remaining = match (digit_count, &remaining[digit_count..]) {
            (0, [b' ' | b'\t' | b'>', tail @ ..])
            | (0, [b'-' | b'+' | b'*', b' ' | b'\t', tail @ ..])
            | (1..=9, [b'.' | b')', b' ' | b'\t', tail @ ..]) => tail,
            _ => return line.len() - remaining.len(),
        };
    }
}

pub(super) fn find_line_break(bytes: &[u8]) -> Option<usize> {
    memchr::memchr2(b'\n', b'\r', bytes)
}

pub(super) fn get_first_line(text: &str) -> &str {
    &text[..find_line_break(text.as_bytes()).unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_line_splits_prefix_run_and_info() {
        let line = FenceLine::parse_line("> 10. - ~~~~rust").unwrap();
        assert_eq!(
            [line.prefix, line.run, line.info],
            ["> 10. - ", "~~~~", "rust"]
        );
        for text in ["``", "a ```", "-```", "1234567890. ```", ""] {
            assert!(FenceLine::parse_line(text).is_none(), "{text:?}");
        }
    }

    #[test]
    fn closer_must_match_marker_length_and_container() {
        let opener = FenceLine::parse_line("> ````").unwrap();
        let can_close = |line| FenceLine::parse_line(line).unwrap().can_close(&opener);
        assert!(can_close(">    ````` "));
        for line in [
            "> ```",
            "> ~~~~",
            "````",
            "> ```` a",
            "> - ````",
            ">     ````",
        ] {
            assert!(!can_close(line), "{line:?}");
        }
    }

    #[test]
    fn tab_advances_to_the_next_tab_stop() {
        assert_eq!(count_columns(" \t "), 5);
        assert_eq!(measure_indent("\t\ta "), 8);
    }
}
