//! How a message type declares its JSON members, so that `codec` can decode it in one pass.

use std::borrow::Cow;

use super::RequestId;
use crate::argument::RawArgument;

/// An optional string. It borrows from the input unless the JSON has escape sequences.
pub(crate) type TextField<'a> = Option<Cow<'a, str>>;

pub(super) fn into_owned_text(field: TextField<'_>) -> TextField<'static> {
    field.map(|text| text.into_owned().into())
}

/// A type that is decoded from a JSON object.
pub(crate) trait JsonObject<'a> {
    /// Returns the destination of the member `key`. The decoder may ask for a key more than once.
    fn get_field(&mut self, key: &str) -> Field<'_, 'a>;

    /// Called after all members are decoded, if the value was an object and not `null`.
    fn mark_present(&mut self) {}
}

/// The destination of one member. `null` always means that the member is absent.
///
/// A variant with a name reports a value of another type as an [`InvalidField`](super::InvalidField)
/// under that name. The other variants ignore such a value.
pub(crate) enum Field<'f, 'a> {
    /// A member that this type does not read.
    Unknown,
    Text(&'static str, &'f mut TextField<'a>),
    Object(&'static str, &'f mut dyn JsonObject<'a>),
    /// An object that is kept as JSON text.
    RawObject(&'static str, &'f mut TextField<'a>),
    /// An object that maps argument names to values.
    Arguments(&'f mut Vec<RawArgument<'a>>),
    /// The value of one argument, of any type. The decoder creates this for `Arguments`.
    Argument(&'f mut TextField<'a>),
    /// A string or a number that must be returned exactly as it was received.
    Id(&'f mut Option<RequestId>),
    /// The value if it is a string.
    IfText(&'f mut TextField<'a>),
    /// Whether the value is `true`.
    IsTrue(&'f mut bool),
    /// Whether the value is an object.
    IsObject(&'f mut bool),
}
