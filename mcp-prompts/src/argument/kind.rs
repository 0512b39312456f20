//! The run-time description of an argument's type.

use std::any::{Any, TypeId, type_name};
use std::fmt::Display;
use std::num::NonZero;
use std::str::FromStr;

use super::ArgumentError;
use super::choice::{Aliases, ChoiceNormalizer, UnknownChoice};
use super::number::Precision;
use crate::message_format::{find_closest_match, format_list};

/// The type of an argument's value, or of each item if the argument is a list.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Kind {
    #[default]
    Text,
    Boolean,
    Integer {
        min: i128,
        max: u128,
    },
    Number,
    Choice(Vec<String>, Aliases),
    /// Any other `FromStr` type, identified by its name without path or type parameters.
    Parsed(&'static str),
}

/// The properties of an argument that follow from the Rust type of its parameter.
#[derive(Default)]
pub struct ValueType {
    pub(crate) kind: Kind,
    pub(crate) precision: Precision,
    pub(crate) choice_normalizer: Option<ChoiceNormalizer>,
    pub(crate) is_list: bool,
    pub(crate) is_optional: bool,
}

pub(super) fn is_same_type<T: 'static, U: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<U>()
}

impl ValueType {
    /// Describes a required parameter of type `T`.
    pub(super) fn from_type<T: FromStr<Err: 'static> + 'static>() -> Self {
        Self {
            kind: Kind::from_choice_type::<T>().unwrap_or_else(Kind::from_type::<T>),
            precision: if is_same_type::<T, f32>() {
                Precision::Single
            } else {
                Precision::Double
            },
            ..Self::default()
        }
    }
}

impl Kind {
    /// Returns the choices of `T` if it derives `Choice`.
    fn from_choice_type<T: FromStr<Err: 'static> + 'static>() -> Option<Self> {
        // Only a derived `Choice` has this error type, which carries the names. No name is empty,
        // so parsing "" always yields the error.
        if !is_same_type::<T::Err, UnknownChoice<T>>() {
            return None;
        }
        let error = T::from_str("").err()?;
        let error = (&error as &dyn Any).downcast_ref::<UnknownChoice<T>>()?;
        let names = error.names.iter().map(ToString::to_string).collect();
        Some(Self::Choice(names, error.aliases))
    }

    /// Returns the kind of `T`, which is [`Kind::Parsed`] unless `T` is a standard type.
    pub(super) fn from_type<T: 'static>() -> Self {
        Self::from_type_id(TypeId::of::<T>(), type_name::<T>())
    }

    /// Not generic, so that it is compiled once.
    fn from_type_id(type_id: TypeId, type_name: &'static str) -> Self {
        macro_rules! match_integer_types {
            ($($integer:ty)*) => {$(
                let min = <$integer>::MIN as i128;
                let max = <$integer>::MAX as u128;
                if type_id == TypeId::of::<$integer>() {
                    return Self::Integer { min, max };
                } else if type_id == TypeId::of::<NonZero<$integer>>() && min == 0 {
                    return Self::Integer { min: 1, max };
                }
            )*};
        }
        match_integer_types!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
        if type_id == TypeId::of::<String>() {
            Self::Text
        } else if type_id == TypeId::of::<bool>() {
            Self::Boolean
        } else if type_id == TypeId::of::<f64>() || type_id == TypeId::of::<f32>() {
            Self::Number
        } else {
            let path = type_name.split('<').next().unwrap_or(type_name);
            Self::Parsed(path.rsplit("::").next().unwrap_or(path))
        }
    }

    /// Iterates over all values of a boolean or a choice. Other kinds yield nothing.
    pub(crate) fn list_values(&self) -> impl Iterator<Item = &str> {
        let (booleans, choices): (&[&str], &[String]) = match self {
            Self::Boolean => (&["true", "false"], &[]),
            Self::Choice(choices, _) => (&[], choices),
            _ => (&[], &[]),
        };
        let choices = choices.iter().map(String::as_str);
        booleans.iter().copied().chain(choices)
    }

    /// Describes the valid values, for the `expected` field of a validation error.
    pub(super) fn describe_expected(&self) -> String {
        match self {
            Self::Text => "text".into(),
            Self::Boolean => "true or false".into(),
            Self::Integer { min, max } if *min <= i64::MIN.into() && *max >= i64::MAX as u128 => {
                "a whole number".into()
            }
            Self::Integer { min, max } => format!("a whole number from {min} to {max}"),
            Self::Number => "a number".into(),
            Self::Choice(choices, _) => {
                format!("one of {}", format_list(choices.iter().map(String::as_str)))
            }
            Self::Parsed(name) => format!("a valid {name}"),
        }
    }

    /// Creates the error for `text` that is not of this kind. `parser_error` is reported only for
    /// [`Kind::Parsed`], since `expected` already says more than the standard parsers do.
    pub(super) fn create_parse_error(
        &self,
        text: &str,
        parser_error: Option<&dyn Display>,
    ) -> Box<ArgumentError> {
        let mut error = match (self, parser_error) {
            (Self::Parsed(_), Some(reason)) => ArgumentError::from_reason(String::new(), reason),
            _ => ArgumentError::default(),
        };
        error.expected = Some(self.describe_expected());
        error.suggestion = find_closest_match(text, self.list_values()).map(Into::into);
        Box::new(error.set_received(text))
    }
}
