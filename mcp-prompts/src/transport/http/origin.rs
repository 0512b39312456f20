//! Validates the `Host` and `Origin` headers against DNS rebinding and cross-origin requests, and
//! adds CORS headers for the allowed origins.

use std::net::IpAddr;

use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, ACCESS_CONTROL_REQUEST_HEADERS, HOST,
    ORIGIN, VARY,
};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderMap, HeaderValue, StatusCode};

use super::response::{Rejection, create_empty_response};
use super::{HttpConfig, Response, get_header};
use crate::message_format::truncate_text;

const WILDCARD: &str = "*";

/// Whether `pattern` can match a `Host` header.
pub(super) fn is_host_pattern(pattern: &str) -> bool {
    pattern == WILDCARD || is_literal_authority(pattern)
}

/// Whether `pattern` can match an `Origin` header. Sandboxed and local pages send `null`.
pub(super) fn is_origin_pattern(pattern: &str) -> bool {
    matches!(pattern, WILDCARD | "null")
        || pattern
            .split_once("://")
            .is_some_and(|(scheme, authority)| {
                !scheme.is_empty() && is_literal_authority(authority)
            })
}

fn is_literal_authority(text: &str) -> bool {
    !text.contains(['*', '@', ',']) && text.parse::<Authority>().is_ok()
}

fn strip_port(authority: &str) -> &str {
    match authority.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => authority,
    }
}

fn is_loopback(authority: &str) -> bool {
    let name = strip_port(authority);
    let address = name
        .strip_prefix('[')
        .and_then(|name| name.strip_suffix(']'))
        .unwrap_or(name);
    name.eq_ignore_ascii_case("localhost")
        || address
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

fn reject_header(header_name: &str, value: &str) -> Rejection {
    let setting = header_name.to_lowercase();
    let message = format!(
        "{header_name} {:?} is not allowed; add it with `HttpConfig::allow_{setting}` or \
         `--allow-{setting}`",
        truncate_text(value)
    );
    Rejection::new(StatusCode::FORBIDDEN, message)
}

/// Validates `Host` and `Origin`. Returns the origin for the CORS headers, if the request has one.
pub(super) fn check_host_and_origin(
    request: &Parts,
    config: &HttpConfig,
) -> Result<Option<HeaderValue>, Rejection> {
    let host = get_header(&request.headers, HOST)
        .or_else(|| request.uri.authority().map(Authority::as_str))
        .unwrap_or_default();
    let matches_host = |pattern: &String| {
        pattern.eq_ignore_ascii_case(host) || pattern.eq_ignore_ascii_case(strip_port(host))
    };
    let is_trusted_host = is_loopback(host) || config.allowed_hosts.iter().any(matches_host);
    if !is_trusted_host
        && !config
            .allowed_hosts
            .iter()
            .any(|pattern| pattern == WILDCARD)
    {
        return Err(reject_header("Host", host));
    }

    let Some(origin) = get_header(&request.headers, ORIGIN) else {
        return Ok(None);
    };
    // After DNS rebinding, `Origin` and `Host` both contain the attacker's name. Their equality is
    // therefore sufficient only for a trusted host, and not for one that matched the wildcard.
    let is_same_origin = origin
        .strip_prefix("https://")
        .or(origin.strip_prefix("http://"))
        .is_some_and(|authority| {
            (is_trusted_host && authority.eq_ignore_ascii_case(host))
                || (is_loopback(authority) && is_loopback(host))
        });
    let matches_origin =
        |pattern: &String| pattern == WILDCARD || pattern.eq_ignore_ascii_case(origin);
    if is_same_origin || config.allowed_origins.iter().any(matches_origin) {
        Ok(request.headers.get(ORIGIN).cloned())
    } else {
        Err(reject_header("Origin", origin))
    }
}

pub(super) fn create_preflight_response(request_headers: &HeaderMap) -> Response {
    let mut response = create_empty_response(StatusCode::NO_CONTENT);
    let headers = response.headers_mut();
    headers.insert(
        ACCESS_CONTROL_ALLOW_METHODS,
        HeaderValue::from_static("GET, POST, DELETE"),
    );
    headers.insert(ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("3600"));
    if let Some(names) = request_headers.get(ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.insert(ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
    }
    response
}

pub(super) fn add_cors_headers(origin: HeaderValue, response_headers: &mut HeaderMap) {
    response_headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    response_headers.insert(
        ACCESS_CONTROL_EXPOSE_HEADERS,
        HeaderValue::from_static("mcp-session-id, www-authenticate, retry-after"),
    );
    response_headers.insert(VARY, HeaderValue::from_static("origin"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_is_recognized_with_any_port() {
        for authority in [
            "LocalHost",
            "localhost:80",
            "127.9.0.1:1",
            "[::1]",
            "[::1]:80",
        ] {
            assert!(is_loopback(authority), "{authority}");
        }
        for authority in ["", "localhost.example", "localhost:x", "127.0.0.1.example"] {
            assert!(!is_loopback(authority), "{authority}");
        }
    }

    #[test]
    fn patterns_that_cannot_match_are_invalid() {
        for pattern in ["*", "a.example", "my_service:8080", "[::2]:80"] {
            assert!(is_host_pattern(pattern), "{pattern}");
        }
        for pattern in ["", "*.example", "https://a.example", "a.example/mcp", "a,b"] {
            assert!(!is_host_pattern(pattern), "{pattern}");
        }
        for pattern in [
            "*",
            "null",
            "https://a.example:8443",
            "chrome-extension://abc",
        ] {
            assert!(is_origin_pattern(pattern), "{pattern}");
        }
        for pattern in [
            "",
            "a.example",
            "https://*.example",
            "https://a.example/app",
        ] {
            assert!(!is_origin_pattern(pattern), "{pattern}");
        }
    }
}
