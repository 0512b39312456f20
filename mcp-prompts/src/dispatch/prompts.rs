//! `prompts/get`, and `tools/call` for prompts as tools.
//!
//! The stages are: visibility, the host profile's binding, middleware, validation, the handler, and
//! the host profile's conversion of the result.

use std::sync::Arc;

use serde_json::json;

use super::execution::{Handler, UserFunction, run_function};
use super::failure::attach_received_values;
use super::middleware::MiddlewareStage;
use super::{Dispatcher, require_parameter, require_task};
use crate::argument::RawArgument;
use crate::codec::Response;
use crate::content::Reply;
use crate::definition::PromptDefinition;
use crate::elicitation;
use crate::error::{Error, ErrorKind, Result};
use crate::handler::{Context, ExecutionMode};
use crate::hosts::{FallbackContext, Profile, flatten};
use crate::message_format::{find_closest_match, format_suggestion, truncate_text};
use crate::protocol::{InvokeParams, Params, RpcError};

impl<'a> Dispatcher<'a> {
    pub(super) async fn get_prompt(&self, params: &InvokeParams<'_>) -> Result<Response<'a>> {
        let settings = self.get_settings();
        if settings.middleware_stage.is_some()
            || params.continuation.is_retry()
            || self
                .request_context
                .request
                .metadata
                .progress_token
                .is_some()
        {
            require_task(self.get_context()).await;
            elicitation::resume_round(self.get_context())?;
        }
        let mut default_description = None;
        let prompt = if self.has_providers() {
            let loaded = self.load_provided_prompts().await;
            loaded.and_then(|()| self.resolve_prompt())
        } else {
            self.resolve_prompt()
        };
        let mut reply = match prompt {
            Ok(prompt) => {
                if Handler.get_mode(prompt) != ExecutionMode::Inline {
                    require_task(self.get_context()).await;
                }
                default_description = prompt.info.description.as_deref();
                let resolved = self.request_context.with_prompt(prompt);
                // A model calls a tool with named arguments, so no profile applies there.
                match self.select_profile().filter(|_| !self.is_tool_call()) {
                    Some(profile) => {
                        Box::pin(run_with_profile(profile, prompt, resolved.as_context())).await?
                    }
                    None => run_prompt(Ok(prompt), resolved.as_context()).await?,
                }
            }
            Err(error) => Box::pin(run_prompt(Err(error), self.get_context())).await?,
        };
        if settings
            .hosts
            .should_flatten(self.get_context().client_name())
        {
            reply.messages = flatten::flatten_messages(reply.messages);
        }
        if self.is_tool_call() {
            return Ok(Response::Tool {
                content: flatten::convert_to_tool_content(reply.messages, self.select_profile()),
                meta: reply.meta,
                is_error: false,
            });
        }
        Ok(Response::Prompt {
            reply,
            default_description,
        })
    }

    /// Returns the prompt that the request names. A hidden prompt gives the same error as an unknown one.
    pub(super) fn resolve_prompt(&self) -> Result<&'a Arc<PromptDefinition>> {
        let name = require_parameter(self.request_context.request.get_name(), "name")?;
        let candidate = if self.is_tool_call() {
            self.get_prompts().find_tool(name)
        } else {
            self.get_prompts().find_prompt(name)
        };
        match candidate {
            Some(prompt) if self.is_prompt_visible(prompt) => Ok(prompt),
            Some(_) => Err(self
                .create_unknown_name_error(name)
                .with_kind(ErrorKind::Hidden)),
            None => Err(self
                .create_unknown_name_error(name)
                .with_kind(ErrorKind::UnknownPrompt)),
        }
    }

    #[cold]
    fn create_unknown_name_error(&self, name: &str) -> Error {
        let names = self
            .list_visible_prompts()
            .filter(|info| !(self.is_tool_call() && info.disables_model_invocation))
            .map(|info| self.get_listed_name(&info.name));
        let suggestion = find_closest_match(name, names);
        let noun = if self.is_tool_call() {
            "tool"
        } else {
            "prompt"
        };
        let name = truncate_text(name);
        let message = format!("Unknown {noun} {name:?}{}", format_suggestion(suggestion));
        let data = json!({"name": name, "suggestion": suggestion});
        Error::from_rpc_error(RpcError::invalid_params(message).with_data(data))
    }

    /// Returns the name under which the request's method knows the prompt `prompt_name`.
    fn get_listed_name(&self, prompt_name: &'a str) -> &'a str {
        if self.is_tool_call() {
            self.get_prompts()
                .get_tool_names()
                .get_tool_name(prompt_name)
        } else {
            prompt_name
        }
    }

    pub(super) fn is_tool_call(&self) -> bool {
        matches!(self.request_context.request.params, Params::CallTool(_))
    }

    /// Returns the result that replaces `error` for a host that hides errors from the user. The
    /// error for an unknown or hidden prompt is not replaced.
    pub(super) fn build_fallback_reply(&self, error: &RpcError) -> Option<Reply> {
        let is_get = matches!(self.request_context.request.params, Params::GetPrompt(_));
        let profile = self
            .select_profile()
            .filter(|profile| is_get && profile.defers_input())?;
        let info = &self.resolve_prompt().ok()?.info;
        let prompt_name = &info.name;
        let server_info = &self.get_settings().server_info;
        let get_tool_name = || {
            self.get_prompts()
                .get_tool_names()
                .get_tool_name(prompt_name)
        };
        profile.build_fallback(&FallbackContext {
            server_name: &server_info.name,
            prompt_name,
            tool_name: (server_info.offers_tools() && !info.disables_model_invocation)
                .then(get_tool_name),
            error_message: &error.message,
        })
    }
}

/// Runs the middleware and the handler. Middleware also runs if `prompt` is an error.
async fn run_prompt(prompt: Result<&Arc<PromptDefinition>>, context: Context<'_>) -> Result<Reply> {
    match context.get_settings().middleware_stage {
        Some(MiddlewareStage(run_stage)) => run_stage(prompt, context).await,
        None => run_function(Handler, prompt?, context).await,
    }
}

/// Binds the words that the host sent to the prompt's arguments, runs the prompt, and converts the
/// result for the host. Elicitation, middleware and validation see the bound arguments.
async fn run_with_profile(
    profile: &Profile,
    prompt: &Arc<PromptDefinition>,
    context: Context<'_>,
) -> Result<Reply> {
    let received = context.inner.arguments;
    let is_valid = |arguments: &[RawArgument<'_>]| {
        prompt
            .validate_arguments(context.inner.with_arguments(arguments).as_context())
            .is_empty()
    };
    let reply = match profile.bind_arguments(&prompt.info, received, &is_valid) {
        Ok(bound) => {
            let bound_context = context
                .inner
                .with_arguments(bound.as_deref().unwrap_or(received));
            let result = run_prompt(Ok(prompt), bound_context.as_context()).await;
            // A validation error must quote the bound value, not its first word.
            result.map_err(|error| attach_received_values(error, bound_context.as_context()))?
        }
        Err(error) => run_prompt(Err(error), context).await?,
    };
    profile.adapt_reply(&prompt.info, received, reply)
}
