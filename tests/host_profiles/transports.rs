//! Profiles apply over HTTP and through the rmcp adapter.

use mcp_prompts::HttpConfig;
use rmcp::model::{ClientConfig, GetPromptRequestParams, Implementation};
use rmcp::service::{RoleClient, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::{ServerHandler, ServiceExt};
use serde_json::json;

use crate::{assert_contains, team};

fn create_client_info() -> ClientConfig {
    ClientConfig::new(
        Default::default(),
        Implementation::new("gemini-cli-mcp-client", "1.0.0"),
    )
}

async fn assert_is_adapted(client: RunningService<RoleClient, ClientConfig>) {
    let prompts = json!(client.list_all_prompts().await.unwrap());
    assert_eq!(prompts[0]["arguments"][0]["name"], "words");
    let params = json!({"name": "db_query_help", "arguments": {"words": "how many orders"}});
    let params: GetPromptRequestParams = serde_json::from_value(params).unwrap();
    let result = json!(client.get_prompt(params).await.unwrap());
    let text = result["messages"][0]["content"]["text"].as_str().unwrap();
    assert_contains(text, "CREATE TABLE orders");
    assert_contains(text, "<question>how many orders</question>");
}

#[tokio::test]
async fn profile_applies_over_http() {
    let service = team::server().unwrap().http_service(HttpConfig::new());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let router = axum::Router::new().route_service("/mcp", service);
    tokio::spawn(axum::serve(listener, router).into_future());
    let transport = StreamableHttpClientTransport::from_uri(url);
    assert_is_adapted(create_client_info().serve(transport).await.unwrap()).await;
}

#[tokio::test]
async fn profile_applies_through_the_rmcp_adapter() {
    struct EmptyHandler;
    impl ServerHandler for EmptyHandler {}

    let handler = team::server().unwrap().wrap_rmcp(EmptyHandler);
    let (client_stream, server_stream) = tokio::io::duplex(1 << 16);
    tokio::spawn(async move { handler.serve(server_stream).await.unwrap().waiting().await });
    assert_is_adapted(create_client_info().serve(client_stream).await.unwrap()).await;
}
