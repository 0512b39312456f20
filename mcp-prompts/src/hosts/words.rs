//! The text after a slash command, as a sequence of words.

use std::ops::Range;

/// The number of words at each end of a long line that keep their own span. It bounds the memory
/// for a line of millions of words, whose middle can only be part of one argument.
const KEPT_WORD_COUNT: usize = 1024;

/// A line of input and the position of each word in it.
#[derive(Default)]
pub(super) struct Words {
    line: String,
    spans: Vec<Span>,
}

struct Span {
    /// The bytes of the word in `line`, including its quotes.
    range: Range<usize>,
    /// The word without its quotes, if it was quoted.
    unquoted: Option<String>,
}

impl Words {
    /// Reconstructs the line from words that a host has split and unquoted. Only a quoted word can
    /// be empty or contain whitespace.
    pub fn from_split_words<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let mut words = Self::default();
        for value in values {
            let is_quoted = value.is_empty() || value.contains(char::is_whitespace);
            let start = words.line.len();
            if is_quoted {
                words.line += &format!("\"{}\"", value.replace('"', "\\\""));
            } else {
                words.line += value;
            }
            words.spans.push(Span {
                range: start..words.line.len(),
                unquoted: is_quoted.then(|| value.to_owned()),
            });
            words.line.push(' ');
        }
        words
    }

    /// Splits `line` at whitespace. If `parses_quotes` is set, a word that starts with a quote
    /// extends to the next equal quote, provided that whitespace or the end of the line follows
    /// it. Other quotes are ordinary characters, as in `don't` and `print("a")`.
    pub fn split_line(line: &str, parses_quotes: bool) -> Self {
        let mut spans = Vec::new();
        let mut remainder = line.trim_start();
        while !remainder.is_empty() {
            let unquoted = parses_quotes.then(|| parse_quoted(remainder)).flatten();
            let length = match unquoted {
                Some(value) => value.len() + 2,
                None => remainder
                    .find(char::is_whitespace)
                    .unwrap_or(remainder.len()),
            };
            let start = line.len() - remainder.len();
            spans.push(Span {
                range: start..start + length,
                unquoted: unquoted.map(Into::into),
            });
            remainder = remainder[length..].trim_start();
            if spans.len() == 4 * KEPT_WORD_COUNT {
                merge_spans(&mut spans, KEPT_WORD_COUNT..3 * KEPT_WORD_COUNT);
            }
        }
        Self {
            line: line.to_owned(),
            spans,
        }
    }

    pub fn count_words(&self) -> usize {
        self.spans.len()
    }

    pub fn has_quoted_word(&self) -> bool {
        self.spans.iter().any(|span| span.unquoted.is_some())
    }

    pub fn ends_with_comma(&self, index: usize) -> bool {
        self.line[self.spans[index].range.clone()].ends_with(',')
    }

    /// Returns the text of the words in the non-empty range `indices`. A single word loses its
    /// quotes; several words keep their quotes and the whitespace between them.
    pub fn get_text(&self, indices: Range<usize>) -> &str {
        match &self.spans[indices.start].unquoted {
            Some(value) if indices.len() == 1 => value,
            _ => self.get_quoted_text(indices),
        }
    }

    /// Like [`get_text`](Self::get_text), but a single word also keeps its quotes.
    pub fn get_quoted_text(&self, indices: Range<usize>) -> &str {
        let first = &self.spans[indices.start];
        let last = &self.spans[indices.end - 1];
        &self.line[first.range.start..last.range.end]
    }
}

/// Replaces the spans at `indices` by one span that covers them.
fn merge_spans(spans: &mut Vec<Span>, indices: Range<usize>) {
    let merged = Span {
        range: spans[indices.start].range.start..spans[indices.end - 1].range.end,
        unquoted: None,
    };
    spans.splice(indices, [merged]);
}

/// Returns the content of the quoted word at the start of `text`, if there is one.
fn parse_quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|first| "\"'".contains(*first))?;
    let (value, suffix) = text[1..].split_once(quote)?;
    let ends_word = suffix.chars().next().is_none_or(char::is_whitespace);
    ends_word.then_some(value)
}

#[cfg(test)]
mod tests {
    use super::Words;

    fn split_words(line: &str) -> Vec<String> {
        let words = Words::split_line(line, true);
        (0..words.count_words())
            .map(|index| words.get_text(index..index + 1).to_owned())
            .collect()
    }

    #[test]
    fn quotes_group_only_complete_words() {
        assert_eq!(split_words(r#" "a b"  'c' "" "#), ["a b", "c", ""]);
        assert_eq!(
            split_words(r#"don't "a b"; é"#),
            ["don't", "\"a", "b\";", "é"]
        );
        assert_eq!(split_words("\"unclosed a"), ["\"unclosed", "a"]);
    }

    #[test]
    fn long_line_keeps_its_text_in_a_bounded_number_of_spans() {
        let line = format!("first {}last", "word ".repeat(100_000));
        let words = Words::split_line(&line, true);
        let word_count = words.count_words();
        assert!(word_count < 4096);
        assert_eq!(words.get_text(0..word_count), line);
        assert_eq!(words.get_text(word_count - 1..word_count), "last");
    }

    #[test]
    fn word_range_keeps_quotes_and_whitespace() {
        assert_eq!(
            Words::split_line("a b\n  'c' ", true).get_text(1..3),
            "b\n  'c'"
        );
        let words = Words::from_split_words(["a \"b", "c"]);
        assert_eq!(words.get_text(0..2), r#""a \"b" c"#);
        assert_eq!(words.get_text(0..1), "a \"b");
    }
}
