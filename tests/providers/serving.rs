use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mcp_prompts::{
    Caller, Context, ErrorKind, Prompt, PromptProvider, Result, Revision, Server, TestClient,
};
use rmcp::model::GetPromptRequestParams;
use rmcp::{ServerHandler, ServiceExt};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn each_caller_gets_and_completes_its_own_prompts() {
    let server = create_builder().build().unwrap();
    for revision in Revision::ALL {
        for id in ["red", "blue"] {
            let client = connect_as(&server, id).revision(revision);
            assert_eq!(get_text(&client, "review").await, format!("{id}: x"));
            let completion = client.complete("review", "code", "", &[]).await.unwrap();
            assert_eq!(completion.values, [id]);
        }
    }
    assert!(list_names(&TestClient::new(&server)).await.is_empty());
}

#[tokio::test]
async fn listing_is_merged_sorted_paginated_and_private() {
    let builder = create_builder().prompts([create_prompt("help", "static")]);
    let client = connect_as(&builder.page_size(2).build().unwrap(), "red");
    let expected = ["admin", "git.clean", "help", "red_secret", "review"];
    assert_eq!(list_names(&client).await, expected);
    let anonymous = TestClient::new(&create_builder().build().unwrap());
    let page = anonymous.request("prompts/list", json!({})).await.unwrap();
    assert_eq!(page["cacheScope"], "private");
}

#[tokio::test]
async fn static_prompt_wins_without_a_call_to_the_provider() {
    let provider = Arc::new(TenantProvider::default());
    let builder = Server::builder("test", "1.0.0").add_provider(provider.clone());
    let server = builder
        .prompts([create_prompt("review", "static")])
        .build()
        .unwrap();
    let client = connect_as(&server, "red");
    assert_eq!(get_text(&client, "review").await, "static: x");
    assert_eq!(provider.list_count.load(SeqCst), 0);
    assert_eq!(client.list().await.unwrap()[3]["description"], "static");
}

#[tokio::test]
async fn visibility_applies_and_a_hidden_static_prompt_shadows_nothing() {
    let hidden = Prompt::builder("review")
        .tag("admin")
        .handler(|_, _| "static");
    let builder = create_builder()
        .prompts([hidden])
        .require_scope("admin", "admin");
    let client = connect_as(&builder.build().unwrap(), "red");
    assert_eq!(
        list_names(&client).await,
        ["git.clean", "red_secret", "review"]
    );
    assert_eq!(get_text(&client, "review").await, "red: x");
    assert_eq!(
        get_text(&client, "admin").await,
        r#"Unknown prompt "admin""#
    );
}

#[tokio::test]
async fn suggestions_name_only_the_prompts_of_the_caller() {
    let server = create_builder().build().unwrap();
    let own = get_text(&connect_as(&server, "red"), "red_secre").await;
    assert!(own.contains(r#"did you mean "red_secret""#), "{own}");
    let other = get_text(&connect_as(&server, "ultramarine"), "red_secre").await;
    assert_eq!(other, r#"Unknown prompt "red_secre""#);
}

#[tokio::test]
async fn provided_prompts_are_tools() {
    let client = connect_as(&create_builder().prompts_as_tools().build().unwrap(), "red");
    let listed = client.request("tools/list", json!({})).await.unwrap();
    assert_eq!(listed["tools"][1]["name"], "git_clean");
    let params = json!({"name": "git_clean", "arguments": {"code": "x"}});
    let result = client.request("tools/call", params).await.unwrap();
    assert_eq!(result["content"][0]["text"], "red: x");
    let discovered = client.request("server/discover", json!({})).await.unwrap();
    assert!(
        discovered["instructions"]
            .as_str()
            .unwrap()
            .contains("red_secret")
    );
}

#[tokio::test]
async fn host_profiles_apply() {
    let client = connect_as(&create_builder().build().unwrap(), "red").name("claude-code");
    assert_eq!(
        client.list().await.unwrap()[0]["arguments"][1]["name"],
        "+1"
    );
    let reply = client
        .get("review", &[("code", "let"), ("+1", "x")])
        .await
        .unwrap();
    assert_eq!(reply.messages[0].text(), Some("red: let x"));
}

#[tokio::test(start_paused = true)]
async fn provider_failure_is_an_internal_error_that_middleware_sees() {
    let builder = create_builder().prompts([create_prompt("help", "static")]);
    let (server, outcomes) = record_outcomes(builder.handler_timeout(Duration::from_secs(5)));
    for (id, code, kind) in [
        ("fails", -32603, ErrorKind::Internal),
        ("invalid", -32603, ErrorKind::Internal),
        ("panics", -32603, ErrorKind::Panic),
        ("hangs", -32603, ErrorKind::Timeout),
        ("refused", -32602, ErrorKind::Refused),
    ] {
        let client = connect_as(&server, id);
        let error = client.list().await.unwrap_err();
        assert_eq!(error.code, code, "{id}");
        assert!(!error.message.contains("private"), "{error}");
        assert_eq!(
            client.get("review", &[]).await.unwrap_err().code,
            code,
            "{id}"
        );
        assert_eq!(outcomes.lock().unwrap().pop(), Some((None, Some(kind))));
        let direct = server.bind_caller(Caller::new(id)).list().await;
        assert_eq!(direct.unwrap_err().code, code, "{id}");
        assert_eq!(get_text(&client, "help").await, "static: x");
    }
}

/// Serves the same prompt to every caller, and cannot list.
struct LookupProvider;

impl PromptProvider for LookupProvider {
    async fn list_prompts(&self, _: Context<'_>) -> Result<Vec<Prompt>> {
        Err("list_prompts was called".into())
    }

    async fn find_prompt(&self, name: &str, _: Context<'_>) -> Result<Option<Prompt>> {
        Ok(Some(create_prompt(name, "found")))
    }
}

#[tokio::test]
async fn get_calls_only_find_prompt() {
    let server = Server::builder("test", "1.0.0")
        .add_provider(LookupProvider)
        .build()
        .unwrap();
    assert_eq!(
        get_text(&TestClient::new(&server), "review").await,
        "found: x"
    );
}

#[tokio::test]
async fn rmcp_adapter_serves_provided_prompts() {
    struct EmptyHandler;
    impl ServerHandler for EmptyHandler {}

    let server = Server::builder("test", "1.0.0")
        .add_provider(LookupProvider)
        .build()
        .unwrap();
    let (server_stream, client_stream) = tokio::io::duplex(1 << 16);
    let handler = server.wrap_rmcp(EmptyHandler);
    let (_service, client) = tokio::join!(handler.serve(server_stream), ().serve(client_stream));
    let params = json!({"name": "review", "arguments": {"code": "x"}});
    let params: GetPromptRequestParams = serde_json::from_value(params).unwrap();
    let result = client.unwrap().get_prompt(params).await.unwrap();
    assert_eq!(json!(result)["messages"][0]["content"]["text"], "found: x");
}

#[tokio::test]
async fn bound_server_acts_as_its_caller() {
    let server = create_builder().build().unwrap();
    let bound = server.bind_caller(Caller::new("red"));
    assert_eq!(bound.list().await.unwrap()[2].name, "red_secret");
    let reply = bound.get("review", &[("code", "x")]).await.unwrap();
    assert_eq!(reply.messages[0].text(), Some("red: x"));
    assert_eq!(
        bound
            .complete("review", "code", "", &[])
            .await
            .unwrap()
            .values,
        ["red"]
    );
    assert!(server.list().is_empty());
}
