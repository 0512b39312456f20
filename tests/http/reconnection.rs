//! On handshake protocol versions, a GET stream announces the changes that its session missed.

use mcp_prompts::Prompt;

use crate::client::Client;
use crate::server::{TestServer, create_builder};

const PROMPTS_CHANGED: &str = "notifications/prompts/list_changed";
const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

/// Opens a GET stream, stops `test_server`, and returns the method of each message on the stream.
async fn collect_notifications(client: &Client, test_server: TestServer) -> Vec<String> {
    let client = client.set_url(test_server.address, "/mcp");
    let mut stream = client.open_notification_stream().await;
    test_server.stop_listener().await;
    let mut methods = Vec::new();
    while let Some(message) = stream.read_message().await {
        methods.push(message["method"].as_str().unwrap().to_owned());
    }
    methods
}

async fn start_session() -> (TestServer, Client) {
    let test_server = TestServer::start_default(create_builder()).await;
    let client = test_server.client.initialize_session("2025-11-25").await;
    (test_server, client)
}

#[tokio::test]
async fn change_before_first_stream_is_announced() {
    let (test_server, client) = start_session().await;
    test_server.mcp_server.remove("echo");
    assert_eq!(
        collect_notifications(&client, test_server).await,
        [PROMPTS_CHANGED]
    );
}

#[tokio::test]
async fn change_reverted_while_disconnected_is_announced() {
    let (test_server, client) = start_session().await;
    let mut stream = client.open_notification_stream().await;
    let prompt = Prompt::builder("motto").handler(|_, _| "Ship it.");
    test_server.mcp_server.add(prompt).unwrap();
    assert_eq!(
        stream.read_message().await.unwrap()["method"],
        PROMPTS_CHANGED
    );
    drop(stream);
    test_server.mcp_server.remove("motto");
    assert_eq!(
        collect_notifications(&client, test_server).await,
        [PROMPTS_CHANGED]
    );
}

#[tokio::test]
async fn stream_on_another_replica_announces_prompts_and_tools() {
    let (_test_server, client) = start_session().await;
    let replica = TestServer::start_default(create_builder().prompts_as_tools()).await;
    assert_eq!(
        collect_notifications(&client, replica).await,
        [PROMPTS_CHANGED, TOOLS_CHANGED]
    );
}

#[tokio::test]
async fn session_id_of_earlier_release_receives_list_changed() {
    let (test_server, client) = start_session().await;
    let client = client.set_header("mcp-session-id", "2025-11-25.1.YQ.AAAAAAAAAAAAAAAAAAAAAA");
    assert_eq!(
        collect_notifications(&client, test_server).await,
        [PROMPTS_CHANGED]
    );
}

#[tokio::test]
async fn change_before_initialize_is_not_announced() {
    let (test_server, _) = start_session().await;
    test_server.mcp_server.remove("echo");
    let client = test_server.client.initialize_session("2025-11-25").await;
    assert_eq!(collect_notifications(&client, test_server).await, [""; 0]);
}
