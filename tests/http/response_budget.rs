//! The limit on unwritten responses, on the built-in listener and in axum.

use std::net::SocketAddr;
use std::time::Duration;

use mcp_prompts::{Context, HttpConfig, prompt};
use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::client::{
    Client, EventReader, assert_error_contains, get_header, get_text, read_json, run_with_timeout,
    send_without_reading,
};
use crate::server::{bind_loopback, create_builder};

/// Larger than the kernel's socket buffers, so that the response stays in the server's memory.
const LARGE_SIZE: usize = 8 << 20;
/// Admits one response of `LARGE_SIZE`, but not two.
const MAX_UNWRITTEN_BYTES: usize = 2 * LARGE_SIZE;

#[prompt]
fn generate_text(size: usize, cx: Context<'_>) -> String {
    cx.progress(1.0, None, "");
    "x".repeat(size)
}

fn build_params(size: usize, has_progress: bool) -> Value {
    let mut params = json!({"name": "generate_text", "arguments": {"size": size.to_string()}});
    if has_progress {
        params["_meta"]["progressToken"] = "p".into();
    }
    params
}

async fn start_server(is_mounted: bool) -> SocketAddr {
    let server = create_builder().prompts([GENERATE_TEXT]).build().unwrap();
    let config = HttpConfig::new()
        .limit_unwritten_bytes(MAX_UNWRITTEN_BYTES)
        .read_timeout(Duration::MAX);
    let service = server.http_service(config);
    let (listener, address) = bind_loopback().await;
    if is_mounted {
        let app = axum::Router::new().route_service("/mcp", service);
        tokio::spawn(axum::serve(listener, app).into_future());
    } else {
        tokio::spawn(service.listen(listener, std::future::pending()));
    }
    address
}

async fn occupy_budget(address: SocketAddr, accept: &str, has_progress: bool) -> TcpStream {
    send_without_reading(address, accept, build_params(LARGE_SIZE, has_progress)).await
}

async fn assert_only_large_response_is_rejected(client: &Client) {
    let response = client
        .send_request("prompts/get", build_params(LARGE_SIZE, false))
        .await;
    assert_eq!(response.status(), 503);
    assert_eq!(get_header(&response, "retry-after"), "1");
    let error = read_json(response).await;
    assert_eq!(error["id"], 1);
    assert_error_contains(&error, "limit_unwritten_bytes");
    for size in [10, 1 << 20] {
        let response = client
            .call_method("prompts/get", build_params(size, false))
            .await;
        assert_eq!(get_text(&response).len(), size);
    }
}

#[tokio::test]
async fn unread_response_occupies_budget_until_disconnect() {
    for is_mounted in [false, true] {
        for (accept, has_progress) in [
            ("application/json", false),
            ("text/event-stream", false),
            ("*/*", true),
        ] {
            let address = start_server(is_mounted).await;
            let client = Client::new(address);
            let connection = occupy_budget(address, accept, has_progress).await;
            assert_only_large_response_is_rejected(&client).await;

            drop(connection);
            let params = build_params(LARGE_SIZE, false);
            let send_request = || client.send_request("prompts/get", params.clone());
            run_with_timeout(async { while send_request().await.status() != 200 {} }).await;
        }
    }
}

#[tokio::test]
async fn completely_read_response_releases_budget() {
    for is_mounted in [false, true] {
        let client = Client::new(start_server(is_mounted).await);
        let arguments = json!({"size": LARGE_SIZE.to_string()});
        for _ in 0..2 {
            let response = client.get_prompt("generate_text", arguments.clone()).await;
            assert_eq!(get_text(&response).len(), LARGE_SIZE);
        }
    }
}

#[tokio::test]
async fn started_stream_ends_with_error_if_response_does_not_fit() {
    let address = start_server(false).await;
    let _connection = occupy_budget(address, "application/json", false).await;
    let client = Client::new(address);
    let response = client
        .send_request("prompts/get", build_params(LARGE_SIZE, true))
        .await;
    let mut events = EventReader::from_response(response);
    assert_eq!(
        events.read_message().await.unwrap()["method"],
        "notifications/progress"
    );
    let error = events.read_message().await.unwrap();
    assert_eq!(error["id"], 1);
    assert_error_contains(&error, "limit_unwritten_bytes");
    assert_eq!(events.read_message().await, None);
}
