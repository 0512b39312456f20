//! A cluster of replicas, and an HTTP client for them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;

use crate::example::application::{Application, Settings};
use crate::example::authentication::TokenKeys;

const TIMEOUT: Duration = Duration::from_secs(60);
const PROTOCOL_VERSION: &str = "2026-07-28";
const TOKEN_SECRET: &str = "the token secret of the service tests";
const ELICITATION_SECRET: &str = "the elicitation secret of the service tests";

pub struct Cluster {
    pub replicas: [Replica; 2],
    directory: TempDir,
}

pub struct Replica {
    pub server: mcp_prompts::Server,
    url: String,
    operations_url: String,
}

impl Cluster {
    pub async fn start_replicas() -> Self {
        let directory = tempfile::tempdir().unwrap();
        std::fs::create_dir(directory.path().join("overrides")).unwrap();
        let first = Replica::start_listeners(directory.path()).await;
        let second = Replica::start_listeners(directory.path()).await;
        Self {
            replicas: [first, second],
            directory,
        }
    }

    pub fn get_path(&self, relative_path: &str) -> PathBuf {
        self.directory.path().join(relative_path)
    }

    /// Creates a repository with one commit and one staged file, whose content is `staged_text`.
    pub fn create_repository(&self, tenant: &str, name: &str, staged_text: &str) -> PathBuf {
        let path = self.get_path(&format!("repositories/{tenant}/{name}"));
        write_file(&path.join("README.md"), "```\n");
        run_git(&path, &["init"]);
        run_git(&path, &["add", "."]);
        run_git(&path, &["commit", "-m", &format!("Describe {tenant}")]);
        write_file(&path.join("new file.txt"), staged_text);
        run_git(&path, &["add", "."]);
        path
    }
}

impl Replica {
    async fn start_listeners(directory: &Path) -> Self {
        let settings = Settings {
            database: directory.join("prompts.db"),
            repositories: directory.join("repositories"),
            template_overrides: Some(directory.join("overrides")),
            allowed_hosts: Vec::new(),
        };
        let keys = TokenKeys::new(TOKEN_SECRET).unwrap();
        let application = Application::new(settings, keys, ELICITATION_SECRET).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let operations_listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let replica = Self {
            server: application.server.clone(),
            url: format!("http://{}", listener.local_addr().unwrap()),
            operations_url: format!("http://{}", operations_listener.local_addr().unwrap()),
        };
        tokio::spawn(application.serve_requests(
            listener,
            operations_listener,
            std::future::pending(),
        ));
        replica
    }

    pub fn create_client(&self, tenant: &str, scopes: &[&str]) -> Client {
        let scopes = scopes.iter().map(ToString::to_string).collect();
        let keys = TokenKeys::new(TOKEN_SECRET).unwrap();
        Client {
            token: keys
                .issue_token(tenant.into(), "u-17".into(), scopes)
                .unwrap(),
            capabilities: json!({}),
            http: create_http_client(),
            url: self.url.clone(),
        }
    }

    pub fn create_editor(&self, tenant: &str) -> Client {
        self.create_client(tenant, &["prompts:edit"])
    }

    pub async fn get_operations_route(&self, path: &str) -> (u16, String) {
        send_http(create_http_client().get(format!("{}{path}", self.operations_url))).await
    }
}

#[derive(Clone)]
pub struct Client {
    pub token: String,
    pub capabilities: Value,
    http: reqwest::Client,
    url: String,
}

impl Client {
    pub fn build_request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http
            .request(method, format!("{}{path}", self.url))
            .bearer_auth(&self.token)
    }

    pub async fn put_prompt(&self, name: &str, markdown: &str) -> (u16, String) {
        let request = self.build_request(Method::PUT, &format!("/prompts/{name}"));
        send_http(request.body(markdown.to_owned())).await
    }

    pub async fn save_prompt(&self, name: &str, markdown: &str) {
        assert_eq!(self.put_prompt(name, markdown).await, (204, String::new()));
    }

    pub async fn delete_prompt(&self, name: &str) -> u16 {
        send_http(self.build_request(Method::DELETE, &format!("/prompts/{name}")))
            .await
            .0
    }

    async fn send_message(&self, method: &str, mut params: Value) -> Response {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": PROTOCOL_VERSION,
            "io.modelcontextprotocol/clientCapabilities": self.capabilities,
        });
        let mut request = self
            .build_request(Method::POST, "/mcp")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", PROTOCOL_VERSION)
            .header("mcp-method", method);
        if let Some(name) = params["name"].as_str() {
            request = request.header("mcp-name", name);
        }
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        request.json(&message).send().await.unwrap()
    }

    pub async fn call_method(&self, method: &str, params: Value) -> Value {
        self.send_message(method, params)
            .await
            .json()
            .await
            .unwrap()
    }

    pub async fn list_prompt_names(&self) -> Vec<String> {
        let response = self.call_method("prompts/list", json!({})).await;
        assert_eq!(response["result"]["cacheScope"], "private", "{response}");
        let prompts = response["result"]["prompts"].as_array().unwrap();
        prompts
            .iter()
            .map(|prompt| prompt["name"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Returns the first message's text, or the message of error -32602.
    pub async fn get_text(&self, name: &str, arguments: Value) -> Result<String, String> {
        let params = json!({"name": name, "arguments": arguments});
        let response = self.call_method("prompts/get", params).await;
        if let Some(text) = response["result"]["messages"][0]["content"]["text"].as_str() {
            return Ok(text.to_owned());
        }
        assert_eq!(response["error"]["code"], -32602, "{response}");
        Err(response["error"]["message"].as_str().unwrap().to_owned())
    }

    /// Returns the completion's values, or `null` after an error.
    pub async fn complete_argument(
        &self,
        prompt: &str,
        name: &str,
        value: &str,
        other_arguments: Value,
    ) -> Value {
        let params = json!({
            "ref": {"type": "ref/prompt", "name": prompt},
            "argument": {"name": name, "value": value},
            "context": {"arguments": other_arguments},
        });
        self.call_method("completion/complete", params).await["result"]["completion"]["values"]
            .take()
    }

    pub async fn open_subscription(&self) -> Subscription {
        let params = json!({"notifications": {"promptsListChanged": true}});
        let response = self.send_message("subscriptions/listen", params).await;
        let mut subscription = Subscription {
            response,
            buffer: String::new(),
        };
        assert_eq!(
            subscription.read_method().await,
            "notifications/subscriptions/acknowledged"
        );
        subscription
    }
}

pub struct Subscription {
    response: Response,
    buffer: String,
}

impl Subscription {
    pub async fn expect_list_changed(&mut self) {
        assert_eq!(
            self.read_method().await,
            "notifications/prompts/list_changed"
        );
    }

    /// Waits for several poll intervals. Load can only make this assertion pass.
    pub async fn expect_no_notification(&mut self) {
        let result = tokio::time::timeout(Duration::from_secs(1), self.read_method()).await;
        assert!(result.is_err(), "received {result:?}");
    }

    async fn read_method(&mut self) -> String {
        loop {
            while let Some(index) = self.buffer.find('\n') {
                let line: String = self.buffer.drain(..=index).collect();
                if let Some(data) = line.strip_prefix("data:") {
                    let message: Value = serde_json::from_str(data).unwrap();
                    return message["method"].as_str().unwrap().to_owned();
                }
            }
            let chunk = self
                .response
                .chunk()
                .await
                .unwrap()
                .expect("the stream ended");
            self.buffer += str::from_utf8(&chunk).unwrap();
        }
    }
}

fn create_http_client() -> reqwest::Client {
    reqwest::Client::builder()
        .no_proxy()
        .timeout(TIMEOUT * 5)
        .build()
        .unwrap()
}

/// Returns the response's status code and body.
pub async fn send_http(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

pub async fn wait_until(condition: impl AsyncFn() -> bool) {
    let polling = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    };
    tokio::time::timeout(TIMEOUT, polling)
        .await
        .expect("the condition is still false");
}

pub fn write_file(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

/// Runs git without the user's configuration, and returns its trimmed output.
pub fn run_git(directory: &Path, arguments: &[&str]) -> String {
    let output = std::process::Command::new("git")
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
        .args(arguments)
        .current_dir(directory)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}
