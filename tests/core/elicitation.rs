//! Elicitation: handlers that request input from the user.

use std::time::Duration;

use mcp_prompts::{
    Caller, Choice, Context, Form, Result, Revision, ServerBuilder, TestClient, prompt,
};
use serde_json::{Value, json};

use crate::support::*;

/// The protocol versions that support forms. The first two also support URLs.
const FORM_VERSIONS: [Revision; 3] = [
    Revision::V2026_07_28,
    Revision::V2025_11_25,
    Revision::V2025_06_18,
];

#[derive(Choice, Debug)]
enum Area {
    Api,
    Web,
}

#[derive(Form, Debug)]
struct Scope {
    /// The affected areas.
    areas: Vec<Area>,
    #[arg(default = 2)]
    count: u8,
    #[arg(default = true)]
    public: bool,
}

#[derive(Form)]
struct Note {
    text: String,
}

#[prompt]
async fn ask_twice(_topic: Option<&str>, cx: Context<'_>) -> Result<String> {
    let scope = cx.ask::<Scope>("scope", "Where?").await?;
    let scope = scope.map(|scope| (scope.areas, scope.count, scope.public));
    let note = cx.ask::<Note>("note", "Why?").await?.map(|note| note.text);
    Ok(format!("{scope:?} {note:?}"))
}

#[prompt]
async fn collect_notes(cx: Context<'_>) -> Result<String> {
    let mut notes = String::new();
    while let Some(Note { text }) = cx.ask("note", "More?").await? {
        notes += &text;
    }
    Ok(notes)
}

#[prompt]
async fn sign_in(cx: Context<'_>) -> Result<String> {
    let url = "https://example.com/login";
    Ok(cx.ask_url("login", "Sign in.", url).await?.to_string())
}

#[prompt]
fn show_capabilities(cx: Context<'_>) -> String {
    format!("{} {}", cx.can_ask(), cx.can_ask_url())
}

fn create_elicitation_builder() -> ServerBuilder {
    create_builder([ASK_TWICE, COLLECT_NOTES, SIGN_IN, SHOW_CAPABILITIES])
        .prompts([create_echo_prompt("immediate")])
}

/// Returns a client that responds to elicitation requests with the array `answers`, in order.
fn create_answering_client(revision: Revision, answers: Value) -> TestClient {
    let server = create_elicitation_builder().prompts_as_tools().build();
    TestClient::new(&server.unwrap())
        .revision(revision)
        .answers(answers.as_array().unwrap().clone())
}

fn build_get_request(id: u32, name: &str) -> Value {
    build_request(id, "prompts/get", json!({"name": name}))
}

fn build_accept_response(elicitation: &Value, content: Value) -> Value {
    let result = json!({"action": "accept", "content": content});
    json!({"jsonrpc": "2.0", "id": elicitation["id"], "result": result})
}

#[tokio::test]
async fn one_handler_elicits_in_stateless_and_handshake_versions() {
    for revision in FORM_VERSIONS {
        for (name, answers, expected) in [
            (
                "ask_twice",
                json!([{"areas": ["web"], "extra": 1}, {"text": "slow"}]),
                r#"Some(([Web], 2, true)) Some("slow")"#,
            ),
            (
                "ask_twice",
                json!([{"areas": "API, web", "count": 7, "public": false}, null]),
                "Some(([Api, Web], 7, false)) None",
            ),
            (
                "ask_twice",
                json!([{"areas": ["db"]}, {}, {"areas": []}]),
                "Some(([], 2, true)) None",
            ),
            ("ask_twice", json!([null]), "None None"),
            (
                "collect_notes",
                json!([{"text": "a"}, {"text": "b"}, {"text": "c"}]),
                "abc",
            ),
        ] {
            let client = create_answering_client(revision, answers);
            assert_eq!(
                get_text_or_error(&client, name, &[]).await,
                expected,
                "{revision}"
            );
        }
        let result = create_answering_client(revision, json!([{"text": "a"}]))
            .request("tools/call", json!({"name": "collect_notes"}))
            .await;
        assert_eq!(result.unwrap()["content"][0]["text"], "a");
    }
}

#[tokio::test]
async fn elicitation_requires_the_client_capability() {
    for (revision, expected) in Revision::ALL.into_iter().zip([
        "true true",
        "true true",
        "true false",
        "false false",
        "false false",
    ]) {
        let client = create_answering_client(revision, json!([]));
        let capabilities = get_text_or_error(&client, "show_capabilities", &[]).await;
        assert_eq!(capabilities, expected, "{revision}");
    }
    for &revision in &FORM_VERSIONS[..2] {
        for (answers, expected) in [(json!([{}]), "true"), (json!([null]), "false")] {
            let client = create_answering_client(revision, answers);
            assert_eq!(get_text_or_error(&client, "sign_in", &[]).await, expected);
        }
    }

    let server = create_elicitation_builder().build().unwrap();
    let stateless_client = TestClient::new(&server);
    let error = stateless_client.get("ask_twice", &[]).await.unwrap_err();
    let expected_data = json!({"requiredCapabilities": {"elicitation": {"form": {}}}});
    assert_eq!(error.code, -32021);
    assert_eq!(error.data, Some(expected_data));

    let handshake_client = TestClient::new(&server).revision(Revision::V2025_11_25);
    let error = handshake_client.get("ask_twice", &[]).await.unwrap_err();
    assert_eq!(error.code, -32600);

    let url_request = build_stateless_request(1, "prompts/get", json!({"name": "sign_in"}));
    let response = StreamClient::new(&server).send_request(url_request).await;
    assert_eq!(response["error"]["code"], -32021);
}

#[tokio::test]
async fn form_schema_matches_the_protocol_version() {
    let get_properties = async |version| {
        let server = create_elicitation_builder().build().unwrap();
        let mut connection = StreamClient::connect_with_handshake(&server, version).await;
        let elicitation = connection
            .send_request(build_get_request(1, "ask_twice"))
            .await;
        let schema = &elicitation["params"]["requestedSchema"];
        assert_eq!(schema["required"], json!(["areas"]));
        schema["properties"].clone()
    };
    let expected = json!({
        "areas": {
            "type": "array",
            "items": {"type": "string", "enum": ["api", "web"]},
            "description": "The affected areas.",
        },
        "count": {"type": "integer", "minimum": 0, "maximum": 255, "default": 2},
        "public": {"type": "boolean", "default": true},
    });
    assert_eq!(get_properties("2025-11-25").await, expected);
    let expected = json!({
        "areas": {
            "type": "string",
            "description": "The affected areas. Comma-separated, any of: api, web.",
        },
        "count": {"type": "integer", "minimum": 0, "maximum": 255, "description": "Default: 2."},
        "public": {"type": "boolean", "default": true},
    });
    assert_eq!(get_properties("2025-06-18").await, expected);
}

/// Runs two rounds of `ask_twice`, and returns the parameters that answer its second form.
async fn build_final_params(builder: ServerBuilder) -> Value {
    let mut connection = StreamClient::new(&builder.build().unwrap());
    let mut params = json!({"name": "ask_twice", "arguments": {"topic": "t"}});
    for (key, content) in [
        ("scope", json!({"areas": ["api"]})),
        ("note", json!({"text": "n"})),
    ] {
        let response = connection
            .send_request(build_stateless_request(1, "prompts/get", params.clone()))
            .await;
        let result = &response["result"];
        assert_eq!(result["resultType"], "input_required");
        assert_eq!(result["inputRequests"][key]["method"], "elicitation/create");
        params["requestState"] = result["requestState"].clone();
        params["inputResponses"] = json!({key: {"action": "accept", "content": content}});
    }
    params
}

#[tokio::test]
async fn request_state_is_bound_to_request_caller_secret_and_expiry() {
    let configure_replica = || create_elicitation_builder().ask_secret([7; 32]);
    let connect_to_replica = || TestClient::new(&configure_replica().build().unwrap()).answers([]);
    let get_from_replica = async |params| connect_to_replica().request("prompts/get", params).await;
    let params = build_final_params(configure_replica()).await;
    let result = get_from_replica(params.clone()).await.unwrap();
    assert_eq!(
        result["messages"][0]["content"]["text"],
        r#"Some(([Api], 2, true)) Some("n")"#
    );

    let state = params["requestState"].as_str().unwrap();
    let first_character = if state.starts_with('A') { 'B' } else { 'A' };
    let modified_state = format!("{first_character}{}", &state[1..]);
    for (key, value) in [
        ("requestState", json!(modified_state)),
        ("requestState", json!("")),
        ("name", json!("immediate")),
        ("arguments", json!({})),
    ] {
        let mut params = params.clone();
        params[key] = value;
        let error = get_from_replica(params).await.unwrap_err();
        assert!(error.message.starts_with("Invalid requestState"), "{key}");
    }

    let other_client = connect_to_replica().caller(Caller::new("other"));
    let error = other_client
        .request("prompts/get", params)
        .await
        .unwrap_err();
    assert_eq!(error.code, -32602);

    let other_secret_params = build_final_params(create_elicitation_builder()).await;
    let error = get_from_replica(other_secret_params).await.unwrap_err();
    assert!(error.message.contains("ask_secret"));

    let zero_timeout_server = configure_replica()
        .ask_timeout(Duration::ZERO)
        .build()
        .unwrap();
    let response = StreamClient::new(&zero_timeout_server)
        .send_request(build_stateless_request(
            1,
            "prompts/get",
            json!({"name": "ask_twice"}),
        ))
        .await;
    let params = json!({"name": "ask_twice", "requestState": response["result"]["requestState"]});
    let error = get_from_replica(params).await.unwrap_err();
    assert!(error.message.contains("expired"));
}

#[tokio::test(start_paused = true)]
async fn pending_elicitation_pauses_the_handler_timeout_and_releases_its_permit() {
    let server = create_elicitation_builder()
        .max_in_flight(1)
        .max_open_questions(2)
        .handler_timeout(Duration::from_millis(200))
        .build()
        .unwrap();
    let mut connection = StreamClient::connect_with_handshake(&server, "2025-11-25").await;
    let first = connection
        .send_request(build_get_request(1, "collect_notes"))
        .await;
    let second = connection
        .send_request(build_get_request(2, "collect_notes"))
        .await;
    let rejection = connection
        .send_request(build_get_request(3, "collect_notes"))
        .await;
    assert!(
        rejection["error"]["message"]
            .to_string()
            .contains("max_open_questions")
    );
    tokio::time::sleep(Duration::from_millis(450)).await;

    let mut other_connection = StreamClient::connect_with_handshake(&server, "2025-11-25").await;
    other_connection
        .send_message(build_accept_response(&first, json!({"text": "forged"})))
        .await;
    assert!(other_connection.close_and_drain().await.is_empty());

    let retry = connection
        .send_request(build_accept_response(&first, json!({})))
        .await;
    assert_eq!(
        retry["params"]["message"],
        "More?\n\nPlease correct: \"text\" is missing, expected text"
    );
    let next = connection
        .send_request(build_accept_response(&retry, json!({"text": "real"})))
        .await;
    let response = connection
        .send_request(json!({"jsonrpc": "2.0", "id": next["id"], "result": {"action": "cancel"}}))
        .await;
    assert_eq!(response["result"]["messages"][0]["content"]["text"], "real");

    let response = connection
        .send_request(
            json!({"jsonrpc": "2.0", "id": second["id"], "error": {"code": -1, "message": "no"}}),
        )
        .await;
    assert_eq!(response["id"], 2);
    assert_eq!(response["error"]["code"], -32603);
}

#[tokio::test(start_paused = true)]
async fn elicitation_is_cancelled_after_its_timeout() {
    let server = create_elicitation_builder()
        .ask_timeout(Duration::from_millis(20))
        .max_open_questions(1)
        .build()
        .unwrap();
    let mut connection = StreamClient::connect_with_handshake(&server, "2025-11-25").await;
    for id in 0..2 {
        let elicitation = connection
            .send_request(build_get_request(id, "ask_twice"))
            .await;
        let cancellation = connection.receive_message().await;
        let response = connection.receive_message().await;
        assert_eq!(cancellation, build_cancellation(elicitation["id"].clone()));
        assert!(
            response["error"]["message"]
                .to_string()
                .contains("ask_timeout")
        );
    }
}

#[tokio::test(start_paused = true)]
async fn end_of_input_completes_requests_with_a_pending_elicitation() {
    let server = create_elicitation_builder().build().unwrap();
    let mut connection = StreamClient::connect_with_handshake(&server, "2025-11-25").await;
    connection
        .send_request(build_get_request(1, "ask_twice"))
        .await;
    connection
        .send_request(build_get_request(2, "ask_twice"))
        .await;
    connection.send_message(build_cancellation(1)).await;
    let messages = connection.close_and_drain().await;
    let response_ids = Vec::from_iter(messages.iter().filter_map(|message| message.get("id")));
    assert_eq!(response_ids, [2]);
}

#[tokio::test(start_paused = true)]
async fn retries_after_invalid_answers_are_limited() {
    let answers = json!(vec![json!({"areas": ["db"]}); 9]);
    let client = create_answering_client(Revision::V2025_11_25, answers);
    let message = get_text_or_error(&client, "ask_twice", &[]).await;
    assert!(message.contains(r#""areas" is "db""#));
}

#[tokio::test]
async fn missing_arguments_are_elicited() {
    #[prompt(blocking)]
    fn write_quiz(topic: &str, count: u8, _hint: Option<u8>) -> String {
        format!("{count} on {topic}")
    }
    let server = create_builder([WRITE_QUIZ])
        .ask_for_missing_arguments()
        .build()
        .unwrap();
    for revision in FORM_VERSIONS {
        let connect_client = || TestClient::new(&server).revision(revision);

        let answers = [
            json!({"count": 300}),
            json!({"count": 3, "topic": "ignored"}),
        ];
        let client = connect_client().answers(answers);
        let text = get_text_or_error(&client, "write_quiz", &[("topic", "maps")]).await;
        assert_eq!(text, "3 on maps");

        let client = connect_client().answers([Value::Null]);
        let message = get_text_or_error(&client, "write_quiz", &[("topic", "maps")]).await;
        assert!(message.contains("is missing"));

        let client = connect_client().answers([json!({"count": 1, "topic": ""})]);
        let message = get_text_or_error(&client, "write_quiz", &[("hint", "x")]).await;
        assert!(message.contains(r#""hint" is "x""#));

        let message = get_text_or_error(&connect_client(), "write_quiz", &[]).await;
        assert!(message.contains("is missing"));
    }
}

#[tokio::test]
async fn concurrent_elicitations_complete_without_an_available_permit() {
    #[prompt]
    async fn ask_concurrently(cx: Context<'_>) -> Result<String> {
        let (first, second) = tokio::join!(cx.ask::<Note>("a", "A?"), cx.ask::<Note>("b", "B?"));
        let notes = [first?, second?].into_iter().flatten();
        Ok(notes.map(|note| note.text).collect())
    }
    #[prompt]
    async fn wait_forever() -> String {
        std::future::pending().await
    }
    let server = create_builder([ASK_CONCURRENTLY, WAIT_FOREVER])
        .max_in_flight(1)
        .build()
        .unwrap();
    let mut connection = StreamClient::connect_with_handshake(&server, "2025-11-25").await;
    let first = connection
        .send_request(build_get_request(1, "ask_concurrently"))
        .await;
    let second = connection.receive_message().await;
    connection
        .send_message(build_accept_response(&first, json!({"text": "x"})))
        .await;
    connection
        .send_message(build_get_request(2, "wait_forever"))
        .await;
    let response = connection
        .send_request(build_accept_response(&second, json!({"text": "x"})))
        .await;
    assert_eq!(response["result"]["messages"][0]["content"]["text"], "xx");

    let client = TestClient::new(&server).answers([json!({"text": "a"}), json!({"text": "b"})]);
    assert_eq!(
        get_text_or_error(&client, "ask_concurrently", &[]).await,
        "ab"
    );
}

#[tokio::test]
async fn oversized_answer_or_cancellation_ends_the_elicitation() {
    let server = create_elicitation_builder()
        .max_message_size(1000)
        .build()
        .unwrap();
    let mut connection = StreamClient::connect_with_handshake(&server, "2025-11-25").await;
    let elicitation = connection
        .send_request(build_get_request(1, "collect_notes"))
        .await;
    let oversized_answer = build_accept_response(&elicitation, json!({"text": "x".repeat(2000)}));
    assert_eq!(connection.send_request(oversized_answer).await["id"], 1);

    let elicitation = connection
        .send_request(build_get_request(2, "collect_notes"))
        .await;
    assert_eq!(
        connection.send_request(build_cancellation(2)).await,
        build_cancellation(elicitation["id"].clone())
    );
}
