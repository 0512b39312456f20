//! Authentication, and the routes that edit and render a tenant's prompts.

use reqwest::Method;
use serde_json::{Value, json};

use crate::example::authentication::TokenKeys;
use crate::support::{Cluster, send_http};

#[tokio::test]
async fn every_tenant_route_needs_a_valid_token() {
    let cluster = Cluster::start_replicas().await;
    let mut client = cluster.replicas[0].create_editor("payments");
    for path in ["/health", "/metrics"] {
        assert_eq!(
            send_http(client.build_request(Method::GET, path)).await.0,
            404
        );
    }

    let other_keys = TokenKeys::new("a secret that the replicas do not have").unwrap();
    assert!(
        other_keys
            .issue_token("..".into(), "u-17".into(), Vec::new())
            .is_err()
    );
    let other_token = other_keys.issue_token("payments".into(), "u-17".into(), Vec::new());
    for token in [String::new(), "invalid".into(), other_token.unwrap()] {
        client.token = token;
        for (method, path) in [
            (Method::POST, "/mcp"),
            (Method::PUT, "/prompts/review"),
            (Method::DELETE, "/prompts/review"),
            (Method::POST, "/prompts/review/messages"),
            (Method::POST, "/prompts/review/text"),
        ] {
            assert_eq!(
                send_http(client.build_request(method, path)).await.0,
                401,
                "{path}"
            );
        }
    }
}

#[tokio::test]
async fn rejected_edit_changes_nothing() {
    let cluster = Cluster::start_replicas().await;
    let editor = cluster.replicas[0].create_editor("payments");
    editor.save_prompt("review", "The valid version.").await;
    let expected_names = editor.list_prompt_names().await;

    let reader = cluster.replicas[1].create_client("payments", &[]);
    assert_eq!(reader.put_prompt("review", "Another version.").await.0, 403);
    assert_eq!(reader.delete_prompt("review").await, 403);
    assert_eq!(
        editor.put_prompt("review_changes", "A conflict.").await.0,
        409
    );
    assert_eq!(
        editor.put_prompt("review", &"x".repeat(65 * 1024)).await.0,
        413
    );
    assert_eq!(editor.put_prompt("a%2Fb", "An invalid name.").await.0, 422);
    for (markdown, expected_cause) in [
        ("", "no prompt text"),
        (
            "---\narguments: [{name: code}]\n---\n{{ cdoe }}",
            "did you mean \"code\"",
        ),
        (
            "---\narguments: []\n---\n{{ file_text(\"Cargo.toml\") }}",
            "other files",
        ),
        (
            "---\narguments: []\nname: other\n---\nText.",
            "named \"other\"",
        ),
        (
            "---\narguments: [{name: a}, {name: a}]\n---\n{{ a }}",
            "\"a\"",
        ),
        (
            "---\narguments: [{name: a, type: integer, default: x}]\n---\n{{ a }}",
            "default",
        ),
        (
            "---\narguments: [{name: a, choices: [x], default: y}]\n---\n{{ a }}",
            "default",
        ),
    ] {
        let (status, message) = editor.put_prompt("review", markdown).await;
        assert_eq!(status, 422, "{markdown}");
        assert!(message.contains(expected_cause), "{message}");
    }

    assert_eq!(reader.list_prompt_names().await, expected_names);
    assert_eq!(
        reader.get_text("review", json!({})).await.unwrap(),
        "The valid version."
    );
}

#[tokio::test]
async fn tenant_at_the_limit_can_replace_but_not_add() {
    let cluster = Cluster::start_replicas().await;
    let editor = cluster.replicas[0].create_editor("payments");
    for index in 0..100 {
        editor
            .save_prompt(&format!("prompt-{index}"), "Text.")
            .await;
    }
    assert_eq!(editor.put_prompt("another", "Text.").await.0, 409);
    editor.save_prompt("prompt-0", "New text.").await;
    cluster.replicas[0]
        .create_editor("search")
        .save_prompt("another", "Text.")
        .await;
}

#[tokio::test]
async fn render_routes_act_as_the_caller() {
    let cluster = Cluster::start_replicas().await;
    let markdown = "---\narguments: [{name: sum}]\n---\n{{ sum }}?\n{{ turn(\"assistant\") }}\n4";
    cluster.replicas[0]
        .create_editor("payments")
        .save_prompt("quiz", markdown)
        .await;
    let render_prompt = async |tenant, path| {
        let request = cluster.replicas[1]
            .create_client(tenant, &[])
            .build_request(Method::POST, path);
        send_http(request.json(&json!({"sum": "2 + 2"}))).await
    };

    let (_, body) = render_prompt("payments", "/prompts/quiz/messages").await;
    let expected_messages = json!([
        {"role": "user", "content": {"type": "text", "text": "2 + 2?"}},
        {"role": "assistant", "content": {"type": "text", "text": "4"}},
    ]);
    assert_eq!(
        serde_json::from_str::<Value>(&body).unwrap()["messages"],
        expected_messages
    );
    let (_, text) = render_prompt("payments", "/prompts/quiz/text").await;
    assert_eq!(
        text,
        "<user>\n2 + 2?\n</user>\n\n<assistant>\n4\n</assistant>"
    );
    assert_eq!(render_prompt("search", "/prompts/quiz/text").await.0, 400);
}
