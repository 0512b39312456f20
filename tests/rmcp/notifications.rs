use std::sync::Arc;
use std::time::Duration;

use mcp_prompts::Prompt;
use rmcp::ServerHandler;
use serde_json::json;
use tokio::runtime::Handle;

use crate::client::{
    CONNECTION_MODES, ConnectionMode, from_json, get_prompt_text, run_with_timeout,
};
use crate::native;
use crate::wrapped::{EmptyHandler, FullHandler};

fn create_prompt() -> Prompt {
    Prompt::builder("motto").handler(|_, _| "Ship it.")
}

#[tokio::test]
async fn handshake_client_receives_unsolicited_list_changed() {
    for mode in CONNECTION_MODES
        .into_iter()
        .filter(|mode| mode.has_handshake)
    {
        let server = native::create_builder().prompts_as_tools().build().unwrap();
        let client = mode.connect_handler(server.wrap_rmcp(EmptyHandler)).await;
        server.add(create_prompt()).unwrap();
        let mut events = [
            client.service().receive_event().await,
            client.service().receive_event().await,
        ];
        events.sort_by_key(ToString::to_string);
        assert_eq!(events, ["prompts", "tools"]);
        assert_eq!(
            get_prompt_text(&client, "motto", json!({})).await.unwrap(),
            "Ship it."
        );
    }
}

#[tokio::test]
async fn one_subscription_carries_notifications_of_both_servers() {
    for mode in CONNECTION_MODES
        .into_iter()
        .filter(|mode| !mode.has_handshake)
    {
        let server = native::create_builder().prompts_as_tools().build().unwrap();
        let client = mode.connect_handler(server.wrap_rmcp(FullHandler)).await;
        let filter = json!({"promptsListChanged": true, "resourcesListChanged": true});
        let mut merged_subscription = client.listen(from_json(filter.clone())).await.unwrap();
        assert_eq!(json!(merged_subscription.acknowledged()), filter);
        assert_eq!(
            json!(run_with_timeout(merged_subscription.next()).await.unwrap())["method"],
            "notifications/resources/list_changed"
        );

        // The wrapped handler's `listen` would return immediately for this filter.
        let mut native_subscription = client
            .listen(from_json(json!({"toolsListChanged": true})))
            .await
            .unwrap();
        for _ in 0..2 {
            server.replace(create_prompt()).unwrap();
            assert_eq!(
                json!(run_with_timeout(merged_subscription.next()).await.unwrap())["method"],
                "notifications/prompts/list_changed"
            );
            assert_eq!(
                json!(run_with_timeout(native_subscription.next()).await.unwrap())["method"],
                "notifications/tools/list_changed"
            );
        }
    }
}

#[tokio::test]
async fn disconnected_clients_leak_no_tasks() {
    async fn assert_no_task_leak(mode: ConnectionMode, handler: impl ServerHandler + Clone) {
        let count_tasks = || Handle::current().metrics().num_alive_tasks();
        // Over HTTP, each client has its own listener task, which keeps running.
        let expected = count_tasks() + if mode.is_http { 5 } else { 0 };
        for _ in 0..5 {
            let client = mode.connect_handler(handler.clone()).await;
            get_prompt_text(&client, "both", json!({})).await.unwrap();
            if !mode.has_handshake {
                client
                    .listen(from_json(json!({"promptsListChanged": true})))
                    .await
                    .unwrap()
                    .cancel()
                    .await
                    .unwrap();
            }
            client.cancel().await.unwrap();
        }
        run_with_timeout(async {
            while count_tasks() > expected {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        })
        .await;
    }
    let handler = native::create_builder()
        .build()
        .unwrap()
        .wrap_rmcp(EmptyHandler);
    for mode in CONNECTION_MODES {
        assert_no_task_leak(mode, handler.clone()).await;
    }
    let shared = Arc::new(handler);
    assert_no_task_leak(CONNECTION_MODES[0], shared.clone()).await;
    assert_eq!(Arc::strong_count(&shared), 1);
}
