//! Writes text for a host that inserts the user's input after the server has responded.

/// How returned text refers to the user's input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PlaceholderSyntax {
    /// opencode replaces `$N` by word N, the highest `$N` by the remaining words, and `$ARGUMENTS`
    /// by the line. It then runs each ``!`command` `` in a shell and attaches each `@file`.
    Dollar,
    /// Continue appends the line to the text, so a placeholder is a reference for the model.
    Appended,
}

/// A part of the returned text.
#[derive(Clone, Copy, Debug)]
pub(super) enum Segment<'a> {
    /// Text that the model must receive unchanged.
    Literal(&'a str),
    /// The whole input.
    Line,
    /// The word at `index`, counted from 0. `name` is the argument that it belongs to.
    Word { index: usize, name: &'a str },
}

/// An invisible character that interrupts opencode's patterns. It has no escape syntax.
const WORD_JOINER: char = '\u{2060}';

impl PlaceholderSyntax {
    pub fn format_segments(self, segments: &[Segment<'_>]) -> String {
        let mut output = String::new();
        for (position, segment) in segments.iter().enumerate() {
            match (self, *segment) {
                (Self::Dollar, Segment::Literal(text)) => {
                    let precedes_placeholder = position + 1 < segments.len();
                    write_inert_text(&mut output, text, position > 0, precedes_placeholder);
                }
                (Self::Dollar, Segment::Line) => output += "$ARGUMENTS",
                (Self::Dollar, Segment::Word { index, .. }) => output += &format!("${}", index + 1),
                (Self::Appended, Segment::Literal(text)) => output += text,
                (Self::Appended, Segment::Line) => {
                    output += "[the input at the end of this message]";
                }
                (Self::Appended, Segment::Word { index, name }) => {
                    let number = index + 1;
                    output += &format!(
                        "[{name}: value {number} of the input at the end of this message]"
                    );
                }
            }
        }
        // The whole line is in the text, so no word needs to take the remaining words. This
        // placeholder takes that role, and is replaced by nothing.
        let has_line = segments.iter().any(|it| matches!(it, Segment::Line));
        let has_word = segments.iter().any(|it| matches!(it, Segment::Word { .. }));
        if self == Self::Dollar && has_line && has_word {
            output += "$999999999";
        }
        output
    }
}

/// Appends `text` so that opencode expands nothing in it, whatever input replaces the adjacent
/// placeholders. Literal segments must not be adjacent to each other.
fn write_inert_text(
    output: &mut String,
    text: &str,
    follows_placeholder: bool,
    precedes_placeholder: bool,
) {
    // A digit would extend `$1`. Input that ends in `!` or `$` would complete a pattern.
    if follows_placeholder && (text.starts_with('`') || starts_with_variable_name(text)) {
        output.push(WORD_JOINER);
    }
    let mut copied_length = 0;
    for index in memchr::memchr3_iter(b'!', b'$', b'@', text.as_bytes()) {
        let suffix = &text[index + 1..];
        let is_before_input = suffix.is_empty() && precedes_placeholder;
        let starts_pattern = match text.as_bytes()[index] {
            b'!' => is_before_input || suffix.starts_with('`'),
            b'$' => is_before_input || starts_with_variable_name(suffix),
            _ => {
                let is_inside_word = text[..index].ends_with(|previous: char| {
                    previous.is_ascii_alphanumeric() || "_`".contains(previous)
                });
                let has_path = suffix.starts_with(|next: char| !next.is_ascii_whitespace());
                !is_inside_word && (is_before_input || has_path)
            }
        };
        if starts_pattern {
            output.push_str(&text[copied_length..=index]);
            output.push(WORD_JOINER);
            copied_length = index + 1;
        }
    }
    output.push_str(&text[copied_length..]);
}

fn starts_with_variable_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit()) || text.starts_with("ARGUMENTS")
}
