//! Gemini CLI's commands: TOML files with a `prompt` string that may contain `{{args}}`.

use std::path::Path;

use toml::de::DeTable;

use super::build_prompt;
use crate::argument::Argument;
use crate::definition::Prompt;
use crate::files::compile::CompileOutcome;
use crate::files::description::find_fallback_description;
use crate::files::metadata::{
    BodySyntax, MISSING_DESCRIPTION_WARNING, MODEL_INVOCATION_KEYS, derive_valid_name,
};
use crate::files::placeholders::{Placeholder, PlaceholderBody, REST_ARGUMENT, REST_DESCRIPTION};
use crate::files::source_text::SourceText;
use crate::files::tags::scan_tags;
use crate::server::source::Diagnostic;

const ARGS_PLACEHOLDER: &str = "{{args}}";

pub(in crate::files) fn compile_toml_command(
    path: &Path,
    source: &SourceText,
    warnings: &mut Vec<Diagnostic>,
) -> Result<CompileOutcome, Diagnostic> {
    let skip_file = |reason: &str| Ok(CompileOutcome::skip_file(&source.display_path, reason));
    let no_prompt_key = "TOML file has no \"prompt\" key";
    let table = match DeTable::parse(&source.text) {
        Ok(table) => table.into_inner(),
        // Syntax errors in the configuration files of other tools are not errors of this server.
        Err(_) if !has_prompt_assignment(&source.text) => return skip_file(no_prompt_key),
        Err(error) => {
            let line = source.find_line_number(error.span().map_or(0, |span| span.start));
            return Err(source.create_error(line, format!("invalid TOML: {}", error.message())));
        }
    };
    let get_string = |key: &str| {
        let Some(value) = table.get(key) else {
            return Ok(None);
        };
        let Some(text) = value.get_ref().as_str() else {
            let line = source.find_line_number(value.span().start);
            return Err(source.create_error(line, format!("{key:?} must be a string")));
        };
        Ok(Some((text, value.span())))
    };
    // A table named `prompt`, as in a shell's configuration, does not make a command.
    if table
        .get("prompt")
        .is_some_and(|value| value.get_ref().is_table())
    {
        return skip_file(no_prompt_key);
    }
    let Some((text, span)) = get_string("prompt")? else {
        return skip_file(no_prompt_key);
    };
    if text.trim().is_empty() {
        return skip_file("file has no prompt text");
    }

    let mut builder = Prompt::builder(&derive_valid_name(path, source)?);
    if let Some((description, _)) = get_string("description")?
        && !description.trim().is_empty()
    {
        builder = builder.description(description.trim());
    } else if let Some(description) = find_fallback_description(text, BodySyntax::Placeholders) {
        warnings.push(Diagnostic::warning(
            &source.display_path,
            MISSING_DESCRIPTION_WARNING,
        ));
        builder = builder.description(&description);
    }
    let tags = scan_tags(&[&source.text[..span.start], &source.text[span.end..]].concat());
    builder = builder.set_free_form_tags(tags);
    let mut values = MODEL_INVOCATION_KEYS
        .iter()
        .filter_map(|key| table.get(*key));
    if values.any(|value| value.get_ref().as_bool() != Some(false)) {
        builder = builder.disable_model_invocation();
    }
    for (syntax, effect) in [("!{", "runs the command"), ("@{", "inserts the file")] {
        if let Some(offset) = source.text[span.clone()].find(syntax) {
            let message = format!("`{syntax}…}}` is sent as text; only Gemini CLI {effect}");
            warnings
                .push(source.create_warning(source.find_line_number(span.start + offset), message));
        }
    }

    let placeholders = text.match_indices(ARGS_PLACEHOLDER).map(|(start, _)| {
        (
            start..start + ARGS_PLACEHOLDER.len(),
            Placeholder::AllArguments,
        )
    });
    let body = PlaceholderBody::new(text, placeholders.collect(), Vec::new());
    let argument = Argument::new(REST_ARGUMENT)
        .optional()
        .description(REST_DESCRIPTION);
    let prompt = build_prompt(builder, vec![argument], None, move |values, context| {
        body.render_messages(values, context)
    });
    Ok(CompileOutcome::Compiled(prompt))
}

fn has_prompt_assignment(text: &str) -> bool {
    text.lines()
        .filter_map(|line| line.split_once('='))
        .any(|(key, _)| key.trim().trim_matches(['"', '\'']) == "prompt")
}
