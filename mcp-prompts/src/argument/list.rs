//! Splits the value of a list argument into items.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{ArgumentError, ParseResult, RawArgument};
use crate::server::MAX_ITEMS;

/// Returns the elements of a JSON array, or else the comma-separated items.
pub(super) fn split_items<'a>(raw: &'a RawArgument<'a>) -> ParseResult<Vec<&'a str>> {
    let text = raw.get_text().trim();
    if let Some(element_count) = count_json_elements(text) {
        check_item_count(element_count)?;
        let items = decode_json_array(text).ok_or_else(create_syntax_error)?;
        return Ok(raw.store_items(items).iter().map(String::as_str).collect());
    }
    if raw.structured || is_malformed_array(text) {
        return Err(create_syntax_error());
    }
    let items = Vec::from_iter(split_at_commas(text).take(MAX_ITEMS + 1));
    check_item_count(items.len())?;
    Ok(items)
}

/// Iterates over the trimmed, non-empty parts between commas.
pub(crate) fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    text.split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

/// Returns `None` unless `text` is a JSON array. `IgnoredAny` is zero-sized, so counting allocates
/// nothing, however many elements there are.
fn count_json_elements(text: &str) -> Option<usize> {
    if !text.starts_with('[') {
        return None;
    }
    Some(serde_json::from_str::<Vec<IgnoredAny>>(text).ok()?.len())
}

/// Returns `None` if an element is an array, an object or `null`.
fn decode_json_array(text: &str) -> Option<Vec<String>> {
    let decode_element = |element: &RawValue| match element.get().as_bytes() {
        [b'"', ..] => serde_json::from_str(element.get()).ok(),
        [b'[' | b'{' | b'n', ..] => None,
        _ => Some(element.get().to_owned()),
    };
    let elements = serde_json::from_str::<Vec<&RawValue>>(text).ok()?;
    elements.into_iter().map(decode_element).collect()
}

/// Returns whether `text`, which is not valid JSON, was meant as an array. Splitting it at commas
/// would leave brackets in the items. `[bug], [docs]` is a valid list of two items.
fn is_malformed_array(text: &str) -> bool {
    text.strip_prefix('[').is_some_and(|rest| {
        rest.trim_start().starts_with(['"', '\''])
            || rest.find(']').is_some_and(|index| index + 1 == rest.len())
    })
}

fn check_item_count(item_count: usize) -> ParseResult<()> {
    if item_count > MAX_ITEMS {
        return Err(ArgumentError::from_expected(format!("at most {MAX_ITEMS} items")).into());
    }
    Ok(())
}

fn create_syntax_error() -> Box<ArgumentError> {
    let expected = "a comma-separated list or a JSON array of plain values";
    ArgumentError::from_expected(expected.into()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_text(text: &str) -> Option<Vec<String>> {
        let raw = RawArgument::new("list", text);
        let items = split_items(&raw).ok()?;
        Some(items.into_iter().map(Into::into).collect())
    }

    #[test]
    fn commas_separate_trimmed_items() {
        assert_eq!(split_text(" a ,, b c,").unwrap(), ["a", "b c"]);
        assert_eq!(split_text("[bug], [docs]").unwrap(), ["[bug]", "[docs]"]);
        assert!(split_text(" , ").unwrap().is_empty());
    }

    #[test]
    fn json_elements_keep_their_exact_text() {
        let items = split_text(r#" [" a,b ", "", "\u00e9", 1.50, false] "#).unwrap();
        assert_eq!(items, [" a,b ", "", "é", "1.50", "false"]);
    }

    #[test]
    fn malformed_and_nested_arrays_are_rejected() {
        for text in [r#"["a""#, "['a']", "[a, b]", "[[1]]", "[{}]", "[null]"] {
            assert_eq!(split_text(text), None, "{text}");
        }
        assert!(split_items(&RawArgument::from_json("list".into(), r#"{"a":1}"#)).is_err());
    }

    #[test]
    fn item_limit_is_inclusive_in_both_syntaxes() {
        for (item_count, is_valid) in [(MAX_ITEMS, true), (MAX_ITEMS + 1, false)] {
            let text = vec!["1"; item_count].join(",");
            assert_eq!(split_text(&text).is_some(), is_valid);
            assert_eq!(split_text(&format!("[{text}]")).is_some(), is_valid);
        }
    }
}
