//! Constructors of HTTP responses.

use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderName, HeaderValue, StatusCode};

use super::{HttpBody, Response};
use crate::codec;
use crate::protocol::RpcError;

/// An HTTP error response from the transport itself. It is boxed to keep `Result`s small.
#[derive(Debug)]
pub(super) struct Rejection(Box<Response>);

impl Rejection {
    /// The body is a JSON-RPC "invalid request" error with `message`.
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self::from_error(status, &RpcError::invalid_request(message))
    }

    pub fn from_error(status: StatusCode, error: &RpcError) -> Self {
        let mut body = Vec::new();
        codec::encode_error(&mut body, None, error, None);
        Self(Box::new(create_json_response(status, body.into())))
    }

    /// Status 503, with the encoded JSON-RPC `error` as the body.
    pub fn from_overload(error: Vec<u8>) -> Self {
        let response = create_json_response(StatusCode::SERVICE_UNAVAILABLE, error.into());
        Self(Box::new(response)).add_header(RETRY_AFTER, "1")
    }

    /// Omits the header if `value` is not a valid header value.
    pub fn add_header(mut self, name: HeaderName, value: &str) -> Self {
        if let Ok(value) = HeaderValue::from_str(value) {
            self.0.headers_mut().insert(name, value);
        }
        self
    }

    pub fn into_response(self) -> Response {
        *self.0
    }
}

pub(super) fn create_json_response(status: StatusCode, json: Bytes) -> Response {
    let mut response = Response::new(HttpBody::from_bytes(json));
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

pub(super) fn create_event_response(body: HttpBody) -> Response {
    let mut response = Response::new(body);
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    // nginx buffers the events unless this header is present.
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

pub(super) fn create_empty_response(status: StatusCode) -> Response {
    let mut response = Response::new(HttpBody::from_bytes(Bytes::new()));
    *response.status_mut() = status;
    response
}
