//! Templates: Markdown files that define their arguments and have a minijinja body.

use std::path::Path;

use super::{MarkdownFile, build_prompt};
use crate::argument::Argument;
use crate::definition::Prompt;
use crate::files::compile::ReadFile;
use crate::files::declaration::format_unused_argument_warning;
use crate::files::markdown::list_prose_lines;
use crate::files::metadata::{BodySyntax, read_metadata};
use crate::server::source::Diagnostic;
use crate::template::FileTemplate;

/// Compiles `file`. Each of `definitions` is an argument and the line that defines it.
pub(in crate::files) fn compile_template(
    file: &MarkdownFile<'_>,
    mut definitions: Vec<(Argument, usize)>,
    directory: &Path,
    read_file: &mut ReadFile<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Prompt, Diagnostic> {
    let builder = read_metadata(file, BodySyntax::Template, warnings)?;
    let template = FileTemplate::compile(
        directory,
        file.source,
        file.front_matter.body_start,
        &mut definitions,
        read_file,
        warnings,
    )
    .map_err(explain_handlebars_error)?;
    for (argument, _) in &definitions {
        check_single_braces(file, &argument.name, warnings);
    }
    let arguments = definitions.into_iter().map(|(argument, _)| argument);
    Ok(build_prompt(
        builder,
        arguments.collect(),
        file.skill_location.clone(),
        move |values, context| template.render(values, context),
    ))
}

/// Warns about `{name}`, which is Python's and Rust's syntax for the argument `name`.
fn check_single_braces(file: &MarkdownFile<'_>, name: &str, warnings: &mut Vec<Diagnostic>) {
    let pattern = format!("{{{name}}}");
    let find_pattern = |text: &str| {
        text.match_indices(&pattern)
            .map(|(offset, _)| offset)
            .find(|offset| !text[..*offset].ends_with('{'))
    };
    // A code block may contain `{name}` as code, unless that is the only mention of the argument.
    let unused_message = format_unused_argument_warning(name);
    let offset = if warnings.iter().any(|item| item.message == unused_message) {
        find_pattern(file.get_body())
    } else {
        list_prose_lines(file.get_body())
            .find_map(|(line_start, line)| Some(line_start + find_pattern(line)?))
    };
    if let Some(offset) = offset {
        let message =
            format!("`{pattern}` is sent as text; for the argument, write `{{{{ {name} }}}}`");
        warnings.push(
            file.source
                .create_warning(file.find_body_line(offset), message),
        );
    }
}

/// Replaces the message of `error` if its line contains a Handlebars block, such as `{{#if a}}`.
fn explain_handlebars_error(mut error: Diagnostic) -> Diagnostic {
    if let Some((_, line)) = &error.line
        && let Some((_, rest)) = line.split_once("{{#")
        && let Some((block, _)) = rest.split_once("}}")
    {
        let replacement = match block.trim().split_once(' ') {
            Some(("if", condition)) => format!("{{% if {condition} %}}…{{% endif %}}"),
            Some(("unless", condition)) => format!("{{% if not {condition} %}}…{{% endif %}}"),
            Some(("each", list)) => format!("{{% for item in {list} %}}…{{% endfor %}}"),
            _ => "{% if … %}…{% endif %}".into(),
        };
        error.message = format!(
            "`{{{{#{block}}}}}` is Handlebars syntax, but templates use Jinja; write `{replacement}`"
        );
    }
    error
}
