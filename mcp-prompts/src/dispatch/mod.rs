//! Answers a decoded request, with one handler per method. It does no network I/O.
//!
//! Every transport and every direct call comes through here, so none can bypass visibility,
//! validation, limits or tracing.
//!
//! A request is first tried inline, on data that borrows from the input buffer. A method that is
//! about to wait calls [`require_task`] before it has any side effect. The inline attempt then ends,
//! and the request is dispatched again as an [`OwnedRequest`] with a [`RequestHandle`].

mod blocking;
mod completion;
mod direct;
mod execution;
mod failure;
mod listing;
mod middleware;
mod owned;
mod prompts;
mod providers;
mod resources;
#[cfg_attr(not(feature = "skills"), path = "skills_disabled.rs")]
mod skills;
mod span;
mod subscription;
mod timeout;

use std::pin::pin;
use std::sync::{Arc, OnceLock};

pub(crate) use direct::DirectCaller;
pub(crate) use middleware::MiddlewareStage;
pub(crate) use owned::OwnedRequest;
pub(crate) use providers::ProviderSet;
pub(crate) use resources::{embed_resource, link_resource};
pub(crate) use span::create_span;
pub(crate) use subscription::ListChangeWatcher;
use timeout::{TimeoutScope, run_with_timeout};
use tracing::{Instrument, Span};

use crate::codec::{ListKind, Response};
use crate::definition::{Info, PromptDefinition};
use crate::error::{Error, Result, catch_panics};
use crate::handler::{Context, RequestContext};
use crate::hosts::Profile;
use crate::message_format::truncate_text;
use crate::processor::RequestHandle;
use crate::protocol::{CacheHint, CacheScope, InvalidField, Params, RpcError};
use crate::server::{Settings, Snapshot};
use crate::sync::poll_once;
use crate::{elicitation, hosts};

/// One request, and the prompts as they were when it arrived.
pub(crate) struct Dispatcher<'a> {
    request_context: RequestContext<'a>,
    snapshot: &'a Snapshot,
    /// Receives `snapshot` merged with the prompts of providers. Only an [`OwnedRequest`] has it.
    merged_snapshot: Option<&'a OnceLock<Snapshot>>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(request_context: RequestContext<'a>, snapshot: &'a Snapshot) -> Self {
        Self {
            request_context,
            snapshot,
            merged_snapshot: None,
        }
    }

    /// Returns `None` if the request must be dispatched as an [`OwnedRequest`] instead.
    pub fn try_respond_inline(&self, span: &Span) -> Option<Result<Response<'a>, RpcError>> {
        let _entered = span.enter();
        let routed = pin!(self.route_request());
        let result = poll_once(pin!(catch_panics(routed)))?;
        Some(result.or_else(|error| self.report_failure(error, span)))
    }

    /// Answers a request that has a `handle`, within its timeout.
    async fn respond_in_task(
        &self,
        handle: &RequestHandle,
        span: &Span,
    ) -> Result<Response<'a>, RpcError> {
        let routed = pin!(self.route_request());
        let work = catch_panics(routed).instrument(span.clone());
        let settings = self.get_settings();
        let scope = match self.request_context.request.params {
            Params::Listen(_) => TimeoutScope::Unlimited,
            Params::GetPrompt(_) | Params::CallTool(_) if !settings.middleware.is_empty() => {
                TimeoutScope::Middleware
            }
            _ => TimeoutScope::Handler,
        };
        let result = run_with_timeout(scope, settings.limits.handler_timeout, handle, work).await;
        result.or_else(|error| span.in_scope(|| self.report_failure(error, span)))
    }

    async fn route_request(&self) -> Result<Response<'a>> {
        let request = self.request_context.request;
        if !self.is_method_available() {
            return Err(create_method_not_found(&request.params));
        }
        if let Some(InvalidField { name, expected }) = request.invalid_field {
            let message = format!("Invalid params: {name:?} must be {expected}");
            return Err(Error::from_rpc_error(RpcError::invalid_params(message)));
        }
        // `get_prompt` loads them itself, so that middleware sees a provider's error.
        if self.has_providers() && self.needs_provided_prompts() {
            self.load_provided_prompts().await?;
        }
        match &request.params {
            Params::GetPrompt(params) | Params::CallTool(params) => {
                let result = self.get_prompt(params).await;
                self.end_elicitation_round(result)
            }
            Params::ReadResource(params) => {
                let result = Box::pin(self.read_resource(params)).await;
                self.end_elicitation_round(result)
            }
            Params::Complete(params) => self
                .complete_argument(params)
                .await
                .map(Response::Completion),
            Params::ListPrompts(params) => self.list_page(ListKind::Prompts, params),
            Params::ListTools(params) => self.list_page(ListKind::Tools, params),
            Params::ListResources(params) => self
                .list_resources_with_skills(params)
                .unwrap_or_else(|| self.list_page(ListKind::Resources, params)),
            Params::ListTemplates(params) => self.list_page(ListKind::Templates, params),
            Params::ListSkills(_) | Params::GetSkill(_) | Params::ReadDirectory(_) => {
                self.answer_skill_request()
            }
            Params::Listen(params) => Box::pin(self.serve_subscription(params)).await,
            Params::Discover(_) => Ok(Response::Discovered {
                instructions: self.build_instructions(),
                cache: self.get_cache_hint(false),
            }),
            Params::Initialize(_) => Ok(Response::Initialized {
                instructions: self.build_instructions(),
            }),
            Params::Ping(_) | Params::SetLevel(_) => Ok(Response::Empty),
            Params::Unknown(_) => Err(create_method_not_found(&request.params)),
        }
    }

    /// A method that is not named here is available on every server and protocol version.
    fn is_method_available(&self) -> bool {
        let has_handshake = self.request_context.revision.has_handshake();
        let server_info = &self.get_settings().server_info;
        match self.request_context.request.params {
            Params::Discover(_) | Params::Listen(_) => !has_handshake,
            Params::Initialize(_) | Params::Ping(_) | Params::SetLevel(_) => has_handshake,
            // Some hosts request every list, and disconnect from a server that rejects one.
            Params::ListResources(_) | Params::ListTemplates(_) => {
                server_info.has_resources || has_handshake
            }
            Params::ListTools(_) => server_info.offers_tools() || has_handshake,
            Params::ReadResource(_) => server_info.has_resources,
            Params::CallTool(_) => server_info.offers_tools(),
            Params::ListSkills(_) | Params::GetSkill(_) | Params::ReadDirectory(_) => {
                server_info.has_skills
            }
            Params::Unknown(_) => false,
            _ => true,
        }
    }

    fn needs_provided_prompts(&self) -> bool {
        match &self.request_context.request.params {
            Params::ListPrompts(_) => true,
            Params::ListTools(_) | Params::Discover(_) => {
                self.get_settings().server_info.offers_tools()
            }
            Params::Complete(params) => params.reference.name.is_some(),
            _ => false,
        }
    }

    /// Replaces `result` if the handler left elicitations for the client to answer.
    #[inline]
    fn end_elicitation_round(&self, result: Result<Response<'a>>) -> Result<Response<'a>> {
        match elicitation::take_input_required(self.get_context()) {
            Some(members) => members.map(Response::InputRequired),
            None => result,
        }
    }

    /// Returns the author's instructions and, if prompts are offered as tools, the tools' names.
    fn build_instructions(&self) -> Option<String> {
        let server_info = &self.get_settings().server_info;
        if !server_info.offers_tools() {
            return server_info.instructions.clone();
        }
        let tool_names = self.get_prompts().get_tool_names();
        let names = self
            .list_visible_prompts()
            .filter(|info| !info.disables_model_invocation)
            .map(|info| tool_names.get_tool_name(&info.name));
        hosts::build_instructions(server_info.instructions.as_deref(), names)
    }

    fn get_settings(&self) -> &'a Settings {
        self.request_context.server.get_settings()
    }

    fn get_context(&self) -> Context<'_> {
        self.request_context.as_context()
    }

    fn select_profile(&self) -> Option<&'static Profile> {
        self.get_settings()
            .hosts
            .select_profile(self.get_context().client_name())
    }

    fn is_visible(&self, info: &Info) -> bool {
        self.get_settings().is_visible(info, self.get_context())
    }

    /// Like `is_visible`, for the prompt that a request names: the rules see it in their context.
    fn is_prompt_visible(&self, prompt: &Arc<PromptDefinition>) -> bool {
        let settings = self.get_settings();
        !settings.restricts_visibility()
            || settings.is_visible(
                &prompt.info,
                self.request_context.with_prompt(prompt).as_context(),
            )
    }

    fn list_visible_prompts(&self) -> impl Iterator<Item = &'a Info> {
        let prompts = self.get_prompts().list_prompts().iter();
        prompts
            .map(|prompt| &prompt.info)
            .filter(|info| self.is_visible(info))
    }

    /// `is_client_specific` means that the result can depend on the caller or on the host.
    fn get_cache_hint(&self, is_client_specific: bool) -> CacheHint {
        let settings = self.get_settings();
        let peer = self.request_context.peer;
        let mut cache = settings.cache;
        if is_client_specific
            || self.has_providers()
            || peer.has_credentials
            || peer.caller.is_some()
            || settings.restricts_visibility()
        {
            cache.scope = CacheScope::Private;
        }
        cache
    }
}

/// Returns the request's handle. During the inline attempt there is none, and this never resolves.
async fn require_task<'a>(context: Context<'a>) -> &'a Arc<RequestHandle> {
    match context.inner.handle {
        Some(handle) => handle,
        None => std::future::pending().await,
    }
}

/// Returns the value of the parameter `name`, or an error if it is missing.
fn require_parameter<'a>(value: Option<&'a str>, name: &str) -> Result<&'a str> {
    value.ok_or_else(|| {
        Error::from_rpc_error(RpcError::invalid_params(format!(
            "Invalid params: {name:?} is missing"
        )))
    })
}

fn create_method_not_found(params: &Params<'_>) -> Error {
    let message = format!(
        "Method not found: {:?}",
        truncate_text(params.get_method_name())
    );
    Error::from_rpc_error(RpcError::new(RpcError::METHOD_NOT_FOUND, message))
}
