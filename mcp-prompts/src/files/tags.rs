//! Reads the tags of a file.
//!
//! Tags restrict visibility, so a lost tag makes a prompt public. Parsing therefore fails closed:
//! a malformed declaration still applies its tags, or the file fails to load.

use std::collections::HashSet;
use std::path::Path;

use super::front_matter::{Entry, FrontMatter};
use super::markdown::list_lines;
use super::paths::is_toml_file;
use super::source_text::SourceText;
use super::yaml::{Node, Value};
use crate::server::source::Diagnostic;

const SEPARATORS: [char; 6] = [',', ';', '|', '，', '；', '、'];
const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// A 1-based line number and the text of that line.
type NumberedLine<'a> = (usize, &'a str);

/// Returns the tags of all `tags` entries and of all malformed declarations, without duplicates.
pub(super) fn read_tags(
    front_matter: &FrontMatter<'_>,
    source: &SourceText,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<String>, Diagnostic> {
    let mut tags = Vec::new();
    let mut entry_lines = Vec::new();
    for entry in front_matter.list_entries("tags") {
        tags.extend(parse_entry(entry, source)?);
        entry_lines.push(entry.line);
    }
    let mut header_lines = list_header_lines(&source.text, front_matter.body_start);
    header_lines.retain(|(number, _)| entry_lines.binary_search(number).is_err());
    let metadata_line = collect_metadata_tags(front_matter, source, &mut tags);
    if let Some(line) = collect_malformed_tags(&header_lines, &mut tags)
        && Some(line) != metadata_line
    {
        let message = "this line is read as tags; write it as `tags: [a, b]` in the front matter";
        warnings.push(source.create_warning(line, message));
    }
    Ok(remove_duplicates(tags))
}

/// Adds the value of `tags` under `metadata`, which is where the Agent Skills format allows custom
/// keys. Returns its line number.
fn collect_metadata_tags(
    front_matter: &FrontMatter<'_>,
    source: &SourceText,
    tags: &mut Vec<String>,
) -> Option<usize> {
    let entry = front_matter.get_entry("metadata")?;
    let Value::Map(pairs) = entry.parse_yaml(source).ok()?.value else {
        return None;
    };
    let (key, value) = pairs
        .iter()
        .find(|(key, _)| key.as_text() == Some("tags"))?;
    for text in value.as_items().iter().filter_map(Node::as_text) {
        collect_malformed_tags(&[(key.line, &format!("tags: {text}"))], tags);
    }
    Some(key.line)
}

/// Returns the tags that an invalid file appears to declare.
pub(crate) fn recover_tags(path: &Path, bytes: &[u8]) -> Vec<String> {
    let source = SourceText::decode_lossy(bytes);
    if is_toml_file(path) {
        return scan_tags(&source.text);
    }
    FrontMatter::parse_front_matter(&source)
        .and_then(|front_matter| read_tags(&front_matter, &source, &mut Vec::new()))
        .unwrap_or_else(|_| scan_tags(&source.text))
}

/// Returns the tags of every line of `text` that resembles a declaration, in YAML or TOML syntax.
pub(super) fn scan_tags(text: &str) -> Vec<String> {
    let mut tags = Vec::new();
    collect_malformed_tags(&Vec::from_iter((1..).zip(text.lines())), &mut tags);
    remove_duplicates(tags)
}

/// Returns whether `key` is `tags` in any case, or a likely misspelling of it.
pub(super) fn is_tags_key(key: &str) -> bool {
    if !(3..=5).contains(&key.len()) {
        return false;
    }
    let key = key.to_lowercase();
    key != "tabs" && strsim::osa_distance(&key, "tags") <= 1
}

/// Parses a YAML list, or words and hashtags that are separated by punctuation or whitespace.
fn parse_entry(entry: &Entry<'_>, source: &SourceText) -> Result<Vec<String>, Diagnostic> {
    let lines: Vec<_> = entry
        .list_raw_lines()
        .map(strip_comment)
        .filter(|line| !line.is_empty())
        .collect();
    if lines.iter().any(|line| line.starts_with(['[', '{', '-'])) {
        let node = entry.parse_yaml(source)?;
        // YAML appends an over-indented item to the previous item, as `a - b`.
        let items: Option<Vec<_>> = node
            .as_items()
            .iter()
            .map(|item| item.as_text().filter(|text| !text.contains(" - ")))
            .collect();
        let message = "\"tags\" must be a list such as `[git, review]`";
        let items = items.ok_or_else(|| source.create_error(entry.line, message))?;
        return Ok(items.into_iter().flat_map(split_tags).collect());
    }
    if entry.get_raw_value().starts_with(['"', '\''])
        && let Ok(node) = entry.parse_yaml(source)
        && let Some(text) = node.as_text()
    {
        // `"ops admin"` is either one tag or two, so both readings apply.
        let words = text.split_whitespace().filter(|_| !text.contains(','));
        return Ok(split_tags(text).chain(words.flat_map(split_tags)).collect());
    }
    let mut text = lines.join(",").replace(" #", ",");
    if !lines.iter().any(|line| line.contains(',')) {
        text = text.replace(char::is_whitespace, ",");
    }
    Ok(split_tags(&text).collect())
}

/// Splits `text` at `SEPARATORS`, and removes quotes and the `#` of hashtags.
fn split_tags(text: &str) -> impl Iterator<Item = String> {
    text.split(SEPARATORS)
        .map(|tag| tag.trim().trim_matches(QUOTES).trim_start_matches('#'))
        .filter(|tag| !tag.is_empty())
        .map(Into::into)
}

/// Removes a comment. Authors put a space after the `#` of a comment, but not of a hashtag.
fn strip_comment(line: &str) -> &str {
    if line.starts_with("# ") {
        return "";
    }
    line.split_once(" # ").map_or(line, |(value, _)| value)
}

fn remove_duplicates(mut tags: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    tags.retain(|tag| seen.insert(tag.clone()));
    tags
}

/// Lists the lines that are front matter or may have been intended as such. In the body, these are
/// the first paragraph and each paragraph with a delimiter line, up to the first code block.
fn list_header_lines(text: &str, body_start: usize) -> Vec<NumberedLine<'_>> {
    let (front_matter, body) = text.split_at(body_start);
    let mut header_lines = Vec::from_iter((1..).zip(front_matter.lines()));
    let mut paragraph = Vec::new();
    let mut is_header = true;
    let mut has_started = false;
    for (number, (_, line)) in (header_lines.len() + 1..).zip(list_lines(body)) {
        let content = line.trim_start();
        if content.starts_with("```") || content.starts_with("~~~") {
            break;
        }
        if !content.is_empty() {
            paragraph.push((number, line.strip_suffix('\n').unwrap_or(line)));
            is_header |= is_delimiter(content);
            if is_header {
                header_lines.append(&mut paragraph);
            }
            has_started = true;
        } else if has_started {
            paragraph.clear();
            is_header = false;
        }
    }
    header_lines
}

/// Returns whether `content`, a line without its indentation, resembles `---`.
fn is_delimiter(content: &str) -> bool {
    let rest = content.trim_start_matches(['-', '+', '–', '—']);
    rest.len() < content.len() && rest.trim_start().is_empty()
}

/// Adds the tags of each declaration in `lines` to `tags`, whatever its syntax. Returns the line
/// number of the first declaration.
fn collect_malformed_tags(lines: &[NumberedLine<'_>], tags: &mut Vec<String>) -> Option<usize> {
    let measure_indent = |line: &str| line.len() - line.trim_start().len();
    let mut first_line = None;
    let mut lines = lines.iter().peekable();
    while let Some(&(number, line)) = lines.next() {
        let Some(value) = parse_declaration_value(line) else {
            continue;
        };
        first_line.get_or_insert(number);
        let mut is_bracket_open = value.contains('[') && !value.contains(']');
        let mut is_continuation = |(_, next): &&NumberedLine<'_>| {
            let is_in_list = is_bracket_open && next.starts_with(['"', '\'', '#']);
            is_bracket_open &= !next.contains(']');
            is_in_list
                || next.trim().is_empty()
                || measure_indent(next) > measure_indent(line)
                || next.trim_start().starts_with("- ")
        };
        let continuation_lines = std::iter::from_fn(|| lines.next_if(&mut is_continuation));
        for value in std::iter::once(value).chain(continuation_lines.map(|(_, line)| *line)) {
            let value = strip_comment(value.trim()).trim_start_matches("- ");
            let is_list = value.contains([',', '[']);
            let value = value.replace(['[', ']', '{', '}'], ",");
            tags.extend(split_tags(&value));
            if !is_list {
                tags.extend(value.split_whitespace().flat_map(split_tags));
            }
        }
    }
    first_line
}

/// Returns the value of a line such as `Tag: a`, `- tags: a`, `tags = ["a"]` or `tags a`.
fn parse_declaration_value(line: &str) -> Option<&str> {
    let is_padding = |c: char| c.is_whitespace() || QUOTES.contains(&c);
    let content = line.trim_start_matches(|c| is_padding(c) || "-{\u{200b}\u{feff}".contains(c));
    let rest = content.trim_start_matches(char::is_alphanumeric);
    if !is_tags_key(&content[..content.len() - rest.len()]) {
        return None;
    }
    rest.trim_start_matches(is_padding)
        .strip_prefix([':', '=', '：'])
        .or_else(|| line.strip_prefix("tags "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_key_includes_misspellings() {
        for key in ["tags", "TAGS", "tag", "tgas", "taggs"] {
            assert!(is_tags_key(key), "{key}");
        }
        for key in ["tabs", "tasks", "args", "flags", ""] {
            assert!(!is_tags_key(key), "{key}");
        }
    }

    #[test]
    fn tags_are_recovered_from_invalid_files() {
        let files: [&[u8]; 3] = [
            b"---\ntags: [a, b\n---\n",
            b"---\nx: y\n\ntags:\n- a\n- b\n\nText",
            b"---\r\ntags: a b\r\n---\r\n\xff",
        ];
        for file in files {
            assert_eq!(recover_tags("p.md".as_ref(), file), ["a", "b"]);
        }
    }
}
