use reqwest::Method;
use serde_json::json;

use crate::client::{
    EventReader, PING, assert_error_contains, format_closing_request, get_header, get_text,
    read_error, read_json, read_to_end, send_raw,
};
use crate::server::{TestServer, create_builder};

#[tokio::test]
async fn every_version_is_served_on_one_endpoint_as_json() {
    let test_server = TestServer::start_default(create_builder()).await;
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let client = test_server.client.initialize_session(version).await;
        assert_eq!(
            get_text(&client.get_prompt("whoami", json!({})).await),
            format!("nobody with dësk. top in {version}")
        );
        let response = client
            .post_body(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .await;
        assert_eq!(
            (response.status().as_u16(), response.content_length()),
            (202, Some(0))
        );
    }
    let response = test_server
        .client
        .send_request("prompts/get", json!({"name": "whoami"}))
        .await;
    assert_eq!(get_header(&response, "mcp-session-id"), "");
    assert_eq!(
        get_text(&read_json(response).await),
        "nobody with unnamed in 2026-07-28"
    );
    assert_eq!(
        test_server
            .client
            .call_method("server/discover", json!({}))
            .await["result"]["supportedVersions"][0],
        "2026-07-28"
    );
}

#[tokio::test]
async fn any_replica_continues_session() {
    let first = TestServer::start_default(create_builder()).await;
    let second = TestServer::start_default(create_builder()).await;
    let client = first
        .client
        .initialize_session("2025-06-18")
        .await
        .set_url(second.address, "/mcp");
    first.stop_listener().await;
    for client in [client.clone(), client.remove_header("mcp-protocol-version")] {
        assert_eq!(
            get_text(&client.get_prompt("whoami", json!({})).await),
            "nobody with dësk. top in 2025-06-18"
        );
    }
    let sessionless = client
        .remove_header("mcp-session-id")
        .remove_header("mcp-protocol-version");
    assert_eq!(
        get_text(&sessionless.get_prompt("whoami", json!({})).await),
        "nobody with unnamed in 2025-03-26"
    );
    assert_eq!(
        client
            .set_header("mcp-session-id", "of-another-server")
            .post_body(PING)
            .await
            .status(),
        404
    );
    let stateless_client = second
        .client
        .set_header("mcp-session-id", "of-another-server");
    assert_eq!(
        get_text(
            &stateless_client
                .get_prompt("echo", json!({"text": "ignored it"}))
                .await
        ),
        "ignored it"
    );
}

#[tokio::test]
async fn headers_must_mirror_body() {
    let test_server = TestServer::start_default(create_builder()).await;
    let valid_client = test_server
        .client
        .set_header("mcp-method", "prompts/get")
        .set_header("mcp-name", "whoami");
    let message = valid_client.build_request("prompts/get", json!({"name": "whoami"}));
    assert_eq!(valid_client.post_body(&message).await.status(), 200);
    for invalid_client in [
        valid_client.remove_header("mcp-protocol-version"),
        valid_client.remove_header("mcp-method"),
        valid_client.remove_header("mcp-name"),
        valid_client.set_header("mcp-protocol-version", "2025-11-25"),
        valid_client.set_header("mcp-method", "Prompts/Get"),
        valid_client.set_header("mcp-name", "echo"),
        valid_client.set_header("mcp-name", "whoamí"),
        valid_client.set_header("mcp-name", "=?base64?not base64?="),
        valid_client.set_header("mcp-name", "=?BASE64?d2hvYW1p?="),
    ] {
        assert_eq!(
            read_error(invalid_client.post_body(&message).await).await,
            (400, -32020)
        );
    }
    assert_eq!(
        read_error(test_server.client.post_body(PING).await).await,
        (400, -32602)
    );
    let handshake_client = test_server
        .client
        .initialize_session("2025-11-25")
        .await
        .set_header("mcp-name", "echo");
    assert_eq!(
        handshake_client.get_prompt("whoami", json!({})).await["error"]["code"],
        -32020
    );

    let encoded = test_server
        .client
        .set_header("mcp-name", "=?base64?ZG9jczovL2NhZsOp?=");
    let read = encoded
        .call_method("resources/read", json!({"uri": "docs://café"}))
        .await;
    assert_eq!(read["result"]["contents"][0]["text"], "café");
}

#[tokio::test]
async fn unknown_version_error_lists_supported_versions() {
    let test_server = TestServer::start_default(create_builder()).await;
    let future_client = test_server
        .client
        .set_header("mcp-protocol-version", "2099-01-01")
        .set_header("mcp-method", "prompts/list");
    let mut message = future_client.build_request("prompts/list", json!({}));
    message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2099-01-01".into();
    assert_eq!(
        read_json(future_client.post_body(&message).await).await["error"]["data"]["supported"][0],
        "2026-07-28"
    );
    for response in [
        future_client.post_body(message).await,
        future_client.post_body(PING).await,
        future_client
            .post_body(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .await,
        future_client.send_http(Method::GET, "").await,
    ] {
        assert_eq!(read_error(response).await, (400, -32022));
    }
    let negotiated_client = test_server.client.initialize_session("2099-01-01").await;
    assert!(
        get_text(&negotiated_client.get_prompt("whoami", json!({})).await).ends_with("2025-11-25")
    );
}

#[tokio::test]
async fn each_error_has_expected_status() {
    let test_server = TestServer::start_default(create_builder()).await;
    let [handshake_client, stateless_client] = test_server.client.create_version_clients().await;
    assert_eq!(
        read_error(stateless_client.send_request("tools/list", json!({})).await).await,
        (404, -32601)
    );
    assert_eq!(
        read_error(handshake_client.send_request("acme/none", json!({})).await).await,
        (200, -32601)
    );
    assert_eq!(
        handshake_client.call_method("tools/list", json!({})).await["result"]["tools"],
        json!([])
    );
    for client in [&handshake_client, &stateless_client] {
        assert_eq!(
            read_error(
                client
                    .send_request("prompts/get", json!({"name": "none"}))
                    .await
            )
            .await,
            (200, -32602)
        );
        assert_eq!(read_error(client.post_body("{").await).await, (400, -32700));
        assert_eq!(read_error(client.post_body("").await).await, (400, -32700));
        assert_eq!(
            read_error(client.post_body(format!("[{PING}]")).await).await,
            (400, -32600)
        );
        assert_eq!(
            client
                .set_header("content-type", "text/plain")
                .post_body(PING)
                .await
                .status(),
            415
        );
        assert_eq!(client.send_http(Method::DELETE, "").await.status(), 405);
    }
    let response = stateless_client.send_http(Method::GET, "").await;
    assert_eq!(
        (response.status().as_u16(), get_header(&response, "allow")),
        (405, "POST")
    );
    assert_error_contains(
        &read_json(
            stateless_client
                .set_url(test_server.address, "/")
                .post_body(PING)
                .await,
        )
        .await,
        "/mcp",
    );
    assert_eq!(
        handshake_client
            .set_url(test_server.address, "/mcp/")
            .post_body(PING)
            .await
            .status(),
        200
    );
}

#[tokio::test]
async fn initialize_succeeds_after_failed_discovery() {
    let test_server = TestServer::start_default(create_builder()).await;
    let probe = test_server
        .client
        .post_body(json!({"jsonrpc": "2.0", "id": 1, "method": "server/discover"}))
        .await;
    assert_eq!(read_error(probe).await, (400, -32602));
    let client = test_server.client.initialize_session("2025-11-25").await;
    assert_eq!(
        client
            .call_method("logging/setLevel", json!({"level": "info"}))
            .await["result"],
        json!({})
    );
}

#[tokio::test]
async fn version_2025_03_26_supports_batches() {
    let test_server = TestServer::start_default(create_builder()).await;
    let responses = read_json(
        test_server
            .client
            .initialize_session("2025-03-26")
            .await
            .post_body(format!("[{PING},{PING}]"))
            .await,
    )
    .await;
    assert_eq!(responses.as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn response_format_follows_accept_header() {
    let test_server = TestServer::start_default(create_builder()).await;
    let params = json!({"name": "echo", "arguments": {"text": "two\nlines"}});
    for client in test_server.client.create_version_clients().await {
        for accept in [
            "application/json",
            "*/*",
            "application/*",
            "",
            "text/event-stream;q=0, Application/JSON;q=0.5",
        ] {
            assert_eq!(
                get_text(
                    &client
                        .set_header("accept", accept)
                        .call_method("prompts/get", params.clone())
                        .await
                ),
                "two\nlines"
            );
        }
        for accept in ["text/event-stream", "*/*, application/json;q=0"] {
            let mut events = EventReader::from_response(
                client
                    .set_header("accept", accept)
                    .send_request("prompts/get", params.clone())
                    .await,
            );
            assert_eq!(
                get_text(&events.read_message().await.unwrap()),
                "two\nlines"
            );
            assert_eq!(events.read_message().await, None);
        }
        assert_eq!(
            client
                .set_header("accept", "text/html")
                .post_body(PING)
                .await
                .status(),
            406
        );
    }
    let response =
        read_to_end(send_raw(test_server.address, &format_closing_request(PING)).await).await;
    assert!(
        response.contains("content-type: application/json")
            && response.ends_with(r#""result":{}}"#),
        "{response}"
    );
}
