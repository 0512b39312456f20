use std::time::Duration;

use mcp_prompts::{Caller, Server, Session};
use serde_json::{Value, json};

use crate::support::*;

/// Returns the method of the next notification. Time is paused, so `None` means that none is due.
async fn receive_method(session: &Session) -> Option<String> {
    let message = tokio::time::timeout(Duration::from_secs(1), session.outgoing())
        .await
        .ok()?;
    let message: Value = serde_json::from_slice(&message).unwrap();
    Some(message["method"].as_str().unwrap().into())
}

async fn assert_only_red_is_notified(server: &Server, red: &Session, blue: &Session) {
    server.notify_list_changed(|caller| caller.is_some_and(|caller| caller.id == "red"));
    assert_eq!(
        receive_method(red).await.unwrap(),
        "notifications/prompts/list_changed"
    );
    assert_eq!(receive_method(red).await, None);
    assert_eq!(receive_method(blue).await, None);
}

#[tokio::test(start_paused = true)]
async fn handshake_clients_are_notified_by_caller() {
    let server = create_builder().build().unwrap();
    let [red, blue] = ["red", "blue"].map(|id| server.bind_caller(Caller::new(id)).session());
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    for session in [&red, &blue] {
        session
            .handle(request.to_string().as_bytes())
            .await
            .unwrap();
    }
    assert_only_red_is_notified(&server, &red, &blue).await;
}

#[tokio::test(start_paused = true)]
async fn subscriptions_are_notified_by_caller() {
    let server = create_builder().build().unwrap();
    let [red, blue] = ["red", "blue"].map(|id| server.bind_caller(Caller::new(id)).session());
    let params = json!({
        "notifications": {"promptsListChanged": true},
        "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        },
    });
    let request =
        json!({"jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen", "params": params});
    let request = request.to_string();
    let check_notifications = async {
        for session in [&red, &blue] {
            let method = receive_method(session).await.unwrap();
            assert_eq!(method, "notifications/subscriptions/acknowledged");
        }
        assert_only_red_is_notified(&server, &red, &blue).await;
    };
    tokio::select! {
        () = check_notifications => {}
        _ = red.handle(request.as_bytes()) => panic!("the subscription ended"),
        _ = blue.handle(request.as_bytes()) => panic!("the subscription ended"),
    }
}
