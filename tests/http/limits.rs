use std::time::Duration;

use mcp_prompts::HttpConfig;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::client::{
    PING, assert_error_contains, format_closing_request, format_request_head, get_header, get_text,
    read_json, read_to_end, run_with_timeout, send_raw,
};
use crate::server::{
    TestServer, acquire_permit, create_auth, create_builder, create_gated_builder,
};

#[tokio::test]
async fn body_limit_is_exact_for_content_length_and_chunked() {
    let test_server = TestServer::start_default(create_builder().max_message_size(100)).await;
    for (size, status) in [(100, "200"), (101, "413")] {
        let message = format!("{PING:size$}");
        let chunks = String::from_iter(
            message
                .chars()
                .map(|character| format!("1\r\n{character}\r\n")),
        );
        let chunked = format_request_head("Connection: close\r\nTransfer-Encoding: chunked")
            + &chunks
            + "0\r\n\r\n";
        for request in [format_closing_request(&message), chunked] {
            let response = read_to_end(send_raw(test_server.address, &request).await).await;
            assert!(
                response.starts_with(&format!("HTTP/1.1 {status}")),
                "{response}"
            );
            assert_eq!(response.contains("max_message_size"), size > 100);
        }
    }
}

#[tokio::test]
async fn client_that_sends_whole_oversized_body_receives_error() {
    let test_server = TestServer::start_default(create_builder().max_message_size(100)).await;
    let request =
        format_request_head(&format!("Content-Length: {}", 32 << 20)) + &" ".repeat(32 << 20);
    let response = read_to_end(send_raw(test_server.address, &request).await).await;
    assert!(
        response.contains("connection: close") && response.contains("max_message_size"),
        "{response}"
    );
}

#[tokio::test]
async fn slow_headers_and_bodies_time_out() {
    let test_server = TestServer::start_listener(
        create_builder(),
        HttpConfig::new().read_timeout(Duration::from_millis(100)),
    )
    .await;
    for partial_request in ["", "POST /mcp HTTP/1.1\r\nHost: loc"] {
        assert_eq!(
            read_to_end(send_raw(test_server.address, partial_request).await).await,
            ""
        );
    }
    let response = read_to_end(
        send_raw(
            test_server.address,
            &(format_request_head("Content-Length: 50") + "{"),
        )
        .await,
    )
    .await;
    assert!(
        response.starts_with("HTTP/1.1 408") && response.contains("read_timeout"),
        "{response}"
    );
}

#[tokio::test]
async fn read_timeout_does_not_close_idle_streams() {
    let test_server = TestServer::start_listener(
        create_builder(),
        HttpConfig::new().read_timeout(Duration::from_millis(300)),
    )
    .await;
    let mut changes = test_server.client.open_notification_stream().await;
    assert_eq!(
        read_to_end(send_raw(test_server.address, "").await).await,
        ""
    );
    test_server.mcp_server.remove("echo");
    assert_eq!(
        changes.read_message().await.unwrap()["method"],
        "notifications/prompts/list_changed"
    );
}

#[tokio::test]
async fn every_duration_accepts_maximum_value() {
    let config = HttpConfig::new()
        .read_timeout(Duration::MAX)
        .keep_alive(Duration::MAX)
        .drain_timeout(Duration::MAX);
    let test_server =
        TestServer::start_listener(create_builder(), config.rate_limit(9, Duration::MAX)).await;
    let _changes = test_server.client.open_notification_stream().await;
    assert_eq!(
        get_text(
            &test_server
                .client
                .get_prompt("echo", json!({"text": "hi"}))
                .await
        ),
        "hi"
    );
    test_server.stop_listener().await;
}

#[tokio::test]
async fn connections_beyond_limit_are_queued() {
    let test_server =
        TestServer::start_listener(create_builder(), HttpConfig::new().max_connections(1)).await;
    let mut first = send_raw(test_server.address, "").await;
    let second = send_raw(test_server.address, &format_closing_request(PING)).await;
    assert!(
        tokio::time::timeout(Duration::from_millis(100), second.peek(&mut [0]))
            .await
            .is_err()
    );
    first
        .write_all(format_closing_request(PING).as_bytes())
        .await
        .unwrap();
    assert!(read_to_end(first).await.starts_with("HTTP/1.1 200"));
    assert!(read_to_end(second).await.starts_with("HTTP/1.1 200"));
}

#[tokio::test]
async fn in_flight_limit_queues_async_requests_but_not_inline_ones() {
    let (builder, gate) = create_gated_builder();
    let test_server = TestServer::start_default(builder.max_in_flight(1)).await;
    let mut first = test_server
        .client
        .start_prompt("wait_for_gate", json!({}))
        .await;
    acquire_permit(&gate.started).await;
    let (second, ()) = tokio::join!(
        test_server.client.get_prompt("wait_for_gate", json!({})),
        async {
            assert_eq!(
                get_text(
                    &test_server
                        .client
                        .get_prompt("echo", json!({"text": "hi"}))
                        .await
                ),
                "hi"
            );
            assert!(
                tokio::time::timeout(Duration::from_millis(100), gate.started.acquire())
                    .await
                    .is_err()
            );
            gate.open.add_permits(2);
        }
    );
    assert_eq!(
        [
            get_text(&first.read_message().await.unwrap()),
            get_text(&second)
        ],
        ["released"; 2]
    );
}

#[tokio::test]
async fn streams_beyond_limit_are_rejected_until_one_closes() {
    let test_server = TestServer::start_default(create_builder().max_subscriptions(1)).await;
    let [handshake_client, stateless_client] = test_server.client.create_version_clients().await;
    let open_stream = stateless_client.open_notification_stream().await;
    for client in [&handshake_client, &stateless_client] {
        assert_error_contains(
            &read_json(client.request_notifications().await).await,
            "max_subscriptions",
        );
    }
    drop(open_stream);
    run_with_timeout(async {
        while handshake_client.request_notifications().await.status() != 200 {}
    })
    .await;
}

#[tokio::test]
async fn rate_limit_is_per_caller() {
    let config = || HttpConfig::new().rate_limit(2, Duration::from_secs(3600));
    let anonymous_server = TestServer::start_listener(create_builder(), config()).await;
    let authenticated_server =
        TestServer::start_listener(create_builder(), config().auth(create_auth())).await;
    for client in [
        authenticated_server.client.add_bearer_token("a:"),
        authenticated_server.client.add_bearer_token("b:"),
        anonymous_server.client.clone(),
    ] {
        for _ in 0..2 {
            assert_eq!(
                client
                    .send_request("prompts/list", json!({}))
                    .await
                    .status(),
                200
            );
        }
        let response = client.send_request("prompts/list", json!({})).await;
        assert_eq!(response.status(), 429);
        assert!(
            (1700..=1800).contains(&get_header(&response, "retry-after").parse().unwrap()),
            "{response:?}"
        );
        assert_error_contains(&read_json(response).await, "rate_limit");
    }
}

#[tokio::test]
async fn rate_limit_replenishes() {
    let test_server = TestServer::start_listener(
        create_builder(),
        HttpConfig::new().rate_limit(1, Duration::from_millis(20)),
    )
    .await;
    for _ in 0..3 {
        assert_eq!(
            test_server
                .client
                .send_request("prompts/list", json!({}))
                .await
                .status(),
            200
        );
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

#[tokio::test]
async fn each_request_of_batch_counts_toward_rate_limit() {
    let test_server = TestServer::start_listener(
        create_builder(),
        HttpConfig::new().rate_limit(2, Duration::from_secs(3600)),
    )
    .await;
    let batch = serde_json::Value::from_iter(
        (0..4).map(|id| json!({"jsonrpc": "2.0", "id": id, "method": "ping"})),
    );
    let responses = read_json(
        test_server
            .client
            .remove_header("mcp-protocol-version")
            .post_body(batch)
            .await,
    )
    .await;
    assert_eq!(
        Vec::from_iter(
            responses
                .as_array()
                .unwrap()
                .iter()
                .map(|response| response["result"].is_object())
        ),
        [true, true, false, false]
    );
}

#[tokio::test]
async fn rate_limit_calls_accumulate() {
    let config = HttpConfig::new()
        .rate_limit(1, Duration::from_secs(3600))
        .rate_limit(100, Duration::from_secs(1));
    let test_server = TestServer::start_listener(create_builder(), config).await;
    for expected in [200, 429] {
        let response = test_server
            .client
            .send_request("prompts/list", json!({}))
            .await;
        assert_eq!(response.status(), expected);
    }
}
