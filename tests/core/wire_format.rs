//! Which members a method reads, and how JSON is written.

use mcp_prompts::{Error, Prompt, Reply};
use serde_json::{Value, json};

use crate::support::*;

const SEPARATORS: &str = "a\u{2028}b\u{2029}c\u{85}d";

#[tokio::test]
async fn method_reads_only_its_own_members() {
    let echo = |name| {
        let builder = Prompt::builder(name).argument(mcp_prompts::Argument::new("x").optional());
        builder.handler(|values, cx| format!("{} {:?}", cx.name(), values.get("x")))
    };
    let client = create_client([echo("a"), echo("b")]);
    let params = json!({
        "name": "a",
        "ref": {"name": "b"},
        "context": {"arguments": {"x": "1"}},
        "cursor": 5,
    });
    let result = client.request("prompts/get", params).await.unwrap();
    assert_eq!(result["messages"][0]["content"]["text"], "a None");

    let params = json!({"name": "a", "argument": {"name": "x", "value": ""}});
    let error = client
        .request("completion/complete", params)
        .await
        .unwrap_err();
    assert!(error.message.contains("is missing"), "{error}");
}

#[tokio::test]
async fn unicode_line_separators_are_escaped_in_every_message() {
    let succeeds = Prompt::builder("succeeds")
        .description(SEPARATORS)
        .handler(|_, cx| {
            cx.progress(1.0, None, SEPARATORS);
            Reply::from(SEPARATORS).meta("note", SEPARATORS)
        });
    let fails =
        Prompt::builder("fails").handler(|_, _| Err::<String, _>(Error::refused(SEPARATORS)));
    let server = create_builder([succeeds, fails])
        .instructions(SEPARATORS)
        .build()
        .unwrap();
    let get_with_progress = json!({"name": "succeeds", "_meta": {"progressToken": 1}});
    let requests = [
        build_initialize("2025-11-25"),
        build_request(SEPARATORS, "ping", json!({})),
        build_request(2, "prompts/list", json!({})),
        build_request(3, "prompts/get", json!({"name": "fails"})),
        build_request(4, "prompts/get", get_with_progress),
    ];
    let lines = collect_output_lines(
        &server,
        requests.map(|request| format!("{request}\n")).concat(),
    )
    .await;
    assert_eq!(lines.len(), 6);
    for line in lines {
        assert!(line.is_ascii(), "{line}");
        let decoded: Value = serde_json::from_str(&line).unwrap();
        assert!(decoded.to_string().contains(SEPARATORS), "{line}");
    }
}
