//! The state of one client that stays connected, shared by stdio, streams and sessions.

use std::sync::{Arc, Mutex};

use tokio::sync::mpsc;

use crate::codec::{self, RejectedMessage};
use crate::dispatch::ListChangeWatcher;
use crate::processor::{
    DeferredWork, MessageProcessor, MessageSender, OUTBOX_CAPACITY, Outbox, Outcome,
    OutgoingMessage, RequestTracker, RunningWork, spawn_task,
};
use crate::protocol::{Handshake, Peer};
use crate::server::Server;
use crate::sync::lock_mutex;

/// Dropping a connection ends its subscriptions and its pending elicitations.
pub(super) struct Connection {
    pub server: Server,
    pub tracker: Arc<RequestTracker>,
    pub outbox: Outbox,
    peer: Mutex<Arc<Peer>>,
}

impl Connection {
    /// Also returns the receiver of every message that is not an inline response. The receiver ends
    /// when the connection is dropped and its requests are complete.
    pub fn new(server: &Server, peer: Peer) -> (Self, mpsc::Receiver<OutgoingMessage>) {
        let (outbox, receiver) = mpsc::channel(OUTBOX_CAPACITY);
        // The connection has a tracker of its own, so its session ID need not be unique.
        let peer = Peer {
            session: Some(String::new()),
            ..peer
        };
        let connection = Self {
            server: server.clone(),
            tracker: RequestTracker::new_for_connection(server.get_settings()),
            outbox,
            peer: Mutex::new(peer.into()),
        };
        (connection, receiver)
    }

    /// Appends an inline response to `output`, or returns the work that produces the response.
    pub fn process_message(&self, message: &[u8], output: &mut Vec<u8>) -> Option<DeferredWork> {
        let message = codec::trim_message(message);
        if message.is_empty() {
            return None;
        }
        let peer = lock_mutex(&self.peer).clone();
        match self
            .create_processor(&peer)
            .process_message(message, &|_| Ok(()), output)
        {
            Outcome::Deferred(work) => return Some(work),
            Outcome::Initialized(handshake) => self.store_handshake(handshake),
            Outcome::Responded(_) | Outcome::NoResponse | Outcome::UnexpectedResponse => {}
        }
        None
    }

    pub fn reject_message(&self, rejected: RejectedMessage, output: &mut Vec<u8>) {
        self.create_processor(&lock_mutex(&self.peer))
            .reject_message(rejected, output);
    }

    /// Waits until the client has read enough of its responses and `work` has its permits.
    pub async fn start_work(&self, work: DeferredWork) -> RunningWork {
        self.tracker.backpressure.wait_for_capacity().await;
        work.start_running(&self.tracker, Some(&self.outbox)).await
    }

    /// After the first handshake, the client receives `list_changed` without subscribing.
    fn store_handshake(&self, handshake: Handshake) {
        let previous = Arc::make_mut(&mut lock_mutex(&self.peer))
            .handshake
            .replace(handshake);
        if previous.is_none() {
            let caller = lock_mutex(&self.peer).caller.clone();
            let watcher = ListChangeWatcher::for_all_lists(&self.server, caller);
            let sender = MessageSender::new(Some(self.outbox.clone()));
            let tracker = self.tracker.clone();
            spawn_task(Box::pin(async move {
                watcher.send_list_changed(&sender, &tracker, None).await;
            }));
        }
    }

    fn create_processor<'a>(&'a self, peer: &'a Peer) -> MessageProcessor<'a> {
        MessageProcessor {
            server: &self.server,
            tracker: &self.tracker,
            peer,
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.tracker.begin_shutdown();
    }
}
