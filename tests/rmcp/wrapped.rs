//! The `rmcp` handlers that the tests wrap.

use mcp_prompts::text;
use rmcp::model::*;
use rmcp::service::SubscriptionContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::json;

use crate::client::from_json;

type Context = rmcp::service::RequestContext<RoleServer>;
type PageParams = Option<PaginatedRequestParams>;
type Result<T> = std::result::Result<T, ErrorData>;

/// Uses the default implementation of every method.
#[derive(Clone)]
pub struct EmptyHandler;

impl ServerHandler for EmptyHandler {}

/// Has prompts on two pages, tools, resources, subscriptions and custom methods.
#[derive(Clone)]
pub struct FullHandler;

impl ServerHandler for FullHandler {
    fn get_info(&self) -> ServerConfig {
        let extensions = json!({"io.modelcontextprotocol/tasks": {}});
        let resources = json!({"subscribe": true, "listChanged": true});
        from_json(json!({
            "protocolVersion": "2025-11-25",
            "serverInfo": {"name": "full", "version": "7"},
            "instructions": "Use the tools.",
            "capabilities": {"prompts": {}, "tools": {}, "logging": {}, "resources": resources, "extensions": extensions},
        }))
    }

    async fn list_prompts(&self, request: PageParams, _: Context) -> Result<ListPromptsResult> {
        Ok(from_json(
            match request.and_then(|request| request.cursor).as_deref() {
                None => {
                    json!({
                        "prompts": [{"name": "wrapped_only"}],
                        "nextCursor": "two",
                        "ttlMs": 50,
                        "cacheScope": "public",
                    })
                }
                Some("two") => json!({"prompts": [{"name": "both"}]}),
                Some(other) => panic!("not a cursor of this handler: {other}"),
            },
        ))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse> {
        let name = &*request.name;
        if !["wrapped_only", "both"].contains(&name) {
            return Err(ErrorData::invalid_params("no such prompt", None));
        }
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(
            Role::User,
            text!("wrapped {name}"),
        )])
        .into())
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Result<CompleteResult> {
        match request.argument.name.as_str() {
            "known" => Ok(from_json(json!({"completion": {"values": ["wrapped"]}}))),
            _ => Err(ErrorData::method_not_found::<CompleteRequestMethod>()),
        }
    }

    async fn list_tools(&self, _: PageParams, _: Context) -> Result<ListToolsResult> {
        Ok(from_json(
            json!({"tools": [{"name": "both", "inputSchema": {"type": "object"}}]}),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Context,
    ) -> Result<CallToolResponse> {
        if request.name != "both" {
            return Err(ErrorData::invalid_params("no such tool", None));
        }
        Ok(from_json::<CallToolResult>(
            json!({"content": [{"type": "text", "text": "wrapped tool"}]}),
        )
        .into())
    }

    async fn list_resources(&self, _: PageParams, _: Context) -> Result<ListResourcesResult> {
        let resources = ["docs://page/wrapped_only", "docs://index"]
            .map(|uri| json!({"uri": uri, "name": "wrapped_only"}));
        Ok(from_json(json!({"resources": resources})))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse> {
        if !request.uri.ends_with("wrapped_only") {
            return Err(ErrorData::resource_not_found("no such resource", None));
        }
        Ok(from_json::<ReadResourceResult>(
            json!({"contents": [{"uri": request.uri, "text": "wrapped"}]}),
        )
        .into())
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(from_json(json!({"resourcesListChanged": true})))
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<()> {
        if context.sink().notify_resource_list_changed().await.is_ok() {
            context.cancelled().await;
        }
        Ok(())
    }

    #[expect(deprecated)]
    async fn set_level(&self, _: SetLevelRequestParams, _: Context) -> Result<()> {
        Ok(())
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Result<()> {
        Err(ErrorData::invalid_params(request.uri, None))
    }

    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Result<CustomResult> {
        Ok(from_json(json!({"echo": request.method})))
    }

    async fn on_custom_notification(
        &self,
        _: CustomNotification,
        context: rmcp::service::NotificationContext<RoleServer>,
    ) {
        context.peer.notify_tool_list_changed().await.unwrap();
    }
}
