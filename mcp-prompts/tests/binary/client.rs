//! An MCP client that is connected to the stdio of a child process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

/// Kills the process when it is dropped, also if the test panics.
pub struct ChildGuard(pub Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lifecycle {
    Handshake,
    Stateless,
}

pub struct StdioClient {
    server: ChildGuard,
    messages: Receiver<Value>,
    lifecycle: Lifecycle,
}

impl StdioClient {
    /// Starts the server, and returns once the client is subscribed to `list_changed`.
    pub fn start_server(command: &mut Command, lifecycle: Lifecycle) -> Self {
        let mut server = ChildGuard(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let (sender, messages) = mpsc::channel();
        let lines = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        std::thread::spawn(move || {
            lines
                .map(|line| serde_json::from_str(&line).unwrap())
                .try_for_each(|message| sender.send(message))
        });
        let mut client = Self {
            server,
            messages,
            lifecycle,
        };
        if lifecycle == Lifecycle::Handshake {
            let client_info = json!({"name": "test", "version": "1"});
            client.send_request(
                "initialize",
                json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client_info}),
            );
            client.write_message(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
            client.send_request("ping", json!({}));
        } else {
            client.write_request(
                "listen",
                "subscriptions/listen",
                json!({"notifications": {"promptsListChanged": true}}),
            );
            assert_eq!(
                client.receive_message()["method"],
                "notifications/subscriptions/acknowledged"
            );
        }
        client
    }

    pub fn expect_list_changed(&self) {
        assert_eq!(
            self.receive_message()["method"],
            "notifications/prompts/list_changed"
        );
    }

    pub fn get_text(&mut self, name: &str) -> Value {
        self.send_request("prompts/get", json!({"name": name}))["messages"][0]["content"]["text"]
            .take()
    }

    pub fn list_names(&mut self) -> Vec<String> {
        let listing = self.send_request("prompts/list", json!({}));
        listing["prompts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|prompt| prompt["name"].as_str().unwrap().into())
            .collect()
    }

    /// The response must be the next message, so an unexpected notification fails the test.
    fn send_request(&mut self, method: &str, params: Value) -> Value {
        self.write_request("request", method, params);
        let mut response = self.receive_message();
        assert!(response["result"].is_object(), "{response}");
        response["result"].take()
    }

    fn write_request(&mut self, id: &str, method: &str, mut params: Value) {
        if self.lifecycle == Lifecycle::Stateless {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        self.write_message(
            &json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}),
        );
    }

    fn write_message(&mut self, message: &Value) {
        writeln!(self.server.0.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn receive_message(&self) -> Value {
        self.messages
            .recv_timeout(Duration::from_secs(20))
            .expect("the server sends a message before the timeout")
    }
}
