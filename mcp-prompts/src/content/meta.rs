//! The `_meta` object, which carries application-defined entries.

/// The entries of a `_meta` object. Give each key a prefix that you own, as in `com.example/owner`.
pub type Meta = serde_json::Map<String, serde_json::Value>;

/// Returns an error message if `key` violates the specification's grammar for `_meta` keys: an
/// optional prefix of dot-separated labels and a slash, followed by a name.
pub(crate) fn validate_meta_key(key: &str) -> Option<String> {
    let is_label = |label: &str| {
        label.starts_with(|first: char| first.is_ascii_alphabetic()) && is_identifier(label, "-")
    };
    let is_valid = match key.split_once('/') {
        Some((prefix, name)) => prefix.split('.').all(is_label) && is_identifier(name, "-_."),
        None => is_identifier(key, "-_."),
    };
    (!is_valid).then(|| format!("{key:?} is not a valid key: use the form `com.example/my-key`"))
}

/// Returns whether `text` is alphanumeric, except for `punctuation` in its interior.
fn is_identifier(text: &str, punctuation: &str) -> bool {
    let is_punctuation = |character: char| punctuation.contains(character);
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || is_punctuation(character);
    text.chars().all(is_allowed) && text.trim_matches(is_punctuation) == text
}
