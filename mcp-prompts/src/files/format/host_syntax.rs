//! Warns about text in a command file that only its original host expands.

use std::ops::Range;

use super::MarkdownFile;
use crate::files::markdown::list_prose_lines;
use crate::files::placeholders::Placeholder;
use crate::message_format::truncate_text;
use crate::server::source::Diagnostic;

/// Prefixes of the variables that VS Code and Claude Code substitute in `${…}`.
const HOST_VARIABLES: [&str; 5] = ["select", "file", "workspace", "input:", "CLAUDE_"];

#[derive(Clone, Copy, PartialEq)]
enum HostSyntax {
    ShellLine,
    FileReference,
    HostVariable,
    UndeclaredName,
}

/// Adds a warning for the first occurrence of each syntax that is not one of `placeholders`.
pub(super) fn check_host_syntax(
    file: &MarkdownFile<'_>,
    placeholders: &[(Range<usize>, Placeholder)],
    warnings: &mut Vec<Diagnostic>,
) {
    let body = file.get_body();
    let is_placeholder = |offset: &usize| {
        placeholders
            .binary_search_by_key(offset, |(range, _)| range.start)
            .is_ok()
    };
    let mut occurrences = Vec::<(HostSyntax, usize)>::new();
    let shell_fence = memchr::memmem::find(body.as_bytes(), b"```!");
    occurrences.extend(shell_fence.map(|offset| (HostSyntax::ShellLine, offset)));
    // Most files have no candidate, and are not split into lines.
    let prose_lines = list_prose_lines(if has_candidate(body) { body } else { "" });
    for (line_start, line) in prose_lines.filter(|(_, line)| has_candidate(line)) {
        let mut is_in_code_span = false;
        for (index, marker) in line.match_indices(['`', '!', '@', '$']) {
            is_in_code_span ^= marker == "`";
            if let Some(syntax) = detect_syntax(&line[..index], &line[index..], is_in_code_span)
                && !is_placeholder(&(line_start + index))
                && occurrences.iter().all(|(found, _)| *found != syntax)
            {
                occurrences.push((syntax, line_start + index));
            }
        }
    }
    for (syntax, offset) in occurrences {
        let word = body[offset..].split_whitespace().next().unwrap_or_default();
        let word = word.split_inclusive('}').next().unwrap_or_default();
        let word = truncate_text(word.trim_end_matches(['.', ',', '`', ')', '*']));
        let message = match syntax {
            HostSyntax::ShellLine => "the shell command is sent as text, and never runs".into(),
            HostSyntax::FileReference => {
                format!("`{word}` is sent as text; the file's content is not inserted")
            }
            HostSyntax::HostVariable => {
                format!("`{word}` is sent as text; only the file's original host expands it")
            }
            HostSyntax::UndeclaredName => format!(
                "`{word}` is sent as text; for an argument, add `NAME=<value>` to `argument-hint`"
            ),
        };
        warnings.push(
            file.source
                .create_warning(file.find_body_line(offset), message),
        );
    }
}

/// Returns whether `text` would have host syntax if none of it were code.
fn has_candidate(text: &str) -> bool {
    memchr::memchr3_iter(b'!', b'@', b'$', text.as_bytes())
        .any(|offset| detect_syntax(&text[..offset], &text[offset..], false).is_some())
}

/// Classifies the start of `text`, which follows `prefix` on its line.
fn detect_syntax(prefix: &str, text: &str, is_in_code_span: bool) -> Option<HostSyntax> {
    if prefix.ends_with('\\') {
        return None;
    }
    if let Some(variable) = text.strip_prefix("${") {
        let is_host_variable = HOST_VARIABLES.iter().any(|name| variable.starts_with(name));
        return is_host_variable.then_some(HostSyntax::HostVariable);
    }
    if is_in_code_span {
        return None;
    }
    let starts_word = prefix.is_empty() || prefix.ends_with(char::is_whitespace);
    match text.as_bytes() {
        [b'!', b'`', ..] if starts_word => Some(HostSyntax::ShellLine),
        [b'$', b'A'..=b'Z', b'A'..=b'Z' | b'_', ..] => Some(HostSyntax::UndeclaredName),
        [b'@', ..] if starts_word => {
            let word = text.split_whitespace().next()?.trim_end_matches('.');
            word.contains(['/', '.', '$'])
                .then_some(HostSyntax::FileReference)
        }
        _ => None,
    }
}
