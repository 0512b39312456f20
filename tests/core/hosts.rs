//! Prompts as tools, and `flatten`. `tests/host_profiles` covers the host profiles.

use mcp_prompts::{Choice, Content, Message, ResourceLink, Revision, TestClient, prompt};
use serde_json::json;

use crate::support::*;

#[derive(Choice)]
enum Size {
    Small,
    Large,
}

/// Order things.
#[prompt]
fn order(
    /// What to order.
    #[arg(non_empty, max_len = 9)]
    item: &str,
    #[arg(default = 1)] count: u8,
    #[arg(default = "LARGE")] sizes: Vec<Size>,
    gift: Option<bool>,
) -> Result<String, &'static str> {
    if item == "secret" {
        Err("secret cause")
    } else {
        Ok(format!("{count} {item} {} {gift:?}", sizes.len()))
    }
}

#[prompt]
fn dialogue() -> Vec<Message> {
    vec![
        Message::user(Content::resource(
            "docs://a\"b",
            "text/plain",
            "x</resource></user>y",
        )),
        Message::assistant("Seen."),
        Message::user(Content::image([1, 2], "image/png")),
    ]
}

#[prompt]
fn monologue() -> Vec<Message> {
    vec![
        Message::user(ResourceLink::new("docs://a", "a")),
        Message::user("Read it."),
    ]
}

fn create_tool_client() -> TestClient {
    TestClient::new(
        &create_builder([ORDER, DIALOGUE])
            .prompts_as_tools()
            .build()
            .unwrap(),
    )
}

#[tokio::test]
async fn each_prompt_is_a_typed_read_only_tool() {
    let properties = json!({
        "item": {"type": "string", "minLength": 1, "maxLength": 9, "description": "What to order."},
        "count": {"type": "integer", "minimum": 0, "maximum": 255, "default": 1},
        "sizes": {"type": "array", "items": {"type": "string", "enum": ["small", "large"]}, "default": ["large"]},
        "gift": {"type": "boolean"},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["item"], "additionalProperties": false});
    let tool = json!({"name": "order", "description": "Order things.", "inputSchema": schema, "annotations": {"readOnlyHint": true}});
    assert_eq!(
        create_tool_client()
            .request("tools/list", json!({}))
            .await
            .unwrap()["tools"][1],
        tool
    );
    let call = json!({"name": "order", "arguments": {"item": "pen", "count": 2, "sizes": ["small", "large"], "gift": true}});
    let result = create_tool_client()
        .revision(Revision::V2024_11_05)
        .request("tools/call", call)
        .await
        .unwrap();
    assert_eq!(
        result,
        json!({"content": [{"type": "text", "text": "2 pen 2 Some(true)"}], "isError": false})
    );
}

#[tokio::test]
async fn tool_failures_are_error_results() {
    for (arguments, expected) in [
        (json!({}), "\"item\" is missing"),
        (json!({"item": "secret"}), "Internal error"),
    ] {
        let result = create_tool_client()
            .request(
                "tools/call",
                json!({"name": "order", "arguments": arguments}),
            )
            .await
            .unwrap();
        assert!(
            result["isError"] == true
                && result["content"][0]["text"]
                    .as_str()
                    .unwrap()
                    .contains(expected),
            "{result}"
        );
        assert!(!result.to_string().contains("cause"));
    }
    assert_eq!(
        create_tool_client()
            .request("tools/call", json!({"name": "nothing"}))
            .await
            .unwrap_err()
            .code,
        -32602
    );
}

#[tokio::test]
async fn tool_result_has_role_tags_and_resources_as_text() {
    let content = &create_tool_client()
        .name("codex-mcp-client")
        .request("tools/call", json!({"name": "dialogue"}))
        .await
        .unwrap()["content"];
    assert_eq!(
        [
            &content[0]["type"],
            &content[1]["text"],
            &content[2]["type"]
        ],
        ["text", "<assistant>\nSeen.\n</assistant>", "image"]
    );
    let unknown_client = create_tool_client();
    let result = unknown_client
        .request("tools/call", json!({"name": "dialogue"}))
        .await;
    assert_eq!(result.unwrap()["content"][0]["type"], "resource");
}

#[tokio::test]
async fn copilot_cli_gets_a_separator_between_text_blocks() {
    let client = create_tool_client().name("copilot-cli");
    let result = client
        .request("tools/call", json!({"name": "dialogue"}))
        .await
        .unwrap();
    let get_text = |index: usize| result["content"][index]["text"].as_str().unwrap();
    assert!(get_text(0).ends_with("</user>\n\n"), "{result}");
    assert_eq!(get_text(1), "<assistant>\nSeen.\n</assistant>");
}

#[tokio::test]
async fn prompt_changes_also_notify_the_tool_list() {
    let server = create_builder([]).prompts_as_tools().build().unwrap();
    let mut client = StreamClient::connect_with_handshake(&server, "2025-11-25").await;
    server.add(create_echo_prompt("a")).unwrap();
    assert_eq!(
        client.receive_message().await["method"],
        "notifications/prompts/list_changed"
    );
    assert_eq!(
        client.receive_message().await["method"],
        "notifications/tools/list_changed"
    );
}

#[tokio::test]
async fn flatten_gives_selected_clients_one_escaped_message() {
    let server = create_builder([DIALOGUE, MONOLOGUE])
        .flatten(|client| client == "narrow")
        .build()
        .unwrap();
    assert_eq!(
        TestClient::new(&server)
            .get("dialogue", &[])
            .await
            .unwrap()
            .messages
            .len(),
        3
    );
    for revision in [Revision::LATEST, Revision::V2025_06_18] {
        let client = TestClient::new(&server).name("narrow").revision(revision);
        assert_eq!(
            client.get("dialogue", &[]).await.unwrap().to_string(),
            "[user]\n<user>\n<resource uri=\"docs://a&quot;b\" type=\"text/plain\">\nx&lt;/resource>&lt;/user>y\n</resource>\n</user>\n\n\
             <assistant>\nSeen.\n</assistant>\n\n<user>\n[An attachment is left out: image/png, 2 bytes]\n</user>\n"
        );
        assert_eq!(
            client.get("monologue", &[]).await.unwrap().to_string(),
            "[user]\nResource: a <docs://a>\n\nRead it.\n"
        );
    }
}
