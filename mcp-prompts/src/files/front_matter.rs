//! Parses front matter: the block between `---` lines at the top of a Markdown file.
//!
//! In existing command files the block is often not valid YAML as a whole. It is therefore split
//! into its top-level entries, and each entry that this crate uses is parsed separately.

use std::ops::ControlFlow;

use super::source_text::SourceText;
use super::tags::is_tags_key;
use super::yaml::{Node, Value, parse_entry_value};
use crate::server::source::Diagnostic;

const KNOWN_KEYS: [&str; 7] = [
    "name",
    "title",
    "description",
    "icons",
    "tags",
    "arguments",
    "argument-hint",
];
const MAX_ENTRY_COUNT: usize = 256;
const MAX_KEY_LENGTH: usize = 64;
const DELIMITER: &str = "---";
const NO_BREAK_SPACE: char = '\u{a0}';

#[derive(Default)]
pub(crate) struct FrontMatter<'a> {
    entries: Vec<Entry<'a>>,
    /// The byte offset of the body. It is 0 if the file has no front matter.
    pub body_start: usize,
}

/// A top-level key and its unparsed value.
pub(super) struct Entry<'a> {
    /// The line number of the key.
    pub line: usize,
    key: &'a str,
    /// The line of the key and its continuation lines.
    lines: Vec<&'a str>,
}

impl<'a> FrontMatter<'a> {
    pub fn parse_front_matter(source: &'a SourceText) -> Result<Self, Diagnostic> {
        let comments_end = find_leading_comments_end(&source.text);
        let mut lines = (1..)
            .zip(source.text.split_inclusive('\n'))
            .scan(0, |end, (number, line)| {
                *end += line.len();
                Some((number, line, *end))
            })
            .skip_while(|(_, line, end)| *end <= comments_end || line.trim().is_empty());
        let Some((opening_line, ..)) = lines.next().filter(|(_, line, _)| line.trim() == DELIMITER)
        else {
            return Ok(Self::default());
        };
        let mut block = BlockParser::default();
        let mut body_start = None;
        let mut is_empty = true;
        for (number, line, end) in lines {
            if line.trim_end() == DELIMITER {
                body_start = Some(end);
                break;
            }
            is_empty &= line.trim().is_empty();
            if block.add_line(number, line).is_break() {
                break;
            }
            if block.entries.len() > MAX_ENTRY_COUNT {
                let message = format!("front matter exceeds the limit of {MAX_ENTRY_COUNT} keys");
                return Err(source.create_error(number, message));
            }
        }
        if block.is_prose() && !(is_empty && body_start.is_some()) {
            return Ok(Self::default());
        }
        let unclosed = "the front matter has no closing `---` line";
        match (body_start, block.trailing_prose_line) {
            (Some(body_start), None) => Ok(Self {
                entries: block.entries,
                body_start,
            }),
            (Some(_), Some(line)) => {
                Err(source.create_error(line, format!("{unclosed} before this text")))
            }
            (None, _) => Err(source.create_error(opening_line, unclosed)),
        }
    }

    pub(super) fn has_known_key(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| KNOWN_KEYS.contains(&entry.key))
    }

    /// Lists all entries for `key`, in file order.
    pub(super) fn list_entries(&self, key: &str) -> impl Iterator<Item = &Entry<'a>> {
        self.entries.iter().filter(move |entry| entry.key == key)
    }

    /// Returns the last entry for `key`.
    pub(super) fn get_entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().rfind(|entry| entry.key == key)
    }

    pub(crate) fn get_text(&self, key: &str) -> Option<String> {
        self.get_entry(key).and_then(Entry::parse_text)
    }

    /// Reports duplicates and misspellings of known keys. Other keys belong to other tools.
    pub(super) fn check_keys(
        &self,
        source: &SourceText,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        // Duplicate and misspelled `tags` keys are not ignored; `read_tags` handles them.
        for entry in self.entries.iter().filter(|entry| !is_tags_key(entry.key)) {
            let key = entry.key;
            if KNOWN_KEYS.contains(&key) {
                if self
                    .get_entry(key)
                    .is_some_and(|last| last.line != entry.line)
                {
                    let message = format!("duplicate key {key:?}; only its last value is used");
                    warnings.push(source.create_warning(entry.line, message));
                }
            } else if let Some(known_key) = find_similar_key(key) {
                let message = format!("unknown key {key:?} (did you mean {known_key:?}?)");
                // Otherwise a template would be served as a command file, with its tags unexpanded.
                if known_key == "arguments" && entry.get_raw_value().contains("name:") {
                    return Err(source.create_error(entry.line, message));
                }
                warnings.push(source.create_warning(entry.line, message));
            }
        }
        Ok(())
    }
}

/// Returns the offset after the HTML comments at the start of `text` and the whitespace that
/// follows them. Generators and licence tools put such comments above the front matter.
fn find_leading_comments_end(text: &str) -> usize {
    let mut rest = text.trim_start();
    while let Some((_, suffix)) = rest
        .strip_prefix("<!--")
        .and_then(|rest| rest.split_once("-->"))
    {
        rest = suffix.trim_start();
    }
    text.len() - rest.len()
}

fn find_similar_key(key: &str) -> Option<&'static str> {
    let key = key.to_lowercase();
    KNOWN_KEYS
        .into_iter()
        .find(|known| strsim::osa_distance(known, &key) <= (known.len() / 5).max(1))
}

/// Collects the lines after the opening `---`, which may also be a horizontal rule above prose.
#[derive(Default)]
struct BlockParser<'a> {
    entries: Vec<Entry<'a>>,
    /// The indentation of top-level keys.
    top_level_indent: Option<usize>,
    follows_blank_line: bool,
    /// Whether a top-level line is neither a key nor part of a list.
    has_prose: bool,
    /// The first line of a paragraph of prose that no key follows.
    trailing_prose_line: Option<usize>,
}

impl<'a> BlockParser<'a> {
    /// Returns `Break` if the block starts with a sentence.
    fn add_line(&mut self, number: usize, line: &'a str) -> ControlFlow<()> {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        let is_comment = content.starts_with('#');
        let is_top_level = !content.is_empty()
            && !is_comment
            && indent <= *self.top_level_indent.get_or_insert(indent);
        let key = parse_key(content).filter(|_| is_top_level);
        if key.is_some_and(is_configuration_key) {
            self.trailing_prose_line = None;
        } else if key.is_none() && is_top_level && !content.starts_with(['-', ']', '}']) {
            if self.entries.is_empty() && content.starts_with(char::is_alphanumeric) {
                return ControlFlow::Break(());
            }
            self.has_prose = true;
            if self.follows_blank_line {
                self.trailing_prose_line.get_or_insert(number);
            }
        }
        self.follows_blank_line = content.is_empty() || self.follows_blank_line && is_comment;
        match (key, self.entries.last_mut()) {
            (Some(key), _) => self.entries.push(Entry {
                line: number,
                key,
                lines: vec![line],
            }),
            (None, Some(entry)) => entry.lines.push(line),
            (None, None) => {}
        }
        ControlFlow::Continue(())
    }

    fn is_prose(&self) -> bool {
        let indicates_front_matter =
            |key| KNOWN_KEYS.contains(&key) || !self.has_prose && is_configuration_key(key);
        !self
            .entries
            .iter()
            .any(|entry| indicates_front_matter(entry.key))
    }
}

/// Distinguishes a key such as `model` from the start of a sentence such as `Goal: find defects`.
fn is_configuration_key(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_lowercase()) && !key.contains(' ')
        || KNOWN_KEYS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(key))
}

/// Returns the key of a `key: value` line. The colon of a URL does not end a key.
fn parse_key(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_valid = (1..=MAX_KEY_LENGTH).contains(&key.len())
        && !key.starts_with('-')
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "_-.$/@ ".contains(c));
    (is_valid && !value.starts_with("//")).then_some(key)
}

impl Entry<'_> {
    /// Joins the lines, and replaces no-break spaces where YAML requires plain ones: in the
    /// indentation and after `:` and `,`. Text that is copied from a web page contains them.
    fn normalize_spaces(&self) -> String {
        let text = self.lines.concat();
        if !text.contains(NO_BREAK_SPACE) {
            return text;
        }
        let normalize_line = |line: &&str| {
            let content = line.trim_start_matches([' ', '-', NO_BREAK_SPACE]);
            let indentation = &line[..line.len() - content.len()];
            indentation.replace(NO_BREAK_SPACE, " ")
                + &content.replace(":\u{a0}", ": ").replace(",\u{a0}", ", ")
        };
        self.lines.iter().map(normalize_line).collect()
    }

    pub fn parse_yaml(&self, source: &SourceText) -> Result<Node, Diagnostic> {
        parse_entry_value(&self.normalize_spaces(), self.line).map_err(|error| {
            let message = format!(
                "{:?} is not valid YAML: {}; quote text that contains `:` or `[`",
                self.key, error.message
            );
            source.create_error(error.line, message)
        })
    }

    /// Returns the value if it is a YAML string, and otherwise the raw value.
    pub fn parse_text(&self) -> Option<String> {
        let raw_value = self.get_raw_value();
        // YAML parses `#12` as a comment, but authors put a space after the `#` of a comment.
        let has_literal_hash = raw_value
            .split(' ')
            .find(|word| word.starts_with('#'))
            .is_some_and(|word| word != "#");
        if has_literal_hash && !raw_value.starts_with(['"', '\'', '|', '>']) {
            return Some(raw_value);
        }
        let node = parse_entry_value(&self.normalize_spaces(), self.line);
        let text = match node.map(|node| node.value) {
            Ok(Value::Null) => return None,
            Ok(Value::Text(text)) => text.trim().to_owned(),
            _ => raw_value,
        };
        Some(text).filter(|text| !text.is_empty())
    }

    /// Lists the trimmed lines of the value, without blank lines and top-level comments.
    pub fn list_raw_lines(&self) -> impl Iterator<Item = &str> {
        let first_line = self.lines[0].split_once(':').map(|(_, value)| value);
        let continuation_lines = self.lines[1..]
            .iter()
            .copied()
            .filter(|line| !line.starts_with('#'));
        first_line
            .into_iter()
            .chain(continuation_lines)
            .map(str::trim)
            .filter(|line| !line.is_empty())
    }

    /// Returns the unparsed value on one line.
    pub fn get_raw_value(&self) -> String {
        Vec::from_iter(self.list_raw_lines()).join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_source(text: &str) -> SourceText {
        SourceText::new("p.md".as_ref(), text.as_bytes()).unwrap()
    }

    #[test]
    fn entries_are_split_at_top_level_keys() {
        let source = create_source("\n---\na: [\nb:\n  c: 1\n- d\n# e: 2\n---\nBody");
        let front_matter = FrontMatter::parse_front_matter(&source).unwrap();
        let entries = front_matter
            .entries
            .iter()
            .map(|entry| (entry.line, entry.key, entry.get_raw_value()));
        assert_eq!(
            Vec::from_iter(entries),
            [(3, "a", "[".into()), (4, "b", "c: 1 - d".into())]
        );
        assert_eq!(&source.text[front_matter.body_start..], "Body");
    }

    #[test]
    fn horizontal_rule_is_not_front_matter() {
        for text in [
            "---",
            "---\n\n",
            "---\nGoal: a\n---\n",
            "A\n---\nb: c\n---\n",
        ] {
            let source = create_source(text);
            assert_eq!(
                FrontMatter::parse_front_matter(&source).unwrap().body_start,
                0,
                "{text}"
            );
        }
    }

    #[test]
    fn text_falls_back_to_the_raw_value() {
        for (value, expected) in [
            ("'a: b'", Some("a: b")),
            ("a: b", Some("a: b")),
            ("fix #12", Some("fix #12")),
            ("fix # comment", Some("fix")),
            ("", None),
        ] {
            let source = create_source(&format!("---\ntitle: {value}\n---\n"));
            let title = FrontMatter::parse_front_matter(&source)
                .unwrap()
                .get_text("title");
            assert_eq!(title.as_deref(), expected);
        }
    }

    #[test]
    fn key_excludes_urls_and_list_items() {
        assert_eq!(parse_key("\"x/owner\" : me"), Some("x/owner"));
        for line in ["https://example.com", "- a: b", "a, b: c", ": a"] {
            assert_eq!(parse_key(line), None, "{line}");
        }
    }
}
