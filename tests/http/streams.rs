use std::time::Duration;

use mcp_prompts::{HttpConfig, Prompt};
use serde_json::json;

use crate::client::{
    EventReader, assert_error_contains, build_handshake_get, format_closing_request, get_text,
    send_raw,
};
use crate::server::{TestServer, acquire_permit, create_builder, create_gated_builder};

#[tokio::test]
async fn list_changed_and_keep_alives_are_sent_on_all_versions() {
    let test_server = TestServer::start_listener(
        create_builder(),
        HttpConfig::new().keep_alive(Duration::from_millis(10)),
    )
    .await;
    for (client, subscription) in test_server
        .client
        .create_version_clients()
        .await
        .into_iter()
        .zip([json!(null), json!(1)])
    {
        let mut changes = client.open_notification_stream().await;
        for _ in 0..3 {
            assert_eq!(changes.read_block().await.unwrap(), ":\n\n");
        }
        test_server
            .mcp_server
            .replace(Prompt::builder("motto").handler(|_, _| "Ship it."))
            .unwrap();
        let change = changes.read_message().await.unwrap();
        assert_eq!(change["method"], "notifications/prompts/list_changed");
        assert_eq!(
            change["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
            subscription
        );
    }
}

#[tokio::test]
async fn new_get_stream_closes_previous_stream_of_session() {
    let test_server = TestServer::start_default(create_builder()).await;
    let client = test_server.client.initialize_session("2025-11-25").await;
    let mut old_stream = client.open_notification_stream().await;
    let mut new_stream = client.open_notification_stream().await;
    assert_eq!(old_stream.read_message().await, None);
    test_server.mcp_server.remove("echo");
    assert_eq!(
        new_stream.read_message().await.unwrap()["method"],
        "notifications/prompts/list_changed"
    );
}

#[tokio::test]
async fn response_is_streamed_only_after_progress_and_if_accepted() {
    let (builder, gate) = create_gated_builder();
    let test_server = TestServer::start_default(builder).await;
    for client in test_server.client.create_version_clients().await {
        let mut events = client.start_prompt("wait_for_gate", json!({})).await;
        gate.open.add_permits(3);
        assert_eq!(get_text(&events.read_message().await.unwrap()), "released");
        assert_eq!(events.read_message().await, None);

        assert_eq!(
            get_text(&client.get_prompt("wait_for_gate", json!({})).await),
            "released"
        );
        let params = json!({"name": "wait_for_gate", "_meta": {"progressToken": 1}});
        assert_eq!(
            get_text(
                &client
                    .set_header("accept", "application/json")
                    .call_method("prompts/get", params)
                    .await
            ),
            "released"
        );
    }
    let json_client = test_server.client.set_header("accept", "application/json");
    assert_error_contains(
        &json_client
            .call_method("subscriptions/listen", json!({"notifications": {}}))
            .await,
        "accepts a stream",
    );
}

#[tokio::test]
async fn disconnect_cancels_handler_before_and_after_stream_starts() {
    let (builder, gate) = create_gated_builder();
    let test_server = TestServer::start_default(builder).await;
    let connection = send_raw(
        test_server.address,
        &format_closing_request(build_handshake_get("wait_for_gate", json!({}))),
    )
    .await;
    acquire_permit(&gate.started).await;
    drop(connection);
    acquire_permit(&gate.dropped).await;

    drop(
        test_server
            .client
            .start_prompt("wait_for_gate", json!({}))
            .await,
    );
    acquire_permit(&gate.dropped).await;
}

#[tokio::test]
async fn only_owning_session_can_cancel_request() {
    let (builder, gate) = create_gated_builder();
    let test_server = TestServer::start_default(builder).await;
    let owner = test_server.client.initialize_session("2025-11-25").await;
    let other = test_server.client.initialize_session("2025-11-25").await;
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});

    let mut events = owner.start_prompt("wait_for_gate", json!({})).await;
    acquire_permit(&gate.started).await;
    for other_client in [
        other.clone(),
        other.remove_header("mcp-session-id"),
        test_server.client.clone(),
    ] {
        assert_eq!(other_client.post_body(&cancel).await.status(), 202);
    }
    gate.open.add_permits(1);
    assert_eq!(get_text(&events.read_message().await.unwrap()), "released");

    let send_cancellation = async {
        acquire_permit(&gate.started).await;
        owner.post_body(&cancel).await
    };
    let (response, _) = tokio::join!(
        owner.send_request("prompts/get", json!({"name": "wait_for_gate"})),
        send_cancellation
    );
    assert_eq!(
        EventReader::from_response(response).read_message().await,
        None
    );
}

#[tokio::test]
async fn shutdown_closes_streams_and_applies_drain_timeout() {
    let test_server = TestServer::start_listener(
        create_gated_builder().0,
        HttpConfig::new().drain_timeout(Duration::from_millis(300)),
    )
    .await;
    let [handshake_client, stateless_client] = test_server.client.create_version_clients().await;
    let mut stream = handshake_client.open_notification_stream().await;
    let mut subscription = stateless_client.open_notification_stream().await;
    let _pending_request = stateless_client
        .start_prompt("wait_for_gate", json!({}))
        .await;
    test_server.stop_listener().await;
    assert_eq!(stream.read_message().await, None);
    assert_eq!(
        subscription.read_message().await.unwrap()["result"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
        1
    );
    assert_eq!(subscription.read_message().await, None);
}
