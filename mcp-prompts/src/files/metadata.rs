//! Reads the name, title, description, icons and tags of a Markdown prompt file.

use std::path::Path;

use super::description::find_fallback_description;
use super::format::MarkdownFile;
use super::mapping::Mapping;
use super::paths::derive_prompt_name;
use super::source_text::SourceText;
use super::tags::read_tags;
use super::yaml::Node;
use crate::content::{Icon, Theme};
use crate::definition::{NAME_RULE, Prompt, PromptBuilder, is_valid_name};
use crate::message_format::truncate_text;
use crate::server::source::Diagnostic;

pub(super) const MISSING_DESCRIPTION_WARNING: &str =
    "it has no description; a line of the body is used instead";

/// The spellings of the key that keeps a prompt out of tools.
pub(super) const MODEL_INVOCATION_KEYS: [&str; 3] = [
    "disable-model-invocation",
    "disable_model_invocation",
    "disableModelInvocation",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BodySyntax {
    /// A minijinja template. The `name` key sets the prompt's name.
    Template,
    /// Literal text with placeholders. The `name` key sets the prompt's title.
    Placeholders,
}

/// Returns a builder with everything that `prompts/list` shows, except the arguments.
pub(super) fn read_metadata(
    file: &MarkdownFile<'_>,
    syntax: BodySyntax,
    warnings: &mut Vec<Diagnostic>,
) -> Result<PromptBuilder, Diagnostic> {
    let front_matter = &file.front_matter;
    let mut builder = Prompt::builder(&read_name(file, syntax)?);

    let mut title = front_matter.get_text("title");
    if syntax == BodySyntax::Placeholders {
        title = title.or_else(|| front_matter.get_text("name"));
    }
    if let Some(title) = title {
        builder = builder.title(&title);
    }

    if let Some(description) = front_matter.get_text("description") {
        builder = builder.description(&description);
    } else if let Some(description) = find_fallback_description(file.get_body(), syntax) {
        warnings.push(Diagnostic::warning(
            &file.source.display_path,
            MISSING_DESCRIPTION_WARNING,
        ));
        builder = builder.description(&description);
    }

    if let Some(entry) = front_matter.get_entry("icons") {
        for node in entry.parse_yaml(file.source)?.as_items() {
            builder = builder.icon(parse_icon(node, file.source)?);
        }
    }
    builder = builder.set_free_form_tags(read_tags(front_matter, file.source, warnings)?);
    // The key restricts access, so every value except an explicit false applies it.
    let mut values = MODEL_INVOCATION_KEYS
        .iter()
        .filter_map(|key| front_matter.get_text(key));
    if values.any(|value| !is_false(&value)) {
        builder = builder.disable_model_invocation();
    }
    Ok(builder)
}

/// Returns whether `value` is one of the spellings of false in YAML 1.1, or 0.
pub(super) fn is_false(value: &str) -> bool {
    let spellings = ["false", "no", "off", "0"];
    spellings
        .iter()
        .any(|spelling| spelling.eq_ignore_ascii_case(value))
}

fn read_name(file: &MarkdownFile<'_>, syntax: BodySyntax) -> Result<String, Diagnostic> {
    if syntax == BodySyntax::Template
        && let Some(entry) = file.front_matter.get_entry("name")
        && let Some(name) = entry.parse_text()
    {
        if !is_valid_name(&name) {
            let message = format_name_error(&name) + ", or make it the \"title\"";
            return Err(file.source.create_error(entry.line, message));
        }
        return Ok(name);
    }
    derive_valid_name(file.path, file.source)
}

/// Returns the prompt name that `path` gives, or an error if that name is invalid.
pub(super) fn derive_valid_name(path: &Path, source: &SourceText) -> Result<String, Diagnostic> {
    let name = derive_prompt_name(path);
    if !is_valid_name(&name) {
        return Err(Diagnostic::error(
            &source.display_path,
            format_name_error(&name),
        ));
    }
    Ok(name)
}

fn format_name_error(name: &str) -> String {
    format!("{:?} {NAME_RULE}", truncate_text(name))
}

/// Parses an icon, which is either a URI or a mapping.
fn parse_icon(node: &Node, source: &SourceText) -> Result<Icon, Diagnostic> {
    if let Some(uri) = node.as_text() {
        return Ok(Icon::new(uri));
    }
    let mapping = Mapping::new(node, &["src", "mimeType", "sizes", "theme"], source)?;
    let uri = mapping
        .get_text("src")?
        .ok_or_else(|| mapping.create_error("src", "icon has no \"src\""))?;
    let mut icon = Icon::new(uri).sizes(mapping.get_text_list("sizes")?);
    icon.mime_type = mapping.get_text("mimeType")?.map(Into::into);
    icon.theme = match mapping.get_keyword("theme", &["light", "dark"])? {
        Some("dark") => Some(Theme::Dark),
        Some(_) => Some(Theme::Light),
        None => None,
    };
    Ok(icon)
}
