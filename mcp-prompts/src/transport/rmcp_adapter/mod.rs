//! Adds a server's prompts to an `rmcp` handler. Requests for them are converted to this crate's
//! types and pass through dispatch, like those of any other transport.
//!
//! In this module, "wrapped" refers to the user's `rmcp` handler and "native" to the [`Server`].

mod capabilities;
mod conversion;
mod cursor;
mod handler;
mod listing;
mod notifications;
mod relay;
mod request;
mod result;
mod routing;
mod skills;
mod stdio;
mod wrapped_names;

use std::fmt;
use std::sync::Arc;

use notifications::NotificationState;
use rmcp::model::ErrorCode;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use wrapped_names::WrappedNameCache;

use crate::processor::RequestTracker;
use crate::server::Server;

type RmcpContext = rmcp::service::RequestContext<RoleServer>;
type Result<T> = std::result::Result<T, ErrorData>;

/// An `rmcp` handler that also serves the prompts of a [`Server`]. See [`Server::wrap_rmcp`].
///
/// Clones share the same limits, so pass clones of one value to `rmcp`'s HTTP service.
#[derive(Clone)]
pub struct WithPrompts<H> {
    wrapped: H,
    server: Server,
    tracker: Arc<RequestTracker>,
    notifications: NotificationState,
    wrapped_names: WrappedNameCache,
}

impl Server {
    /// Adds this server's prompts and resources to an `rmcp` handler. Serve the result with
    /// [`WithPrompts::serve_stdio`] or with any transport of `rmcp`.
    ///
    /// `handler` keeps its name and its behaviour. If one of its prompts or tools has the same name
    /// as a prompt of this server, the one of `handler` is listed and served.
    ///
    /// ```no_run
    /// use mcp_prompts::{Result, Server, prompt};
    /// use rmcp::ServerHandler;
    ///
    /// struct Tools;
    /// impl ServerHandler for Tools {}
    ///
    /// #[prompt]
    /// fn commit() -> &'static str { "Write a commit message for the staged changes." }
    ///
    /// #[tokio::main]
    /// async fn main() -> Result<()> {
    ///     let server = Server::builder("git", "1.0.0").prompts([COMMIT]).build()?;
    ///     Ok(server.wrap_rmcp(Tools).serve_stdio().await?)
    /// }
    /// ```
    pub fn wrap_rmcp<H: ServerHandler>(&self, handler: H) -> WithPrompts<H> {
        WithPrompts {
            wrapped: handler,
            server: self.clone(),
            tracker: RequestTracker::new_shared(self.get_settings()),
            notifications: NotificationState::default(),
            wrapped_names: WrappedNameCache::default(),
        }
    }
}

impl<H> fmt::Debug for WithPrompts<H> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("WithPrompts")
            .field("server", &self.server)
            .finish_non_exhaustive()
    }
}

/// Whether `result` shows that the wrapped handler does not implement the method.
fn is_unimplemented<T>(result: &Result<T>) -> bool {
    result
        .as_ref()
        .is_err_and(|error| error.code == ErrorCode::METHOD_NOT_FOUND)
}
