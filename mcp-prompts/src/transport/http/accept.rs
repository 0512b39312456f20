//! Parses the `Accept` header.

use http::HeaderMap;
use http::header::ACCEPT;

/// The media ranges that match JSON, from least to most specific.
const JSON_RANGES: [&str; 3] = ["*/*", "application/*", "application/json"];
/// The media ranges that match an event stream, from least to most specific.
const EVENT_STREAM_RANGES: [&str; 3] = ["*/*", "text/*", "text/event-stream"];

/// The response formats that a client accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct AcceptedFormats {
    pub json: bool,
    pub event_stream: bool,
}

/// The most specific media range seen so far that matches one format.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct BestMatch {
    specificity: Option<usize>,
    is_accepted: bool,
}

impl BestMatch {
    fn add_range(&mut self, matching_ranges: [&str; 3], media_range: &str, is_accepted: bool) {
        let specificity = matching_ranges
            .iter()
            .position(|candidate| candidate.eq_ignore_ascii_case(media_range));
        if specificity.is_some() {
            *self = (*self).max(Self {
                specificity,
                is_accepted,
            });
        }
    }
}

impl AcceptedFormats {
    /// The most specific matching range decides for each format (RFC 9110, section 12.5.1). A
    /// request without any range accepts both.
    pub fn from_headers(headers: &HeaderMap) -> Self {
        let mut json = BestMatch::default();
        let mut event_stream = BestMatch::default();
        let mut has_ranges = false;
        let entries = headers
            .get_all(ACCEPT)
            .iter()
            .filter_map(|value| value.to_str().ok())
            .flat_map(|value| value.split(','))
            .map(str::trim_ascii)
            .filter(|entry| !entry.is_empty());
        for entry in entries {
            let (media_range, parameters) = entry.split_once(';').unwrap_or((entry, ""));
            let media_range = media_range.trim_ascii_end();
            let is_accepted = !has_zero_weight(parameters);
            json.add_range(JSON_RANGES, media_range, is_accepted);
            event_stream.add_range(EVENT_STREAM_RANGES, media_range, is_accepted);
            has_ranges = true;
        }
        Self {
            json: json.is_accepted || !has_ranges,
            event_stream: event_stream.is_accepted || !has_ranges,
        }
    }
}

fn has_zero_weight(parameters: &str) -> bool {
    parameters
        .split(';')
        .filter_map(|parameter| parameter.trim_ascii().strip_prefix(['q', 'Q']))
        .filter_map(|rest| rest.strip_prefix('='))
        .any(|weight| weight.parse() == Ok(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns whether JSON and an event stream are accepted.
    fn parse_accept(values: &[&str]) -> (bool, bool) {
        let headers = values.iter().map(|value| (ACCEPT, value.parse().unwrap()));
        let formats = AcceptedFormats::from_headers(&headers.collect());
        (formats.json, formats.event_stream)
    }

    #[test]
    fn absent_or_empty_header_accepts_both_formats() {
        assert_eq!(parse_accept(&[]), (true, true));
        assert_eq!(parse_accept(&[" , "]), (true, true));
    }

    #[test]
    fn ranges_match_case_insensitively_and_by_wildcard() {
        assert_eq!(parse_accept(&["*/*"]), (true, true));
        assert_eq!(parse_accept(&["Application/JSON ; v=1"]), (true, false));
        assert_eq!(parse_accept(&["text/*"]), (false, true));
        assert_eq!(parse_accept(&["text/html, image/*"]), (false, false));
    }

    #[test]
    fn repeated_headers_are_combined() {
        let values = ["application/json", "text/event-stream"];
        assert_eq!(parse_accept(&values), (true, true));
    }

    #[test]
    fn most_specific_range_decides() {
        assert_eq!(parse_accept(&["*/*, text/*;q=0"]), (true, false));
        assert_eq!(parse_accept(&["text/*; Q=0.000, */*"]), (true, false));
        let values = ["*/*;q=0, text/event-stream;q=0.001"];
        assert_eq!(parse_accept(&values), (false, true));
    }
}
