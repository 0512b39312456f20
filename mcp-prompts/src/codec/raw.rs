//! Finds the source text of values in JSON that may be truncated or malformed.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::reader::Key;
use crate::protocol::RequestId;

/// How many bytes at the start of an oversized message are searched for its ID.
const ID_PREFIX_LENGTH: usize = 4096;
/// How many bytes at the end of an oversized message are searched for its ID.
pub(crate) const ID_SUFFIX_LENGTH: usize = 256;

/// Calls `callback` with each key of `object` and the source text of its value. It stops at the
/// first syntax error.
pub(crate) fn for_each_member<'a>(
    object: &'a str,
    mut callback: impl FnMut(Cow<'a, str>, &'a str),
) {
    struct MemberVisitor<'f, 'a>(&'f mut dyn FnMut(Cow<'a, str>, &'a str));

    impl<'a> Visitor<'a> for MemberVisitor<'_, 'a> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<M: MapAccess<'a>>(self, mut members: M) -> Result<(), M::Error> {
            while let Some((Key(key), value)) = members.next_entry::<Key<'a>, &'a RawValue>()? {
                self.0(key, value.get());
            }
            Ok(())
        }
    }

    let mut parser = serde_json::Deserializer::from_str(object);
    let _ = parser.deserialize_map(MemberVisitor(&mut callback));
}

/// Returns the source text of the last member of `object` that is named `name`.
pub(crate) fn find_member<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    let mut found = None;
    for_each_member(object, |key, value| {
        if key == name {
            found = Some(value);
        }
    });
    found
}

/// Returns the ID of a message if it precedes any syntax error. A client cannot match an error
/// response without the ID, and would wait indefinitely.
pub(crate) fn find_id(message: &[u8]) -> Option<RequestId> {
    let text = String::from_utf8_lossy(message);
    let id = find_member(&text, "id")?;
    // A number at the very end of a truncated message may have lost digits.
    RequestId::from_json(id).filter(|_| !text.ends_with(id))
}

/// Like [`find_id`], but reads only the start of an oversized message.
pub(crate) fn find_leading_id(message: &[u8]) -> Option<RequestId> {
    find_id(&message[..message.len().min(ID_PREFIX_LENGTH)])
}

/// Returns the ID of an oversized message if it is the last member, as in the TypeScript SDK.
pub(crate) fn find_trailing_id(message: &[u8]) -> Option<RequestId> {
    let suffix =
        String::from_utf8_lossy(&message[message.len().saturating_sub(ID_SUFFIX_LENGTH)..]);
    let (before, after) = suffix.rsplit_once(r#""id""#)?;
    let value = after.trim().strip_prefix(':')?.strip_suffix('}')?;
    let value = serde_json::from_str::<&RawValue>(value).ok()?;
    RequestId::from_json(value.get()).filter(|_| before.trim_end().ends_with(','))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn id_of_truncated_message_is_found_only_if_complete() {
        assert_eq!(find_id(br#"{"id":12,"meth"#), Some(RequestId::Number(12)));
        assert_eq!(find_id(br#"{"id":12"#), None);
        assert_eq!(find_id(br#"{"params":{"id":7},"#), None);
    }

    #[test]
    fn trailing_id_must_be_a_top_level_member() {
        let expected = RequestId::Json(r#""z""#.into());
        assert_eq!(find_trailing_id(br#"xx"},"id":"z"}"#), Some(expected));
        assert_eq!(find_trailing_id(br#"xx","id":9}}"#), None);
    }
}
