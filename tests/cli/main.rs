//! Tests of `Server::run` in a real process.

mod baseline;
mod check;
mod config;
mod get;
mod list;
#[cfg(unix)]
mod terminal;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

const FIXTURE_PATH: &str = env!("CARGO_BIN_EXE_cli-fixture");

#[derive(Debug)]
struct CommandOutput {
    exit_code: i32,
    stdout: String,
    stderr: String,
}

impl CommandOutput {
    fn parse_json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn assert_failed(&self, exit_code: i32, cause: &str) {
        assert!(
            self.exit_code == exit_code && self.stderr.contains(cause) && self.stdout.is_empty(),
            "{self:#?}"
        );
    }
}

fn build_command(args: &[&str]) -> Command {
    let mut command = Command::new(FIXTURE_PATH);
    for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
        command.env_remove(variable);
    }
    command
        .env("TERM", "xterm")
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn run_command(command: &mut Command, input: &[u8]) -> CommandOutput {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    CommandOutput {
        exit_code: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

fn run_fixture(args: &[&str]) -> CommandOutput {
    run_command(&mut build_command(args), b"")
}

#[test]
fn serves_stdio_without_arguments() {
    let output = run_command(
        &mut build_command(&[]),
        b"{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"ping\"}\n",
    );
    assert_eq!(
        (
            output.exit_code,
            &*output.stderr,
            output.parse_json()["id"].as_u64()
        ),
        (0, "", Some(7))
    );
}

#[test]
fn prints_help_version_and_usage_errors() {
    let help = run_fixture(&["--help"]).stdout;
    assert!(
        ["list", "get", "check", "config", "--http"]
            .iter()
            .all(|word| help.contains(word)),
        "{help}"
    );
    assert_eq!(run_fixture(&["--version"]).stdout, "test fixture 1.2.3\n");
    run_fixture(&["lst"]).assert_failed(2, "list");
    run_fixture(&["--http", "0", "list"]).assert_failed(2, "takes no command");
    run_fixture(&["--http", "0", "--token-env", "FIXTURE_NO_SUCH_TOKEN"])
        .assert_failed(2, "is unset or empty");
}

#[test]
fn closed_stdout_is_not_an_error() {
    for args in [
        &["list"][..],
        &["list", "--json"],
        &["get", "echo", "text=x"],
        &["check", "--no-run"],
    ] {
        // The read end of the pipe is closed immediately.
        let (_, writer) = std::io::pipe().unwrap();
        let output = run_command(build_command(args).stdout(writer), b"");
        assert_eq!((output.exit_code, &*output.stderr), (0, ""), "{args:?}");
    }
}

#[test]
fn options_enable_tools_and_flattening() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let send_request = |options: &[&str], method: &str| {
        let params = json!({"name": "picture", "_meta": meta});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let input = format!("{request}\n");
        run_command(&mut build_command(options), input.as_bytes()).parse_json()
    };
    assert_eq!(send_request(&[], "tools/call")["error"]["code"], -32601);
    let response = send_request(&["--prompts-as-tools"], "tools/call");
    assert_eq!(response["result"]["content"][1]["text"], "Describe it.");
    let response = send_request(&["--prompts-as-tools"], "server/discover");
    assert!(
        response["result"]["capabilities"]["tools"].is_object(),
        "{response}"
    );
    let response = send_request(&["--flatten"], "prompts/get");
    assert_eq!(response["result"]["messages"].as_array().unwrap().len(), 1);
}

#[test]
fn command_futures_are_send() {
    fn assert_send(_: impl Send) {}
    let server = mcp_prompts::Server::builder("test", "1").build().unwrap();
    assert_send(server.run());
    assert_send(mcp_prompts::TestClient::new(&server).try_every_prompt());
}
