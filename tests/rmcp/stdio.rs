//! `WithPrompts::serve_stdio`, in a child process that runs this test binary.

use std::process::Stdio;

use mcp_prompts::{Result, Server, prompt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::client::run_with_timeout;
use crate::wrapped::EmptyHandler;

const CHILD_VARIABLE: &str = "MCP_PROMPTS_TEST_CHILD";
/// Separates the output of the test harness from that of the server.
const START_MARKER: &str = "server output follows";

#[prompt(blocking)]
fn use_stdio(text: &str) -> Result<String> {
    println!("complete line");
    print!("partial line");
    std::process::Command::new("echo")
        .arg("child output")
        .status()?;
    let input = std::process::Command::new("cat")
        .stdin(Stdio::inherit())
        .output()?;
    Ok(String::from_utf8(input.stdout)? + text)
}

#[tokio::test]
#[ignore = "the entry point of the child process of the other tests"]
async fn run_child_server() {
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        println!("\n{START_MARKER}");
        let server = Server::builder("native", "1")
            .prompts([USE_STDIO])
            .build()
            .unwrap();
        server.wrap_rmcp(EmptyHandler).serve_stdio().await.unwrap();
        std::process::exit(0);
    }
}

async fn spawn_server() -> (Child, Lines<BufReader<ChildStdout>>) {
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args([
            "stdio::run_child_server",
            "--exact",
            "--ignored",
            "--nocapture",
        ])
        .env(CHILD_VARIABLE, "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    while run_with_timeout(lines.next_line()).await.unwrap().unwrap() != START_MARKER {}
    (child, lines)
}

async fn send_request(child: &mut Child, method: &str, params: Value) {
    let request = json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params});
    let stdin = child.stdin.as_mut().unwrap();
    run_with_timeout(stdin.write_all(format!("{request}\n").as_bytes()))
        .await
        .unwrap();
}

async fn send_initialize(child: &mut Child) {
    let client_info = json!({"name": "desk", "version": "1"});
    let params =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client_info});
    send_request(child, "initialize", params).await;
}

#[tokio::test]
async fn stray_output_goes_to_stderr_and_stdin_is_empty() {
    let (mut child, mut lines) = spawn_server().await;
    let mut read_result = async || {
        let line = run_with_timeout(lines.next_line()).await.unwrap()?;
        Some(serde_json::from_str::<Value>(&line).expect(&line)["result"].take())
    };
    send_initialize(&mut child).await;
    assert_eq!(
        read_result().await.unwrap()["protocolVersion"],
        "2025-11-25"
    );
    // The message exceeds the capacity of the in-memory pipes in both directions.
    let text = "x".repeat(1 << 20);
    let params = json!({"name": "use_stdio", "arguments": {"text": text}});
    send_request(&mut child, "prompts/get", params).await;
    assert!(read_result().await.unwrap()["messages"][0]["content"]["text"] == text);

    let output = run_with_timeout(child.wait_with_output()).await.unwrap();
    assert_eq!(read_result().await, None);
    assert!(output.status.success(), "{output:?}");
    let stderr = String::from_utf8(output.stderr).unwrap();
    for expected in ["complete line", "partial line", "child output"] {
        assert!(stderr.contains(expected), "{stderr}");
    }
}

#[tokio::test]
async fn line_separators_are_escaped_across_buffer_boundaries() {
    let (mut child, mut lines) = spawn_server().await;
    send_initialize(&mut child).await;
    run_with_timeout(lines.next_line()).await.unwrap();
    let text = "\u{2028}\u{2029}\u{85}é.".repeat(100_000);
    let params = json!({"name": "use_stdio", "arguments": {"text": text}});
    send_request(&mut child, "prompts/get", params).await;
    let line = run_with_timeout(lines.next_line()).await.unwrap().unwrap();
    assert!(!line.contains(['\u{2028}', '\u{2029}', '\u{85}']));
    let response: Value = serde_json::from_str(&line).unwrap();
    assert!(response["result"]["messages"][0]["content"]["text"] == text);
}

#[tokio::test]
async fn end_of_input_before_initialize_is_not_an_error() {
    let (child, _lines) = spawn_server().await;
    let output = run_with_timeout(child.wait_with_output()).await.unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[tokio::test]
async fn closed_stdout_ends_server_while_stdin_is_open() {
    let (mut child, lines) = spawn_server().await;
    drop(lines);
    send_initialize(&mut child).await;
    let _stdin = child.stdin.take();
    let output = run_with_timeout(child.wait_with_output()).await.unwrap();
    assert!(output.status.success(), "{output:?}");
}
