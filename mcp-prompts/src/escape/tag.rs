//! Parses the XML-like tags of a template.

use std::ops::Range;

use super::draft::{Cursor, Draft, Token};

pub(super) struct Tag<'a> {
    /// The offset of the `<`.
    pub start: usize,
    pub name: &'a str,
    /// Whether a value supplies part of the name, as in `<{tag}>` and `<doc_{n}>`.
    pub has_dynamic_name: bool,
    pub kind: TagKind,
    pub attribute_parts: Vec<AttributePart>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TagKind {
    Opening,
    Closing,
    SelfClosing,
}

/// A part of a tag that can contain values.
#[derive(Debug, PartialEq)]
pub(super) enum AttributePart {
    /// `<a b="{value}">`. The range excludes the quotes.
    QuotedValue { quote: u8, range: Range<usize> },
    /// `<a b={value}>`
    UnquotedValue(Range<usize>),
    /// `<a {value}>`
    Name(Range<usize>),
}

pub(super) fn parse_tags(draft: Draft<'_>) -> Vec<Tag<'_>> {
    let mut tags = Vec::new();
    let mut cursor = draft.create_cursor(0);
    while cursor
        .seek_byte(|bytes| memchr::memchr(b'<', bytes))
        .is_some()
    {
        let mut lookahead = cursor;
        if let Some(tag) = parse_tag(draft, &mut lookahead) {
            tags.push(tag);
            cursor = lookahead;
        } else {
            cursor.offset += 1;
        }
    }
    tags
}

/// Returns the tag name at the start of `text`, which may be empty.
pub(super) fn parse_tag_name(text: &str) -> &str {
    let is_name_char = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | ':');
    &text[..text.find(|c| !is_name_char(c)).unwrap_or(text.len())]
}

fn parse_tag<'a>(draft: Draft<'a>, cursor: &mut Cursor<'a>) -> Option<Tag<'a>> {
    let start = cursor.offset;
    cursor.offset += 1;
    let is_closing = cursor.consume_byte(b'/');
    if is_closing {
        cursor.skip_whitespace();
    }
    let name = parse_tag_name(&draft.text[cursor.offset..]);
    if name.is_empty() {
        return None;
    }
    let has_dynamic_name = cursor.peek_literal().len() < name.len();
    cursor.advance_to(cursor.offset + name.len());

    let mut attribute_parts = Vec::new();
    loop {
        cursor.skip_whitespace();
        if let Some(kind) = parse_tag_end(cursor) {
            let kind = if is_closing { TagKind::Closing } else { kind };
            return Some(Tag {
                start,
                name,
                has_dynamic_name,
                kind,
                attribute_parts,
            });
        }
        if is_closing {
            // Authors write names of several words, such as `<user input>` and `</user input>`.
            parse_word(cursor, b"").filter(|word| !draft.has_value_in(word.clone()))?;
            continue;
        }
        let part = if cursor.consume_byte(b'=') {
            cursor.skip_whitespace();
            parse_attribute_value(cursor)?
        } else {
            AttributePart::Name(parse_word(cursor, b"=")?)
        };
        attribute_parts.push(part);
    }
}

fn parse_tag_end(cursor: &mut Cursor<'_>) -> Option<TagKind> {
    if cursor.peek_literal().starts_with("/>") {
        cursor.offset += 2;
        return Some(TagKind::SelfClosing);
    }
    cursor.consume_byte(b'>').then_some(TagKind::Opening)
}

fn parse_attribute_value(cursor: &mut Cursor<'_>) -> Option<AttributePart> {
    // Inside a JSON string, the template writes the attribute's quotes as `\"`.
    if cursor.peek_literal().starts_with("\\\"") {
        cursor.offset += 1;
    }
    let Some(Token::Byte(quote @ (b'"' | b'\''))) = cursor.peek_token() else {
        return parse_word(cursor, b"").map(AttributePart::UnquotedValue);
    };
    cursor.offset += 1;
    let start = cursor.offset;
    cursor.seek_byte(|bytes| memchr::memchr(quote, bytes))?;
    let range = start..cursor.offset;
    cursor.offset += 1;
    Some(AttributePart::QuotedValue { quote, range })
}

/// Consumes at least one byte or value, up to whitespace, the end of the tag, a `<` or one of
/// `terminators`.
fn parse_word(cursor: &mut Cursor<'_>, terminators: &[u8]) -> Option<Range<usize>> {
    let is_terminator = |byte: u8| {
        byte.is_ascii_whitespace() || matches!(byte, b'<' | b'>') || terminators.contains(&byte)
    };
    let start = cursor.offset;
    let mut has_value = false;
    loop {
        let literal = cursor.peek_literal();
        if let Some(end) = literal.bytes().position(is_terminator) {
            let is_self_closing = literal[..end].ends_with('/') && literal[end..].starts_with('>');
            cursor.offset += end - usize::from(is_self_closing);
            return (has_value || cursor.offset > start).then_some(start..cursor.offset);
        }
        cursor.offset += literal.len();
        if !cursor.consume_value() {
            return None;
        }
        has_value = true;
    }
}

#[cfg(test)]
mod tests {
    use super::super::draft::with_draft;
    use super::*;

    #[test]
    fn parses_names_and_kinds() {
        with_draft("a < b <c_«1»>«<x>»</ d e><f/><g", |draft| {
            let tags = parse_tags(draft);
            let tags = tags
                .iter()
                .map(|tag| (tag.name, tag.kind, tag.has_dynamic_name));
            let expected = [
                ("c_1", TagKind::Opening, true),
                ("d", TagKind::Closing, false),
                ("f", TagKind::SelfClosing, false),
            ];
            assert_eq!(Vec::from_iter(tags), expected);
        });
    }

    #[test]
    fn values_do_not_end_attributes() {
        with_draft("<a b='«'»' c=«>»/>", |draft| {
            let expected = [
                AttributePart::Name(3..4),
                AttributePart::QuotedValue {
                    quote: b'\'',
                    range: 6..7,
                },
                AttributePart::Name(9..10),
                AttributePart::UnquotedValue(11..12),
            ];
            assert_eq!(parse_tags(draft)[0].attribute_parts, expected);
        });
    }
}
