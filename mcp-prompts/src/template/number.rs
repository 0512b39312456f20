//! Prints a `number` argument with the digits that the client sent.
//!
//! The argument's variable is an ordinary minijinja number, so that it works in arithmetic and
//! comparisons. Its digits are in a hidden variable, which [`instrument`](super::instrument)
//! substitutes where the template prints the number unchanged.

use minijinja::Value;

/// The name of the template function [`select_digits`].
pub(super) const DIGITS_FUNCTION: &str = "__mcp_digits";

/// Parses a validated number. An integral value such as `2.0` becomes an integer.
pub(super) fn parse_number(text: &str) -> Value {
    if let Ok(integer) = text.parse::<i64>() {
        return integer.into();
    }
    match text.parse::<f64>() {
        Ok(float) if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => (float as i64).into(),
        Ok(float) => float.into(),
        Err(_) => Value::UNDEFINED,
    }
}

/// Returns the name of the hidden variable. Argument parsing makes its value a valid JSON number.
pub(super) fn format_digits_variable(argument: &str) -> String {
    format!("__mcp_digits_{argument}")
}

/// Returns `digits` if they denote `value`. They may not, since a template can reassign a variable.
/// Otherwise returns `fallback`, which defaults to `value`.
pub(super) fn select_digits(value: Value, digits: Value, fallback: Option<Value>) -> Value {
    if value.is_number() && digits.as_str().map(parse_number).as_ref() == Some(&value) {
        digits
    } else {
        fallback.unwrap_or(value)
    }
}
