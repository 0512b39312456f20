//! Encodes arguments as a JSON Schema, for tools and for elicitation forms.

use serde_json::Value;

use super::writer::{ObjectWriter, write_object};
use crate::argument::{Argument, Kind};

/// The subset of JSON Schema that the client accepts.
#[derive(Clone, Copy)]
pub(crate) struct SchemaDialect {
    pub allows_any_array: bool,
    pub allows_choice_array: bool,
    /// Otherwise only a boolean can have a default.
    pub allows_any_default: bool,
    pub allows_additional_properties_keyword: bool,
}

impl SchemaDialect {
    pub(super) const TOOL_INPUT: Self = Self {
        allows_any_array: true,
        allows_choice_array: true,
        allows_any_default: true,
        allows_additional_properties_keyword: true,
    };
}

pub(crate) fn write_schema(output: &mut Vec<u8>, arguments: &[Argument], dialect: SchemaDialect) {
    write_object(output, |json| {
        json.write_constant("type", "object");
        json.write_object("properties", |json| {
            for argument in arguments {
                let output = json.write_escaped_key(&argument.name);
                write_object(output, |json| write_property(json, argument, dialect));
            }
        });
        let required = arguments.iter().filter(|argument| argument.required);
        json.write_value(
            "required",
            &Vec::from_iter(required.map(|argument| &argument.name)),
        );
        if dialect.allows_additional_properties_keyword {
            json.write_value("additionalProperties", &false);
        }
    });
}

fn write_property(json: &mut ObjectWriter<'_>, argument: &Argument, dialect: SchemaDialect) {
    let allows_array = match argument.kind {
        Kind::Choice(..) => dialect.allows_choice_array,
        _ => dialect.allows_any_array,
    };
    let is_array = argument.is_list && allows_array;
    // A list that cannot be an array is entered as comma-separated text.
    let kind = if argument.is_list && !is_array {
        &Kind::Text
    } else {
        &argument.kind
    };
    if is_array {
        json.write_constant("type", "array");
        json.write_object("items", |json| write_type(json, kind));
    } else {
        write_type(json, kind);
    }
    if argument.non_empty && (is_array || *kind == Kind::Text) {
        json.write_value(if is_array { "minItems" } else { "minLength" }, &1);
    }
    if let (Some(max_length), Kind::Text, false) = (argument.max_len, kind, is_array) {
        json.write_value("maxLength", &max_length);
    }

    let allows_default = dialect.allows_any_default || *kind == Kind::Boolean;
    let default = match argument.get_default_items().filter(|_| allows_default) {
        Some(items) if is_array => items
            .iter()
            .map(|item| convert_default(item, kind))
            .collect(),
        Some(items) => convert_default(&items.join(", "), kind),
        None => None,
    };
    // The description must state whatever the schema cannot express.
    let is_schema_complete =
        argument.is_list == is_array && default.is_some() == argument.shown_default.is_some();
    let description = if is_schema_complete {
        argument.description.clone()
    } else {
        argument.full_description()
    };
    json.write_optional_string("title", argument.title.as_deref());
    json.write_optional_string("description", description.as_deref());
    if let Some(default) = default {
        json.write_value("default", &default);
    }
}

fn write_type(json: &mut ObjectWriter<'_>, kind: &Kind) {
    match kind {
        Kind::Text | Kind::Parsed(_) => json.write_constant("type", "string"),
        Kind::Boolean => json.write_constant("type", "boolean"),
        Kind::Number => json.write_constant("type", "number"),
        Kind::Integer { min, max } => {
            json.write_constant("type", "integer");
            // Bounds beyond 32 bits are uninformative, and can lose precision in JavaScript.
            if let Ok(min) = i32::try_from(*min) {
                json.write_value("minimum", &min);
            }
            if let Ok(max) = u32::try_from(*max) {
                json.write_value("maximum", &max);
            }
        }
        Kind::Choice(choices, _) => {
            json.write_constant("type", "string");
            json.write_value("enum", choices);
        }
    }
}

fn convert_default(text: &str, kind: &Kind) -> Option<Value> {
    match kind {
        Kind::Boolean | Kind::Integer { .. } | Kind::Number => text.parse().ok(),
        _ => Some(text.into()),
    }
}
