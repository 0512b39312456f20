//! Discovery, version negotiation, request IDs, batches and pagination.

use std::time::Duration;

use mcp_prompts::{CacheScope, Meta, Prompt, Revision, TestClient, prompt};
use serde_json::{Value, json};

use crate::support::*;

/// Returns the ID and the error code of each response in the array `batch`.
fn summarize_batch(batch: &Value) -> Vec<String> {
    let responses = batch.as_array().unwrap().iter();
    responses
        .map(|response| format!("{} {}", response["id"], response["error"]["code"]))
        .collect()
}

#[tokio::test]
async fn discovery_and_initialization_describe_the_server() {
    let server = create_builder([])
        .title("Test")
        .description("For tests.")
        .website("https://example.com")
        .icon("https://example.com/i.png")
        .instructions("Be brief.")
        .extension("com.example/audit", Meta::new())
        .cache(Duration::from_secs(3), CacheScope::Private)
        .build()
        .unwrap();
    let server_info = json!({
        "name": "test",
        "version": "1.2.3",
        "title": "Test",
        "description": "For tests.",
        "websiteUrl": "https://example.com",
        "icons": [{"src": "https://example.com/i.png"}],
    });
    let expected = json!({
        "resultType": "complete",
        "supportedVersions": ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"],
        "capabilities": {
            "prompts": {"listChanged": true},
            "completions": {},
            "extensions": {"com.example/audit": {}},
        },
        "instructions": "Be brief.",
        "ttlMs": 3000,
        "cacheScope": "private",
        "_meta": {"io.modelcontextprotocol/serverInfo": server_info},
    });
    let result = TestClient::new(&server)
        .request("server/discover", json!({}))
        .await;
    assert_eq!(result.unwrap(), expected);

    let expected = json!({
        "protocolVersion": "2024-11-05",
        "serverInfo": {"name": "test", "version": "1.2.3"},
        "capabilities": {"prompts": {"listChanged": true}},
        "instructions": "Be brief.",
    });
    let response = StreamClient::new(&server)
        .send_request(build_initialize("2024-11-05"))
        .await;
    assert_eq!(response["result"], expected);
    let response = StreamClient::new(&server)
        .send_request(build_initialize("2025-11-25"))
        .await;
    assert_eq!(response["result"]["serverInfo"], server_info);
}

#[tokio::test]
async fn unsupported_handshake_version_falls_back_to_the_latest_handshake_version() {
    for version in ["2099-01-01", "2026-07-28", ""] {
        let response = StreamClient::new(&build_server([]))
            .send_request(build_initialize(version))
            .await;
        assert_eq!(response["result"]["protocolVersion"], "2025-11-25");
    }
}

#[tokio::test]
async fn requests_without_a_handshake_require_client_metadata() {
    let mut connection = StreamClient::new(&build_server([]));
    for (id, method) in [(1, "server/discover"), (2, "prompts/list")] {
        let response = connection
            .send_request(build_request(id, method, json!({})))
            .await;
        assert_eq!(response["error"]["code"], -32602);
    }
    let response = connection
        .send_request(build_request(3, "ping", json!({})))
        .await;
    assert_eq!(response["result"], json!({}));

    let params = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}});
    let response = connection
        .send_request(build_request(4, "prompts/list", params))
        .await;
    assert!(
        response["error"]["message"]
            .to_string()
            .contains("clientCapabilities")
    );

    let params = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "v9"}});
    let error = &connection
        .send_request(build_request(5, "prompts/list", params))
        .await["error"];
    assert_eq!(error["code"], -32022);
    assert_eq!(error["data"]["requested"], "v9");
    assert_eq!(error["data"]["supported"][0], "2026-07-28");

    let response = connection
        .send_request(build_initialize("2025-06-18"))
        .await;
    assert_eq!(response["result"]["protocolVersion"], "2025-06-18");
}

#[tokio::test]
async fn stateless_and_handshake_requests_share_a_connection() {
    let mut connection =
        StreamClient::connect_with_handshake(&build_server([]), "2025-11-25").await;
    let expected = json!({
        "prompts": [],
        "resultType": "complete",
        "ttlMs": 0,
        "cacheScope": "public",
        "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "test", "version": "1.2.3"}},
    });
    let response = connection
        .send_request(build_stateless_request(1, "prompts/list", json!({})))
        .await;
    assert_eq!(response["result"], expected);
    let response = connection
        .send_request(build_request(2, "prompts/list", Value::Null))
        .await;
    assert_eq!(response["result"], json!({"prompts": []}));
}

#[tokio::test]
async fn available_methods_depend_on_the_protocol_version() {
    let handshake_client = create_client([]).revision(Revision::V2025_11_25);
    let stateless_client = create_client([]);
    for (method, expected) in [
        ("ping", json!({})),
        ("logging/setLevel", json!({})),
        ("tools/list", json!({"tools": []})),
        ("resources/list", json!({"resources": []})),
        ("resources/templates/list", json!({"resourceTemplates": []})),
    ] {
        let result = handshake_client.request(method, json!({})).await;
        assert_eq!(result.unwrap(), expected);
        let result = stateless_client.request(method, json!({})).await;
        assert_eq!(result.unwrap_err().code, -32601);
    }
    let result = stateless_client.request("initialize", json!({})).await;
    assert_eq!(result.unwrap_err().code, -32601);
    for method in [
        "subscriptions/listen",
        "tools/call",
        "resources/read",
        "nonsense",
    ] {
        let result = handshake_client.request(method, json!({"name": 5})).await;
        assert_eq!(result.unwrap_err().code, -32601);
    }
}

#[tokio::test]
async fn response_repeats_the_request_id_verbatim() {
    for id in [
        "0",
        "-7",
        "18446744073709551616123",
        "1.0",
        "1e2",
        "-0",
        r#""""#,
        r#""7""#,
        r#""é\u00e9\/\n""#,
    ] {
        let input = format!(r#"{{"jsonrpc":"2.0","method":"ping", "id" : {id} }}"#);
        let expected = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#);
        assert_eq!(
            collect_output_lines(&build_server([]), input).await,
            [expected]
        );
    }
}

#[tokio::test]
async fn only_version_2025_03_26_accepts_batches() {
    #[prompt]
    async fn sleep_briefly() -> &'static str {
        tokio::time::sleep(Duration::from_millis(1)).await;
        "done"
    }
    let server = create_builder([SLEEP_BRIEFLY])
        .max_in_flight(1)
        .build()
        .unwrap();
    let build_get_request = |id| build_request(id, "prompts/get", json!({"name": "sleep_briefly"}));
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/x"});
    let mut connection = StreamClient::connect_with_handshake(&server, "2025-03-26").await;
    connection.send_message(json!([notification])).await;
    let batch = json!([
        build_get_request(1),
        notification,
        build_request(2, "ping", json!({})),
        5,
        build_initialize("2025-03-26"),
        build_get_request(3)
    ]);
    let mut summary = summarize_batch(&connection.send_request(batch).await);
    summary.sort();
    assert_eq!(
        summary,
        [
            "\"hello\" -32600",
            "1 null",
            "2 null",
            "3 null",
            "null -32600"
        ]
    );
    for invalid_batch in [json!([]), json!(vec![0; 1001])] {
        assert_eq!(
            connection.send_request(invalid_batch).await["error"]["code"],
            -32600
        );
    }

    let mut connection = StreamClient::connect_with_handshake(&server, "2025-06-18").await;
    let response = connection.send_request(json!([build_get_request(1)])).await;
    assert_eq!(response["error"]["code"], -32600);
}

#[tokio::test]
async fn pagination_is_off_by_default_and_cursors_remain_valid_after_changes() {
    let create_prompts = || {
        (0..500)
            .rev()
            .map(|index| create_echo_prompt(&format!("p{index:03}")))
    };
    let page = create_client(create_prompts())
        .request("prompts/list", json!({}))
        .await
        .unwrap();
    assert_eq!(page["prompts"].as_array().unwrap().len(), 500);
    assert_eq!(page.get("nextCursor"), None);

    let server = create_builder(create_prompts())
        .page_size(250)
        .build()
        .unwrap();
    let client = TestClient::new(&server);
    let first_page = client.request("prompts/list", json!({})).await.unwrap();
    assert!(server.remove("p249"));
    assert!(server.remove("p000"));
    server.add(create_echo_prompt("a")).unwrap();
    let params = json!({"cursor": first_page["nextCursor"]});
    let second_page = client.request("prompts/list", params).await.unwrap();
    assert_eq!(second_page["prompts"][0]["name"], "p250");
    assert_eq!(second_page["prompts"][249]["name"], "p499");
    assert_eq!(second_page.get("nextCursor"), None);

    let result = client
        .request("prompts/list", json!({"cursor": "nonsense"}))
        .await;
    assert_eq!(result.unwrap_err().code, -32602);
}

#[tokio::test]
async fn total_size_of_batch_responses_is_limited() {
    let large_prompt = Prompt::builder("large").handler(|_, _| "x".repeat(6000));
    let server = create_builder([large_prompt])
        .max_message_size(10_000)
        .build()
        .unwrap();
    let mut connection = StreamClient::connect_with_handshake(&server, "2025-03-26").await;
    let batch = (0..4).map(|id| build_request(id, "prompts/get", json!({"name": "large"})));
    let summary = summarize_batch(&connection.send_request(batch.collect()).await);
    assert_eq!(summary, ["0 null", "1 null", "2 -32600", "3 -32600"]);
}
