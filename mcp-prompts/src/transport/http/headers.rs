//! Validates the request headers, and their consistency with the JSON-RPC request in the body.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderName, StatusCode};

use super::get_header;
use super::response::Rejection;
use crate::message_format::truncate_text;
use crate::protocol::{Params, Request, Revision, RpcError};

pub(super) static VERSION_HEADER: HeaderName = HeaderName::from_static("mcp-protocol-version");
static METHOD_HEADER: HeaderName = HeaderName::from_static("mcp-method");
static NAME_HEADER: HeaderName = HeaderName::from_static("mcp-name");
const HEADER_MISMATCH_CODE: i32 = -32020;

/// Accepts `application/json` with any parameters, or no `Content-Type`.
pub(super) fn check_content_type(headers: &HeaderMap) -> Result<(), Rejection> {
    let is_json = |value: &str| {
        let media_type = value.split(';').next().unwrap_or_default();
        media_type.trim().eq_ignore_ascii_case("application/json")
    };
    if get_header(headers, CONTENT_TYPE).is_none_or(is_json) {
        Ok(())
    } else {
        Err(Rejection::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "The Content-Type header must be application/json",
        ))
    }
}

/// Validates the version header of an HTTP request that contains no JSON-RPC request, and so does
/// not reach [`check_mirrored_headers`].
pub(super) fn check_version_header(headers: &HeaderMap) -> Result<(), Rejection> {
    match get_header(headers, &VERSION_HEADER) {
        Some(version) if Revision::from_name(version).is_none() => Err(Rejection::from_error(
            StatusCode::BAD_REQUEST,
            &RpcError::unsupported_version(version),
        )),
        _ => Ok(()),
    }
}

/// Checks that the version, method and name headers equal the values in `request`. A proxy may
/// route or authorize by the headers while the server acts on the body.
pub(super) fn check_mirrored_headers(
    headers: &HeaderMap,
    request: &Request<'_>,
) -> Result<(), RpcError> {
    let are_required = check_request_version(headers, request)?;
    check_mirrored_header(
        headers,
        &METHOD_HEADER,
        request.params.get_method_name(),
        are_required,
    )?;
    match request.get_target() {
        Some(target) if !matches!(request.params, Params::Complete(_)) => {
            check_mirrored_header(headers, &NAME_HEADER, target, are_required)
        }
        _ => Ok(()),
    }
}

/// Checks the version header against `request`. Returns whether the request uses a stateless
/// protocol version, in which the other mirrored headers are required.
fn check_request_version(headers: &HeaderMap, request: &Request<'_>) -> Result<bool, RpcError> {
    if let Some(version) = request.metadata.client.protocol_version.as_deref() {
        check_mirrored_header(headers, &VERSION_HEADER, version, true)?;
        return Ok(Revision::from_name(version).is_some_and(|revision| !revision.has_handshake()));
    }
    // A client that falls back to `initialize` may still send the header of its first attempt.
    if matches!(request.params, Params::Initialize(_)) {
        return Ok(false);
    }
    let Some(version) = get_header(headers, &VERSION_HEADER) else {
        return Ok(false);
    };
    match Revision::from_name(version) {
        None => Err(RpcError::unsupported_version(version)),
        Some(revision) if revision.has_handshake() => Ok(false),
        Some(_) => Err(RpcError::missing_metadata("protocolVersion", "")),
    }
}

fn check_mirrored_header(
    headers: &HeaderMap,
    name: &HeaderName,
    body_value: &str,
    is_required: bool,
) -> Result<(), RpcError> {
    let mut values = headers.get_all(name).iter();
    let mismatch = match (values.next(), values.next()) {
        (None, _) if !is_required => return Ok(()),
        (None, _) => format!("is missing; the body has {:?}", truncate_text(body_value)),
        (Some(_), Some(_)) => "occurs more than once".into(),
        (Some(value), None) => {
            let header_value = match value.to_str() {
                Ok(text) if name == NAME_HEADER => decode_header_value(text),
                Ok(text) => Some(text.into()),
                Err(_) => None,
            };
            match header_value {
                Some(text) if text == body_value => return Ok(()),
                Some(text) => format!(
                    "is {:?}, but the body has {:?}",
                    truncate_text(&text),
                    truncate_text(body_value)
                ),
                None => "is neither plain ASCII nor valid Base64 in `=?base64?…?=`".into(),
            }
        }
    };
    Err(RpcError::new(
        HEADER_MISMATCH_CODE,
        format!("Header mismatch: {name} {mismatch}"),
    ))
}

/// Decodes a value of the form `=?base64?…?=`, and returns any other value unchanged.
fn decode_header_value(value: &str) -> Option<Cow<'_, str>> {
    let encoded = value
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="));
    match encoded {
        Some(encoded) => Some(
            String::from_utf8(STANDARD.decode(encoded).ok()?)
                .ok()?
                .into(),
        ),
        None => Some(value.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_complete_base64_wrapper_is_decoded() {
        assert_eq!(decode_header_value("=?base64?w6k=?=").unwrap(), "é");
        assert_eq!(
            decode_header_value("=?base64?w6k=").unwrap(),
            "=?base64?w6k="
        );
        assert_eq!(decode_header_value("review").unwrap(), "review");
    }

    #[test]
    fn invalid_base64_or_utf8_is_rejected() {
        assert_eq!(decode_header_value("=?base64?!?="), None);
        assert_eq!(decode_header_value("=?base64?/w==?="), None);
    }
}
