//! Reads JSON directly into a [`JsonObject`]: it builds no tree, borrows strings and limits depth.
//!
//! The parser's visitor interface does not expose the source text of a value. The few values that
//! need it (a numeric argument, an ID such as `-1`, `inputResponses`) are read in a second pass.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::raw::for_each_member;
use crate::argument::RawArgument;
use crate::protocol::{Field, InvalidField, JsonObject, RequestId};
use crate::server::MAX_ARGUMENTS;

/// What the reader found besides the values that it stored.
#[derive(Default)]
pub(super) struct ReadReport {
    pub is_object: bool,
    /// The first member that has the wrong type.
    pub invalid_field: Option<InvalidField>,
    needs_source_text: bool,
}

impl ReadReport {
    #[cold]
    fn record_invalid_field(&mut self, name: &'static str, expected: &'static str) {
        self.invalid_field
            .get_or_insert(InvalidField { name, expected });
    }
}

/// Reads `json` into `object`. The error describes a syntax error or excessive nesting.
pub(super) fn read_object<'a>(
    json: &'a str,
    max_depth: usize,
    object: &mut dyn JsonObject<'a>,
) -> Result<ReadReport, String> {
    #[cfg(feature = "simd")]
    let mut parser = sonic_rs::Deserializer::from_str(json);
    #[cfg(not(feature = "simd"))]
    let mut parser = serde_json::Deserializer::from_str(json);
    #[cfg(not(feature = "simd"))]
    parser.disable_recursion_limit();

    let mut report = ReadReport::default();
    let reader = ValueReader {
        field: Field::Object("", object),
        remaining_depth: max_depth,
        report: &mut report,
    };
    let result = reader.deserialize(&mut parser).and_then(|()| parser.end());
    // Any line of the message after the first quotes the input.
    result.map_err(|error| error.to_string().lines().take(1).collect::<String>())?;
    report.is_object = json.trim_ascii_start().starts_with('{');
    if report.needs_source_text {
        read_source_text(json, object);
    }
    Ok(report)
}

/// Reads the already parsed `object` into `field`. Returns `false` if it has an invalid member or a
/// value that needs its source text; `field` is then incomplete.
#[cfg(feature = "rmcp")]
pub(crate) fn read_parsed_object<'a>(
    object: &'a serde_json::Map<String, serde_json::Value>,
    field: Field<'_, 'a>,
    limits: &crate::server::Limits,
) -> bool {
    let mut report = ReadReport::default();
    let reader = ValueReader {
        field,
        // The object is a member of `params`.
        remaining_depth: limits.max_nesting.saturating_sub(2),
        report: &mut report,
    };
    reader.deserialize(object).is_ok()
        && report.invalid_field.is_none()
        && !report.needs_source_text
}

/// The second pass: stores the values that need their exact source text.
#[cold]
fn read_source_text<'a>(json: &'a str, object: &mut dyn JsonObject<'a>) {
    for_each_member(json, |key, value| match object.get_field(&key) {
        Field::Object(_, nested) => read_source_text(value, nested),
        Field::Id(id) => *id = RequestId::from_json(value),
        Field::RawObject(_, text) => *text = value.starts_with('{').then(|| value.into()),
        Field::Arguments(arguments) => {
            arguments.clear();
            for_each_member(value, |name, value| {
                if arguments.len() < MAX_ARGUMENTS {
                    arguments.push(RawArgument::from_json(name, value));
                }
            });
        }
        _ => {}
    });
}

/// Reads one value into `field`.
struct ValueReader<'f, 'r, 'a> {
    field: Field<'f, 'a>,
    remaining_depth: usize,
    report: &'r mut ReadReport,
}

impl<'a> ValueReader<'_, '_, 'a> {
    fn get_nested_depth<E: Error>(&self) -> Result<usize, E> {
        let depth = self.remaining_depth.checked_sub(1);
        depth.ok_or_else(|| E::custom("nested deeper than `max_nesting` allows"))
    }

    /// Handles a value that is not `null` and that the field cannot store directly.
    fn handle_other_type(self) {
        match self.field {
            Field::Text(name, _) => self.report.record_invalid_field(name, "a string"),
            Field::Object("", _) => {}
            Field::Object(name, _) | Field::RawObject(name, _) => {
                self.report.record_invalid_field(name, "an object");
            }
            Field::Arguments(_) => self.report.record_invalid_field("arguments", "an object"),
            Field::Id(_) | Field::Argument(_) => self.report.needs_source_text = true,
            Field::IfText(text) => *text = None,
            Field::IsTrue(flag) | Field::IsObject(flag) => *flag = false,
            Field::Unknown => {}
        }
    }

    #[inline]
    fn store_text(self, get_text: impl FnOnce() -> Cow<'a, str>) {
        match self.field {
            Field::Text(_, text) | Field::IfText(text) | Field::Argument(text) => {
                *text = Some(get_text());
            }
            Field::Unknown => {}
            _ => self.handle_other_type(),
        }
    }
}

impl<'a> DeserializeSeed<'a> for ValueReader<'_, '_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for ValueReader<'_, '_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        match self.field {
            Field::Text(_, text) | Field::IfText(text) => *text = None,
            Field::Id(id) => *id = None,
            _ => {}
        }
        Ok(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        match self.field {
            Field::IsTrue(flag) => *flag = value,
            _ => self.handle_other_type(),
        }
        Ok(())
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        match self.field {
            Field::Id(id) => *id = Some(RequestId::Number(value)),
            _ => self.handle_other_type(),
        }
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        self.handle_other_type();
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        self.handle_other_type();
        Ok(())
    }

    fn visit_borrowed_str<E>(self, value: &'a str) -> Result<(), E> {
        match self.field {
            // Source text that can be borrowed has no escape sequences, so encoding restores it.
            Field::Id(id) => *id = Some(RequestId::from_text(value)),
            _ => self.store_text(|| value.into()),
        }
        Ok(())
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.store_text(|| value.to_owned().into());
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut items: S) -> Result<(), S::Error> {
        let remaining_depth = self.get_nested_depth()?;
        loop {
            let reader = ValueReader {
                field: Field::Unknown,
                remaining_depth,
                report: self.report,
            };
            if items.next_element_seed(reader)?.is_none() {
                break;
            }
        }
        self.handle_other_type();
        Ok(())
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut members: M) -> Result<(), M::Error> {
        let remaining_depth = self.get_nested_depth()?;
        if let Field::Arguments(arguments) = &mut self.field {
            arguments.clear();
        }
        while let Some(Key(key)) = members.next_key()? {
            let field = match &mut self.field {
                Field::Object(_, object) => object.get_field(&key),
                Field::Arguments(arguments) if arguments.len() < MAX_ARGUMENTS => {
                    Field::Argument(&mut arguments.push_mut(RawArgument::null(key)).text)
                }
                Field::Arguments(_) => {
                    let expected = "an object of at most 1024 members";
                    self.report.record_invalid_field("arguments", expected);
                    Field::Unknown
                }
                _ => Field::Unknown,
            };
            members.next_value_seed(ValueReader {
                field,
                remaining_depth,
                report: self.report,
            })?;
        }
        match self.field {
            Field::Object(_, object) => object.mark_present(),
            Field::Arguments(_) | Field::Unknown => {}
            Field::IsObject(flag) => *flag = true,
            Field::RawObject(..) => self.report.needs_source_text = true,
            _ => self.handle_other_type(),
        }
        Ok(())
    }
}

/// The key of a member, borrowed unless it has escape sequences.
#[derive(serde::Deserialize)]
#[serde(transparent)]
pub(super) struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);
