//! Parses one item: a value that is not a list, or one element of a list.
//!
//! [`parse_text`] is the only parser. [`Item`] calls it with the type of a parameter, and
//! [`canonicalize_item`] with the type that corresponds to a [`Kind`], so `#[prompt]` functions
//! and arguments that are declared at run time accept the same input.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use super::choice::{ChoiceNormalizer, find_choice};
use super::kind::is_same_type;
use super::number::format_digits;
use super::{Kind, ParseResult, ValueType};

/// The words for each boolean value, with the canonical form first.
pub(crate) const BOOLEAN_WORDS: [[&str; 3]; 2] = [["true", "yes", "1"], ["false", "no", "0"]];

/// Marks the [`Item`] impl for `&str`.
pub struct Borrowed;
/// Marks the [`ParserError`] impl for `Display` types.
pub struct Parsed;
/// Marks the [`ParserError`] impl for `()`.
pub struct ParsedWithoutReason;

/// The type of an item. The marker `M` keeps the impls from overlapping, and rustc infers it.
pub trait Item<'a, M>: Sized {
    /// The form in which a computed default is stored: `String` for `&str`, and otherwise `Self`.
    type Owned: Any;

    fn describe_type() -> ValueType;
    fn parse_item(text: &'a str) -> ParseResult<Self>;
    fn into_owned(self) -> Self::Owned;
    /// Reverses `into_owned`. `text` is the `Display` output of `owned`, for `&str` to borrow.
    fn from_owned(owned: Self::Owned, text: &'a str) -> Self;
}

impl<'a> Item<'a, Borrowed> for &'a str {
    type Owned = String;

    fn describe_type() -> ValueType {
        ValueType::default()
    }

    fn parse_item(text: &'a str) -> ParseResult<Self> {
        Ok(text)
    }

    fn into_owned(self) -> String {
        self.into()
    }

    fn from_owned(_: String, text: &'a str) -> Self {
        text
    }
}

/// The error type of a `FromStr` impl. Its marker `M` becomes the marker of the [`Item`] impl.
pub trait ParserError<M>: 'static {
    fn get_reason(&self) -> Option<&dyn Display>;
}

impl<E: Display + 'static> ParserError<Parsed> for E {
    fn get_reason(&self) -> Option<&dyn Display> {
        Some(self)
    }
}

impl ParserError<ParsedWithoutReason> for () {
    fn get_reason(&self) -> Option<&dyn Display> {
        None
    }
}

impl<M, T: FromStr<Err: ParserError<M>> + 'static> Item<'_, (M,)> for T {
    type Owned = T;

    fn describe_type() -> ValueType {
        ValueType::from_type::<T>()
    }

    fn parse_item(text: &str) -> ParseResult<Self> {
        parse_text(text).map_err(|error: T::Err| {
            let kind = ValueType::from_type::<T>().kind;
            kind.create_parse_error(text, error.get_reason())
        })
    }

    fn into_owned(self) -> T {
        self
    }

    fn from_owned(owned: T, _: &str) -> T {
        owned
    }
}

fn parse_text<T: FromStr + 'static>(text: &str) -> Result<T, T::Err> {
    normalize_input::<T>(text).parse()
}

/// Maps the notations that this crate accepts to those that `T::from_str` accepts.
fn normalize_input<T: 'static>(text: &str) -> &str {
    if is_same_type::<T, String>() {
        return text;
    }
    let text = text.trim();
    if is_same_type::<T, bool>() {
        normalize_boolean(text)
    } else if is_same_type::<T, f64>() && !text.parse().is_ok_and(f64::is_finite)
        || is_same_type::<T, f32>() && !text.parse().is_ok_and(f32::is_finite)
    {
        // `from_str` accepts `NaN` and `inf`. The empty string makes it fail instead.
        ""
    } else if let Some(integer) = text.strip_suffix(".0")
        && matches!(Kind::from_type::<T>(), Kind::Integer { .. })
    {
        // JSON Schema defines 3.0 as an integer, so forms and models may send it.
        integer
    } else {
        text
    }
}

fn normalize_boolean(text: &str) -> &str {
    BOOLEAN_WORDS
        .into_iter()
        .find(|synonyms| synonyms.iter().any(|word| word.eq_ignore_ascii_case(text)))
        .map_or(text, |synonyms| synonyms[0])
}

/// Validates `text` as an item of `kind`, and returns its canonical form. Text of
/// [`Kind::Parsed`] is only trimmed, since its parser is not known here.
pub(super) fn canonicalize_item<'a>(kind: &'a Kind, text: &'a str) -> ParseResult<Cow<'a, str>> {
    let canonical = match kind {
        Kind::Text => Some(text.into()),
        Kind::Parsed(_) => Some(text.trim().into()),
        Kind::Boolean => parse_text::<bool>(text)
            .ok()
            .map(|value| if value { "true" } else { "false" }.into()),
        Kind::Integer { min, max } => canonicalize_integer(text, *min, *max).map(Into::into),
        Kind::Number => parse_text::<f64>(text)
            .ok()
            .map(|_| format_digits(text.trim())),
        Kind::Choice(..) => return select_choice(kind, text, None).map(Into::into),
    };
    canonical.ok_or_else(|| kind.create_parse_error(text, None))
}

/// Returns the choice of `kind` that `text` selects: by name, by alias, or through `normalizer`.
pub(super) fn select_choice<'a>(
    kind: &'a Kind,
    text: &str,
    normalizer: Option<ChoiceNormalizer>,
) -> ParseResult<&'a str> {
    if let Kind::Choice(choices, aliases) = kind {
        let find_normalized = || {
            let normalized = normalizer?(text.trim())?;
            choices.iter().position(|choice| *choice == normalized)
        };
        let index = find_choice(choices.iter().map(String::as_str), aliases, text);
        if let Some(index) = index.or_else(find_normalized) {
            return Ok(&choices[index]);
        }
    }
    Err(kind.create_parse_error(text, None))
}

/// No single integer type covers both bounds, so this tries `i128` and then `u128`.
fn canonicalize_integer(text: &str, min: i128, max: u128) -> Option<String> {
    if let Ok(value) = parse_text::<i128>(text) {
        let is_in_range = value >= min && (value < 0 || value.unsigned_abs() <= max);
        return is_in_range.then(|| value.to_string());
    }
    let value = parse_text::<u128>(text).ok()?;
    (value <= max).then(|| value.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts that a parameter of type `T` and a declared argument of the same kind agree.
    fn assert_parsers_agree<T: FromStr<Err: Display> + Display + 'static>(inputs: &[&str]) {
        let kind = Kind::from_type::<T>();
        for input in inputs {
            let typed = T::parse_item(input).map(|value| value.to_string());
            let declared = canonicalize_item(&kind, input).map(Cow::into_owned);
            assert_eq!(
                typed.map_err(|error| error.to_string()),
                declared.map_err(|error| error.to_string())
            );
        }
    }

    #[test]
    fn typed_and_declared_arguments_accept_the_same_input() {
        let above_i128 = u128::MAX.to_string();
        let inputs = [
            "",
            " 1 ",
            "0",
            "+03",
            "-1",
            "3.0",
            "3.5",
            "255",
            "256",
            "-129",
            "YES",
            " no",
            "1e2",
            &above_i128,
        ];
        assert_parsers_agree::<String>(&inputs);
        assert_parsers_agree::<bool>(&inputs);
        assert_parsers_agree::<u8>(&inputs);
        assert_parsers_agree::<i8>(&inputs);
        assert_parsers_agree::<std::num::NonZeroU8>(&inputs);
        assert_parsers_agree::<i64>(&inputs);
        assert_parsers_agree::<u128>(&inputs);
        assert_parsers_agree::<f64>(&["", " +1.5 ", "NaN", "-inf", "1e999", "1,5"]);
    }
}
