//! The two text forms of a `number` argument. Both functions take text that parses as a finite
//! `f64`.

use std::borrow::Cow;

/// The maximum number of digits that [`format_value`] prints exactly; `i128` holds this many.
const MAX_EXACT_DIGITS: usize = 38;

/// The precision at which a handler reads a number. Middleware sees the number at the same one.
#[derive(Clone, Copy, Default)]
pub(crate) enum Precision {
    /// The handler receives text. Integers are exact, and other values are compared as `f64`.
    #[default]
    Decimal,
    /// The parameter is an `f32`.
    Single,
    /// The parameter is an `f64`.
    Double,
}

/// The parts of `-12.50e3`.
struct Decimal<'a> {
    /// `"-"` or `""`.
    sign: &'a str,
    /// Without leading zeros, so it is empty for `0.5`.
    integer: &'a str,
    fraction: &'a str,
    /// With its `e` or `E`, or empty.
    exponent: &'a str,
}

impl<'a> Decimal<'a> {
    fn new(text: &'a str) -> Self {
        let unsigned = text.trim_start_matches(['+', '-']);
        let exponent_index = unsigned.find(['e', 'E']).unwrap_or(unsigned.len());
        let (mantissa, exponent) = unsigned.split_at(exponent_index);
        let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        Self {
            sign: if text.starts_with('-') { "-" } else { "" },
            integer: integer.trim_start_matches('0'),
            fraction,
            exponent,
        }
    }

    /// Returns the exact value if it is an integer of at most [`MAX_EXACT_DIGITS`] digits.
    fn format_integer(&self) -> Option<String> {
        let exponent: i64 = self.exponent.get(1..).map_or(Ok(0), str::parse).ok()?;
        let digits = [self.integer, self.fraction].concat();
        let significant = digits.trim_end_matches('0');
        let shift = significant.len() as i64 - self.integer.len() as i64;
        let zero_count = usize::try_from(exponent.checked_sub(shift)?).ok()?;
        let significant = significant.trim_start_matches('0');
        let digit_count = significant.len().checked_add(zero_count)?;
        (!significant.is_empty() && digit_count <= MAX_EXACT_DIGITS)
            .then(|| [self.sign, significant, &"0".repeat(zero_count)].concat())
    }
}

/// Returns the digits that were sent, as a valid JSON number: `1.10` is unchanged, and `+.5`
/// becomes `0.5`. Handlers and templates receive this form.
pub(super) fn format_digits(text: &str) -> Cow<'_, str> {
    let Decimal {
        sign,
        integer,
        fraction,
        exponent,
    } = Decimal::new(text);
    let integer = if integer.is_empty() { "0" } else { integer };
    let point = if fraction.is_empty() { "" } else { "." };
    let digits = [sign, integer, point, fraction, exponent].concat();
    if digits == text {
        text.into()
    } else {
        digits.into()
    }
}

/// Returns one text for all notations of a value, so that `1.10` or `11e-1` cannot bypass
/// middleware that compares with `"1.1"`.
pub(super) fn format_value(text: &str, precision: Precision) -> String {
    let exact_integer = match precision {
        Precision::Decimal => Decimal::new(text).format_integer(),
        Precision::Single | Precision::Double => None,
    };
    // Adding zero turns -0 into 0.
    exact_integer.unwrap_or_else(|| match precision {
        Precision::Single => (text.parse::<f32>().unwrap_or_default() + 0.0).to_string(),
        _ => (text.parse::<f64>().unwrap_or_default() + 0.0).to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_preserved_as_a_json_number() {
        for (text, expected) in [
            ("9007199254740993", "9007199254740993"),
            ("1.10", "1.10"),
            ("-0.0", "-0.0"),
            ("1E+3", "1E+3"),
            ("+007", "7"),
            ("-.5", "-0.5"),
            ("5.", "5"),
            ("5.e2", "5e2"),
        ] {
            assert_eq!(format_digits(text), expected);
            assert!(expected.parse::<serde_json::Number>().is_ok());
        }
    }

    #[test]
    fn all_notations_of_a_value_have_one_form() {
        for (texts, expected) in [
            (["1.10", "+01.1", "11e-1"], "1.1"),
            (["100.0", "1e2", "0.001E+5"], "100"),
            (["-0", "0.00", "1e-99999999999999999999"], "0"),
            (["-1", "-10e-1", "-1.00000000000000000001"], "-1"),
            (
                [
                    "9007199254740993",
                    "9007199254740993.0",
                    "9.007199254740993e15",
                ],
                "9007199254740993",
            ),
        ] {
            let values = texts.map(|text| format_value(text, Precision::Decimal));
            assert_eq!(values, [expected; 3]);
        }
    }
}
