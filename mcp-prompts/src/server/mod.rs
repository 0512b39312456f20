//! A server: its settings, its prompts and its entry points.

mod bound;
mod builder;
mod diagnostics;
mod limits;
#[cfg(all(feature = "cli", feature = "files"))]
pub(crate) mod plugin;
mod provider;
mod registry;
mod settings;
mod snapshot;
pub(crate) mod source;
mod subscribers;

use std::sync::Arc;
use std::{fmt, io};

pub use bound::BoundServer;
pub use builder::ServerBuilder;
pub use diagnostics::{Diagnostic, Severity};
pub(crate) use limits::{
    Limits, MAX_ARGUMENTS, MAX_BATCH_SIZE, MAX_BLOCKING_HANDLERS_PER_CONNECTION, MAX_ITEMS,
};
pub(crate) use provider::DynProvider;
pub use provider::PromptProvider;
use registry::Registry;
#[cfg(feature = "http")]
pub(crate) use settings::ScopeRule;
pub(crate) use settings::Settings;
pub(crate) use snapshot::{ListVariant, Snapshot};
pub(crate) use subscribers::{Subscriber, SubscriberList};
use tokio::io::{AsyncRead, AsyncWrite};

use crate::completion::Completion;
use crate::content::Reply;
use crate::definition::{Info, Prompt, ResourceDefinition};
use crate::dispatch::DirectCaller;
use crate::error::SetupError;
use crate::protocol::{Caller, Peer, RpcError};
use crate::transport::{Session, stdio, stream};

/// A set of prompts that can be served. Clones are cheap and share all state.
///
/// ```no_run
/// use mcp_prompts::{Result, Server, prompt, text};
///
/// /// Explain a term to a newcomer.
/// #[prompt]
/// fn explain(term: &str) -> String {
///     text!("Explain <term>{term}</term> in plain words.")
/// }
///
/// #[tokio::main]
/// async fn main() -> Result<()> {
///     let server = Server::builder("glossary", "1.0.0").prompts([EXPLAIN]).build()?;
///     Ok(server.serve_stdio().await?)
/// }
/// ```
#[derive(Clone)]
pub struct Server(Arc<ServerState>);

struct ServerState {
    settings: Settings,
    /// Sorted by URI.
    resources: Vec<ResourceDefinition>,
    registry: Registry,
    subscribers: SubscriberList,
    sources: Vec<Arc<dyn source::Source>>,
}

impl Server {
    /// Starts building a server with the `name` and the `version` that clients see.
    pub fn builder(name: impl Into<String>, version: impl Into<String>) -> ServerBuilder {
        ServerBuilder::new(name.into(), version.into())
    }

    /// Serves the host that started this process. See [`Server`] for an example.
    ///
    /// It returns when the input has ended and every request has its response, or when the host
    /// closes the output. Until then, on Unix, anything that the program or its child processes
    /// print goes to stderr, and their stdin is empty.
    ///
    /// # Errors
    /// If reading or writing fails for a reason other than a closed pipe.
    pub async fn serve_stdio(&self) -> io::Result<()> {
        stdio::serve_stdio(self).await
    }

    /// Serves one client on a pair of byte streams, with one JSON message per line as on stdio.
    ///
    /// It returns when the input has ended and every request has its response, or when the client
    /// closes the output.
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
    /// let server = mcp_prompts::Server::builder("demo", "1.0.0").build()?;
    /// let mut output = Vec::new();
    /// server.serve(&br#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#[..], &mut output).await?;
    /// assert_eq!(output, b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n");
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// If reading or writing fails for a reason other than a closed connection.
    pub async fn serve(
        &self,
        reader: impl AsyncRead + Unpin,
        writer: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        stream::serve_streams(self, reader, writer).await
    }

    /// Opens a connection for one client of a custom transport. See [`Session`] for an example.
    pub fn session(&self) -> Session {
        Session::new(self, Peer::default())
    }

    /// Returns a handle whose direct calls and sessions act as `caller`. See [`BoundServer`] for an
    /// example.
    pub fn bind_caller(&self, caller: Caller) -> BoundServer {
        BoundServer {
            server: self.clone(),
            caller,
        }
    }

    pub(crate) fn get_subscribers(&self) -> &SubscriberList {
        &self.0.subscribers
    }

    pub(crate) fn get_settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn get_registry(&self) -> &Registry {
        &self.0.registry
    }

    pub(crate) fn get_snapshot(&self) -> Arc<Snapshot> {
        self.0.registry.get_snapshot()
    }

    pub(crate) fn list_resources(&self) -> &[ResourceDefinition] {
        &self.0.resources
    }
}

/// Direct calls, without JSON. They get the same checks as a client's requests, as an anonymous
/// caller that does not support elicitation.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
/// use mcp_prompts::{Server, prompt, text};
///
/// #[prompt]
/// fn translate(#[arg(complete = ["French", "German"])] language: &str) -> String {
///     text!("Translate my next message into {language}.")
/// }
///
/// let server = Server::builder("demo", "1.0.0").prompts([TRANSLATE]).build()?;
/// assert_eq!(server.list()[0].arguments[0].name, "language");
/// assert_eq!(server.complete("translate", "language", "ge", &[]).await?.values, ["German"]);
/// let reply = server.get("translate", &[("language", "German")]).await?;
/// assert_eq!(reply.messages[0].text(), Some("Translate my next message into German."));
/// # Ok(()) }
/// ```
impl Server {
    /// Returns the visible static prompts, sorted by name. [`BoundServer::list`] also returns those
    /// of providers.
    pub fn list(&self) -> Vec<Info> {
        DirectCaller::new(self, Peer::default()).list_static_prompts()
    }

    /// Runs the prompt `name`.
    ///
    /// # Errors
    /// The error that a client would receive.
    pub async fn get(&self, name: &str, arguments: &[(&str, &str)]) -> Result<Reply, RpcError> {
        DirectCaller::new(self, Peer::default())
            .get_prompt(name, arguments)
            .await
    }

    /// Suggests values for one `argument` of the prompt `name`, given its `partial_value` and the
    /// `other_arguments` that are filled in.
    ///
    /// # Errors
    /// The error that a client would receive.
    pub async fn complete(
        &self,
        name: &str,
        argument: &str,
        partial_value: &str,
        other_arguments: &[(&str, &str)],
    ) -> Result<Completion, RpcError> {
        let caller = DirectCaller::new(self, Peer::default());
        caller
            .complete_argument(name, argument, partial_value, other_arguments)
            .await
    }
}

/// Changing prompts while serving. Clients receive `notifications/prompts/list_changed`.
///
/// ```
/// use mcp_prompts::{Prompt, Server};
///
/// let server = Server::builder("demo", "1.0.0").build()?;
/// server.add(Prompt::builder("motto").handler(|_, _| "Ship it."))?;
/// server.replace(Prompt::builder("motto").handler(|_, _| "Test it first."))?;
/// assert!(server.remove("motto"));
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
impl Server {
    /// Adds `prompt`.
    ///
    /// # Errors
    /// If a prompt with its name exists, or for any reason that `build` would reject it.
    pub fn add(&self, prompt: Prompt) -> Result<(), SetupError> {
        self.insert_prompt(prompt, false)
    }

    /// Adds `prompt`, and removes any existing prompt with its name.
    ///
    /// # Errors
    /// For any reason that `build` would reject it. The existing prompt then remains.
    pub fn replace(&self, prompt: Prompt) -> Result<(), SetupError> {
        self.insert_prompt(prompt, true)
    }

    /// Removes the prompt `name`, and returns whether it existed. Requests in flight complete.
    pub fn remove(&self, name: &str) -> bool {
        self.0.registry.remove_prompt(name)
    }

    /// Sends `list_changed` to the connected clients whose caller `is_selected` accepts. Call it when
    /// the prompts of a [`PromptProvider`] change. An anonymous client's caller is `None`.
    ///
    /// ```
    /// # let server = mcp_prompts::Server::builder("demo", "1.0.0").build()?;
    /// server.notify_list_changed(|caller| caller.is_some_and(|caller| caller.id == "u-17"));
    /// # Ok::<(), mcp_prompts::Error>(())
    /// ```
    pub fn notify_list_changed(&self, is_selected: impl Fn(Option<&Caller>) -> bool) {
        self.0.subscribers.notify_subscribers(&is_selected);
    }

    fn insert_prompt(&self, prompt: Prompt, may_replace: bool) -> Result<(), SetupError> {
        let mut problems = Vec::new();
        let definition =
            prompt.prepare_shared_definition(&self.get_settings().states, &mut problems);
        SetupError::check_problems(problems)?;
        let inserted = self.0.registry.insert_prompt(definition, may_replace);
        inserted.map_err(|problem| SetupError(vec![problem]))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Server")
            .field("name", &self.get_settings().server_info.name)
            .finish_non_exhaustive()
    }
}
