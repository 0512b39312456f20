//! Connects `rmcp`'s client to a handler.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{
    ClientHandler, ClientLifecycleMode, ClientServiceExt, RoleClient, ServerHandler, ServiceError,
    ServiceExt,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};

const TIMEOUT: Duration = Duration::from_secs(20);

/// A combination of transport and protocol version.
#[derive(Clone, Copy, Debug)]
pub struct ConnectionMode {
    pub is_http: bool,
    pub has_handshake: bool,
}

pub const CONNECTION_MODES: [ConnectionMode; 4] = [
    ConnectionMode {
        is_http: false,
        has_handshake: true,
    },
    ConnectionMode {
        is_http: false,
        has_handshake: false,
    },
    ConnectionMode {
        is_http: true,
        has_handshake: true,
    },
    ConnectionMode {
        is_http: true,
        has_handshake: false,
    },
];

pub fn from_json<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

pub async fn run_with_timeout<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(TIMEOUT, future)
        .await
        .expect("the operation exceeded TIMEOUT")
}

/// Records notifications, and responds to each elicitation as its `message` specifies.
pub struct TestUser {
    supports_elicitation: bool,
    event_sender: mpsc::UnboundedSender<Value>,
    event_receiver: Mutex<mpsc::UnboundedReceiver<Value>>,
}

impl TestUser {
    pub fn new(supports_elicitation: bool) -> Self {
        let (event_sender, event_receiver) = mpsc::unbounded_channel();
        Self {
            supports_elicitation,
            event_sender,
            event_receiver: event_receiver.into(),
        }
    }

    fn record_event(&self, event: impl Serialize) {
        self.event_sender.send(json!(event)).unwrap();
    }

    pub async fn receive_event(&self) -> Value {
        run_with_timeout(self.event_receiver.lock().await.recv())
            .await
            .unwrap()
    }
}

impl ClientHandler for TestUser {
    fn get_info(&self) -> InitializeRequestParams {
        let capabilities = if self.supports_elicitation {
            json!({"elicitation": {"form": {}, "url": {}}})
        } else {
            json!({})
        };
        let name = json!({"name": "desk", "version": "1"});
        from_json(json!({
            "protocolVersion": "2025-11-25",
            "capabilities": capabilities,
            "clientInfo": name,
        }))
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        context: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let accept = |service: &str, count| {
            json!({
                "action": "accept",
                "content": {"service": service, "count": count},
            })
        };
        Ok(from_json(
            match json!(request)["message"].as_str().unwrap() {
                "decline" => json!({"action": "decline"}),
                "open" => json!({"action": "accept"}),
                "err" => accept("api", -1),
                "fail" => return Err(ErrorData::internal_error("no screen", None)),
                "ignore" => {
                    context.ct.cancelled().await;
                    self.record_event("cancelled");
                    json!({"action": "cancel"})
                }
                message => accept(message.lines().next().unwrap(), 2),
            },
        ))
    }

    async fn on_progress(
        &self,
        params: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        self.record_event(params.message);
    }

    async fn on_prompt_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.record_event("prompts");
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.record_event("tools");
    }
}

pub type Client = RunningService<RoleClient, TestUser>;

pub fn create_router(handler: impl ServerHandler + Clone) -> axum::Router {
    create_router_with_config(StreamableHttpServerConfig::default(), handler)
}

pub fn create_router_with_config(
    config: StreamableHttpServerConfig,
    handler: impl ServerHandler + Clone,
) -> axum::Router {
    let sessions = Arc::new(LocalSessionManager::default());
    axum::Router::new().route_service(
        "/mcp",
        StreamableHttpService::new(move || Ok(handler.clone()), sessions, config),
    )
}

impl ConnectionMode {
    fn get_lifecycle(self) -> ClientLifecycleMode {
        println!("{self:?}");
        match self.has_handshake {
            true => ClientLifecycleMode::Initialize,
            false => ClientLifecycleMode::Discover {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            },
        }
    }

    pub async fn connect_handler(self, handler: impl ServerHandler + Clone) -> Client {
        self.connect_with_user(TestUser::new(true), handler).await
    }

    pub async fn connect_with_user(
        self,
        user: TestUser,
        handler: impl ServerHandler + Clone,
    ) -> Client {
        if self.is_http {
            return self.connect_http(user, create_router(handler), None).await;
        }
        // The stdio transport, on an in-memory pipe.
        let (client_stream, server_stream) = tokio::io::duplex(1 << 16);
        tokio::spawn(async move {
            handler
                .serve(server_stream)
                .await
                .ok()?
                .waiting()
                .await
                .ok()
        });
        user.serve_with_lifecycle(client_stream, self.get_lifecycle())
            .await
            .unwrap()
    }

    pub async fn connect_http(
        self,
        user: TestUser,
        app: axum::Router,
        token: Option<&str>,
    ) -> Client {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, app).into_future());
        let mut config = StreamableHttpClientTransportConfig::with_uri(url);
        config.auth_header = token.map(Into::into);
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let transport = StreamableHttpClientTransport::with_client(http, config);
        user.serve_with_lifecycle(transport, self.get_lifecycle())
            .await
            .unwrap()
    }
}

pub fn convert_result(result: Result<impl Serialize, ServiceError>) -> Result<Value, ErrorData> {
    match result {
        Ok(result) => Ok(json!(result)),
        Err(ServiceError::McpError(error)) => Err(error),
        Err(other) => panic!("{other}"),
    }
}

pub async fn call_method(client: &Client, method: &str, params: Value) -> Result<Value, ErrorData> {
    convert_result(
        run_with_timeout(
            client.send_request(from_json(json!({"method": method, "params": params}))),
        )
        .await,
    )
}

/// Returns the text of the prompt's first message, after any elicitations.
pub async fn get_prompt_text(
    client: &Client,
    name: &str,
    arguments: Value,
) -> Result<String, ErrorData> {
    let result = convert_result(
        run_with_timeout(
            client.get_prompt(from_json(json!({"name": name, "arguments": arguments}))),
        )
        .await,
    )?;
    Ok(result["messages"][0]["content"]["text"]
        .as_str()
        .unwrap()
        .into())
}

pub async fn complete_argument(
    client: &Client,
    reference: Value,
    argument: &str,
) -> Result<Value, ErrorData> {
    let params = json!({"ref": reference, "argument": {"name": argument, "value": ""}});
    Ok(call_method(client, "completion/complete", params).await?["completion"]["values"].take())
}

pub fn create_prompt_reference(name: &str) -> Value {
    json!({"type": "ref/prompt", "name": name})
}

pub fn collect_field<'a>(entries: &'a Value, key: &str) -> Vec<&'a str> {
    entries
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry[key].as_str().unwrap())
        .collect()
}
