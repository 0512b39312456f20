use std::time::Duration;

use mcp_prompts::{Prompt, Server, ServerBuilder, TestClient};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex};
use tokio::task::JoinHandle;

pub const TIMEOUT: Duration = Duration::from_secs(30);

pub fn create_builder(prompts: impl IntoIterator<Item = Prompt>) -> ServerBuilder {
    Server::builder("test", "1.2.3").prompts(prompts)
}

pub fn build_server(prompts: impl IntoIterator<Item = Prompt>) -> Server {
    create_builder(prompts).build().unwrap()
}

pub fn create_client(prompts: impl IntoIterator<Item = Prompt>) -> TestClient {
    TestClient::new(&build_server(prompts))
}

pub fn create_echo_prompt(name: &str) -> Prompt {
    Prompt::builder(name).handler(|_, cx| cx.name().to_owned())
}

/// Returns the text of the first message, or the error message.
pub async fn get_text_or_error(
    client: &TestClient,
    name: &str,
    arguments: &[(&str, &str)],
) -> String {
    match client.get(name, arguments).await {
        Ok(reply) => reply.messages[0].text().unwrap().into(),
        Err(error) => error.message,
    }
}

pub fn build_request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

/// Builds a request of version 2026-07-28, from a client that supports form elicitation.
pub fn build_stateless_request(id: impl Into<Value>, method: &str, mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({"elicitation": {}});
    build_request(id, method, params)
}

pub fn build_initialize(version: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    build_request(
        "hello",
        "initialize",
        json!({"protocolVersion": version, "capabilities": {"elicitation": {}}, "clientInfo": client}),
    )
}

pub fn build_cancellation(id: impl Into<Value>) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id.into()}})
}

/// Returns the lines that `server` writes for `input`.
pub async fn collect_output_lines(server: &Server, input: impl AsRef<[u8]>) -> Vec<String> {
    let mut output = Vec::new();
    server.serve(input.as_ref(), &mut output).await.unwrap();
    String::from_utf8(output)
        .unwrap()
        .split_terminator('\n')
        .map(Into::into)
        .collect()
}

pub async fn collect_responses(server: &Server, input: impl AsRef<[u8]>) -> Vec<Value> {
    collect_output_lines(server, input)
        .await
        .iter()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// A client on a pair of streams.
pub struct StreamClient {
    input: Option<DuplexStream>,
    output: Lines<BufReader<DuplexStream>>,
    serving: JoinHandle<std::io::Result<()>>,
}

impl StreamClient {
    pub fn new(server: &Server) -> Self {
        let ((input, reader), (writer, output), server) =
            (duplex(1 << 16), duplex(1 << 16), server.clone());
        let serving = tokio::spawn(async move { server.serve(reader, writer).await });
        Self {
            input: Some(input),
            output: BufReader::new(output).lines(),
            serving,
        }
    }

    pub async fn connect_with_handshake(server: &Server, version: &str) -> Self {
        let mut client = Self::new(server);
        assert_eq!(
            client.send_request(build_initialize(version)).await["result"]["protocolVersion"],
            version
        );
        client
    }

    pub async fn send_message(&mut self, message: Value) {
        self.input
            .as_mut()
            .unwrap()
            .write_all(format!("{message}\n").as_bytes())
            .await
            .unwrap();
    }

    pub async fn receive_message(&mut self) -> Value {
        let line = tokio::time::timeout(TIMEOUT, self.output.next_line())
            .await
            .unwrap();
        serde_json::from_str(&line.unwrap().unwrap()).unwrap()
    }

    pub async fn send_request(&mut self, message: Value) -> Value {
        self.send_message(message).await;
        self.receive_message().await
    }

    /// Closes the input, and returns the remaining output messages.
    pub async fn close_and_drain(mut self) -> Vec<Value> {
        self.input = None;
        let mut rest = Vec::new();
        while let Some(line) = tokio::time::timeout(TIMEOUT, self.output.next_line())
            .await
            .unwrap()
            .unwrap()
        {
            rest.push(serde_json::from_str(&line).unwrap());
        }
        self.serving.await.unwrap().unwrap();
        rest
    }
}
