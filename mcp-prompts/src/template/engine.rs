//! Configures minijinja.
//!
//! Escaping must distinguish the template's text from values. A printed value is therefore appended
//! to a list, and minijinja's output gets only a marker that no template can contain. For the same
//! reason, no value can start a turn.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use minijinja::value::{Object, ValueKind};
use minijinja::{AutoEscape, Environment, Error, State, Value};

use super::budget::{self, CREATED_BYTES_PER_STEP, charge_steps};
use super::check::create_base_environment;
use super::check::source::decode_source;
use super::embedded::EmbeddedFile;
use super::number::{DIGITS_FUNCTION, select_digits};
use crate::content::Role;

/// [`MARKER`](super::check::MARKER) followed by `=`.
const VALUE_MARKER: &str = "\0=";

/// The hidden function that converts its argument to [`Emitted::IndentedText`].
pub(super) const INDENTED_FUNCTION: &str = "__mcp_indented";

/// The result of one `{{ … }}`.
#[derive(Clone, Debug)]
pub(super) enum Emitted {
    Text(Value),
    /// Text whose lines the template has already indented.
    IndentedText(Value),
    Turn(Role),
    File(Arc<EmbeddedFile>),
}

impl Object for Emitted {}

/// One entry for each value marker in the output.
#[derive(Default)]
pub(super) struct EmittedValues(pub Vec<Emitted>);

static BASE_ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = create_base_environment();
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    for name in ["debug", "dict", "namespace"] {
        environment.remove_global(name);
    }
    budget::configure_environment(&mut environment);
    environment.set_formatter(|output, state, value| {
        let emitted = match value.downcast_object_ref::<Emitted>() {
            Some(emitted) => emitted.clone(),
            None => Emitted::Text(format_value(state, value)?),
        };
        state
            .get_or_insert_extension_with(EmittedValues::default)
            .0
            .push(emitted);
        Ok(output.write_str(VALUE_MARKER)?)
    });
    environment.add_function(DIGITS_FUNCTION, select_digits);
    environment.add_function(INDENTED_FUNCTION, |state: &State, value: &Value| {
        format_value(state, value).map(|text| Value::from_object(Emitted::IndentedText(text)))
    });
    environment.add_function("turn", |role: &str| {
        let role = if role == "assistant" {
            Role::Assistant
        } else {
            Role::User
        };
        Value::from_object(Emitted::Turn(role))
    });
    environment.add_filter("default", apply_default);
    environment.add_filter("d", apply_default);
    environment.add_test("defined", |value: Value| !is_unset(&value));
    environment.add_test("undefined", |value: Value| is_unset(&value));
    environment
});

fn apply_default(value: Value, default: Option<Value>, replaces_false: Option<bool>) -> Value {
    if is_unset(&value) || replaces_false == Some(true) && !value.is_true() {
        default.unwrap_or_else(|| "".into())
    } else {
        value
    }
}

/// An unset string or list argument is empty rather than undefined, because many filters fail on
/// an undefined value.
fn is_unset(value: &Value) -> bool {
    let is_empty_list = || {
        is_list(value)
            && value
                .try_iter()
                .is_ok_and(|mut items| items.next().is_none())
    };
    value.is_undefined() || value.as_str() == Some("") || is_empty_list()
}

fn is_list(value: &Value) -> bool {
    matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable)
}

pub(super) fn create_environment() -> Environment<'static> {
    BASE_ENVIRONMENT.clone()
}

/// Adds `embed` and `file_text`, which look up a path among files that are already in memory.
pub(super) fn add_file_functions(
    environment: &mut Environment<'static>,
    embedded_files: HashMap<String, Arc<[u8]>>,
    text_files: HashMap<String, Arc<[u8]>>,
) {
    if !embedded_files.is_empty() {
        let create_entry = |(path, bytes): (String, _)| {
            let key = path.clone();
            let file = Arc::new(EmbeddedFile { path, bytes });
            (key, Value::from_object(Emitted::File(file)))
        };
        let embedded_files =
            HashMap::<_, _>::from_iter(embedded_files.into_iter().map(create_entry));
        environment.add_function("embed", move |path: &str| {
            embedded_files.get(path).cloned().unwrap_or_default()
        });
    }
    if !text_files.is_empty() {
        environment.add_function("file_text", move |state: &State, path: &str| {
            let bytes = text_files.get(path).map_or(&[][..], |bytes| bytes);
            charge_steps(state, bytes.len() as u64 / CREATED_BYTES_PER_STEP)?;
            Ok::<_, Error>(Value::from(
                decode_source(bytes)
                    .unwrap_or_default()
                    .trim_end_matches('\n'),
            ))
        });
    }
}

/// Converts `value` to a string value. A list is joined with commas, as a user would enter it.
fn format_value(state: &State, value: &Value) -> Result<Value, Error> {
    if !is_list(value) {
        return format_item(state, value);
    }
    let items: Vec<_> = value
        .try_iter()?
        .map(|item| format_item(state, &item))
        .collect::<Result<_, _>>()?;
    Ok(Vec::from_iter(items.iter().filter_map(Value::as_str))
        .join(", ")
        .into())
}

fn format_item(state: &State, value: &Value) -> Result<Value, Error> {
    let text = match value.kind() {
        ValueKind::String => value.clone(),
        ValueKind::None => "".into(),
        ValueKind::Bool => value.is_true().to_string().into(),
        ValueKind::Number => value.to_string().into(),
        // Unlike `to_string`, the filter stops when the steps are exhausted, and rejects an
        // undefined value in the strict environment.
        _ => minijinja::filters::string(state, value)?,
    };
    charge_steps(
        state,
        1 + text.as_str().map_or(0, str::len) as u64 / CREATED_BYTES_PER_STEP,
    )?;
    Ok(text)
}
