//! An in-process client for tests, and the sample arguments that it shares with `check`.

mod decode;
mod edge_cases;
pub(crate) mod samples;

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

pub use edge_cases::Finding;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;

use crate::completion::Completion;
use crate::content::Reply;
use crate::protocol::RpcError;
use crate::protocol::{Caller, Peer, Revision};
use crate::server::Server;
use crate::sync::lock_mutex;
use crate::transport::Session;

/// A client that calls a server in the same process, with the same JSON messages as a host.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
/// use mcp_prompts::{Revision, Server, TestClient, prompt, text};
///
/// #[prompt]
/// fn quiz(count: u8, #[arg(complete = ["easy", "hard"])] level: &str) -> String {
///     text!("Ask me {count} {level} questions.")
/// }
///
/// let server = Server::builder("demo", "1.0.0").prompts([QUIZ]).build()?;
/// let client = TestClient::new(&server).revision(Revision::V2025_06_18);
/// assert_eq!(client.list().await?[0]["name"], "quiz");
/// assert_eq!(client.complete("quiz", "level", "h", &[]).await?.values, ["hard"]);
/// let reply = client.get("quiz", &[("count", "3"), ("level", "hard")]).await?;
/// assert_eq!(reply.to_string(), "[user]\nAsk me 3 hard questions.\n");
/// assert_eq!(client.try_every_prompt().await, []);
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct TestClient {
    server: Server,
    revision: Revision,
    client_name: String,
    peer: Peer,
    /// The remaining elicitation responses, or `None` if the client does not support elicitation.
    answers: Option<Mutex<VecDeque<Value>>>,
    session: OnceCell<Session>,
    next_id: AtomicU64,
}

fn build_string_map(pairs: &[(&str, &str)]) -> Map<String, Value> {
    pairs
        .iter()
        .map(|(name, value)| ((*name).into(), (*value).into()))
        .collect()
}

impl TestClient {
    /// Creates an anonymous client that uses the latest protocol version.
    pub fn new(server: &Server) -> Self {
        Self {
            server: server.clone(),
            revision: Revision::LATEST,
            client_name: "test-client".into(),
            peer: Peer::default(),
            answers: None,
            session: OnceCell::new(),
            next_id: AtomicU64::new(1),
        }
    }

    /// Sets the protocol version.
    #[doc(alias = "protocol_version")]
    #[must_use]
    pub fn revision(self, revision: Revision) -> Self {
        Self {
            revision,
            session: OnceCell::new(),
            ..self
        }
    }

    /// Sets `clientInfo.name`. The name of a known host, such as `claude-code`, selects its host
    /// profile; the client then has to send arguments as that host does.
    #[must_use]
    pub fn name(self, name: &str) -> Self {
        Self {
            client_name: name.into(),
            session: OnceCell::new(),
            ..self
        }
    }

    /// Sends requests as an authenticated caller.
    #[must_use]
    pub fn caller(self, caller: Caller) -> Self {
        Self {
            peer: Peer {
                caller: Some(caller),
                ..self.peer
            },
            session: OnceCell::new(),
            ..self
        }
    }

    /// Adds `value` to the extensions of every request, as the embedding program's HTTP middleware
    /// would. [`Context::extension`](crate::Context::extension) reads it. It replaces an earlier
    /// value of the same type.
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
    /// use mcp_prompts::{Context, Server, TestClient, prompt};
    ///
    /// #[derive(Clone)]
    /// struct Tenant(&'static str);
    ///
    /// #[prompt]
    /// fn show_tenant(cx: Context<'_>) -> &'static str {
    ///     cx.extension::<Tenant>().map_or("none", |tenant| tenant.0)
    /// }
    ///
    /// let server = Server::builder("demo", "1.0.0").prompts([SHOW_TENANT]).build()?;
    /// let client = TestClient::new(&server).add_extension(Tenant("acme"));
    /// assert_eq!(client.get("show_tenant", &[]).await?.flatten_to_text(), "acme");
    /// # Ok(()) }
    /// ```
    #[cfg(any(feature = "http", feature = "rmcp"))]
    #[must_use]
    pub fn add_extension<T: Clone + Send + Sync + 'static>(mut self, value: T) -> Self {
        self.peer.extensions.insert(value);
        self.session = OnceCell::new();
        self
    }

    /// Enables elicitation, and sets the responses in order: an object fills in a form, `{}`
    /// accepts a URL and `null` declines. Further elicitation requests are cancelled.
    #[doc(alias = "elicitation")]
    #[must_use]
    pub fn answers(self, answers: impl IntoIterator<Item = Value>) -> Self {
        Self {
            answers: Some(Mutex::new(answers.into_iter().collect())),
            session: OnceCell::new(),
            ..self
        }
    }

    /// Returns the JSON of every prompt, from all pages of `prompts/list`.
    ///
    /// # Errors
    /// Returns the server's error response.
    pub async fn list(&self) -> Result<Vec<Value>, RpcError> {
        let mut prompts = Vec::new();
        let mut params = json!({});
        loop {
            let page = self.request("prompts/list", params).await?;
            prompts.extend(page["prompts"].as_array().into_iter().flatten().cloned());
            let Some(cursor) = page.get("nextCursor") else {
                return Ok(prompts);
            };
            params = json!({"cursor": cursor});
        }
    }

    /// Sends `prompts/get`, and returns the result as this protocol version encodes it.
    ///
    /// # Errors
    /// Returns the server's error response.
    pub async fn get(&self, name: &str, arguments: &[(&str, &str)]) -> Result<Reply, RpcError> {
        self.request(
            "prompts/get",
            json!({"name": name, "arguments": build_string_map(arguments)}),
        )
        .await
        .map(decode::decode_reply)
    }

    /// Sends `completion/complete` for `argument` of the prompt `name`. `partial_value` is its text
    /// so far, and `filled` holds the other arguments that have values.
    ///
    /// # Errors
    /// Returns the server's error response.
    pub async fn complete(
        &self,
        name: &str,
        argument: &str,
        partial_value: &str,
        filled: &[(&str, &str)],
    ) -> Result<Completion, RpcError> {
        let params = json!({
            "ref": {"type": "ref/prompt", "name": name},
            "argument": {"name": argument, "value": partial_value},
            "context": {"arguments": build_string_map(filled)},
        });
        let mut result = self.request("completion/complete", params).await?;
        Ok(decode::take_value(&mut result["completion"]))
    }

    /// Sends any request and returns the JSON of its result. `params` must be a JSON object.
    ///
    /// # Errors
    /// Returns the server's error response.
    pub async fn request(&self, method: &str, mut params: Value) -> Result<Value, RpcError> {
        let session = self.session.get_or_try_init(|| self.open_session()).await?;
        if !self.revision.has_handshake() {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] =
                self.revision.as_str().into();
            params["_meta"]["io.modelcontextprotocol/clientInfo"] = self.build_client_info();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
                self.build_capabilities();
        }
        loop {
            let result = self.send_request(session, method, &params).await?;
            let Some(input_requests) = result["inputRequests"].as_object() else {
                return Ok(result);
            };
            params["inputResponses"] = input_requests
                .keys()
                .map(|key| (key.clone(), self.take_next_answer()))
                .collect();
            params["requestState"] = result["requestState"].clone();
        }
    }

    fn build_client_info(&self) -> Value {
        json!({"name": self.client_name, "version": "1.0.0"})
    }

    fn build_capabilities(&self) -> Value {
        if self.answers.is_some() {
            json!({"elicitation": {"form": {}, "url": {}}})
        } else {
            json!({})
        }
    }

    async fn open_session(&self) -> Result<Session, RpcError> {
        let session = Session::new(&self.server, self.peer.clone());
        if self.revision.has_handshake() {
            let params = json!({
                "protocolVersion": self.revision.as_str(),
                "clientInfo": self.build_client_info(),
                "capabilities": self.build_capabilities(),
            });
            self.send_request(&session, "initialize", &params).await?;
            session
                .handle(br#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#)
                .await;
        }
        Ok(session)
    }

    fn take_next_answer(&self) -> Value {
        match self
            .answers
            .as_ref()
            .and_then(|answers| lock_mutex(answers).pop_front())
        {
            Some(Value::Null) => json!({"action": "decline"}),
            Some(content) => json!({"action": "accept", "content": content}),
            None => json!({"action": "cancel"}),
        }
    }

    /// Sends one request, and answers the server's elicitation requests until the response arrives.
    async fn send_request(
        &self,
        session: &Session,
        method: &str,
        params: &Value,
    ) -> Result<Value, RpcError> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let request =
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string();
        let mut pending_response = pin!(session.handle(request.as_bytes()));
        let mut response = loop {
            let message = tokio::select! {
                biased;
                response = &mut pending_response => break decode::parse_json(&response.unwrap_or_default()),
                message = session.outgoing() => decode::parse_json(&message),
            };
            if let Some(id) = message.get("id") {
                let answer = json!({"jsonrpc": "2.0", "id": id, "result": self.take_next_answer()});
                session.handle(answer.to_string().as_bytes()).await;
            }
        };
        match &mut response["error"] {
            Value::Null => Ok(response["result"].take()),
            error => Err(decode::take_value(error)),
        }
    }
}
