//! Converts a native result to a result type of `rmcp`.
//!
//! A prompt that consists of plain text is moved. Every other result is encoded as JSON and decoded
//! again, so that the codec alone defines what each protocol version receives.

use rmcp::model::{
    GetPromptResponse, GetPromptResult, InputRequiredResult, PromptMessage, ResultType,
    Role as RmcpRole,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Result;
use super::conversion::{convert_error, log_conversion_error};
use crate::codec::{self, Response, SERVER_INFO_KEY};
use crate::content::{Annotations, Body, Message, Role};
use crate::protocol::{RequestId, Revision, RpcError, ServerInfo};

/// One of the `convert_` functions of this module.
pub(super) type ConvertResult<T> = fn(NativeResult<'_>) -> Result<T>;

pub(super) struct NativeResult<'a> {
    pub result: std::result::Result<Response<'a>, RpcError>,
    pub server_info: &'a ServerInfo,
    pub revision: Revision,
}

/// Converts the result of a method that always returns `T`.
pub(super) fn convert_result<T: DeserializeOwned>(native: NativeResult<'_>) -> Result<T> {
    deserialize_result(convert_to_json(native)?)
}

/// Converts the result of a method that returns either `T` or elicitation requests.
pub(super) fn convert_result_or_input_required<T, R>(native: NativeResult<'_>) -> Result<R>
where
    T: DeserializeOwned,
    R: From<T> + From<InputRequiredResult>,
{
    if matches!(native.result, Ok(Response::InputRequired(_))) {
        convert_result::<InputRequiredResult>(native).map(R::from)
    } else {
        convert_result::<T>(native).map(R::from)
    }
}

pub(super) fn convert_prompt_result(native: NativeResult<'_>) -> Result<GetPromptResponse> {
    match native.result {
        Ok(Response::Prompt {
            reply,
            default_description,
        }) if reply.meta.is_empty() && reply.messages.iter().all(is_plain_text) => {
            let messages = reply.messages.into_iter().filter_map(convert_text_message);
            let mut result = GetPromptResult::new(messages.collect());
            result.description = reply.description.or(default_description.map(String::from));
            result.result_type = (!native.revision.has_handshake()).then_some(ResultType::COMPLETE);
            Ok(result.into())
        }
        _ => convert_result_or_input_required::<GetPromptResult, _>(native),
    }
}

fn is_plain_text(message: &Message) -> bool {
    let content = &message.content;
    message.text().is_some()
        && content.meta.is_empty()
        && content.annotations == Annotations::default()
}

fn convert_text_message(message: Message) -> Option<PromptMessage> {
    let role = match message.role {
        Role::User => RmcpRole::User,
        Role::Assistant => RmcpRole::Assistant,
    };
    match message.content.body {
        Body::Text(text) => Some(PromptMessage::new_text(role, text)),
        _ => None,
    }
}

fn convert_to_json(native: NativeResult<'_>) -> Result<Value> {
    let response = native.result.map_err(convert_error)?;
    let mut json = Vec::new();
    // `rmcp` writes the envelope, so this ID is discarded.
    let id = RequestId::Number(0);
    let NativeResult {
        server_info,
        revision,
        ..
    } = native;
    codec::encode_response(&mut json, &id, &Ok(response), server_info, revision);
    let mut envelope: Value = serde_json::from_slice(&json).map_err(log_conversion_error)?;
    let mut result = envelope["result"].take();
    // The client knows only the wrapped handler, so a result must not identify another server.
    if let Some(meta) = result.get_mut("_meta").and_then(Value::as_object_mut) {
        meta.remove(SERVER_INFO_KEY);
        if meta.is_empty() {
            result["_meta"] = Value::Null;
        }
    }
    Ok(result)
}

fn deserialize_result<T: DeserializeOwned>(result: Value) -> Result<T> {
    serde_json::from_value(result).map_err(log_conversion_error)
}
