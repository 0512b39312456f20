//! An HTTP client that can also send invalid requests.

use std::net::SocketAddr;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName};
use reqwest::{Method, Response};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const TIMEOUT: Duration = Duration::from_secs(20);
pub const LATEST_VERSION: &str = "2026-07-28";
pub const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

pub async fn run_with_timeout<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(TIMEOUT, future)
        .await
        .expect("the operation exceeded TIMEOUT")
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    headers: HeaderMap,
    capabilities: Value,
    has_handshake: bool,
}

impl Client {
    /// Uses the latest protocol version, which is stateless.
    pub fn new(address: SocketAddr) -> Self {
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let url = format!("http://{address}/mcp");
        Self {
            http,
            url,
            headers: HeaderMap::new(),
            capabilities: json!({}),
            has_handshake: false,
        }
        .set_header("accept", "application/json, text/event-stream")
        .set_header("content-type", "application/json")
        .set_header("mcp-protocol-version", LATEST_VERSION)
    }

    pub fn set_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client
            .headers
            .insert(name, value.as_bytes().try_into().unwrap());
        client
    }

    pub fn remove_header(&self, name: &'static str) -> Self {
        let mut client = self.clone();
        client.headers.remove(name);
        client
    }

    pub fn add_bearer_token(&self, token: &str) -> Self {
        self.set_header("authorization", &format!("Bearer {token}"))
    }

    pub fn set_url(&self, address: SocketAddr, path: &str) -> Self {
        Self {
            url: format!("http://{address}{path}"),
            ..self.clone()
        }
    }

    pub fn enable_elicitation(&self) -> Self {
        Self {
            capabilities: json!({"elicitation": {}}),
            ..self.clone()
        }
    }

    pub async fn initialize_session(&self, version: &str) -> Self {
        let client = Self {
            has_handshake: true,
            ..self.remove_header("mcp-protocol-version")
        };
        let name = json!({"name": "dësk. top", "version": "1"});
        let params = json!({
            "protocolVersion": version,
            "capabilities": self.capabilities,
            "clientInfo": name,
        });
        let response = client.send_request("initialize", params).await;
        let client = client.set_header("mcp-session-id", get_header(&response, "mcp-session-id"));
        client.set_header(
            "mcp-protocol-version",
            read_json(response).await["result"]["protocolVersion"]
                .as_str()
                .unwrap(),
        )
    }

    /// Returns a client with a handshake and a stateless client.
    pub async fn create_version_clients(&self) -> [Self; 2] {
        [self.initialize_session("2025-11-25").await, self.clone()]
    }

    pub async fn send_http(&self, method: Method, body: impl ToString) -> Response {
        let request = self
            .http
            .request(method, &self.url)
            .headers(self.headers.clone())
            .body(body.to_string());
        run_with_timeout(request.send()).await.unwrap()
    }

    pub async fn post_body(&self, body: impl ToString) -> Response {
        self.send_http(Method::POST, body).await
    }

    pub fn build_request(&self, method: &str, mut params: Value) -> Value {
        if !self.has_handshake {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = LATEST_VERSION.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
                self.capabilities.clone();
        }
        json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    }

    /// Adds the headers that mirror the body, unless they are already set.
    pub async fn send_request(&self, method: &str, params: Value) -> Response {
        let mut client = self.clone();
        let name = params["name"].as_str().or(params["uri"].as_str());
        for (header, value) in [("mcp-method", Some(method)), ("mcp-name", name)] {
            if let Some(value) = value.filter(|_| !self.has_handshake) {
                client
                    .headers
                    .entry(HeaderName::from_static(header))
                    .or_insert_with(|| value.parse().unwrap());
            }
        }
        client.post_body(self.build_request(method, params)).await
    }

    pub async fn call_method(&self, method: &str, params: Value) -> Value {
        read_json(self.send_request(method, params).await).await
    }

    pub async fn get_prompt(&self, name: &str, arguments: Value) -> Value {
        self.call_method("prompts/get", json!({"name": name, "arguments": arguments}))
            .await
    }

    /// Runs a prompt that reports progress, and waits for its first notification.
    pub async fn start_prompt(&self, name: &str, arguments: Value) -> EventReader {
        let params = json!({"name": name, "arguments": arguments, "_meta": {"progressToken": "p"}});
        let mut events = EventReader::from_response(self.send_request("prompts/get", params).await);
        assert_eq!(
            events.read_message().await.unwrap()["params"]["progressToken"],
            "p"
        );
        events
    }

    pub async fn request_notifications(&self) -> Response {
        match self.has_handshake {
            true => self.send_http(Method::GET, "").await,
            false => {
                self.send_request(
                    "subscriptions/listen",
                    json!({"notifications": {"promptsListChanged": true}}),
                )
                .await
            }
        }
    }

    /// Opens the GET stream or a subscription, depending on the protocol version.
    pub async fn open_notification_stream(&self) -> EventReader {
        let mut events = EventReader::from_response(self.request_notifications().await);
        if !self.has_handshake {
            assert_eq!(
                events.read_message().await.unwrap()["method"],
                "notifications/subscriptions/acknowledged"
            );
        }
        events
    }
}

pub fn get_header<'a>(response: &'a Response, name: &str) -> &'a str {
    response
        .headers()
        .get(name)
        .map_or("", |value| value.to_str().unwrap())
}

pub async fn read_json(response: Response) -> Value {
    assert_eq!(
        get_header(&response, "content-type"),
        "application/json",
        "{response:?}"
    );
    response.json().await.unwrap()
}

/// Returns the HTTP status and the JSON-RPC error code.
pub async fn read_error(response: Response) -> (u16, i64) {
    (
        response.status().as_u16(),
        read_json(response).await["error"]["code"].as_i64().unwrap(),
    )
}

pub fn get_text(response: &Value) -> &str {
    response["result"]["messages"][0]["content"]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("{response}"))
}

#[track_caller]
pub fn assert_error_contains(response: &Value, expected: &str) {
    assert!(
        response["error"]["message"]
            .as_str()
            .is_some_and(|message| message.contains(expected)),
        "{response}"
    );
}

pub struct EventReader {
    response: Response,
    buffer: String,
}

impl EventReader {
    pub fn from_response(response: Response) -> Self {
        assert_eq!(
            (
                response.status().as_u16(),
                get_header(&response, "content-type")
            ),
            (200, "text/event-stream")
        );
        assert_eq!(get_header(&response, "x-accel-buffering"), "no");
        Self {
            response,
            buffer: String::new(),
        }
    }

    /// Returns the next event or comment, or `None` at the end of the stream.
    pub async fn read_block(&mut self) -> Option<String> {
        while !self.buffer.contains("\n\n") {
            self.buffer +=
                str::from_utf8(&run_with_timeout(self.response.chunk()).await.unwrap()?).unwrap();
        }
        Some(self.buffer.drain(..self.buffer.find("\n\n")? + 2).collect())
    }

    pub async fn read_message(&mut self) -> Option<Value> {
        run_with_timeout(async {
            loop {
                if let Some(data) = self
                    .read_block()
                    .await?
                    .lines()
                    .find_map(|line| line.strip_prefix("data: "))
                {
                    return Some(serde_json::from_str(data).unwrap());
                }
            }
        })
        .await
    }
}

/// Connects to `address` and writes `bytes` unchanged.
pub async fn send_raw(address: SocketAddr, bytes: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(bytes.as_bytes()).await.unwrap();
    stream
}

pub fn format_request_head(extra_headers: &str) -> String {
    format!(
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{extra_headers}\r\n\r\n"
    )
}

/// Formats a complete request with `Connection: close` and without `Accept`.
pub fn format_closing_request(body: impl ToString) -> String {
    let body = body.to_string();
    format_request_head(&format!(
        "Connection: close\r\nContent-Length: {}",
        body.len()
    )) + &body
}

pub fn build_handshake_get(name: &str, arguments: Value) -> Value {
    json!({
        "jsonrpc": "2.0",
        "id": 1,
        "method": "prompts/get",
        "params": {"name": name, "arguments": arguments},
    })
}

pub async fn read_to_end(mut stream: impl AsyncReadExt + Unpin) -> String {
    let mut text = String::new();
    run_with_timeout(stream.read_to_string(&mut text))
        .await
        .unwrap();
    text
}

/// Sends `prompts/get` with `params`, and reads only until the start of the result or the error.
/// The rest of the response stays unread while the returned connection is open.
pub async fn send_without_reading(address: SocketAddr, accept: &str, params: Value) -> TcpStream {
    let body =
        json!({"jsonrpc": "2.0", "id": 1, "method": "prompts/get", "params": params}).to_string();
    let head = format_request_head(&format!(
        "Accept: {accept}\r\nContent-Length: {}",
        body.len()
    ));
    let mut stream = send_raw(address, &(head + &body)).await;
    let mut received = Vec::new();
    while !received.ends_with(br#""result":"#) && !received.ends_with(br#""error":"#) {
        received.push(run_with_timeout(stream.read_u8()).await.unwrap());
    }
    stream
}
