//! Command files: Markdown with `$` placeholders, as written for Claude Code and similar hosts.

use std::ops::Range;

use super::codex::{HintedArgument, parse_hint};
use super::host_syntax::check_host_syntax;
use super::vscode::parse_input_variable;
use super::{MarkdownFile, build_prompt};
use crate::argument::Argument;
use crate::definition::Prompt;
use crate::files::MAX_ARGUMENTS;
use crate::files::declaration::{format_argument_limit_error, format_unused_argument_warning};
use crate::files::markdown::list_prose_lines;
use crate::files::metadata::{BodySyntax, read_metadata};
use crate::files::paths::{get_skill_directory, is_vscode_prompt};
use crate::files::placeholders::{Placeholder, PlaceholderBody, REST_ARGUMENT, REST_DESCRIPTION};
use crate::server::source::Diagnostic;

/// Compiles `file`. `names` and `hint` come from its `arguments` key.
pub(in crate::files) fn compile_command(
    file: &MarkdownFile<'_>,
    names: Vec<String>,
    hint: Option<String>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Prompt, Diagnostic> {
    let builder = read_metadata(file, BodySyntax::Placeholders, warnings)?;
    let hint = file.front_matter.get_text("argument-hint").or(hint);
    let mut arguments = Vec::new();
    for name in &names {
        let argument = declare_argument(&mut arguments, name);
        argument.required = false;
        argument.is_positional = true;
    }
    let hinted_arguments = parse_hint(hint.as_deref().unwrap_or_default());
    let mut placeholders = find_placeholders(file, &names, &hinted_arguments, &mut arguments)?;
    if has_digit_placeholders(file, hint.is_some() || !names.is_empty(), &placeholders) {
        add_digit_placeholders(file.get_body(), &mut placeholders);
    } else {
        check_unused_digits(file, warnings);
    }
    check_host_syntax(file, &placeholders, warnings);
    let body = PlaceholderBody::new(file.get_body(), placeholders, names);

    let appends_rest = body.appends_input() && arguments.is_empty();
    if appends_rest || body.uses_rest_argument() {
        let default_hint = match appends_rest {
            true => "Text to append to the prompt.",
            false => REST_DESCRIPTION,
        };
        let rest = declare_argument(&mut arguments, REST_ARGUMENT);
        rest.required = false;
        rest.is_split_into_words = body.splits_rest_argument();
        rest.description = rest
            .description
            .take()
            .or(hint)
            .or_else(|| Some(default_hint.into()));
    }
    // Input variables have no declared order, and some hosts bind arguments by position.
    arguments.sort_by_key(|argument| !argument.required);

    if let Some(entry) = file.front_matter.get_entry("arguments") {
        for name in body.list_unused_names() {
            warnings.push(
                file.source
                    .create_warning(entry.line, format_unused_argument_warning(name)),
            );
        }
    }
    // In a skill, `{{ name }}` is sample code for another tool.
    if get_skill_directory(file.path).is_none()
        && let Some((offset, name)) = find_template_variable(file.get_body())
    {
        let message = format!(
            "`{{{{ {name} }}}}` stays as it is; for a template, define its arguments, \
             as in `arguments: [{{name: {name}}}]`"
        );
        warnings.push(
            file.source
                .create_warning(file.find_body_line(offset), message),
        );
    }
    Ok(build_prompt(
        builder,
        arguments,
        file.skill_location.clone(),
        move |values, context| body.render_messages(values, context),
    ))
}

/// Finds all placeholders except `$N`, and adds the arguments that they name to `arguments`.
fn find_placeholders(
    file: &MarkdownFile<'_>,
    names: &[String],
    hinted_arguments: &[HintedArgument<'_>],
    arguments: &mut Vec<Argument>,
) -> Result<Vec<(Range<usize>, Placeholder)>, Diagnostic> {
    let body = file.get_body();
    let has_input_variables = is_vscode_prompt(file.path);
    let hinted_names = hinted_arguments.iter().map(|hinted| hinted.name);
    let all_names = Vec::from_iter(names.iter().map(String::as_str).chain(hinted_names));
    let mut placeholders = Vec::new();
    let mut end = 0;
    for start in memchr::memchr_iter(b'$', body.as_bytes()) {
        if start < end {
            continue;
        }
        let rest = &body[start + 1..];
        if has_input_variables && let Some(variable) = parse_input_variable(rest) {
            variable.update_argument(declare_argument(arguments, variable.name));
            end = start + 1 + variable.length;
            placeholders.push((start..end, Placeholder::Named(variable.name.into())));
        } else if let Some((length, placeholder)) = parse_placeholder(rest, &all_names) {
            if is_escaped(body, start) {
                placeholders.push((start - 1..start, Placeholder::Escape));
                continue;
            }
            if let Placeholder::Named(name) = &placeholder
                && !names.contains(name)
                && let Some(hinted) = hinted_arguments.iter().find(|hinted| hinted.name == name)
            {
                let argument = declare_argument(arguments, name);
                argument.required = hinted.is_required;
                argument.is_positional = true;
                argument
                    .description
                    .get_or_insert_with(|| hinted.usage.into());
            }
            end = start + 1 + length;
            placeholders.push((start..end, placeholder));
        }
        if arguments.len() > MAX_ARGUMENTS {
            let line = file.find_body_line(start);
            return Err(file
                .source
                .create_error(line, format_argument_limit_error()));
        }
    }
    Ok(placeholders)
}

/// Returns whether `$N` can be a placeholder in `file`. The formats of skills and of VS Code do not
/// define it, so there it is usually a price or a regular expression, unless the file takes input.
fn has_digit_placeholders(
    file: &MarkdownFile<'_>,
    declares_input: bool,
    placeholders: &[(Range<usize>, Placeholder)],
) -> bool {
    let is_command_format =
        get_skill_directory(file.path).is_none() && !is_vscode_prompt(file.path);
    let reads_input = |(_, placeholder): &(_, Placeholder)| {
        matches!(
            placeholder,
            Placeholder::AllArguments | Placeholder::Position(_)
        )
    };
    is_command_format || declares_input || placeholders.iter().any(reads_input)
}

/// Warns about the first `$N` that would be a placeholder in a command file.
fn check_unused_digits(file: &MarkdownFile<'_>, warnings: &mut Vec<Diagnostic>) {
    let mut candidates = Vec::new();
    add_digit_placeholders(file.get_body(), &mut candidates);
    if let Some((range, _)) = candidates
        .into_iter()
        .find(|(_, item)| *item != Placeholder::Escape)
    {
        let line = file.find_body_line(range.start);
        let text = &file.get_body()[range];
        let message = format!("`{text}` is sent as text; for an argument, add an `argument-hint`");
        warnings.push(file.source.create_warning(line, message));
    }
}

/// Adds `$N` and `${N}` to `placeholders`.
///
/// Code blocks contain shell and SQL parameters with the same syntax, so N is a placeholder only if
/// it also occurs outside them. Claude Code counts from 0 and other hosts from 1; a file counts
/// from 0 if it uses `$0` or `$ARGUMENTS[N]`.
fn add_digit_placeholders(body: &str, placeholders: &mut Vec<(Range<usize>, Placeholder)>) {
    let is_unclaimed = |start: usize| {
        let index = placeholders.partition_point(|(range, _)| range.end <= start);
        placeholders
            .get(index)
            .is_none_or(|(range, _)| range.start > start)
    };
    let mut prose_lines = list_prose_lines(body).peekable();
    let mut candidates = Vec::new();
    let mut is_active = [false; 10];
    for start in memchr::memchr_iter(b'$', body.as_bytes()) {
        if let Some((length, digit)) = parse_digit(&body[start + 1..])
            && !body[..start].ends_with('$')
            && is_unclaimed(start)
        {
            while prose_lines
                .next_if(|(offset, line)| offset + line.len() <= start)
                .is_some()
            {}
            let is_prose = prose_lines
                .peek()
                .is_some_and(|(offset, _)| *offset <= start);
            is_active[digit] |= is_prose && !is_escaped(body, start);
            candidates.push((start..start + 1 + length, digit, is_prose));
        }
    }
    let counts_from_zero = is_active[0]
        || placeholders
            .iter()
            .any(|(_, placeholder)| matches!(placeholder, Placeholder::Position(_)));
    for (range, digit, is_prose) in candidates {
        if !is_prose && !is_active[digit] {
            continue;
        }
        placeholders.push(if is_escaped(body, range.start) {
            (range.start - 1..range.start, Placeholder::Escape)
        } else {
            (
                range,
                Placeholder::Position(digit - usize::from(!counts_from_zero)),
            )
        });
    }
    placeholders.sort_by_key(|(range, _)| range.start);
}

/// Returns whether a single backslash precedes the `$` at `offset`.
fn is_escaped(body: &str, offset: usize) -> bool {
    body[..offset].ends_with('\\') && !body[..offset].ends_with("\\\\")
}

/// Returns the argument `name`, which is first added to `arguments` if it is absent.
fn declare_argument<'a>(arguments: &'a mut Vec<Argument>, name: &str) -> &'a mut Argument {
    let index = arguments
        .iter()
        .position(|argument| argument.name == name)
        .unwrap_or_else(|| {
            arguments.push(Argument::new(name));
            arguments.len() - 1
        });
    &mut arguments[index]
}

/// Parses the placeholder at the start of `text`, which follows a `$`. Also returns its length.
fn parse_placeholder(text: &str, names: &[&str]) -> Option<(usize, Placeholder)> {
    const KEYWORD: &str = "ARGUMENTS";
    if let Some(rest) = text.strip_prefix(KEYWORD) {
        return Some(match parse_index(rest) {
            Some((length, index)) => (KEYWORD.len() + length, Placeholder::Position(index)),
            None => (KEYWORD.len(), Placeholder::AllArguments),
        });
    }
    let is_word_boundary = |rest: &str| !rest.starts_with(is_identifier_character);
    names
        .iter()
        .filter(|name| text.strip_prefix(**name).is_some_and(is_word_boundary))
        .max_by_key(|name| name.len())
        .map(|name| (name.len(), Placeholder::Named((*name).into())))
}

/// Parses `[N]` at the start of `text`, and returns its length and N.
fn parse_index(text: &str) -> Option<(usize, usize)> {
    let rest = text.strip_prefix('[')?;
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    rest.starts_with(']')
        .then_some((digits.len() + 2, digits.parse().ok()?))
}

fn is_identifier_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Parses `N` or `{N}` at the start of `text`, and returns its length and N. The digit must not be
/// part of an amount such as `40`, `1.50`, `4,000` or `5k`.
fn parse_digit(text: &str) -> Option<(usize, usize)> {
    match *text.as_bytes() {
        [b'{', digit @ b'0'..=b'9', b'}', ..] => Some((3, usize::from(digit - b'0'))),
        [_, next, ..] if next.is_ascii_alphanumeric() => None,
        [_, b'.' | b',', b'0'..=b'9', ..] => None,
        [digit @ b'0'..=b'9', ..] => Some((1, usize::from(digit - b'0'))),
        _ => None,
    }
}

/// Finds the first `{{ name }}`, which suggests that the author intended a template.
/// `${{ name }}` and `{{ a.b }}` are the syntax of other tools, and are ignored.
fn find_template_variable(body: &str) -> Option<(usize, &str)> {
    memchr::memmem::find_iter(body.as_bytes(), "{{")
        .filter(|start| !body[..*start].ends_with('$'))
        .find_map(|start| {
            let content = body[start + 2..].trim_start_matches(' ');
            let rest = content.trim_start_matches(is_identifier_character);
            let name = &content[..content.len() - rest.len()];
            let is_closed = rest.trim_start_matches(' ').starts_with("}}");
            (is_closed && !name.is_empty()).then_some((start, name))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_keyword_takes_an_optional_index() {
        for (text, expected) in [
            ("ARGUMENTS.", (9, Placeholder::AllArguments)),
            ("ARGUMENTS[12].", (13, Placeholder::Position(12))),
            ("ARGUMENTS[]", (9, Placeholder::AllArguments)),
            ("ARGUMENTS[1", (9, Placeholder::AllArguments)),
        ] {
            assert_eq!(parse_placeholder(text, &[]), Some(expected), "{text}");
        }
    }

    #[test]
    fn longest_declared_name_matches() {
        let names = ["pr", "pr-title"];
        assert_eq!(
            parse_placeholder("pr-title.", &names),
            Some((8, Placeholder::Named("pr-title".into())))
        );
        assert_eq!(parse_placeholder("price", &names), None);
    }

    #[test]
    fn template_variable_excludes_other_syntaxes() {
        assert_eq!(find_template_variable("${{ a }} {{ a.b }} {{}}"), None);
        assert_eq!(find_template_variable("x {{ a_1}}"), Some((2, "a_1")));
    }
}
