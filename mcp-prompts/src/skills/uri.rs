//! Converts paths to `skill://` URIs. Each path has one normalized URI, by which it is looked up.

use std::borrow::Cow;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const SCHEME: &str = "skill://";
/// The characters that RFC 3986 does not allow in a path segment, and `:`, which would start a port
/// in the first segment.
const ENCODED_CHARACTERS: &AsciiSet = &remove_characters(NON_ALPHANUMERIC, b"-._~!$&'()*+,;=@");

const fn remove_characters(set: &AsciiSet, characters: &[u8]) -> AsciiSet {
    match characters {
        [] => set.union(AsciiSet::EMPTY),
        [first, rest @ ..] => remove_characters(&set.remove(*first), rest),
    }
}

/// Returns the URI of the relative `path` under `base_uri`, which ends in a slash.
pub(super) fn join_uri(base_uri: &str, path: &Path) -> String {
    let mut uri = String::from(base_uri);
    for (index, segment) in path.iter().enumerate() {
        if index > 0 {
            uri.push('/');
        }
        uri.extend(percent_encode(
            segment.as_encoded_bytes(),
            ENCODED_CHARACTERS,
        ));
    }
    uri
}

/// Returns the URI of a skill's directory, followed by a slash.
pub(super) fn format_base_uri(relative_directory: &Path) -> String {
    join_uri(SCHEME, relative_directory) + "/"
}

/// Returns `uri` with the percent-encoding that `join_uri` uses, or `None` for another scheme.
/// `.` and `..` are not resolved, so they match no file.
pub(crate) fn normalize_uri(uri: &str) -> Option<Cow<'_, str>> {
    let path = uri.strip_prefix(SCHEME)?;
    let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || b"-._/".contains(&byte);
    if path.bytes().all(is_unreserved) {
        return Some(uri.into());
    }
    let mut normalized = String::from(SCHEME);
    for segment in path.split('/') {
        let bytes = Cow::from(percent_decode_str(segment));
        normalized.extend(percent_encode(&bytes, ENCODED_CHARACTERS));
        normalized.push('/');
    }
    normalized.pop();
    Some(normalized.into())
}

/// Returns the name of the file or directory that `uri` refers to.
pub(crate) fn decode_last_segment(uri: &str) -> String {
    let segment = uri.trim_end_matches('/').rsplit('/').next();
    percent_decode_str(segment.unwrap_or_default())
        .decode_utf8_lossy()
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equivalent_uris_have_one_normalized_form() {
        let expected = join_uri("skill://a/", Path::new("b c/é#(1).md"));
        assert_eq!(expected, "skill://a/b%20c/%C3%A9%23(1).md");
        for uri in [
            &expected,
            "skill://a/b c/é#(1).md",
            "skill://%61/b%20c/%c3%a9%23%281%29.md",
        ] {
            assert_eq!(normalize_uri(uri).unwrap(), expected);
        }
        assert_eq!(decode_last_segment(&expected), "é#(1).md");
    }

    #[test]
    fn encoded_slash_is_not_a_separator() {
        assert_eq!(normalize_uri("skill://a%2fb").unwrap(), "skill://a%2Fb");
        assert_eq!(normalize_uri("file://a/b"), None);
    }
}
