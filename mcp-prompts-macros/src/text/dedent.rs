//! Removes the source code's indentation from a string literal.

use syn::{LitStr, Result};

/// Returns the literal's value without its indentation and its blank first and last lines.
///
/// Operates on the source text, so that the escapes `\n` and `\t` never count as indentation.
pub(super) fn dedent_literal(literal: &LitStr) -> Result<String> {
    let source = literal.token().to_string().replace("\r\n", "\n");
    let quotes = source.find('"').zip(source.rfind('"'));
    let Some((opening_quote, closing_quote)) = quotes.filter(|_| source.contains('\n')) else {
        return Ok(literal.value());
    };
    let is_raw = opening_quote > 0;
    let has_continuation =
        |line: &str| !is_raw && (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;

    let mut lines: Vec<&str> = source[opening_quote + 1..closing_quote]
        .split('\n')
        .collect();
    let indent = lines[1..]
        .iter()
        .filter(|line| !is_blank(line))
        .map(|line| get_indentation(line))
        .reduce(find_common_prefix);
    for line in &mut lines[1..] {
        *line = indent
            .and_then(|indent| line.strip_prefix(indent))
            .unwrap_or_default();
    }
    if matches!(lines[..], [.., previous, last] if is_blank(last) && !has_continuation(previous)) {
        lines.pop();
    }
    if is_blank(lines[0]) || (lines[0] == "\\" && !is_raw) {
        lines.remove(0);
    }

    let dedented = format!(
        "{}{}{}",
        &source[..=opening_quote],
        lines.join("\n"),
        &source[closing_quote..]
    );
    Ok(syn::parse_str::<LitStr>(&dedented)?.value())
}

fn get_indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn is_blank(line: &str) -> bool {
    get_indentation(line) == line
}

fn find_common_prefix<'a>(a: &'a str, b: &'a str) -> &'a str {
    &a[..a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_common_indentation_and_outer_blank_lines() {
        for (source, expected) in [
            ("\"\n    a\n\n      b\n  \"", "a\n\n  b"),
            ("\"\r\n\ta\r\n\t\\tb\r\n\"", "a\n\tb"),
            ("r#\"\n  a\\\n  \"#", "a\\"),
            ("\"  a\\n  b\"", "  a\n  b"),
        ] {
            let literal = syn::parse_str(source).unwrap();
            assert_eq!(dedent_literal(&literal).unwrap(), expected, "{source:?}");
        }
    }
}
