//! Direct calls and sessions on behalf of an authenticated caller.

use super::Server;
use crate::completion::Completion;
use crate::content::Reply;
use crate::definition::Info;
use crate::dispatch::DirectCaller;
use crate::protocol::{Caller, Peer, RpcError};
use crate::transport::Session;

/// A [`Server`] whose direct calls and sessions act as one caller. [`Server::bind_caller`] creates it.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
/// use mcp_prompts::{Caller, Server, prompt};
///
/// #[prompt(tags = ["admin"])]
/// fn audit() -> &'static str { "Audit the access logs." }
///
/// let builder = Server::builder("demo", "1.0.0").prompts([AUDIT]);
/// let server = builder.require_scope("admin", "prompts:admin").build()?;
/// let admin = server.bind_caller(Caller::new("u-17").scopes(["prompts:admin"]));
/// assert_eq!(admin.list().await?[0].name, "audit");
/// assert!(admin.get("audit", &[]).await.is_ok());
/// assert!(server.get("audit", &[]).await.is_err());
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct BoundServer {
    pub(super) server: Server,
    pub(super) caller: Caller,
}

impl BoundServer {
    /// Returns the prompts that the caller can see, including those of providers, sorted by name.
    ///
    /// # Errors
    /// If a provider fails.
    pub async fn list(&self) -> Result<Vec<Info>, RpcError> {
        self.create_direct_caller().list_all_prompts().await
    }

    /// Like [`Server::get`], as the caller.
    ///
    /// # Errors
    /// The error that a client would receive.
    pub async fn get(&self, name: &str, arguments: &[(&str, &str)]) -> Result<Reply, RpcError> {
        self.create_direct_caller()
            .get_prompt(name, arguments)
            .await
    }

    /// Like [`Server::complete`], as the caller.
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
        let direct_caller = self.create_direct_caller();
        direct_caller
            .complete_argument(name, argument, partial_value, other_arguments)
            .await
    }

    /// Like [`Server::session`]. Every request of the session has the caller.
    pub fn session(&self) -> Session {
        Session::new(&self.server, self.create_peer())
    }

    fn create_direct_caller(&self) -> DirectCaller<'_> {
        DirectCaller::new(&self.server, self.create_peer())
    }

    fn create_peer(&self) -> Peer {
        Peer {
            caller: Some(self.caller.clone()),
            ..Peer::default()
        }
    }
}
