//! Codex's named placeholders: `$FILE` is an argument if `argument-hint` contains `FILE=`.

use crate::files::MAX_ARGUMENTS;

#[derive(Debug, PartialEq)]
pub(super) struct HintedArgument<'a> {
    pub name: &'a str,
    /// The part of the hint that declares the argument, such as `FILE=<path>`.
    pub usage: &'a str,
    /// Whether the declaration is outside square brackets.
    pub is_required: bool,
}

/// Returns the arguments that `hint` declares, such as `SOURCE=<path> [DEST=<path>]`.
pub(super) fn parse_hint(hint: &str) -> Vec<HintedArgument<'_>> {
    let is_name_character = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    let mut declarations = Vec::new();
    let mut bracket_depth = 0;
    for (offset, delimiter) in hint.match_indices(['[', ']', '=']) {
        match delimiter {
            "[" => bracket_depth += 1,
            "]" => bracket_depth -= 1,
            _ => {
                let prefix = hint[..offset].trim_end_matches(is_name_character);
                let name = &hint[prefix.len()..offset];
                let starts_word = !prefix.ends_with(|c: char| c.is_alphanumeric() || c == '-');
                if starts_word && name.starts_with(|c: char| c.is_ascii_uppercase()) {
                    declarations.push((prefix.len(), name, bracket_depth <= 0));
                }
            }
        }
    }
    let next_starts = declarations.iter().skip(1).map(|(start, ..)| *start);
    declarations
        .iter()
        .zip(next_starts.chain([hint.len()]))
        .map(|(&(start, name, is_required), end)| HintedArgument {
            name,
            usage: hint[start..end].trim_end_matches([' ', ',', '[', ']']),
            is_required,
        })
        .take(MAX_ARGUMENTS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hint_declares_uppercase_names() {
        let arguments = parse_hint(r#"A_1=<path> [TITLE="<a title>"]"#);
        let fields = arguments
            .iter()
            .map(|argument| (argument.name, argument.usage, argument.is_required));
        assert_eq!(
            Vec::from_iter(fields),
            [
                ("A_1", "A_1=<path>", true),
                ("TITLE", r#"TITLE="<a title>""#, false)
            ]
        );
    }

    #[test]
    fn options_and_lowercase_names_are_not_declarations() {
        assert_eq!(parse_hint("--MODE=a file=b myID=c =d 1=e"), []);
    }
}
