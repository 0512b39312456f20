//! Converts an [`Error`] to what the client receives, and logs what it does not receive.

use serde_json::json;
use tracing::Span;

use super::{Dispatcher, span};
use crate::argument::ArgumentError;
use crate::codec::Response;
use crate::content::{Content, Meta};
use crate::error::{Cause, Error};
use crate::handler::Context;
use crate::log::log_failure;
use crate::message_format::truncate_text;
use crate::protocol::{Params, RpcError};

impl Dispatcher<'_> {
    #[cold]
    pub(super) fn report_failure(
        &self,
        error: Error,
        span: &Span,
    ) -> Result<Response<'static>, RpcError> {
        let cause = attach_received_values(error, self.get_context()).into_cause();
        let is_request_error =
            matches!(&cause, Cause::Protocol(error) if error.code != RpcError::INTERNAL);
        let error = self.convert_cause(cause);
        // A model can react to a tool's result, but most hosts hide protocol errors from it.
        if self.is_tool_call() && !is_request_error {
            span::record_failure(span, None);
            return Ok(Response::Tool {
                content: vec![Content::text(error.message)],
                meta: Meta::new(),
                is_error: true,
            });
        }
        span::record_failure(span, Some(error.code));
        match self.build_fallback_reply(&error) {
            Some(reply) => Ok(Response::Prompt {
                reply,
                default_description: None,
            }),
            None => Err(error),
        }
    }

    pub(super) fn convert_cause(&self, cause: Cause) -> RpcError {
        let params = &self.request_context.request.params;
        let target = truncate_text(self.get_context().name());
        let log_cause = |cause: &str| {
            log_failure(
                &format!("{} {target:?} failed", params.get_method_name()),
                cause,
            )
        };
        match cause {
            Cause::Protocol(error) => {
                if error.code == RpcError::INTERNAL {
                    log_cause(&error.message);
                }
                error
            }
            Cause::Refused(message) => RpcError::invalid_params(message),
            Cause::Arguments(errors) => {
                let message = format!(
                    "Invalid arguments for {target:?}: {}",
                    ArgumentError::join_messages(&errors)
                );
                RpcError::invalid_params(message).with_data(json!({"faults": errors}))
            }
            Cause::NotFound(uri) => {
                let is_read = matches!(params, Params::ReadResource(_));
                let code = if is_read && self.request_context.revision.has_resource_not_found_code()
                {
                    RpcError::RESOURCE_NOT_FOUND
                } else {
                    RpcError::INVALID_PARAMS
                };
                let data = json!({"uri": uri});
                RpcError::new(code, Error::new(Cause::NotFound(uri)).to_string()).with_data(data)
            }
            private_cause => {
                let cause = Error::new(private_cause).to_string();
                let error = RpcError::new(RpcError::INTERNAL, "Internal error");
                if self.request_context.peer.may_see_causes {
                    return error.with_data(cause.into());
                }
                log_cause(&cause);
                error
            }
        }
    }
}

/// Adds to each validation error the value that a handler rejected, taken from `context`.
pub(super) fn attach_received_values(mut error: Error, context: Context<'_>) -> Error {
    let attach_value = |error: ArgumentError| match context.argument(&error.argument) {
        Some(value) if error.reason.is_some() => error.set_received(value),
        _ => error,
    };
    if let Cause::Arguments(errors) = error.get_cause_mut() {
        *errors = errors.drain(..).map(attach_value).collect();
    }
    error
}
