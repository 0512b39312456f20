//! `list_changed` notifications and subscriptions.

use mcp_prompts::Prompt;
use serde_json::{Value, json};

use crate::support::*;

const SUBSCRIPTION_ID_KEY: &str = "io.modelcontextprotocol/subscriptionId";
const LIST_CHANGED: &str = "notifications/prompts/list_changed";

fn build_listen_request(id: impl Into<Value>, filter: Value) -> Value {
    build_stateless_request(id, "subscriptions/listen", json!({"notifications": filter}))
}

#[tokio::test]
async fn handshake_client_is_notified_without_a_subscription() {
    let server = build_server([]);
    let mut connection = StreamClient::connect_with_handshake(&server, "2025-06-18").await;
    server.add(create_echo_prompt("a")).unwrap();
    assert_eq!(connection.receive_message().await["method"], LIST_CHANGED);

    server
        .replace(Prompt::builder("a").handler(|_, _| "new"))
        .unwrap();
    assert_eq!(connection.receive_message().await["method"], LIST_CHANGED);
    let response = connection
        .send_request(build_request(1, "prompts/get", json!({"name": "a"})))
        .await;
    assert_eq!(response["result"]["messages"][0]["content"]["text"], "new");

    assert!(server.remove("a"));
    assert_eq!(connection.receive_message().await["method"], LIST_CHANGED);

    assert!(!server.remove("a"));
    assert!(server.add(create_echo_prompt("not valid")).is_err());
    assert!(connection.close_and_drain().await.is_empty());
}

#[tokio::test]
async fn stateless_client_is_notified_only_through_matching_subscriptions() {
    let server = build_server([]);
    let mut connection = StreamClient::new(&server);
    let filter = json!({"promptsListChanged": true, "toolsListChanged": true});
    let acknowledgement = connection
        .send_request(build_listen_request("a", filter))
        .await;
    assert_eq!(
        acknowledgement["method"],
        "notifications/subscriptions/acknowledged"
    );
    assert_eq!(
        acknowledgement["params"],
        json!({"_meta": {SUBSCRIPTION_ID_KEY: "a"}, "notifications": {"promptsListChanged": true}})
    );
    connection
        .send_request(build_listen_request("empty_filter", json!({})))
        .await;
    connection
        .send_request(build_listen_request(
            "cancelled",
            json!({"promptsListChanged": true}),
        ))
        .await;
    connection
        .send_message(build_cancellation("cancelled"))
        .await;
    connection
        .send_request(build_stateless_request(1, "prompts/list", json!({})))
        .await;

    server.add(create_echo_prompt("a")).unwrap();
    let params = json!({"_meta": {SUBSCRIPTION_ID_KEY: "a"}});
    let expected = json!({"jsonrpc": "2.0", "method": LIST_CHANGED, "params": params});
    assert_eq!(connection.receive_message().await, expected);

    let mut responses = connection.close_and_drain().await;
    responses.sort_by_key(|response| response["id"].to_string());
    let subscription_ids = responses
        .iter()
        .map(|response| &response["result"]["_meta"][SUBSCRIPTION_ID_KEY]);
    assert_eq!(Vec::from_iter(subscription_ids), ["a", "empty_filter"]);
}

#[tokio::test]
async fn subscriptions_are_limited_separately_from_requests_in_flight() {
    let server = create_builder([])
        .max_subscriptions(2)
        .max_in_flight(1)
        .build()
        .unwrap();
    let mut connection = StreamClient::new(&server);
    for id in 1..=2 {
        let acknowledgement = connection
            .send_request(build_listen_request(id, json!({})))
            .await;
        assert!(acknowledgement["method"].is_string());
    }
    let response = connection
        .send_request(build_listen_request(3, json!({})))
        .await;
    assert!(
        response["error"]["message"]
            .to_string()
            .contains("max_subscriptions")
    );
}

#[tokio::test]
async fn subscription_counts_toward_the_limit_by_its_size() {
    let mut connection =
        StreamClient::new(&create_builder([]).max_subscriptions(3).build().unwrap());
    let params = json!({"name": "x".repeat(150_000)});
    let build_large_request =
        |id| build_stateless_request(id, "subscriptions/listen", params.clone());
    assert!(connection.send_request(build_large_request(1)).await["method"].is_string());
    assert!(connection.send_request(build_large_request(2)).await["error"].is_object());
}

#[tokio::test]
async fn session_returns_outgoing_notifications() {
    let server = build_server([]);
    let session = server.session();
    session
        .handle(build_initialize("2025-11-25").to_string().as_bytes())
        .await
        .unwrap();
    assert_eq!(
        session
            .handle(build_cancellation(1).to_string().as_bytes())
            .await,
        None
    );
    server.add(create_echo_prompt("a")).unwrap();
    assert_eq!(
        session.outgoing().await,
        br#"{"jsonrpc":"2.0","method":"notifications/prompts/list_changed","params":{}}"#
    );
}
