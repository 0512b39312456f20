//! `serve_stdio` in a child process.

use std::io::{BufRead, BufReader, Seek, Write};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::*;

pub struct ServerOutput {
    pub messages: Vec<Value>,
    pub stderr: String,
}

pub fn create_server_command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stdio-server"));
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

pub fn build_get_line(id: usize, name: &str) -> String {
    format!(
        "{}\n",
        build_stateless_request(id, "prompts/get", json!({"name": name}))
    )
}

/// Runs `command` to completion. Its stdin is a regular file that contains `input`.
pub fn run_with_input_file(command: &mut Command, input: &str) -> ServerOutput {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    let output = command.stdin(file).output().unwrap();
    assert!(output.status.success());
    let lines = output.stdout.lines();
    ServerOutput {
        messages: lines
            .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
            .collect(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

pub fn wait_for_exit(mut child: Child) -> Output {
    let start_time = Instant::now();
    while child.try_wait().unwrap().is_none() {
        assert!(
            start_time.elapsed() < TIMEOUT,
            "the server did not exit within {TIMEOUT:?}"
        );
        std::thread::sleep(Duration::from_millis(5));
    }
    child.wait_with_output().unwrap()
}

#[test]
fn every_request_in_an_input_file_gets_a_response() {
    let filter = json!({"notifications": {"promptsListChanged": true}});
    let mut input = format!(
        "{}\n",
        build_stateless_request(1000, "subscriptions/listen", filter)
    );
    input.extend((0..1000).map(|id| build_get_line(id, "delayed_echo")));
    let output = run_with_input_file(&mut create_server_command(), &input);
    let mut response_ids: Vec<_> = output
        .messages
        .iter()
        .filter(|message| message["result"].is_object())
        .map(|message| message["id"].as_u64().unwrap())
        .collect();
    response_ids.sort_unstable();
    assert_eq!(response_ids, Vec::from_iter(0..=1000));
    assert_eq!(output.stderr, "");
}

#[cfg(unix)]
#[test]
fn handler_stdout_is_redirected_and_child_processes_read_no_requests() {
    let mut child = create_server_command().spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    input
        .write_all(build_get_line(1, "use_stdio").as_bytes())
        .unwrap();
    let response: Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
    assert_eq!(response["result"]["messages"][0]["content"]["text"], "");
    drop(input);
    assert!(output.next().is_none());
    assert_eq!(
        String::from_utf8(wait_for_exit(child).stderr).unwrap(),
        "complete line\nchild output\npartial line"
    );
}

#[test]
fn closed_stdout_ends_the_process_without_an_error() {
    for name in ["large_sync", "delayed_echo"] {
        let mut child = create_server_command().spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        child.stdout = None;
        // Repeat the request: a process that another test has forked holds the read end of the
        // pipe until it calls `exec`.
        while input.write_all(build_get_line(1, name).as_bytes()).is_ok()
            && child.try_wait().unwrap().is_none()
        {
            std::thread::sleep(Duration::from_millis(30));
        }
        let output = wait_for_exit(child);
        assert!(output.status.success());
        assert!(output.stderr.is_empty());
    }
}

#[test]
fn closed_stdout_ends_a_process_with_paused_handlers() {
    let mut child = create_server_command().spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input
        .write_all(build_get_line(1, "large_async").repeat(30).as_bytes())
        .unwrap();
    std::thread::sleep(Duration::from_millis(300));
    child.stdout = None;
    assert!(wait_for_exit(child).status.success());
}

#[cfg(unix)]
#[test]
fn non_blocking_sockets_work_as_stdio() {
    use std::os::fd::OwnedFd;

    let (mut client_socket, server_socket) = std::os::unix::net::UnixStream::pair().unwrap();
    server_socket.set_nonblocking(true).unwrap();
    let child = create_server_command()
        .stdin(OwnedFd::from(server_socket.try_clone().unwrap()))
        .stdout(OwnedFd::from(server_socket))
        .spawn()
        .unwrap();
    std::thread::sleep(Duration::from_millis(50));
    client_socket
        .write_all(build_get_line(1, "large_sync").repeat(3).as_bytes())
        .unwrap();
    client_socket.shutdown(std::net::Shutdown::Write).unwrap();
    let lines = BufReader::new(client_socket).lines();
    let large_lines = lines.filter(|line| line.as_ref().unwrap().len() > 1 << 20);
    assert_eq!(large_lines.count(), 3);
    assert!(wait_for_exit(child).status.success());
}
