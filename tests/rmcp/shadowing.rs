//! When the adapter reads the wrapped handler's list to decide which server has a name.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use mcp_prompts::{Context, PromptProvider, Server};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::json;

use crate::client::{
    CONNECTION_MODES, Client, ConnectionMode, TestUser, call_method, create_router, from_json,
    get_prompt_text,
};
use crate::native::create_builder;

/// Lists the prompt `both` if `has_prompt` is set, for the token `tenant`, and optionally for a
/// client that supports elicitation.
#[derive(Clone, Default)]
struct ChangingHandler {
    has_prompt: Arc<AtomicBool>,
    lists_for_elicitation: bool,
    is_failing: Arc<AtomicBool>,
    list_count: Arc<AtomicUsize>,
}

impl ServerHandler for ChangingHandler {
    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.list_count.fetch_add(1, Ordering::SeqCst);
        if self.is_failing.load(Ordering::SeqCst) {
            return Err(ErrorData::internal_error("the database is down", None));
        }
        let request = context.extensions.get::<axum::http::request::Parts>();
        let token = request.and_then(|request| request.headers.get("authorization"));
        let capabilities = context
            .meta
            .get("io.modelcontextprotocol/clientCapabilities");
        let has_elicitation = capabilities.is_some_and(|value| value["elicitation"].is_object());
        let has_prompt = self.has_prompt.load(Ordering::SeqCst)
            || self.lists_for_elicitation && has_elicitation
            || token.is_some_and(|token| token == "Bearer tenant");
        let prompts = Vec::from_iter(has_prompt.then(|| json!({"name": "both"})));
        Ok(from_json(json!({"prompts": prompts})))
    }

    async fn get_prompt(
        &self,
        _: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let message = PromptMessage::new_text(Role::User, "wrapped both");
        Ok(GetPromptResult::new(vec![message]).into())
    }
}

async fn get_shared_prompt(client: &Client) -> String {
    get_prompt_text(client, "both", json!({})).await.unwrap()
}

#[tokio::test]
async fn wrapped_list_is_read_once_until_client_lists_again() {
    for mode in CONNECTION_MODES {
        let handler = ChangingHandler::default();
        let server = create_builder().build().unwrap();
        let client = mode
            .connect_handler(server.wrap_rmcp(handler.clone()))
            .await;
        for _ in 0..5 {
            assert_eq!(get_shared_prompt(&client).await, "native both");
        }
        assert_eq!(handler.list_count.load(Ordering::SeqCst), 1);

        handler.has_prompt.store(true, Ordering::SeqCst);
        call_method(&client, "prompts/list", json!({}))
            .await
            .unwrap();
        assert_eq!(get_shared_prompt(&client).await, "wrapped both");
    }
}

#[tokio::test]
async fn failed_list_is_not_cached() {
    let handler = ChangingHandler::default();
    handler.has_prompt.store(true, Ordering::SeqCst);
    handler.is_failing.store(true, Ordering::SeqCst);
    let adapter = create_builder().build().unwrap().wrap_rmcp(handler.clone());
    let client = CONNECTION_MODES[0].connect_handler(adapter).await;
    assert_eq!(get_shared_prompt(&client).await, "native both");
    handler.is_failing.store(false, Ordering::SeqCst);
    assert_eq!(get_shared_prompt(&client).await, "wrapped both");
}

#[tokio::test]
async fn list_of_one_client_does_not_route_another_client() {
    for mode in CONNECTION_MODES.into_iter().filter(|mode| mode.is_http) {
        let server = create_builder().build().unwrap();
        let router = create_router(server.wrap_rmcp(ChangingHandler::default()));
        for (token, expected) in [("tenant", "wrapped both"), ("other", "native both")] {
            let user = TestUser::new(false);
            let client = mode.connect_http(user, router.clone(), Some(token)).await;
            assert_eq!(get_shared_prompt(&client).await, expected);
        }
    }
}

#[tokio::test]
async fn list_depends_on_the_capabilities_of_a_stateless_client() {
    let server = create_builder().build().unwrap();
    let handler = ChangingHandler {
        lists_for_elicitation: true,
        ..ChangingHandler::default()
    };
    let router = create_router(server.wrap_rmcp(handler));
    let mode = ConnectionMode {
        is_http: true,
        has_handshake: false,
    };
    for (supports_elicitation, expected) in [(false, "native both"), (true, "wrapped both")] {
        let user = TestUser::new(supports_elicitation);
        let client = mode.connect_http(user, router.clone(), None).await;
        assert_eq!(get_shared_prompt(&client).await, expected);
    }
}

struct EmptyProvider;

impl PromptProvider for EmptyProvider {
    async fn list_prompts(&self, _: Context<'_>) -> mcp_prompts::Result<Vec<mcp_prompts::Prompt>> {
        Ok(Vec::new())
    }
}

#[tokio::test]
async fn new_wrapped_prompt_is_served_at_once_beside_a_provider() {
    let handler = ChangingHandler::default();
    let server = Server::builder("native", "1").add_provider(EmptyProvider);
    let adapter = server.build().unwrap().wrap_rmcp(handler.clone());
    let client = CONNECTION_MODES[0].connect_handler(adapter).await;
    assert!(get_prompt_text(&client, "both", json!({})).await.is_err());
    handler.has_prompt.store(true, Ordering::SeqCst);
    assert_eq!(get_shared_prompt(&client).await, "wrapped both");
}
