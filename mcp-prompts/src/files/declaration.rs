//! Parses the `arguments` key of the front matter, which also determines the file's format.

use super::MAX_ARGUMENTS;
use super::format::MarkdownFile;
use super::mapping::Mapping;
use super::source_text::SourceText;
use super::yaml::{Node, Value};
use crate::argument::Argument;
use crate::message_format::{find_closest_match, format_suggestion, truncate_text};
use crate::server::source::Diagnostic;
pub(crate) use crate::template::check::format_unknown_name_error;

const DEFINITION_KEYS: &[&str] = &[
    "name",
    "title",
    "description",
    "required",
    "default",
    "choices",
    "type",
];
const TYPE_NAMES: &[&str] = &["string", "integer", "number", "boolean", "list"];
/// Identifiers that minijinja does not resolve as variables.
const RESERVED_WORDS: &[&str] = &[
    "loop", "not", "true", "false", "none", "True", "False", "None",
];

pub(super) enum ArgumentsDeclaration {
    /// Argument definitions, each with its line number. The file is a template.
    Definitions(Vec<(Argument, usize)>),
    /// Claude Code's argument names. The list is empty if the key is absent.
    Names(Vec<String>),
    /// Usage text for the user, such as `<file> [options]`.
    Hint(Option<String>),
}

pub(super) fn parse_arguments(file: &MarkdownFile<'_>) -> Result<ArgumentsDeclaration, Diagnostic> {
    let source = file.source;
    let Some(entry) = file.front_matter.get_entry("arguments") else {
        return Ok(ArgumentsDeclaration::Names(Vec::new()));
    };
    let parse_hint = || Ok(ArgumentsDeclaration::Hint(entry.parse_text()));
    let raw_value = entry.get_raw_value();
    let resembles_definitions = raw_value.contains("name:") && !raw_value.starts_with(['<', '"'])
        || entry.list_raw_lines().count() > 1;
    let node = match entry.parse_yaml(source) {
        Err(_) if !resembles_definitions => return parse_hint(),
        result => result?,
    };
    let is_mapping = |item: &Node| matches!(item.value, Value::Map(_));
    let names: Vec<&str> = match &node.value {
        Value::Map(_) if !resembles_definitions && raw_value.starts_with('{') => {
            return parse_hint();
        }
        Value::Map(_) => {
            let message = "\"arguments\" must be a list: start each item with `- name:`";
            return Err(source.create_error(entry.line, message));
        }
        Value::List(items) if items.len() > MAX_ARGUMENTS => {
            return Err(source.create_error(entry.line, format_argument_limit_error()));
        }
        Value::List(items) if items.is_empty() || items.iter().any(is_mapping) => {
            return parse_definitions(items, source).map(ArgumentsDeclaration::Definitions);
        }
        Value::Text(text) => text
            .split([' ', ',', '\n'])
            .filter(|word| !word.is_empty())
            .collect(),
        _ => node.as_items().iter().filter_map(Node::as_text).collect(),
    };
    if names.len() > MAX_ARGUMENTS {
        return Err(source.create_error(entry.line, format_argument_limit_error()));
    }
    if names.iter().any(|name| name.starts_with("name:")) {
        return Err(source.create_error(entry.line, "put a space after `name:`"));
    }
    let is_used = |name: &&str| file.get_body().contains(&format!("${name}"));
    let is_sentence = node.as_text().is_some() && names.len() > 1 && !names.iter().any(is_used);
    if is_sentence || !names.iter().copied().all(is_placeholder_name) {
        return parse_hint();
    }
    let names = names.into_iter().map(Into::into).collect();
    Ok(ArgumentsDeclaration::Names(names))
}

fn is_placeholder_name(name: &str) -> bool {
    !name.starts_with('-')
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_-".contains(c))
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !RESERVED_WORDS.contains(&name)
}

fn parse_definitions(
    items: &[Node],
    source: &SourceText,
) -> Result<Vec<(Argument, usize)>, Diagnostic> {
    let mut definitions = Vec::<(Argument, usize)>::new();
    for item in items {
        let mapping = Mapping::new(item, DEFINITION_KEYS, source)?;
        let argument = parse_definition(&mapping)?;
        if definitions
            .iter()
            .any(|(existing, _)| existing.name == argument.name)
        {
            let message = format!("two arguments are named {:?}", argument.name);
            return Err(mapping.create_error("name", message));
        }
        definitions.push((argument, mapping.get_line("name")));
    }
    Ok(definitions)
}

fn parse_definition(mapping: &Mapping<'_>) -> Result<Argument, Diagnostic> {
    let name = mapping
        .get_text("name")?
        .ok_or_else(|| mapping.create_error("name", "argument definition has no \"name\""))?;
    if !is_variable_name(name) {
        let message = format!(
            "{:?} is not a valid variable name: use letters, digits and `_`, \
             and no reserved word of the template language",
            truncate_text(name)
        );
        return Err(mapping.create_error("name", message));
    }
    let mut argument = Argument::new(name);
    argument.title = mapping.get_text("title")?.map(Into::into);
    argument.description = mapping
        .get_text("description")?
        .map(|text| text.trim().into());

    let type_name = mapping.get_keyword("type", TYPE_NAMES)?.unwrap_or("string");
    argument = match type_name {
        "integer" => argument.integer(),
        "number" => argument.number(),
        "boolean" => argument.boolean(),
        "list" => argument.list(),
        _ => argument,
    };
    if let Some(node) = mapping.get_node("choices") {
        if !matches!(&node.value, Value::List(items) if !items.is_empty()) {
            let message = "\"choices\" must be a list such as `[low, high]`";
            return Err(mapping.create_error("choices", message));
        }
        if !matches!(type_name, "string" | "list") {
            let message = format!("\"choices\" requires the type string or list, not {type_name}");
            return Err(mapping.create_error("choices", message));
        }
        argument = argument.choices(mapping.get_text_list("choices")?);
    }
    apply_default(argument, type_name, mapping)
}

/// Applies the `required` and `default` keys of `mapping` to `argument`.
fn apply_default(
    argument: Argument,
    type_name: &str,
    mapping: &Mapping<'_>,
) -> Result<Argument, Diagnostic> {
    let is_required = mapping
        .get_keyword("required", &["true", "false", "yes", "no"])?
        .map(|keyword| matches!(keyword, "true" | "yes"));
    let default = match mapping.get_node("default").map(|node| &node.value) {
        Some(Value::List(_)) if argument.is_list => {
            Some(format_list_value(&mapping.get_text_list("default")?))
        }
        _ => mapping.get_text("default")?.map(String::from),
    };
    let default = match (default, is_required) {
        (None, Some(false)) => return Ok(argument.optional()),
        (None, _) => return Ok(argument),
        (Some(_), Some(true)) => {
            let message = "an argument with a default cannot be required";
            return Err(mapping.create_error("required", message));
        }
        (Some(default), _) => default,
    };
    let mut argument = argument.default(&default);
    argument.description = argument
        .description
        .map(|description| strip_stated_default(&description, &default).to_owned());
    if argument.get_default_items().is_none() {
        let expected = match mapping.get_node("choices") {
            Some(_) => "among the choices",
            None => &format!("of type {type_name}"),
        };
        let suggestion =
            format_suggestion(find_closest_match(&default, argument.kind.list_values()));
        let message = format!(
            "the default {:?} is not {expected}{suggestion}",
            truncate_text(&default)
        );
        return Err(mapping.create_error("default", message));
    }
    Ok(argument)
}

/// Removes a final statement of `default`, such as `(default: 5)`, from `description`. The listing
/// appends its own.
fn strip_stated_default<'a>(description: &'a str, default: &str) -> &'a str {
    let is_decoration = |c: char| c.is_whitespace() || ".:=()[]`'\"".contains(c);
    let strip_statement = || {
        let text = description.trim_end_matches(is_decoration);
        let value = default.trim_matches(is_decoration);
        let text = text.strip_suffix(value).filter(|_| !value.is_empty())?;
        let text = text
            .strip_suffix(is_decoration)?
            .trim_end_matches(is_decoration);
        let lowercase_text = text.to_ascii_lowercase();
        let start = ["default", "default is", "defaults to"]
            .into_iter()
            .find_map(|phrase| lowercase_text.strip_suffix(phrase))?
            .len();
        let prefix = text[..start].trim_end();
        let starts_clause = prefix.is_empty() || prefix.ends_with(['.', ',', ';', '(', '[']);
        starts_clause.then(|| prefix.trim_end_matches([' ', ',', ';', '(', '[']))
    };
    strip_statement().unwrap_or(description)
}

/// Formats `items` as the value of a list argument: comma-separated, or JSON if that is ambiguous.
fn format_list_value(items: &[&str]) -> String {
    if items.iter().any(|item| item.contains([',', '['])) {
        serde_json::Value::from(items).to_string()
    } else {
        items.join(", ")
    }
}

pub(super) fn format_argument_limit_error() -> String {
    format!("file exceeds the limit of {MAX_ARGUMENTS} arguments")
}

/// Formats the warning for an argument that the body never reads.
pub(crate) fn format_unused_argument_warning(name: &str) -> String {
    format!("the argument {:?} is never used", truncate_text(name))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::files::front_matter::FrontMatter;

    /// Parses `arguments: {value}`, and returns the variant's name followed by its content.
    fn describe_declaration(value: &str, body: &str) -> String {
        let path = Path::new("p.md");
        let text = format!("---\narguments: {value}\n---\n{body}");
        let source = SourceText::new(path, text.as_bytes()).unwrap();
        let file = MarkdownFile {
            path,
            source: &source,
            skill_location: None,
            front_matter: FrontMatter::parse_front_matter(&source).unwrap(),
        };
        match parse_arguments(&file).unwrap() {
            ArgumentsDeclaration::Definitions(items) => format!("definitions {}", items.len()),
            ArgumentsDeclaration::Names(names) => format!("names {}", names.join(",")),
            ArgumentsDeclaration::Hint(hint) => format!("hint {}", hint.unwrap()),
        }
    }

    #[test]
    fn value_shape_selects_the_format() {
        for (value, body, expected) in [
            ("[]", "", "definitions 0"),
            ("\n- name: a\n- name: b", "", "definitions 2"),
            ("[a, b]", "", "names a,b"),
            ("a b", "$b", "names a,b"),
            ("a b", "", "hint a b"),
            ("[--all]", "", "hint [--all]"),
        ] {
            assert_eq!(describe_declaration(value, body), expected);
        }
    }

    #[test]
    fn stated_default_is_removed_only_if_it_matches() {
        for (description, expected) in [
            ("Depth. Default: 5", "Depth."),
            ("Depth (default `5`).", "Depth"),
            ("Depth, defaults to 5.", "Depth"),
            ("Depth. Default: 15", "Depth. Default: 15"),
            ("Depth. The default is 5", "Depth. The default is 5"),
        ] {
            assert_eq!(strip_stated_default(description, "5"), expected);
        }
    }

    #[test]
    fn list_default_uses_json_only_if_ambiguous() {
        assert_eq!(format_list_value(&["a", "b"]), "a, b");
        assert_eq!(format_list_value(&["a,b"]), r#"["a,b"]"#);
    }
}
