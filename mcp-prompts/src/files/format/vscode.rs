//! The `${input:…}` variables of VS Code's `.prompt.md` files, which are otherwise command files.

use crate::argument::Argument;

/// The maximum distance from the start of a variable to its closing brace, in bytes.
const MAX_VARIABLE_LENGTH: usize = 1024;

/// `${input:name}`, `${input:name:hint}` or `${input:name|default}`.
pub(super) struct InputVariable<'a> {
    /// The length in bytes, without the `$`.
    pub length: usize,
    pub name: &'a str,
    /// The hint with its leading `:`, or the default with its leading `|`.
    suffix: &'a str,
    /// Whether `(optional)` follows the variable. VS Code has no syntax for that.
    is_marked_optional: bool,
}

/// Parses the variable at the start of `text`, which follows a `$`.
pub(super) fn parse_input_variable(text: &str) -> Option<InputVariable<'_>> {
    const PREFIX: &str = "{input:";
    let rest = text.strip_prefix(PREFIX)?;
    let mut depth = 1;
    let end = rest
        .bytes()
        .take(MAX_VARIABLE_LENGTH)
        .take_while(|byte| *byte != b'\n')
        .position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        })?;
    let content = &rest[..end];
    let (name, suffix) = content.split_at(content.find([':', '|']).unwrap_or(end));
    let name = name.trim();
    (!name.is_empty()).then_some(InputVariable {
        length: PREFIX.len() + end + 1,
        name,
        suffix,
        is_marked_optional: rest[end + 1..]
            .trim_start_matches(['`', ' '])
            .starts_with("(optional"),
    })
}

impl InputVariable<'_> {
    /// Copies the hint or the default to `argument`. The first hint and the first default win.
    pub fn update_argument(&self, argument: &mut Argument) {
        argument.required &= !self.is_marked_optional;
        if let Some(hint) = self.suffix.strip_prefix(':').map(str::trim)
            && !hint.is_empty()
        {
            argument.description.get_or_insert_with(|| hint.into());
        } else if let Some(default) = self.suffix.strip_prefix('|')
            && argument.shown_default.is_none()
        {
            *argument = argument.clone().default(default.trim());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variable_ends_at_the_matching_brace() {
        let variable = parse_input_variable("{input: a :see ${file}} rest}").unwrap();
        assert_eq!(variable.name, "a");
        assert_eq!(variable.suffix, ":see ${file}");
        assert_eq!(variable.length, "{input: a :see ${file}}".len());
    }

    #[test]
    fn incomplete_variable_is_not_parsed() {
        let too_long = format!("{{input:{}}}", "a".repeat(MAX_VARIABLE_LENGTH));
        for text in ["{input:a", "{input:}", "{input:a\n}", "{file}", &too_long] {
            assert!(parse_input_variable(text).is_none(), "{text}");
        }
    }
}
