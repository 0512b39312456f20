//! Implements `ServerHandler`. Each method either combines both servers or delegates to the wrapped
//! handler.

use std::borrow::Cow;

use rmcp::model::*;
use rmcp::service::{NotificationContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};

use super::capabilities::{extend_discover_result, extend_initialize_result};
use super::{Result, RmcpContext, WithPrompts};
use crate::protocol::Method;

type NotifyContext = NotificationContext<RoleServer>;
type PageParams = Option<PaginatedRequestParams>;

macro_rules! delegate_methods {
    ($($method:ident($($parameter:ident: $type:ty),*) -> $output:ty;)*) => {$(
        #[allow(deprecated, reason = "handshake protocol versions still use it")]
        async fn $method(&self, $($parameter: $type),*) -> $output {
            self.wrapped.$method($($parameter),*).await
        }
    )*};
}

// Without delegation, a method added by a later `rmcp` would use the trait's default instead of the
// wrapped handler's implementation.
#[warn(clippy::missing_trait_methods)]
impl<H: ServerHandler> ServerHandler for WithPrompts<H> {
    fn get_info(&self) -> ServerConfig {
        extend_initialize_result(
            &self.server.get_settings().server_info,
            self.wrapped.get_info(),
        )
    }

    fn negotiate_initialize(&self, request: &InitializeRequestParams) -> Result<InitializeResult> {
        Ok(extend_initialize_result(
            &self.server.get_settings().server_info,
            self.wrapped.negotiate_initialize(request)?,
        ))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RmcpContext,
    ) -> Result<InitializeResult> {
        let result = self
            .wrapped
            .initialize(request.clone(), context.clone())
            .await?;
        let mut result = extend_initialize_result(&self.server.get_settings().server_info, result);
        self.announce_tools(
            &mut result.instructions,
            &Method::Initialize,
            &request,
            &context,
        )?;
        self.spawn_notification_task(context);
        Ok(result)
    }

    async fn discover(&self, context: RmcpContext) -> Result<DiscoverResult> {
        let result = self.wrapped.discover(context.clone()).await?;
        let mut result = extend_discover_result(&self.server.get_settings().server_info, result);
        let instructions = result.instructions.clone();
        self.announce_tools(&mut result.instructions, &Method::Discover, &(), &context)?;
        if result.instructions != instructions {
            // The tool names can depend on the caller, so a shared cache must not store them.
            result.cache_scope = CacheScope::Private;
        }
        Ok(result)
    }

    async fn list_prompts(
        &self,
        request: PageParams,
        context: RmcpContext,
    ) -> Result<ListPromptsResult> {
        self.list_merged_page(request, context).await
    }

    async fn list_tools(
        &self,
        request: PageParams,
        context: RmcpContext,
    ) -> Result<ListToolsResult> {
        self.list_merged_page(request, context).await
    }

    async fn list_resources(
        &self,
        request: PageParams,
        context: RmcpContext,
    ) -> Result<ListResourcesResult> {
        self.list_merged_page(request, context).await
    }

    async fn list_resource_templates(
        &self,
        request: PageParams,
        context: RmcpContext,
    ) -> Result<ListResourceTemplatesResult> {
        self.list_merged_page(request, context).await
    }

    async fn list_skills(
        &self,
        request: PageParams,
        context: RmcpContext,
    ) -> Result<ListSkillsResult> {
        self.list_merged_page(request, context).await
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        context: RmcpContext,
    ) -> Result<GetSkillResult> {
        let call_wrapped = || self.wrapped.get_skill(request.clone(), context.clone());
        self.route_skill_request(Method::GetSkill, &request, &context, call_wrapped)
            .await
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        context: RmcpContext,
    ) -> Result<ReadResourceDirectoryResult> {
        let call_wrapped = || {
            self.wrapped
                .read_resource_directory(request.clone(), context.clone())
        };
        self.route_skill_request(Method::ReadDirectory, &request, &context, call_wrapped)
            .await
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RmcpContext,
    ) -> Result<GetPromptResponse> {
        self.route_prompt(request, context).await
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RmcpContext,
    ) -> Result<CallToolResponse> {
        self.route_tool(request, context).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RmcpContext,
    ) -> Result<ReadResourceResponse> {
        self.route_resource(request, context).await
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: RmcpContext,
    ) -> Result<CompleteResult> {
        self.route_completion(request, context).await
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(self.accept_subscription(requested))
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<()> {
        self.serve_subscription(context).await
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.wrapped.supported_protocol_versions()
    }

    /// `rmcp` calls this only to validate arguments that are mirrored in HTTP headers. Native tools
    /// have no such arguments.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.wrapped.get_tool(name)
    }

    delegate_methods! {
        ping(context: RmcpContext) -> Result<()>;
        set_level(request: SetLevelRequestParams, context: RmcpContext) -> Result<()>;
        subscribe(request: SubscribeRequestParams, context: RmcpContext) -> Result<()>;
        unsubscribe(request: UnsubscribeRequestParams, context: RmcpContext) -> Result<()>;
        get_task(request: GetTaskParams, context: RmcpContext) -> Result<GetTaskResult>;
        update_task(request: UpdateTaskParams, context: RmcpContext) -> Result<()>;
        cancel_task(request: CancelTaskParams, context: RmcpContext) -> Result<()>;
        on_custom_request(request: CustomRequest, context: RmcpContext) -> Result<CustomResult>;
        on_cancelled(notification: CancelledNotificationParam, context: NotifyContext) -> ();
        on_progress(notification: ProgressNotificationParam, context: NotifyContext) -> ();
        on_initialized(context: NotifyContext) -> ();
        on_roots_list_changed(context: NotifyContext) -> ();
        on_custom_notification(notification: CustomNotification, context: NotifyContext) -> ();
    }
}
