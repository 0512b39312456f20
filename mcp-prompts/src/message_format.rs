//! Formatting helpers for error messages and descriptions.

use std::borrow::Cow;

/// The number of characters of a client's text that an error message repeats.
const MAX_QUOTED_LENGTH: usize = 80;
/// The length in bytes above which input gets no suggestion, since edit distance is quadratic.
const MAX_SUGGESTION_INPUT_LENGTH: usize = 256;
/// The number of items that [`format_list`] prints.
const MAX_LISTED_ITEMS: usize = 20;

/// Truncates a client's text for use in an error message.
pub(crate) fn truncate_text(text: &str) -> Cow<'_, str> {
    truncate_text_to(text, MAX_QUOTED_LENGTH)
}

/// Truncates `text` to `max_length` characters, and appends `…` if it was longer.
pub(crate) fn truncate_text_to(text: &str, max_length: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_length) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Returns the candidate of which `input` is most likely a misspelling or a substring.
pub(crate) fn find_closest_match<'a>(
    input: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if input.is_empty() || input.len() > MAX_SUGGESTION_INPUT_LENGTH {
        return None;
    }
    let input = input.to_lowercase();
    let max_distance = input.len().div_ceil(3);
    let measure_distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let has_similar_length = candidate.len().abs_diff(input.len()) <= max_distance;
        let distance = has_similar_length
            .then(|| strsim::osa_distance(&input, &candidate))
            .filter(|distance| *distance <= max_distance);
        distance
            .or_else(|| (input.len() > 1 && candidate.contains(&input)).then_some(max_distance + 1))
    };
    let scored = candidates
        .into_iter()
        .filter_map(|candidate| Some((measure_distance(candidate)?, candidate)));
    scored
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Returns ` (did you mean ".."?)`, or an empty string if there is no suggestion.
pub(crate) fn format_suggestion(suggestion: Option<&str>) -> String {
    suggestion
        .map(|suggestion| format!(" (did you mean {suggestion:?}?)"))
        .unwrap_or_default()
}

/// Joins `items` with commas. A long list is truncated and ends with the number of omitted items.
pub(crate) fn format_list<'a>(items: impl ExactSizeIterator<Item = &'a str>) -> String {
    let omitted_count = items.len().saturating_sub(MAX_LISTED_ITEMS);
    let listed = items.take(MAX_LISTED_ITEMS).collect::<Vec<_>>().join(", ");
    if omitted_count == 0 {
        listed
    } else {
        format!("{listed} and {omitted_count} more")
    }
}

/// Returns the first paragraph of `text` on one line. Generated code calls it for doc comments
/// that the macro cannot read, such as `#[doc = concat!(..)]`.
pub fn extract_first_paragraph(text: &str) -> String {
    let lines = text.trim().lines().map(str::trim);
    lines
        .take_while(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
