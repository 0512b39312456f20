//! Validates the front matter of `SKILL.md`, and converts it to JSON.
//!
//! A host parses the front matter itself and rejects the skill if the JSON differs. Unlike that of
//! a command file, it must therefore be valid YAML as a whole. Every rule of the Agent Skills
//! format is enforced, because the official TypeScript client rejects the whole list if one entry
//! is invalid.

use serde_json::{Map, Number, Value};
use yaml_rust2::Yaml;

use crate::files::yaml::{self, Node, SyntaxError};
use crate::message_format::truncate_text;

const DELIMITER: &str = "---";
const MAX_NAME_LENGTH: usize = 64;
const MAX_DESCRIPTION_LENGTH: usize = 1024;
const MAX_COMPATIBILITY_LENGTH: usize = 500;

/// Returns the front matter of `text`, the `SKILL.md` in a directory named `directory_name`.
pub(super) fn parse_front_matter(
    text: &str,
    directory_name: &str,
) -> Result<Map<String, Value>, SyntaxError> {
    let root = yaml::parse_document(extract_block(text)?, 2).map_err(|error| {
        let message = format!(
            "the front matter is not valid YAML: {}; quote text that contains `:` or `[`",
            error.message
        );
        SyntaxError::new(error.line, message)
    })?;
    let Some(Node {
        value: yaml::Value::Map(pairs),
        ..
    }) = &root
    else {
        return Err(SyntaxError::new(
            1,
            "the front matter must be a mapping with \"name\" and \"description\"",
        ));
    };
    let fields = convert_mapping(pairs)?;
    let create_error = |key: &str, rule: &str| {
        let pair = pairs.iter().find(|(node, _)| node.as_text() == Some(key));
        SyntaxError::new(
            pair.map_or(1, |(node, _)| node.line),
            format!("{key:?} {rule}"),
        )
    };
    let get_text = |key: &str| match fields.get(key) {
        Some(Value::String(text)) if !text.trim().is_empty() => Ok(text),
        _ => Err(create_error(key, "must be a non-empty string")),
    };
    let name = get_text("name")?;
    if !is_valid_skill_name(name) {
        let rule = format!(
            "must be at most {MAX_NAME_LENGTH} of a-z, 0-9 and single hyphens between them"
        );
        return Err(create_error("name", &rule));
    }
    if name != directory_name {
        let rule = format!("must equal the name of the directory, {directory_name:?}");
        return Err(create_error("name", &rule));
    }
    let check_length = |key: &str, limit: usize| match get_text(key)?.chars().count() {
        length if length > limit => {
            let rule = format!("has {length} characters; the limit is {limit}");
            Err(create_error(key, &rule))
        }
        _ => Ok(()),
    };
    check_length("description", MAX_DESCRIPTION_LENGTH)?;
    if fields.contains_key("compatibility") {
        check_length("compatibility", MAX_COMPATIBILITY_LENGTH)?;
    }
    let is_string_map = |value: &Value| {
        value
            .as_object()
            .is_some_and(|map| map.values().all(Value::is_string))
    };
    if !fields.get("metadata").is_none_or(is_string_map) {
        let rule = "must map keys to strings; put numbers, booleans and lists in quotes";
        return Err(create_error("metadata", rule));
    }
    Ok(fields)
}

/// Returns the text between the first line and the next delimiter line.
fn extract_block(text: &str) -> Result<&str, SyntaxError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let rest = text
        .strip_prefix(DELIMITER)
        .and_then(|rest| rest.strip_prefix('\n').or(rest.strip_prefix("\r\n")))
        .ok_or_else(|| {
            SyntaxError::new(
                1,
                "the first line must be exactly `---`, to start the front matter",
            )
        })?;
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_ascii_end() == DELIMITER {
            return Ok(&rest[..length]);
        }
        length += line.len();
    }
    Err(SyntaxError::new(
        1,
        "the front matter has no closing `---` line",
    ))
}

fn is_valid_skill_name(name: &str) -> bool {
    let is_valid_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    name.len() <= MAX_NAME_LENGTH && name.split('-').all(is_valid_word)
}

fn convert_mapping(pairs: &[(Node, Node)]) -> Result<Map<String, Value>, SyntaxError> {
    let mut fields = Map::new();
    for (key, value) in pairs {
        let Value::String(name) = convert_node(key)? else {
            return Err(SyntaxError::new(
                key.line,
                "a key must be a string; put it in quotes",
            ));
        };
        if fields.contains_key(&name) {
            let message = format!("duplicate key {:?}", truncate_text(&name));
            return Err(SyntaxError::new(key.line, message));
        }
        fields.insert(name, convert_node(value)?);
    }
    Ok(fields)
}

/// Resolves unquoted scalars according to the core schema of YAML 1.2.
fn convert_node(node: &Node) -> Result<Value, SyntaxError> {
    Ok(match &node.value {
        yaml::Value::Null => Value::Null,
        yaml::Value::List(items) => items.iter().map(convert_node).collect::<Result<_, _>>()?,
        yaml::Value::Map(pairs) => convert_mapping(pairs)?.into(),
        yaml::Value::Text(text) if !node.is_plain => text.as_str().into(),
        yaml::Value::Text(text) if matches!(&**text, "Null" | "NULL") => Value::Null,
        yaml::Value::Text(text) => match Yaml::from_str(text) {
            Yaml::Boolean(value) => value.into(),
            Yaml::Integer(value) => value.into(),
            real @ Yaml::Real(_) => {
                let number = real.as_f64().and_then(Number::from_f64);
                let message = "JSON cannot represent this number; put it in quotes";
                number
                    .ok_or_else(|| SyntaxError::new(node.line, message))?
                    .into()
            }
            _ => text.as_str().into(),
        },
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_unquoted_scalars_are_resolved() {
        let text = "---\nname: a\ndescription: b\nx: [1, '1', 1.5, true, no, NULL, 1.0.0, inf, !!str 2]\n---";
        let fields = parse_front_matter(text, "a").unwrap();
        assert_eq!(
            fields["x"],
            json!([1, "1", 1.5, true, "no", null, "1.0.0", "inf", "2"])
        );
    }

    #[test]
    fn name_has_only_single_inner_hyphens() {
        assert!(is_valid_skill_name("pdf-2"));
        for name in ["", "-a", "a-", "a--b", "A", "a_b", &"a".repeat(65)] {
            assert!(!is_valid_skill_name(name), "{name}");
        }
    }
}
