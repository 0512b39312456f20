//! Malformed and oversized messages.

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::support::*;

const PING: &str = r#"{"jsonrpc":"2.0","id":"next","method":"ping"}"#;
const NO_ERROR: i64 = 0;

/// Returns the ID and the error code of the response to `line`, and asserts that the server also
/// responds to the next request.
async fn send_line(line: impl AsRef<[u8]>) -> (Value, i64) {
    let server = create_builder([create_echo_prompt("p")])
        .max_message_size(1 << 20)
        .build()
        .unwrap();
    let handshake = build_initialize("2025-11-25").to_string();
    let input = [handshake.as_bytes(), line.as_ref(), PING.as_bytes()].join(&b'\n');
    let responses = collect_responses(&server, input).await;
    assert_eq!(responses.len(), 3, "{responses:?}");
    assert_eq!(responses[2]["id"], "next", "{responses:?}");
    let error_code = responses[1]["error"]["code"].as_i64().unwrap_or(NO_ERROR);
    (responses[1]["id"].clone(), error_code)
}

#[tokio::test]
async fn invalid_json_is_a_parse_error_with_its_id_if_recoverable() {
    for line in [
        "nonsense",
        "{",
        r#"{"id":12"#,
        r#"{"params":{"a":1,"id":7}"#,
        "{}{}",
        "[1,",
        "\0",
    ] {
        assert_eq!(send_line(line).await, (Value::Null, -32700), "{line}");
    }
    let truncated = r#"{"jsonrpc":"2.0","id":4,"method":"prompts/g"#;
    assert_eq!(send_line(truncated).await, (json!(4), -32700));
    let invalid_utf8 = b"{\"id\":5,\"method\":\"\xff\"}";
    assert_eq!(send_line(invalid_utf8).await, (json!(5), -32700));
    let lone_surrogate =
        r#"{"method":"prompts/get","params":{"name":"\ud83d"},"jsonrpc":"2.0","id":6}"#;
    assert_eq!(send_line(lone_surrogate).await, (json!(6), -32700));
}

#[tokio::test]
async fn json_that_is_not_a_request_is_an_invalid_request() {
    for line in [
        "5",
        "null",
        "{}",
        r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#,
        r#"{"jsonrpc":"2.0","id":[1],"method":"ping"}"#,
    ] {
        assert_eq!(send_line(line).await, (Value::Null, -32600), "{line}");
    }
    for line in [
        r#"{"id":1,"method":"ping"}"#,
        r#"{"jsonrpc":"1.0","id":1,"method":"ping"}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":5}"#,
    ] {
        assert_eq!(send_line(line).await, (json!(1), -32600), "{line}");
    }
}

#[tokio::test]
async fn invalid_params_error_names_the_parameter() {
    let excess_arguments = Value::from_iter((0..2000).map(|index| (index.to_string(), "")));
    for (params, expected) in [
        (json!({"name": 5}), r#""name" must be a string"#),
        (json!({}), r#""name" is missing"#),
        (
            json!({"name": "p", "arguments": []}),
            r#""arguments" must be an object"#,
        ),
        (
            json!({"name": "p", "arguments": excess_arguments}),
            "at most 1024",
        ),
    ] {
        let error = create_client([create_echo_prompt("p")])
            .request("prompts/get", params)
            .await
            .unwrap_err();
        assert_eq!(error.code, -32602, "{error}");
        assert!(error.message.contains(expected), "{error}");
    }
    for (params, expected_code) in [
        (json!(["p"]), -32602),
        (json!({"name": "p", "arguments": null}), NO_ERROR),
    ] {
        let line = build_request(1, "prompts/get", params).to_string();
        assert_eq!(send_line(line).await, (json!(1), expected_code));
    }
}

#[tokio::test]
async fn nesting_depth_is_limited_in_every_field() {
    let build_array = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let build_line = |key: &str, depth| {
        let array = build_array(depth);
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"ping","params":{{"{key}":{array}}}}}"#)
    };
    assert_eq!(
        send_line(build_line("unknown", 126)).await,
        (json!(1), NO_ERROR)
    );
    for (key, depth) in [
        ("unknown", 127),
        ("arguments", 200_000),
        ("requestId", 200_000),
        ("inputResponses", 200_000),
    ] {
        assert_eq!(send_line(build_line(key, depth)).await, (json!(1), -32700));
    }
    let nested_id = format!(r#"{{"id":{}}}"#, build_array(200_000));
    assert_eq!(send_line(nested_id).await, (Value::Null, -32700));
    assert_eq!(send_line(build_array(200_000)).await, (Value::Null, -32600));

    let server = create_builder([]).max_nesting(250).build().unwrap();
    let responses = collect_responses(&server, build_line("unknown", 248)).await;
    assert_eq!(responses[0]["result"], json!({}));
}

#[tokio::test]
async fn oversized_line_is_rejected_with_its_id() {
    for size in [1 << 20, 5 << 20] {
        let padding = "x".repeat(size);
        for (line, expected_id) in [
            (
                format!(
                    r#"{{"jsonrpc":"2.0","id":1,"method":"ping","params":{{"p":"{padding}"}}}}"#
                ),
                json!(1),
            ),
            (
                format!(
                    r#"{{"method":"ping","params":{{"p":"{padding}"}},"jsonrpc":"2.0","id":"z"}}"#
                ),
                json!("z"),
            ),
            (
                format!(r#"{{"method":"ping","params":{{"p":"{padding}","id":9}}}}"#),
                Value::Null,
            ),
            (format!("{padding}x"), Value::Null),
        ] {
            assert_eq!(send_line(line).await, (expected_id, -32600));
        }
    }
    let server = create_builder([])
        .max_message_size(PING.len())
        .build()
        .unwrap();
    let responses = collect_responses(&server, format!("\u{feff}{PING}\r\n")).await;
    assert_eq!(responses[0]["result"], json!({}));
}

#[tokio::test]
async fn notifications_responses_and_blank_lines_get_no_response() {
    let input = format!(
        "\u{feff}{PING}\r\n\r\n \t\n{}\n{}\n{}\n{PING}",
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":5}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":{}}"#,
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":""}}"#,
    );
    assert_eq!(
        collect_output_lines(&build_server([]), input).await,
        [r#"{"jsonrpc":"2.0","id":"next","result":{}}"#; 2]
    );
}

#[tokio::test]
async fn output_is_independent_of_input_chunk_size() {
    let server = create_builder([]).max_message_size(100).build().unwrap();
    let padding = "é".repeat(900);
    let long_line = format!(r#"{{"method":"ping","params":{{"p":"{padding}"}},"id":8}}"#);
    let input = format!("{PING}\n{long_line}\r\n{{\n\n{}\n{PING}", "y".repeat(2000));
    let expected = collect_output_lines(&server, &input).await;
    assert_eq!(expected.len(), 5);
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..50 {
        let (mut writer, reader) = tokio::io::duplex(random.usize(1..700));
        let mut output = Vec::new();
        let write_input = async {
            writer.write_all(input.as_bytes()).await?;
            writer.shutdown().await
        };
        tokio::try_join!(write_input, server.serve(reader, &mut output)).unwrap();
        assert_eq!(
            Vec::from_iter(String::from_utf8(output).unwrap().lines()),
            expected
        );
    }
}
