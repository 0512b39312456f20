//! Routes each request to the wrapped handler or to the native server.
//!
//! A request for a hidden prompt or resource takes the same route as one for an unknown name, so
//! the two responses are identical.

use std::time::Instant;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams, CompleteResult,
    ErrorCode, GetPromptRequestParams, GetPromptResponse, ListPromptsResult, ListToolsResult,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Reference,
};
use rmcp::{ErrorData, ServerHandler};

use super::conversion::create_peer;
use super::listing::ListPage;
use super::request::{RmcpParams, convert_request};
use super::result::{convert_prompt_result, convert_result, convert_result_or_input_required};
use super::{Result, RmcpContext, WithPrompts, is_unimplemented};
use crate::handler::{Context, RequestContext};
use crate::protocol::{Method, negotiate_revision};

/// The code of this error depends on the protocol version, but no other error has `data.uri`.
pub(super) fn is_resource_not_found(error: &ErrorData) -> bool {
    error
        .data
        .as_ref()
        .is_some_and(|data| data.get("uri").is_some())
}

impl<H: ServerHandler> WithPrompts<H> {
    /// Evaluates `predicate` with the `Context` that the visibility rules receive for this request.
    /// Returns `true` if there are no rules.
    pub(super) fn check_visibility(
        &self,
        method: &Method,
        params: &impl RmcpParams,
        context: &RmcpContext,
        predicate: impl FnOnce(Context<'_>) -> bool,
    ) -> Result<bool> {
        let settings = self.server.get_settings();
        if !settings.restricts_visibility() {
            return Ok(true);
        }
        let peer = create_peer(context);
        let mut buffer = Vec::new();
        let Ok((request, _)) =
            convert_request(method, params, context, &settings.limits, &mut buffer)
        else {
            return Ok(false);
        };
        let Ok(revision) = negotiate_revision(&request, &peer) else {
            return Ok(false);
        };
        let request_context = RequestContext::new(&self.server, &peer, &request, revision, None);
        Ok(predicate(request_context.as_context()))
    }

    /// Whether `name` is a native prompt that is visible to the caller and that is not shadowed by
    /// a prompt of the wrapped handler.
    async fn is_native_prompt(
        &self,
        name: &str,
        method: &Method,
        params: &impl RmcpParams,
        context: &RmcpContext,
    ) -> Result<bool> {
        if self.has_providers() {
            return Ok(!self.is_shadowed::<ListPromptsResult>(name, context).await);
        }
        let Some(prompt) = self.server.get_snapshot().find_prompt(name).cloned() else {
            return Ok(false);
        };
        let is_prompt_visible = self.check_visibility(method, params, context, |cx| {
            cx.get_settings().is_visible(&prompt.info, cx)
        })?;
        Ok(is_prompt_visible && !self.is_shadowed::<ListPromptsResult>(name, context).await)
    }

    /// Like `is_native_prompt`, for a tool name, which can differ from the name of its prompt.
    async fn is_native_tool(
        &self,
        params: &CallToolRequestParams,
        context: &RmcpContext,
    ) -> Result<bool> {
        if self.has_providers() {
            return Ok(!self
                .is_shadowed::<ListToolsResult>(&params.name, context)
                .await);
        }
        let Some(prompt) = self.server.get_snapshot().find_tool(&params.name).cloned() else {
            return Ok(false);
        };
        let is_prompt_visible =
            self.check_visibility(&Method::CallTool, params, context, |cx| {
                let resolved = cx.inner.with_prompt(&prompt);
                cx.get_settings()
                    .is_visible(&prompt.info, resolved.as_context())
            })?;
        Ok(is_prompt_visible
            && !self
                .is_shadowed::<ListToolsResult>(&params.name, context)
                .await)
    }

    /// Only dispatch can resolve a provider's prompts, so with providers every name that the wrapped
    /// handler does not list is native.
    fn has_providers(&self) -> bool {
        self.server.get_settings().providers.is_some()
    }

    async fn is_shadowed<P: ListPage>(&self, name: &str, context: &RmcpContext) -> bool {
        let key = self.wrapped_names.create_key(&P::METHOD, context);
        if let Some(is_listed) = self.wrapped_names.contains_name(key, name) {
            return is_listed;
        }
        let fetch_start = Instant::now();
        // Boxing keeps the future of a request that needs no list small.
        let list = Box::pin(self.list_wrapped_names::<P>(context)).await;
        let is_listed = list.names.contains(name);
        if list.is_complete {
            self.wrapped_names
                .insert_names(key, list.names, fetch_start);
        }
        is_listed
    }

    /// Whether the native server returned `error` for a name that the wrapped handler has added
    /// since its list was cached. Without providers, such a name is not routed to the native server.
    async fn is_misrouted<P: ListPage>(
        &self,
        error: &ErrorData,
        name: &str,
        context: &RmcpContext,
    ) -> bool {
        if !self.has_providers() || error.code != ErrorCode::INVALID_PARAMS {
            return false;
        }
        let key = self.wrapped_names.create_key(&P::METHOD, context);
        self.wrapped_names.invalidate_names(key);
        self.is_shadowed::<P>(name, context).await
    }

    pub(super) async fn route_prompt(
        &self,
        params: GetPromptRequestParams,
        context: RmcpContext,
    ) -> Result<GetPromptResponse> {
        let method = Method::GetPrompt;
        let is_native = self
            .is_native_prompt(&params.name, &method, &params, &context)
            .await?;
        if !is_native {
            let result = self
                .wrapped
                .get_prompt(params.clone(), context.clone())
                .await;
            if !is_unimplemented(&result) {
                return result;
            }
        }
        let result = self
            .relay_request(method, &params, &context, convert_prompt_result)
            .await;
        if is_native
            && let Err(error) = &result
            && self
                .is_misrouted::<ListPromptsResult>(error, &params.name, &context)
                .await
        {
            return self.wrapped.get_prompt(params, context).await;
        }
        result
    }

    pub(super) async fn route_tool(
        &self,
        params: CallToolRequestParams,
        context: RmcpContext,
    ) -> Result<CallToolResponse> {
        if !self.server.get_settings().server_info.offers_tools() {
            return self.wrapped.call_tool(params, context).await;
        }
        let method = Method::CallTool;
        let is_native = self.is_native_tool(&params, &context).await?;
        if !is_native {
            let result = self
                .wrapped
                .call_tool(params.clone(), context.clone())
                .await;
            if !is_unimplemented(&result) || self.wrapped.get_info().capabilities.tools.is_some() {
                return result;
            }
        }
        let convert = convert_result_or_input_required::<CallToolResult, _>;
        let result = self.relay_request(method, &params, &context, convert).await;
        if is_native
            && let Err(error) = &result
            && self
                .is_misrouted::<ListToolsResult>(error, &params.name, &context)
                .await
        {
            return self.wrapped.call_tool(params, context).await;
        }
        result
    }

    /// Native resources take precedence, because the wrapped handler's list may be too long to
    /// search.
    pub(super) async fn route_resource(
        &self,
        params: ReadResourceRequestParams,
        context: RmcpContext,
    ) -> Result<ReadResourceResponse> {
        let method = Method::ReadResource;
        let uri = &params.uri;
        let resources = self.server.list_resources();
        let is_native = resources
            .iter()
            .any(|resource| resource.match_uri(uri).is_some())
            && self.check_visibility(&method, &params, &context, |cx| cx.link(uri).is_ok())?
            || self.is_native_skill_uri(uri, &method, &params, &context)?;
        if !is_native {
            let result = self
                .wrapped
                .read_resource(params.clone(), context.clone())
                .await;
            if !is_unimplemented(&result) || !self.server.get_settings().server_info.has_resources {
                return result;
            }
        }
        let convert = convert_result_or_input_required::<ReadResourceResult, _>;
        let native_result = self.relay_request(method, &params, &context, convert).await;
        // A native template can match a URI that only the wrapped handler serves.
        if is_native && native_result.as_ref().is_err_and(is_resource_not_found) {
            let result = self.wrapped.read_resource(params, context).await;
            if !is_unimplemented(&result) {
                return result;
            }
        }
        native_result
    }

    pub(super) async fn route_completion(
        &self,
        params: CompleteRequestParams,
        context: RmcpContext,
    ) -> Result<CompleteResult> {
        if !self.is_native_reference(&params, &context).await? {
            let result = self.wrapped.complete(params.clone(), context.clone()).await;
            if !is_unimplemented(&result) {
                return result;
            }
            // The adapter declares the completion capability for both servers, so hosts also
            // request completions for the wrapped handler's arguments.
            let capabilities = self.wrapped.get_info().capabilities;
            let may_be_wrapped = match params.r#ref {
                Reference::Prompt(_) => capabilities.prompts.is_some(),
                _ => capabilities.resources.is_some(),
            };
            if may_be_wrapped {
                return Ok(CompleteResult::default());
            }
        }
        self.relay_request(Method::Complete, &params, &context, convert_result)
            .await
    }

    /// Whether `params.ref` is a native prompt or resource template that is visible to the caller.
    async fn is_native_reference(
        &self,
        params: &CompleteRequestParams,
        context: &RmcpContext,
    ) -> Result<bool> {
        let method = Method::Complete;
        match &params.r#ref {
            Reference::Prompt(prompt) => {
                self.is_native_prompt(&prompt.name, &method, params, context)
                    .await
            }
            Reference::Resource(template) => {
                let mut resources = self.server.list_resources().iter();
                let Some(resource) = resources.find(|resource| resource.get_uri() == template.uri)
                else {
                    return Ok(false);
                };
                self.check_visibility(&method, params, context, |cx| {
                    cx.get_settings().is_visible(&resource.definition.info, cx)
                })
            }
            _ => Ok(false),
        }
    }
}
