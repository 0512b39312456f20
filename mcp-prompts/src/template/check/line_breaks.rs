//! Marks the line breaks that follow a statement or a comment as optional.
//!
//! Such a line break is removed if its line has no output. Otherwise it must stay, or the next line
//! would be joined to it and a fence on that line would no longer be one. Which case applies is
//! known only when rendering.

use minijinja::machinery::{Token, tokenize};

use super::{MARKER, SYNTAX};

/// Inserts `MARKER` before each such line break, unless the tag has whitespace control (`+`, `-`).
pub(super) fn mark_optional_line_breaks(template: &str) -> String {
    let mut output = String::with_capacity(template.len());
    let mut copied_len = 0;
    let mut previous_text_end = 0;
    for (token, span) in tokenize(template, false, SYNTAX.clone()).map_while(Result::ok) {
        let Token::TemplateData(text) = token else {
            continue;
        };
        // Comments and the tags of `raw` produce no tokens, so inspect the source.
        let start = span.start_offset as usize;
        let preceding = &template.as_bytes()[previous_text_end.min(start)..start];
        let follows_tag =
            matches!(preceding, [.., control, b'%' | b'#', b'}'] if !b"+-".contains(control));
        let trimmed = text.trim_start_matches([' ', '\t']);
        if follows_tag && trimmed.starts_with('\n') {
            let line_end = start + text.len() - trimmed.len();
            output += &template[copied_len..line_end];
            output.push(MARKER);
            copied_len = line_end;
        }
        previous_text_end = start + text.len();
    }
    output + &template[copied_len..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_line_breaks_after_statements_and_comments() {
        let marked = mark_optional_line_breaks("{% if a %} \n{# b #}\n{{ c }}\n%}\n{% endif +%}\n");
        assert_eq!(
            marked,
            "{% if a %} \0\n{# b #}\0\n{{ c }}\n%}\n{% endif +%}\n"
        );
    }
}
