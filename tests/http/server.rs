//! An in-process listener, and the prompts that it serves.

use std::net::SocketAddr;
use std::sync::Arc;

use mcp_prompts::{
    Auth, Caller, Context, HttpConfig, Server, ServerBuilder, State, prompt, resource, text,
};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinHandle;

use crate::client::{Client, run_with_timeout};

#[prompt]
fn echo(text: &str) -> String {
    text.into()
}

#[prompt]
fn whoami(cx: Context<'_>) -> String {
    let caller = cx.caller().map_or("nobody", |caller| &caller.id);
    let client = cx.client_name().unwrap_or("unnamed");
    let revision = cx.revision();
    text!("{caller} with {client} in {revision}")
}

#[resource(uri = "docs://{page}")]
fn read_page(page: &str) -> String {
    page.into()
}

/// Synchronizes a test with the handlers of `wait_for_gate`. Each field is used as a counter.
pub struct Gate {
    pub started: Semaphore,
    pub open: Semaphore,
    pub dropped: Semaphore,
}

struct DropCounter<'a>(&'a Gate);

impl Drop for DropCounter<'_> {
    fn drop(&mut self) {
        self.0.dropped.add_permits(1);
    }
}

#[prompt]
async fn wait_for_gate(gate: State<Arc<Gate>>, cx: Context<'_>) -> &'static str {
    let _drop_counter = DropCounter(&gate);
    cx.progress(1.0, None, "");
    gate.started.add_permits(1);
    gate.open.acquire().await.unwrap().forget();
    "released"
}

pub async fn acquire_permit(counter: &Semaphore) {
    run_with_timeout(counter.acquire()).await.unwrap().forget();
}

pub fn create_builder() -> ServerBuilder {
    Server::builder("site", "1.0.0")
        .prompts([ECHO, WHOAMI])
        .resources([READ_PAGE])
}

pub fn create_gated_builder() -> (ServerBuilder, Arc<Gate>) {
    let gate = Arc::new(Gate {
        started: Semaphore::new(0),
        open: Semaphore::new(0),
        dropped: Semaphore::new(0),
    });
    (
        create_builder()
            .state(gate.clone())
            .prompts([WAIT_FOR_GATE]),
        gate,
    )
}

/// Accepts tokens of the form `id:scope,scope`. The token `outage` makes the verifier fail.
pub fn create_auth() -> Auth {
    Auth::bearer(|token| async move {
        if token == "outage" {
            return Err("the key server is down".into());
        }
        Ok(token
            .split_once(':')
            .map(|(id, scopes)| Caller::new(id).scopes(scopes.split(','))))
    })
}

/// The listener shuts down when this value is dropped.
pub struct TestServer {
    pub address: SocketAddr,
    pub mcp_server: Server,
    pub client: Client,
    shutdown_sender: oneshot::Sender<()>,
    listener_task: JoinHandle<std::io::Result<()>>,
}

pub async fn bind_loopback() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

impl TestServer {
    pub async fn start_listener(builder: ServerBuilder, config: HttpConfig) -> Self {
        let server = builder.build().unwrap();
        let (listener, address) = bind_loopback().await;
        let (shutdown_sender, shutdown_receiver) = oneshot::channel();
        let listener_task = tokio::spawn(
            server
                .http_service(config)
                .listen(listener, async { _ = shutdown_receiver.await }),
        );
        Self {
            address,
            mcp_server: server,
            client: Client::new(address),
            shutdown_sender,
            listener_task,
        }
    }

    pub async fn start_default(builder: ServerBuilder) -> Self {
        Self::start_listener(builder, HttpConfig::new()).await
    }

    pub async fn stop_listener(self) {
        drop(self.shutdown_sender);
        run_with_timeout(self.listener_task).await.unwrap().unwrap();
    }
}
