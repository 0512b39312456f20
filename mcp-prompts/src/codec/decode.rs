//! Decodes the bytes of one message into an [`IncomingMessage`].

#[cfg(not(feature = "simd"))]
use std::str::from_utf8;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
#[cfg(feature = "simd")]
use simdutf8::compat::from_utf8;

use super::raw::{find_id, find_leading_id, find_member, find_trailing_id};
use super::reader::read_object;
use crate::protocol::{
    CancelledParams, ClientResponse, Field, IncomingMessage, InvalidField, JsonObject, NoParams,
    Notification, Params, Request, RequestId, Revision, RpcError, TextField,
};
use crate::server::{Limits, MAX_BATCH_SIZE};

const CANCELLED_METHOD: &str = "notifications/cancelled";

/// A message that is rejected before dispatch, with its ID if that could be read.
#[derive(Debug)]
pub(crate) struct RejectedMessage {
    pub id: Option<RequestId>,
    pub error: RpcError,
}

impl RejectedMessage {
    pub fn too_large(id: Option<RequestId>, limits: &Limits) -> Self {
        let error = RpcError::invalid_request(format!(
            "The message is larger than the limit of {} bytes (`max_message_size`)",
            limits.max_message_size
        ));
        Self { id, error }
    }

    fn parse_error(id: Option<RequestId>, cause: &str) -> Self {
        let error = RpcError::new(RpcError::PARSE_ERROR, format!("Parse error: {cause}"));
        Self { id, error }
    }

    fn invalid_request(id: Option<RequestId>, cause: &str) -> Self {
        let error = RpcError::invalid_request(format!("Invalid request: {cause}"));
        Self { id, error }
    }
}

/// The top-level members of a message. Its kind is known only after all of them are read.
struct Envelope<'a> {
    jsonrpc: TextField<'a>,
    id: Option<RequestId>,
    has_id: bool,
    method: TextField<'a>,
    has_result_or_error: bool,
    has_params: bool,
    request: Request<'a>,
    cancelled: CancelledParams,
}

impl<'a> Envelope<'a> {
    /// Returns the destination of `params`, which depends on `method`.
    fn get_params_object(&mut self) -> &mut dyn JsonObject<'a> {
        let method = self.method.as_deref().unwrap_or_default();
        if !self.has_params {
            self.request.params = Params::for_method(method);
            self.has_params = true;
        }
        if method == CANCELLED_METHOD {
            &mut self.cancelled
        } else {
            &mut self.request
        }
    }

    /// Decodes `params` again. This is necessary if it preceded `method`, which determines its type.
    #[cold]
    fn reread_params(&mut self, json: &'a str, max_depth: usize) -> Option<InvalidField> {
        self.has_params = false;
        let params = find_member(json, "params")?;
        read_object(params, max_depth, self.get_params_object())
            .ok()?
            .invalid_field
    }
}

impl<'a> JsonObject<'a> for Envelope<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "jsonrpc" => Field::IfText(&mut self.jsonrpc),
            "id" => {
                self.has_id = true;
                Field::Id(&mut self.id)
            }
            "method" => Field::IfText(&mut self.method),
            "params" => Field::Object("params", self.get_params_object()),
            "result" | "error" => {
                self.has_result_or_error = true;
                Field::Unknown
            }
            _ => Field::Unknown,
        }
    }
}

/// Removes a byte order mark and surrounding whitespace from `message`.
pub(crate) fn trim_message(message: &[u8]) -> &[u8] {
    let without_mark = message.strip_prefix("\u{feff}".as_bytes());
    without_mark.unwrap_or(message).trim_ascii()
}

#[inline]
pub(crate) fn decode_message<'a>(
    message: &'a [u8],
    limits: &Limits,
) -> Result<IncomingMessage<'a>, RejectedMessage> {
    if message.len() > limits.max_message_size {
        let id = find_leading_id(message).or_else(|| find_trailing_id(message));
        return Err(RejectedMessage::too_large(id, limits));
    }
    let reject_syntax = |cause: String| RejectedMessage::parse_error(find_id(message), &cause);
    let json = from_utf8(message)
        .map_err(|error| reject_syntax(format!("not UTF-8 after byte {}", error.valid_up_to())))?;
    let mut envelope = Envelope {
        jsonrpc: None,
        id: None,
        has_id: false,
        method: None,
        has_result_or_error: false,
        has_params: false,
        request: Request::new(Params::Ping(NoParams)),
        cancelled: CancelledParams::default(),
    };
    let mut report = read_object(json, limits.max_nesting, &mut envelope).map_err(reject_syntax)?;
    let decoded_method = envelope.request.params.get_method_name();
    if envelope.has_params && envelope.method.as_deref() != Some(decoded_method) {
        let invalid_field = envelope.reread_params(json, limits.max_nesting);
        report.invalid_field = report.invalid_field.or(invalid_field);
    }

    let id = envelope.id;
    let cause = match envelope.method.as_deref() {
        _ if !report.is_object => "a message must be a JSON object",
        // A response never gets a reply, or two peers could exchange errors indefinitely.
        None if envelope.has_result_or_error => {
            let result = find_member(json, "result");
            return Ok(IncomingMessage::Response(ClientResponse { id, result }));
        }
        None => r#""method" must be a string"#,
        Some(_) if envelope.has_id && id.is_none() => r#""id" must be a string or an integer"#,
        Some(_) if envelope.jsonrpc.as_deref() != Some("2.0") => r#""jsonrpc" must be "2.0""#,
        Some(method) => {
            let Some(id) = id else {
                let cancelled_id = envelope
                    .cancelled
                    .request_id
                    .filter(|_| method == CANCELLED_METHOD);
                let notification =
                    cancelled_id.map_or(Notification::Ignored, Notification::Cancelled);
                return Ok(IncomingMessage::Notification(notification));
            };
            let mut request = envelope.request;
            if !envelope.has_params {
                request.params = Params::for_method(method);
            }
            request.id = id;
            request.invalid_field = report.invalid_field;
            return Ok(IncomingMessage::Request(request));
        }
    };
    Err(RejectedMessage::invalid_request(id, cause))
}

/// Returns the messages of a batch, if `revision` supports batches.
pub(crate) fn split_batch<'a>(
    message: &'a [u8],
    revision: Option<Revision>,
    limits: &Limits,
) -> Result<Vec<&'a RawValue>, RejectedMessage> {
    if message.len() > limits.max_message_size {
        return Err(RejectedMessage::too_large(None, limits));
    }
    let reject_syntax =
        |error: serde_json::Error| RejectedMessage::parse_error(None, &error.to_string());
    // `IgnoredAny` has no size, so counting allocates nothing however long the batch is.
    let ignored: Vec<IgnoredAny> = serde_json::from_slice(message).map_err(reject_syntax)?;
    if !revision.is_some_and(Revision::supports_batches) {
        let cause = "only protocol version 2025-03-26 supports batches";
        return Err(RejectedMessage::invalid_request(None, cause));
    }
    if !(1..=MAX_BATCH_SIZE).contains(&ignored.len()) {
        let cause = format!("a batch must contain 1 to {MAX_BATCH_SIZE} messages");
        return Err(RejectedMessage::invalid_request(None, &cause));
    }
    serde_json::from_slice(message).map_err(reject_syntax)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode_request(json: &str) -> Request<'_> {
        match decode_message(json.as_bytes(), &Limits::default()) {
            Ok(IncomingMessage::Request(request)) => request,
            other => panic!("expected a request, got {other:?}"),
        }
    }

    #[test]
    fn member_order_does_not_matter() {
        let params = r#""params":{"arguments":{"n":1.10,"s":"a\nb"},"name":"p"}"#;
        let envelope = r#""jsonrpc":"2.0","id":-1,"method":"prompts/get""#;
        for json in [
            format!("{{{envelope},{params}}}"),
            format!("{{{params},{envelope}}}"),
        ] {
            let request = decode_request(&json);
            let values = request
                .get_arguments()
                .iter()
                .map(|argument| argument.text.as_deref());
            assert_eq!(request.id, RequestId::Json("-1".into()));
            assert_eq!(request.get_name(), Some("p"));
            assert_eq!(Vec::from_iter(values), [Some("1.10"), Some("a\nb")]);
        }
    }

    #[test]
    fn last_method_determines_the_parameter_type() {
        let request = decode_request(
            r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"a","uri":"u:b"},
                "method":"resources/read"}"#,
        );
        assert_eq!(request.params.get_method_name(), "resources/read");
        assert_eq!(request.get_target(), Some("u:b"));
    }

    #[test]
    fn members_of_other_methods_are_ignored() {
        let request = decode_request(
            r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get",
                "params":{"name":"a","ref":{"name":"b"},"cursor":5}}"#,
        );
        assert_eq!(request.get_name(), Some("a"));
        assert_eq!(request.invalid_field, None);
    }

    #[test]
    fn notifications_and_responses_are_not_requests() {
        let decode_text = |json: &'static str| decode_message(json.as_bytes(), &Limits::default());
        assert!(matches!(
            decode_text(
                r#"{"params":{"requestId":7},"method":"notifications/cancelled","jsonrpc":"2.0"}"#
            ),
            Ok(IncomingMessage::Notification(Notification::Cancelled(
                RequestId::Number(7)
            )))
        ));
        assert!(matches!(
            decode_text(r#"{"jsonrpc":"2.0","id":1,"result":{"a":1}}"#),
            Ok(IncomingMessage::Response(ClientResponse {
                result: Some(r#"{"a":1}"#),
                ..
            }))
        ));
    }
}
