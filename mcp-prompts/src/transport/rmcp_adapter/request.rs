//! Converts a request of `rmcp` to a [`Request`].
//!
//! A call with string arguments borrows them. Every other request is encoded as JSON and decoded
//! again, so that the codec alone defines how it is read.

use rmcp::model::{
    CallToolRequestParams, CompleteRequestParams, GetPromptRequestParams, GetSkillRequestParams,
    InitializeRequestParams, JsonObject, PaginatedRequestParams,
    ReadResourceDirectoryRequestParams, ReadResourceRequestParams, RequestId as RmcpRequestId,
    RequestMetaObject,
};
use serde::Serialize;
use serde_json::Value;

use super::conversion::{convert_error, log_conversion_error};
use super::{Result, RmcpContext};
use crate::codec;
use crate::protocol::{Field, IncomingMessage, InvokeParams, Method, Params, Request, RequestId};
use crate::server::Limits;

/// The parameters of a request that the adapter can pass to the native server.
pub(super) trait RmcpParams: Serialize + Sync {
    /// Returns `None` if the parameters must be converted through JSON.
    fn borrow_params(&self, _limits: &Limits) -> Option<Params<'_>> {
        None
    }
}

impl RmcpParams for () {}
impl RmcpParams for CompleteRequestParams {}
impl RmcpParams for GetSkillRequestParams {}
impl RmcpParams for InitializeRequestParams {}
impl RmcpParams for Option<PaginatedRequestParams> {}
impl RmcpParams for ReadResourceDirectoryRequestParams {}
impl RmcpParams for ReadResourceRequestParams {}

impl RmcpParams for GetPromptRequestParams {
    fn borrow_params(&self, limits: &Limits) -> Option<Params<'_>> {
        if self.request_state.is_some() || self.input_responses.is_some() {
            return None;
        }
        borrow_call(&self.name, self.arguments.as_ref(), limits).map(Params::GetPrompt)
    }
}

impl RmcpParams for CallToolRequestParams {
    fn borrow_params(&self, limits: &Limits) -> Option<Params<'_>> {
        if self.request_state.is_some() || self.input_responses.is_some() {
            return None;
        }
        borrow_call(&self.name, self.arguments.as_ref(), limits).map(Params::CallTool)
    }
}

fn borrow_call<'a>(
    name: &'a str,
    arguments: Option<&'a JsonObject>,
    limits: &Limits,
) -> Option<InvokeParams<'a>> {
    let mut params = InvokeParams {
        name: Some(name.into()),
        ..InvokeParams::default()
    };
    let field = Field::Arguments(&mut params.arguments);
    let is_complete =
        arguments.is_none_or(|object| codec::read_parsed_object(object, field, limits));
    is_complete.then_some(params)
}

/// Returns the request and its size in bytes. It can borrow from `buffer`.
pub(super) fn convert_request<'a>(
    method: &Method,
    params: &'a impl RmcpParams,
    context: &'a RmcpContext,
    limits: &Limits,
    buffer: &'a mut Vec<u8>,
) -> Result<(Request<'a>, usize)> {
    if let Some(borrowed) = borrow_request(params, context, limits) {
        return Ok(borrowed);
    }
    let message = RequestMessage {
        jsonrpc: "2.0",
        id: &context.id,
        method: method.as_str(),
        params: ParamsWithMeta {
            params,
            _meta: &context.meta,
        },
    };
    serde_json::to_writer(&mut *buffer, &message).map_err(log_conversion_error)?;
    match codec::decode_message(buffer, limits) {
        Ok(IncomingMessage::Request(request)) => Ok((request, buffer.len())),
        Ok(_) => Err(log_conversion_error("the message is not a request")),
        Err(rejected) => Err(convert_error(rejected.error)),
    }
}

fn borrow_request<'a>(
    params: &'a impl RmcpParams,
    context: &'a RmcpContext,
    limits: &Limits,
) -> Option<(Request<'a>, usize)> {
    let mut request = Request::new(params.borrow_params(limits)?);
    request.id = match &context.id {
        RmcpRequestId::Number(number) => RequestId::Number(u64::try_from(*number).ok()?),
        RmcpRequestId::String(text) => RequestId::from_text(text),
    };
    let arguments = request.get_arguments().iter();
    let argument_sizes = arguments.map(|argument| argument.name.len() + argument.get_text().len());
    let mut size = argument_sizes.sum::<usize>() + measure_object(&context.meta);
    size += request.get_target().map_or(0, str::len);
    if let RequestId::Json(id) = &request.id {
        size += id.len();
    }
    let field = Field::Object("_meta", &mut request.metadata);
    let is_complete = codec::read_parsed_object(&context.meta, field, limits);
    (is_complete && size <= limits.max_message_size).then_some((request, size))
}

/// Returns a lower bound on the size of `object` as JSON.
fn measure_object(object: &JsonObject) -> usize {
    let members = object.iter();
    members
        .map(|(key, value)| key.len() + measure_value(value))
        .sum()
}

fn measure_value(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(measure_value).sum(),
        Value::Object(object) => measure_object(object),
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}

#[derive(Serialize)]
struct RequestMessage<'a, P> {
    jsonrpc: &'a str,
    id: &'a RmcpRequestId,
    method: &'a str,
    params: ParamsWithMeta<'a, P>,
}

/// `rmcp` moves `_meta` from the parameters to the context.
#[derive(Serialize)]
struct ParamsWithMeta<'a, P> {
    #[serde(flatten)]
    params: &'a P,
    _meta: &'a RequestMetaObject,
}
