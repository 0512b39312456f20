//! Selects a description for a file that declares none.

use super::markdown::list_prose_lines;
use super::metadata::BodySyntax;
use crate::message_format::truncate_text_to;

/// The maximum length of the description, in characters.
const MAX_LENGTH: usize = 200;
/// Section headings of several words that say nothing about the prompt.
const GENERIC_HEADINGS: [&str; 6] = [
    "your task",
    "your role",
    "user input",
    "current context",
    "system prompt",
    "table of contents",
];

/// Returns the first heading or line of prose that has several words, or else the first that has
/// one. Code blocks, comments, markup and shell lines are skipped.
pub(super) fn find_fallback_description(body: &str, syntax: BodySyntax) -> Option<String> {
    let mut is_in_comment = false;
    let mut single_word = None;
    for (_, line) in list_prose_lines(body) {
        let line = line.trim();
        if is_in_comment || line.starts_with("<!--") {
            is_in_comment = !line.contains("-->");
            continue;
        }
        let is_markup = line.starts_with(['|', '$', '!'])
            || line.starts_with('<') && line.ends_with('>') && !line.contains("</")
            || line.starts_with('{') && syntax == BodySyntax::Template;
        let is_shell_line = line.contains("!`") || line.contains("!{");
        if is_markup || is_shell_line || !line.contains(char::is_alphanumeric) {
            continue;
        }
        let heading = line.trim_start_matches('#').strip_prefix(' ');
        let text = heading.unwrap_or(line).trim_start();
        if is_informative(text) {
            return Some(truncate_text_to(text, MAX_LENGTH).into());
        }
        single_word.get_or_insert(text);
    }
    single_word.map(|text| truncate_text_to(text, MAX_LENGTH).into())
}

fn is_informative(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphanumeric());
    // Chinese and Japanese sentences contain no spaces.
    let is_unspaced_sentence = !text.is_ascii() && text.chars().nth(12).is_some();
    (text.contains(char::is_whitespace) || is_unspaced_sentence)
        && !GENERIC_HEADINGS
            .iter()
            .any(|heading| heading.eq_ignore_ascii_case(text))
}
