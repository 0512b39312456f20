//! The transport for a program that carries the bytes itself.

use std::fmt;

use tokio::sync::{Mutex, mpsc};

use super::connection::Connection;
use crate::processor::OutgoingMessage;
use crate::protocol::Peer;
use crate::server::Server;

/// One client's connection to a server, as bytes in and bytes out, for a custom transport.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
/// let session = mcp_prompts::Server::builder("demo", "1.0.0").build()?.session();
/// let response = session.handle(br#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#).await;
/// assert_eq!(response.unwrap(), br#"{"jsonrpc":"2.0","id":1,"result":{}}"#);
/// # Ok(()) }
/// ```
pub struct Session {
    connection: Connection,
    receiver: Mutex<mpsc::Receiver<OutgoingMessage>>,
}

impl Session {
    pub(crate) fn new(server: &Server, peer: Peer) -> Self {
        let (connection, receiver) = Connection::new(server, peer);
        Self {
            connection,
            receiver: receiver.into(),
        }
    }

    /// Processes one JSON-RPC `message` and returns its response. Notifications and cancelled
    /// requests have none.
    ///
    /// Calls can run concurrently, which cancellation, subscriptions and elicitation require.
    /// Dropping the future cancels the request.
    pub async fn handle(&self, message: &[u8]) -> Option<Vec<u8>> {
        let mut output = Vec::new();
        let Some(work) = self.connection.process_message(message, &mut output) else {
            return (!output.is_empty()).then_some(output);
        };
        let running = self.connection.start_work(work).await;
        running.await.map(|completed| completed.response)
    }

    /// Waits for the next notification or elicitation request to send to the client. This method is
    /// cancel safe.
    pub async fn outgoing(&self) -> Vec<u8> {
        let message = self.receiver.lock().await.recv().await;
        message.expect("the connection holds a sender").into_bytes()
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Session")
            .field("server", &self.connection.server)
            .finish_non_exhaustive()
    }
}
