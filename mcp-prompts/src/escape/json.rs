//! The escaping pass for string literals in JSON code fences.

use std::ops::Range;

use super::draft::{Cursor, Draft, Token};
use super::fence_parser::iter_fences;
use super::rewriter::Rewriter;

const JSON_LANGUAGES: [&str; 5] = ["json", "jsonc", "json5", "jsonl", "ndjson"];

/// Escapes each value that is between the template's double quotes in a JSON fence.
pub(super) fn escape_json_strings(draft: Draft<'_>, rewriter: &mut Rewriter<'_>) {
    for fence in iter_fences(draft) {
        if is_json_info(&draft.text[fence.opener.info]) {
            for string in iter_strings(draft, fence.content) {
                escape_string(draft, string, rewriter);
            }
        }
    }
}

fn is_json_info(info: &str) -> bool {
    let mut words = info.trim_start().split(|c: char| !c.is_alphanumeric());
    let language = words.next().unwrap_or_default();
    JSON_LANGUAGES
        .iter()
        .any(|name| name.eq_ignore_ascii_case(language))
}

/// Iterates over the contents of the template's string literals in `content`.
fn iter_strings(draft: Draft<'_>, content: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut cursor = draft.create_cursor(content.start);
    std::iter::from_fn(move || {
        loop {
            // Without this bound, each fence that has no quote would scan the rest of the draft.
            let byte = cursor.seek_byte(|bytes| memchr::memchr3(b'"', b'\n', b'\r', bytes))?;
            if cursor.offset >= content.end {
                return None;
            }
            cursor.offset += 1;
            let start = cursor.offset;
            if byte == b'"' && seek_string_end(&mut cursor) {
                let end = cursor.offset;
                cursor.consume_byte(b'"');
                return Some(start..end);
            }
        }
    })
}

/// Advances to the closing quote or the end of the draft. Returns `false` if the template's line
/// ends first, because the opening quote then starts no JSON string.
fn seek_string_end(cursor: &mut Cursor<'_>) -> bool {
    let is_special = |byte: &u8| matches!(byte, b'"' | b'\\' | b'\n' | b'\r');
    loop {
        match cursor.seek_byte(|bytes| bytes.iter().position(is_special)) {
            None | Some(b'"') => return true,
            Some(b'\\') => {
                cursor.offset += 1;
                if matches!(cursor.peek_token(), Some(Token::Byte(b'"' | b'\\'))) {
                    cursor.offset += 1;
                }
            }
            Some(_) => return false,
        }
    }
}

fn escape_string(draft: Draft<'_>, string: Range<usize>, rewriter: &mut Rewriter<'_>) {
    let mut literal_start = string.start;
    for value in draft.iter_values(string) {
        // In `"C:\{directory}"`, the backslash would form an escape sequence with the value.
        let literal = &draft.text[literal_start..value.start];
        let backslash_count = literal.len() - literal.trim_end_matches('\\').len();
        rewriter.insert_repeated(value.start, "\\", backslash_count % 2);
        literal_start = value.end;

        for (offset, byte) in (value.start..).zip(draft.get_value_text(value).bytes()) {
            match byte {
                b'"' => rewriter.replace_byte(offset, "\\\""),
                b'\\' => rewriter.replace_byte(offset, "\\\\"),
                b'\n' => rewriter.replace_byte(offset, "\\n"),
                b'\r' => rewriter.replace_byte(offset, "\\r"),
                b'\t' => rewriter.replace_byte(offset, "\\t"),
                ..b' ' => rewriter.replace_byte(offset, &format!("\\u{byte:04x}")),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::draft::with_draft;
    use super::*;

    fn list_strings(source: &str) -> Vec<String> {
        with_draft(source, |draft| {
            let strings = iter_strings(draft, 0..draft.text.len());
            strings.map(|string| draft.text[string].into()).collect()
        })
    }

    #[test]
    fn escaped_quotes_and_values_do_not_end_a_string() {
        assert_eq!(
            list_strings(r#"["a\"«"»\\", «"», "é"]"#),
            [r#"a\""\\"#, "é"]
        );
    }

    #[test]
    fn string_ends_with_the_draft_but_not_with_a_line() {
        assert_eq!(list_strings("// 5\" disk\n\"a\": \"b"), ["a", "b"]);
    }

    #[test]
    fn language_is_the_first_word_of_the_info_string() {
        assert!(is_json_info(" JSON title=a"));
        assert!(!is_json_info("jsonnet"));
        assert!(!is_json_info("text json"));
    }
}
