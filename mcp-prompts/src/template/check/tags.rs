//! Validates a template's tags before it is parsed, and collects the files that they reference.

use minijinja::machinery::Token;

use super::format_unknown_name_error;
use super::tokens::{get_string_literal, iter_tags};

/// Macros, filter blocks and inheritance are excluded: they turn the template's text into a value,
/// so its fences and elements would no longer be recognized for escaping.
const STATEMENTS: [&str; 12] = [
    "if", "elif", "else", "endif", "for", "endfor", "break", "continue", "set", "with", "endwith",
    "include",
];
const ROLES: [&str; 2] = ["user", "assistant"];

// minijinja recurses once for each operator in a chain and for each `elif`.
const MAX_TAG_TOKENS: usize = 256;
const MAX_ELIF_BRANCHES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ReferenceKind {
    Include,
    Embed,
    FileText,
}

pub(super) struct FileReference {
    pub kind: ReferenceKind,
    pub path: String,
    pub line: usize,
}

#[derive(Default)]
pub(super) struct TagSummary {
    pub references: Vec<FileReference>,
    /// The number of tokens in `set`, `with` and `for` tags.
    pub binding_token_count: usize,
    /// An upper bound on the depth of the syntax tree.
    pub max_depth: usize,
    /// The statement and the line of the innermost block that has no end tag.
    pub unclosed_block: Option<(String, usize)>,
}

/// An `if`, `for` or `with` whose end tag has not been reached.
struct OpenBlock<'a> {
    statement: &'a str,
    line: usize,
    is_in_else_branch: bool,
}

#[derive(Debug)]
pub(super) struct TagError {
    pub line: usize,
    pub message: String,
}

pub(super) fn validate_tags(template: &str) -> Result<TagSummary, TagError> {
    let mut summary = TagSummary::default();
    let mut elif_count = 0;
    let mut open_blocks = Vec::new();
    for tag in iter_tags(template) {
        let line = tag.get_line();
        let create_error = |message| TagError { line, message };
        elif_count += tag
            .tokens
            .iter()
            .filter(|token| matches!(token, Token::Ident("elif")))
            .count();
        if tag.tokens.len() > MAX_TAG_TOKENS {
            return Err(create_error(format!(
                "template tag exceeds the limit of {MAX_TAG_TOKENS} tokens"
            )));
        }
        if elif_count > MAX_ELIF_BRANCHES {
            return Err(create_error(format!(
                "template exceeds the limit of {MAX_ELIF_BRANCHES} `elif` branches"
            )));
        }
        let depth = elif_count + open_blocks.len() + tag.tokens.len();
        summary.max_depth = summary.max_depth.max(depth);
        if !tag.is_closed {
            return Ok(summary);
        }
        for (kind, path) in validate_tag(&tag.tokens).map_err(create_error)? {
            summary.references.push(FileReference {
                kind,
                path: path.into(),
                line,
            });
        }
        if let Some(statement) = tag.get_statement() {
            track_blocks(statement, line, &mut open_blocks).map_err(create_error)?;
            if matches!(statement, "set" | "with" | "for") {
                summary.binding_token_count += tag.tokens.len();
            }
        }
    }
    let unclosed_block = open_blocks.last();
    summary.unclosed_block = unclosed_block.map(|block| (block.statement.into(), block.line));
    Ok(summary)
}

/// Validates `break` and `continue`. minijinja panics if one of them leaves a `with`, and treats
/// the `else` block of a loop as part of that loop.
fn track_blocks<'a>(
    statement: &'a str,
    line: usize,
    open_blocks: &mut Vec<OpenBlock<'a>>,
) -> Result<(), String> {
    match statement {
        "if" | "for" | "with" => open_blocks.push(OpenBlock {
            statement,
            line,
            is_in_else_branch: false,
        }),
        "else" if let Some(block) = open_blocks.last_mut() => block.is_in_else_branch = true,
        "endif" | "endfor" | "endwith" => _ = open_blocks.pop(),
        "break" | "continue" => {
            match open_blocks
                .iter()
                .rfind(|block| block.statement != "if" && !block.is_in_else_branch)
            {
                Some(block) if block.statement == "for" => {}
                Some(_) => {
                    return Err(format!(
                        "`{statement}` cannot leave a `with`; use `set` instead of `with`"
                    ));
                }
                None => return Err(format!("`{statement}` is outside a loop")),
            }
        }
        _ => {}
    }
    Ok(())
}

/// Returns the files that a tag references. `tokens` starts with the tag's opening delimiter.
fn validate_tag<'a>(tokens: &'a [Token<'_>]) -> Result<Vec<(ReferenceKind, &'a str)>, String> {
    use Token::{BlockStart, Ident, ParenClose, ParenOpen, VariableStart};

    match tokens {
        [BlockStart, Ident("include"), operands @ ..] => {
            let path = operands
                .first()
                .filter(|_| operands.len() == 1)
                .and_then(get_string_literal);
            let path = path.ok_or_else(|| describe_dynamic_path("{% include \"_style.md\" %}"))?;
            Ok(vec![(ReferenceKind::Include, path)])
        }
        [BlockStart, Ident(statement), ..] if !STATEMENTS.contains(statement) => Err(
            format_unknown_name_error("statement", statement, &STATEMENTS),
        ),
        [BlockStart, Ident("for"), .., Ident("recursive")] => {
            Err("loops cannot be recursive".into())
        }
        [VariableStart, Ident("embed"), ParenOpen, path, ParenClose] => {
            let path = get_string_literal(path)
                .ok_or_else(|| describe_dynamic_path("{{ embed(\"chart.png\") }}"))?;
            Ok(vec![(ReferenceKind::Embed, path)])
        }
        [VariableStart, Ident("turn"), ParenOpen, role, ParenClose]
            if let Some(role) = get_string_literal(role) =>
        {
            if ROLES.contains(&role) {
                Ok(Vec::new())
            } else {
                Err(format_unknown_name_error("role", role, &ROLES))
            }
        }
        _ => (0..tokens.len())
            .filter_map(|start| validate_call(&tokens[start..]).transpose())
            .collect(),
    }
}

/// Validates the call at the start of `tokens`, if any, which is part of a larger expression.
fn validate_call<'a>(tokens: &'a [Token<'_>]) -> Result<Option<(ReferenceKind, &'a str)>, String> {
    use Token::{Assign, Ident, Int, ParenClose, ParenOpen};

    match tokens {
        // minijinja writes the whole indented text before it charges steps for it.
        [Ident("tojson"), ParenOpen, arguments @ ..] => match arguments {
            [ParenClose, ..]
            | [Int(0..=16), ParenClose, ..]
            | [Ident("indent"), Assign, Int(0..=16), ParenClose, ..] => Ok(None),
            _ => Err("the indent of `tojson` must be an integer literal from 0 to 16".into()),
        },
        [Ident("turn"), ParenOpen, ..] => Err(describe_nested_call("turn(\"assistant\")")),
        [Ident("embed"), ParenOpen, ..] => Err(describe_nested_call("embed(\"chart.png\")")),
        [Ident("file_text"), ParenOpen, path, ParenClose, ..]
            if let Some(path) = get_string_literal(path) =>
        {
            Ok(Some((ReferenceKind::FileText, path)))
        }
        [Ident("file_text"), ParenOpen, ..] => {
            Err(describe_dynamic_path("{{ file_text(\"schema.sql\") }}"))
        }
        _ => Ok(None),
    }
}

fn describe_dynamic_path(example: &str) -> String {
    format!("the path must be text in quotes, as in `{example}`")
}

fn describe_nested_call(example: &str) -> String {
    format!("write this alone in its braces, with a string literal: `{{{{ {example} }}}}`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn collects_references_with_their_lines() {
        let template = "{% include 'a' %}\n{{ embed('b') }}\n{% set c = file_text('c') %}";
        let summary = validate_tags(template).unwrap();
        let references = summary
            .references
            .iter()
            .map(|file| (file.kind, &*file.path, file.line));
        let expected = [
            (ReferenceKind::Include, "a", 1),
            (ReferenceKind::Embed, "b", 2),
            (ReferenceKind::FileText, "c", 3),
        ];
        assert_eq!(Vec::from_iter(references), expected);
        assert_eq!(summary.binding_token_count, 8);
    }

    #[test]
    fn break_in_the_else_block_of_a_loop_is_outside_the_loop() {
        assert!(validate_tags("{% for a in b %}{% if a %}{% else %}{% break %}").is_ok());
        let error = validate_tags("{% for a in b %}{% else %}\n{% break %}")
            .err()
            .unwrap();
        assert_eq!(
            (error.line, &*error.message),
            (2, "`break` is outside a loop")
        );
    }
}
