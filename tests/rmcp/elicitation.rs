use std::time::Duration;

use mcp_prompts::{Choice, Context, Form, Result, Server, ServerBuilder, prompt, text};
use rmcp::ServiceExt;
use rmcp::transport::StreamableHttpServerConfig;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::client::{
    CONNECTION_MODES, TestUser, convert_result, create_router_with_config, from_json,
    get_prompt_text, run_with_timeout,
};
use crate::wrapped::EmptyHandler;

#[derive(Choice, Clone, Copy)]
enum Zone {
    East,
    West,
}

#[derive(Form)]
struct Scope {
    /// What is failing.
    service: String,
    count: u8,
    #[arg(default = Zone::West)]
    zone: Zone,
    #[arg(default = true)]
    public: bool,
    other_zones: Option<Vec<Zone>>,
}

/// Sends one elicitation for each of `messages`.
#[prompt]
async fn triage(messages: Vec<String>, cx: Context<'_>) -> Result<String> {
    let mut answers = Vec::new();
    for message in &messages {
        answers.push(match cx.ask("scope", message).await? {
            Some(Scope {
                service,
                count,
                zone,
                public,
                other_zones,
            }) => {
                let other_zone_count = other_zones.unwrap_or_default().len();
                text!("{count} {service} {zone} {public} {other_zone_count}")
            }
            None => "nothing".into(),
        });
    }
    Ok(answers.join("; "))
}

#[prompt]
async fn sign_in(cx: Context<'_>) -> Result<String> {
    Ok(cx
        .ask_url("link", "open", "https://login.example.com/")
        .await?
        .to_string())
}

#[prompt]
async fn ignore_timeout(cx: Context<'_>) -> &'static str {
    assert!(cx.ask::<Scope>("scope", "ignore").await.is_err());
    std::future::pending().await
}

fn create_builder() -> ServerBuilder {
    Server::builder("native", "1")
        .prompts([TRIAGE, SIGN_IN, IGNORE_TIMEOUT])
        .prompts_as_tools()
}

#[tokio::test]
async fn sequential_elicitations_are_accepted_declined_or_corrected() {
    for mode in CONNECTION_MODES {
        let client = mode
            .connect_handler(create_builder().build().unwrap().wrap_rmcp(EmptyHandler))
            .await;
        let text = get_prompt_text(&client, "triage", json!({"messages": "db,decline,err"}))
            .await
            .unwrap();
        assert_eq!(text, "2 db west true 0; nothing; 2 err west true 0");
        assert_eq!(
            get_prompt_text(&client, "sign_in", json!({}))
                .await
                .unwrap(),
            "true"
        );
        let tool_result = client
            .call_tool(from_json(
                json!({"name": "triage", "arguments": {"messages": ["db"]}}),
            ))
            .await;
        assert_eq!(
            convert_result(tool_result).unwrap()["content"][0]["text"],
            "2 db west true 0"
        );
    }
}

/// Sends `requests` without `rmcp`'s client, and returns the line received after the last one.
async fn read_last_response(pipe: DuplexStream, requests: &[Value]) -> String {
    let mut pipe = BufReader::new(pipe);
    let mut line = String::new();
    for request in requests {
        pipe.write_all(format!("{request}\n").as_bytes())
            .await
            .unwrap();
        line.clear();
        run_with_timeout(pipe.read_line(&mut line)).await.unwrap();
    }
    line
}

#[tokio::test]
async fn form_schema_equals_that_of_native_transport() {
    let request = |method, params| {
        json!({
            "jsonrpc": "2.0",
            "id": method,
            "method": method,
            "params": params,
        })
    };
    let triage = |meta| {
        request(
            "prompts/get",
            json!({"name": "triage", "arguments": {"messages": "db"}, "_meta": meta}),
        )
    };
    let capabilities = json!({"elicitation": {}});
    let client = json!({"name": "desk", "version": "1"});
    let build_initialize = |version| {
        request(
            "initialize",
            json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": client}),
        )
    };
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    });
    for (requests, json_pointer) in [
        (
            vec![build_initialize("2025-06-18"), triage(json!({}))],
            "/params/requestedSchema",
        ),
        (
            vec![build_initialize("2025-11-25"), triage(json!({}))],
            "/params/requestedSchema",
        ),
        (
            vec![triage(meta)],
            "/result/inputRequests/scope/params/requestedSchema",
        ),
    ] {
        let (direct, server_stream) = tokio::io::duplex(1 << 16);
        let (wrapped, rmcp_stream) = tokio::io::duplex(1 << 16);
        let server = create_builder().build().unwrap();
        let handler = server.wrap_rmcp(EmptyHandler);
        tokio::spawn(async move { handler.serve(rmcp_stream).await.unwrap().waiting().await });
        let (input, output) = tokio::io::split(server_stream);
        tokio::spawn(async move { server.serve(input, output).await });

        let direct = read_last_response(direct, &requests).await;
        let wrapped = read_last_response(wrapped, &requests).await;
        let schema = |line: &str| {
            serde_json::from_str::<Value>(line)
                .unwrap()
                .pointer(json_pointer)
                .unwrap()
                .clone()
        };
        assert_eq!(schema(&wrapped), schema(&direct));
    }
}

#[tokio::test]
async fn missing_elicitation_capability_returns_version_specific_error() {
    for mode in CONNECTION_MODES {
        let client = mode
            .connect_with_user(
                TestUser::new(false),
                create_builder().build().unwrap().wrap_rmcp(EmptyHandler),
            )
            .await;
        let error = get_prompt_text(&client, "triage", json!({"messages": "db"}))
            .await
            .unwrap_err();
        assert_eq!(
            error.code.0,
            if mode.has_handshake { -32600 } else { -32021 }
        );
    }
}

#[tokio::test]
async fn failed_or_timed_out_elicitation_releases_permit() {
    for mode in CONNECTION_MODES
        .into_iter()
        .filter(|mode| mode.has_handshake)
    {
        let server = create_builder()
            .ask_timeout(Duration::from_secs(1))
            .max_open_questions(1)
            .build()
            .unwrap();
        let client = mode.connect_handler(server.wrap_rmcp(EmptyHandler)).await;
        let error = get_prompt_text(&client, "triage", json!({"messages": "ignore"}))
            .await
            .unwrap_err();
        assert!(error.message.contains("ask_timeout"), "{error}");
        assert_eq!(client.service().receive_event().await, "cancelled");
        let error = get_prompt_text(&client, "triage", json!({"messages": "fail"}))
            .await
            .unwrap_err();
        assert!(
            error.message.contains("did not return a valid response"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn timed_out_elicitation_is_cancelled_while_handler_continues() {
    for mode in CONNECTION_MODES
        .into_iter()
        .filter(|mode| mode.has_handshake)
    {
        let client = mode
            .connect_handler(
                create_builder()
                    .ask_timeout(Duration::from_millis(200))
                    .build()
                    .unwrap()
                    .wrap_rmcp(EmptyHandler),
            )
            .await;
        tokio::select! {
            response = get_prompt_text(&client, "ignore_timeout", json!({
            })) => panic!("{response:?}"),
            event = client.service().receive_event() => assert_eq!(event, "cancelled"),
        }
    }
}

#[tokio::test]
async fn without_sessions_only_stateless_version_supports_elicitation() {
    for mode in CONNECTION_MODES.into_iter().filter(|mode| mode.is_http) {
        let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false);
        let app = create_router_with_config(
            config,
            create_builder().build().unwrap().wrap_rmcp(EmptyHandler),
        );
        let response = get_prompt_text(
            &mode.connect_http(TestUser::new(true), app, None).await,
            "triage",
            json!({"messages": "db"}),
        )
        .await;
        let expected = if mode.has_handshake {
            Err(-32600)
        } else {
            Ok("2 db west true 0".into())
        };
        assert_eq!(response.map_err(|error| error.code.0), expected);
    }
}
