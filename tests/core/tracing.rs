//! Spans and log output.

use serde_json::json;

use crate::process::{create_server_command, run_with_input_file};
use crate::support::*;

const TRACEPARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01";

fn build_failing_request() -> String {
    let params = json!({
        "name": "always_fail",
        "arguments": {"password": "hunter2"},
        "_meta": {"traceparent": TRACEPARENT},
    });
    build_stateless_request(7, "prompts/get", params).to_string()
}

#[test]
fn error_cause_is_one_stderr_line_without_a_subscriber() {
    let output = run_with_input_file(&mut create_server_command(), &build_failing_request());
    assert_eq!(
        output.stderr,
        "mcp-prompts: prompts/get \"always_fail\" failed: disk\\nfull\n"
    );
}

#[cfg(unix)]
#[test]
fn each_request_has_one_span_without_argument_values() {
    let invalid_params = json!({"name": "delayed_echo", "arguments": {"other": "hunter2"}});
    let invalid_request = build_stateless_request(8, "prompts/get", invalid_params);
    let control_character_request =
        build_stateless_request("\n", "evil\nmethod", json!({"name": "\u{1b}[2J"}));
    let failing_request = build_failing_request();
    let input = format!("{failing_request}\n{invalid_request}\n{control_character_request}");
    let log = run_with_input_file(create_server_command().env("TRACE", "1"), &input).stderr;
    let spans = Vec::from_iter(log.lines().filter(|line| line.contains("close")));
    assert_eq!(spans.len(), 3, "{log}");
    assert_eq!(log.lines().count(), 4, "{log}");
    for field in [
        r#"otel.name="prompts/get always_fail""#,
        r#"mcp.method.name="prompts/get""#,
        r#"mcp.protocol.version="2026-07-28""#,
        r#"jsonrpc.request.id="7""#,
        r#"gen_ai.prompt.name="always_fail""#,
        r#"network.transport="pipe""#,
        r#"error.type="-32603""#,
        TRACEPARENT,
    ] {
        assert!(spans[0].contains(field), "{field} is not in {}", spans[0]);
    }
    assert!(log.contains(r"disk\nfull"));
    assert!(!log.contains("hunter2"));
    assert!(!log.contains('\u{1b}'));
}
