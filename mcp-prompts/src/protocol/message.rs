//! The three kinds of JSON-RPC message that a client can send.

use std::fmt;

use super::{Continuation, Field, JsonObject, Params, RequestMetadata};
use crate::argument::RawArgument;

/// A request ID or a progress token, which must be returned exactly as it was received.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RequestId {
    Number(u64),
    /// Any other ID, as JSON text.
    Json(Box<str>),
}

impl RequestId {
    pub fn from_text(text: &str) -> Self {
        let json = serde_json::to_string(text).expect("every string can be encoded");
        Self::Json(json.into())
    }

    /// Returns `None` unless `json` is a string or a number.
    pub fn from_json(json: &str) -> Option<Self> {
        if let Ok(number) = json.parse() {
            return Some(Self::Number(number));
        }
        let is_valid = json.starts_with(|first: char| matches!(first, '"' | '-' | '0'..='9'));
        is_valid.then(|| Self::Json(json.into()))
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Json(json) => formatter.write_str(json.trim_matches('"')),
        }
    }
}

#[derive(Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "boxing would allocate for every request"
)]
pub(crate) enum IncomingMessage<'a> {
    Request(Request<'a>),
    Notification(Notification),
    Response(ClientResponse<'a>),
}

#[derive(Debug)]
pub(crate) enum Notification {
    /// `notifications/cancelled`, with the ID of the request to cancel.
    Cancelled(RequestId),
    /// A notification that has no effect on this server.
    Ignored,
}

/// The parameters of `notifications/cancelled`.
#[derive(Default)]
pub(crate) struct CancelledParams {
    pub request_id: Option<RequestId>,
}

impl<'a> JsonObject<'a> for CancelledParams {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "requestId" => Field::Id(&mut self.request_id),
            _ => Field::Unknown,
        }
    }
}

/// A client's response to a request from the server.
#[derive(Debug)]
pub(crate) struct ClientResponse<'a> {
    pub id: Option<RequestId>,
    /// The JSON text of `result`, or `None` for an error response.
    pub result: Option<&'a str>,
}

/// A member of `params` that has the wrong JSON type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InvalidField {
    pub name: &'static str,
    pub expected: &'static str,
}

#[derive(Clone, Debug)]
pub(crate) struct Request<'a> {
    pub id: RequestId,
    pub params: Params<'a>,
    pub metadata: RequestMetadata<'a>,
    /// Dispatch reports this after it has checked that the method exists.
    pub invalid_field: Option<InvalidField>,
}

impl<'a> Request<'a> {
    /// Creates a request with ID 0 and without `_meta`.
    pub fn new(params: Params<'a>) -> Self {
        Self {
            id: RequestId::Number(0),
            params,
            metadata: RequestMetadata::default(),
            invalid_field: None,
        }
    }

    /// Copies borrowed strings, so that the request can outlive the input buffer.
    pub fn into_owned(self) -> Request<'static> {
        Request {
            id: self.id,
            params: self.params.into_owned(),
            metadata: self.metadata.into_owned(),
            invalid_field: self.invalid_field,
        }
    }

    /// Returns the name of the prompt or tool that the request refers to.
    pub fn get_name(&self) -> Option<&str> {
        match &self.params {
            Params::GetPrompt(params) | Params::CallTool(params) => params.name.as_deref(),
            Params::Complete(params) => params.reference.name.as_deref(),
            _ => None,
        }
    }

    /// Returns the name or the URI that the request refers to.
    pub fn get_target(&self) -> Option<&str> {
        self.get_name().or(match &self.params {
            Params::ReadResource(params) => params.uri.as_deref(),
            Params::Complete(params) => params.reference.uri.as_deref(),
            _ => None,
        })
    }

    /// Returns the arguments as the client sent them. For a completion, those filled in so far.
    pub fn get_arguments(&self) -> &[RawArgument<'a>] {
        match &self.params {
            Params::GetPrompt(params) | Params::CallTool(params) => &params.arguments,
            Params::Complete(params) => &params.context.arguments,
            _ => &[],
        }
    }

    /// Returns `None` if the method does not support elicitation.
    pub fn get_continuation(&self) -> Option<&Continuation<'a>> {
        match &self.params {
            Params::GetPrompt(params) | Params::CallTool(params) => Some(&params.continuation),
            Params::ReadResource(params) => Some(&params.continuation),
            _ => None,
        }
    }

    /// Takes `traceparent` from the HTTP `headers`, unless `_meta` has one.
    #[cfg(any(feature = "http", feature = "rmcp"))]
    pub fn read_traceparent_header(&mut self, headers: &http::HeaderMap) {
        static TRACEPARENT: http::HeaderName = http::HeaderName::from_static("traceparent");
        if self.metadata.traceparent.is_none() {
            let header = headers
                .get(&TRACEPARENT)
                .and_then(|value| value.to_str().ok());
            self.metadata.traceparent = header.map(|text| text.to_owned().into());
        }
    }
}

/// The members of `params`: `_meta` for every method, and the method's own.
impl<'a> JsonObject<'a> for Request<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "_meta" => Field::Object("_meta", &mut self.metadata),
            _ => self.params.get_field(key),
        }
    }
}
