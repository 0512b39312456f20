//! Declares arguments, and converts their text to typed values.
//!
//! A [`RawArgument`] is what the client sent, and an [`Argument`] is what the author declared.
//! `list` splits a value into items, `item` parses one item, and `value` combines the two for the
//! type of a parameter.

pub(crate) mod choice;
mod computed_default;
mod declaration;
mod error;
mod introspection;
mod item;
mod kind;
mod list;
mod number;
mod raw;
mod validation;
mod value;

pub use choice::{UnknownChoice, parse_choice};
pub(crate) use computed_default::{BoxedItems, ComputedDefault, ComputedDefaults};
pub use declaration::Argument;
pub(crate) use error::{ArgumentError, ParseResult, Problem};
pub use introspection::ArgumentType;
#[cfg(feature = "cli")]
pub(crate) use item::BOOLEAN_WORDS;
pub(crate) use kind::{Kind, ValueType};
pub(crate) use list::split_at_commas;
pub(crate) use raw::RawArgument;
pub(crate) use value::Value;
