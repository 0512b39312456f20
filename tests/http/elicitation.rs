use std::time::Duration;

use mcp_prompts::{Context, Form, HttpConfig, Result, ServerBuilder, prompt, text};
use serde_json::{Value, json};

use crate::client::{
    Client, EventReader, assert_error_contains, get_text, read_error, read_json, run_with_timeout,
};
use crate::server::{TestServer, create_auth, create_builder};

#[derive(Form)]
struct Count {
    count: u8,
}

#[prompt]
async fn survey(cx: Context<'_>) -> Result<String> {
    let Some(Count { count: hosts }) = cx.ask("hosts", "How many hosts?").await? else {
        return Ok("withheld".into());
    };
    let Some(Count { count: users }) = cx.ask("users", "How many users?").await? else {
        return Ok("withheld".into());
    };
    Ok(text!("{hosts} hosts, {users} users"))
}

fn create_survey_builder() -> ServerBuilder {
    create_builder().prompts([SURVEY])
}

fn accept_count(count: i32) -> Value {
    json!({"action": "accept", "content": {"count": count}})
}

fn build_response(elicitation: &Value, result: Value) -> Value {
    assert_eq!(elicitation["method"], "elicitation/create");
    json!({"jsonrpc": "2.0", "id": elicitation["id"], "result": result})
}

async fn start_survey(client: &Client) -> (EventReader, Value) {
    let mut events = EventReader::from_response(
        client
            .send_request("prompts/get", json!({"name": "survey"}))
            .await,
    );
    let elicitation = events.read_message().await.unwrap();
    (events, elicitation)
}

async fn send_next_round(client: &Client, previous: &Value, key: &str, result: Value) -> Value {
    assert!(
        previous["result"]["inputRequests"][key].is_object(),
        "{previous}"
    );
    let state = &previous["result"]["requestState"];
    client
        .call_method(
            "prompts/get",
            json!({"name": "survey", "requestState": state, "inputResponses": {key: result}}),
        )
        .await
}

#[tokio::test]
async fn handshake_elicitation_uses_stream_of_request() {
    let test_server = TestServer::start_default(create_survey_builder().max_in_flight(1)).await;
    for version in ["2025-06-18", "2025-11-25"] {
        let client = test_server
            .client
            .enable_elicitation()
            .initialize_session(version)
            .await;
        let (mut events, mut previous) = start_survey(&client).await;

        // A pending elicitation does not hold the only in-flight permit.
        for action in ["decline", "cancel"] {
            let (mut events, elicitation) = start_survey(&client).await;
            client
                .post_body(build_response(&elicitation, json!({"action": action})))
                .await;
            assert_eq!(get_text(&events.read_message().await.unwrap()), "withheld");
        }
        for (expected_text, count) in [("hosts?", -1), ("Please correct", 3), ("users?", 4)] {
            assert!(
                previous["params"]["message"]
                    .as_str()
                    .unwrap()
                    .contains(expected_text),
                "{previous}"
            );
            assert_eq!(
                client
                    .post_body(build_response(&previous, accept_count(count)))
                    .await
                    .status(),
                202
            );
            previous = events.read_message().await.unwrap();
        }
        assert_eq!(
            (get_text(&previous), events.read_message().await),
            ("3 hosts, 4 users", None)
        );
    }
}

#[tokio::test]
async fn elicitation_response_must_match_session_caller_and_replica() {
    let config = HttpConfig::new().auth(create_auth());
    let test_server = TestServer::start_listener(create_survey_builder(), config.clone()).await;
    let replica = TestServer::start_listener(create_survey_builder(), config).await;
    let user = test_server
        .client
        .enable_elicitation()
        .add_bearer_token("a:");
    let owner = user.initialize_session("2025-11-25").await;
    let (mut events, elicitation) = start_survey(&owner).await;
    for other in [
        user.initialize_session("2025-11-25").await,
        owner.add_bearer_token("b:"),
        owner.remove_header("mcp-session-id"),
        owner.set_url(replica.address, "/mcp"),
    ] {
        let response = other
            .post_body(build_response(&elicitation, accept_count(9)))
            .await;
        assert_eq!(response.status(), 400);
        assert_error_contains(&read_json(response).await, "replica");
    }
    assert_eq!(
        owner
            .post_body(build_response(&elicitation, json!({"action": "decline"})))
            .await
            .status(),
        202
    );
    assert_eq!(get_text(&events.read_message().await.unwrap()), "withheld");
    assert_eq!(
        owner
            .post_body(build_response(&elicitation, accept_count(9)))
            .await
            .status(),
        400
    );
}

#[tokio::test]
async fn elicitation_ends_on_timeout_disconnect_or_shutdown() {
    let timeout_server =
        TestServer::start_default(create_survey_builder().ask_timeout(Duration::from_millis(50)))
            .await;
    let (mut events, elicitation) = start_survey(
        &timeout_server
            .client
            .enable_elicitation()
            .initialize_session("2025-11-25")
            .await,
    )
    .await;
    assert_eq!(
        events.read_message().await.unwrap()["params"]["requestId"],
        elicitation["id"]
    );
    assert_error_contains(&events.read_message().await.unwrap(), "ask_timeout");

    let test_server =
        TestServer::start_default(create_survey_builder().max_open_questions(1)).await;
    let client = test_server
        .client
        .enable_elicitation()
        .initialize_session("2025-11-25")
        .await;
    let abandoned = start_survey(&client).await;
    assert_error_contains(
        &client.get_prompt("survey", json!({})).await,
        "max_open_questions",
    );
    drop(abandoned);
    let mut events = run_with_timeout(async {
        loop {
            let response = client
                .send_request("prompts/get", json!({"name": "survey"}))
                .await;
            if response.content_length().is_none() {
                return EventReader::from_response(response);
            }
        }
    })
    .await;
    events.read_message().await.unwrap();
    test_server.stop_listener().await;
    assert_eq!(
        events.read_message().await.unwrap()["method"],
        "notifications/cancelled"
    );
    assert_eq!(
        events.read_message().await.unwrap()["error"]["code"],
        -32603
    );
}

#[tokio::test]
async fn client_without_elicitation_support_receives_error() {
    let test_server = TestServer::start_default(create_survey_builder()).await;
    let [handshake_client, stateless_client] = test_server.client.create_version_clients().await;
    let json_client = test_server
        .client
        .enable_elicitation()
        .initialize_session("2025-11-25")
        .await
        .set_header("accept", "application/json");
    for (client, expected) in [
        (handshake_client, (200, -32600)),
        (json_client, (200, -32600)),
        (stateless_client, (400, -32021)),
    ] {
        assert_eq!(
            read_error(
                client
                    .send_request("prompts/get", json!({"name": "survey"}))
                    .await
            )
            .await,
            expected
        );
    }
}

#[tokio::test]
async fn rounds_continue_on_replica_with_same_secret() {
    let replica = || TestServer::start_default(create_survey_builder().ask_secret([7; 32]));
    let first_server = replica().await;
    let second_server = replica().await;
    let first = first_server
        .client
        .enable_elicitation()
        .get_prompt("survey", json!({}))
        .await;
    assert_eq!(first["result"]["resultType"], "input_required");
    let repeated = send_next_round(
        &second_server.client.enable_elicitation(),
        &first,
        "hosts",
        accept_count(-1),
    )
    .await;
    let second = send_next_round(
        &first_server.client.enable_elicitation(),
        &repeated,
        "hosts",
        accept_count(3),
    )
    .await;
    first_server.stop_listener().await;
    assert_eq!(
        get_text(
            &send_next_round(
                &second_server.client.enable_elicitation(),
                &second,
                "users",
                accept_count(4)
            )
            .await
        ),
        "3 hosts, 4 users"
    );
    assert_eq!(
        get_text(
            &send_next_round(
                &second_server.client.enable_elicitation(),
                &second,
                "users",
                json!({"action": "cancel"})
            )
            .await
        ),
        "withheld"
    );
}

#[tokio::test]
async fn request_state_is_rejected_for_wrong_key_caller_tampering_or_expiry() {
    let start_server =
        |builder| TestServer::start_listener(builder, HttpConfig::new().auth(create_auth()));
    let first_server = start_server(create_survey_builder()).await;
    let second_server = start_server(create_survey_builder()).await;
    let expiring_server = start_server(create_survey_builder().ask_timeout(Duration::ZERO)).await;
    let client = first_server
        .client
        .enable_elicitation()
        .add_bearer_token("a:");
    let first = client.get_prompt("survey", json!({})).await;
    let mut tampered = first.clone();
    tampered["result"]["requestState"] = format!(
        "AAAA{}",
        &first["result"]["requestState"].as_str().unwrap()[4..]
    )
    .into();
    for (client, previous) in [
        (client.set_url(second_server.address, "/mcp"), &first),
        (client.add_bearer_token("b:"), &first),
        (client.clone(), &tampered),
    ] {
        assert_error_contains(
            &send_next_round(&client, previous, "hosts", accept_count(3)).await,
            "share one `ask_secret`",
        );
    }
    let client = client.set_url(expiring_server.address, "/mcp");
    assert_error_contains(
        &send_next_round(
            &client,
            &client.get_prompt("survey", json!({})).await,
            "hosts",
            accept_count(3),
        )
        .await,
        "expired",
    );
}
