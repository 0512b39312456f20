//! Sends the messages that precede a request's response: progress, elicitation and notifications.

use std::sync::Mutex;

use tokio::sync::mpsc;

use super::OutgoingMessage;
use crate::sync::lock_mutex;

/// How many messages can be queued for a client that does not read.
pub(crate) const OUTBOX_CAPACITY: usize = 64;

/// The queue of messages that a transport writes to one client.
pub(crate) type Outbox = mpsc::Sender<OutgoingMessage>;

pub(crate) struct MessageSender(Mutex<SenderState>);

struct SenderState {
    /// `None` if the transport cannot carry such messages, or the request has ended.
    outbox: Option<Outbox>,
    has_sent: bool,
    last_progress: Option<f64>,
}

impl MessageSender {
    pub fn new(outbox: Option<Outbox>) -> Self {
        Self(Mutex::new(SenderState {
            outbox,
            has_sent: false,
            last_progress: None,
        }))
    }

    pub fn get_outbox(&self) -> Option<Outbox> {
        lock_mutex(&self.0).outbox.clone()
    }

    /// Discards all further messages.
    pub fn close_outbox(&self) {
        lock_mutex(&self.0).outbox = None;
    }

    pub fn can_send(&self) -> bool {
        lock_mutex(&self.0).outbox.is_some()
    }

    /// Whether a message was queued. The response must then be queued too, to keep the order.
    pub fn has_sent(&self) -> bool {
        lock_mutex(&self.0).has_sent
    }

    /// Waits until `message` is queued. Returns `false` if the client has disconnected.
    pub async fn send_message(&self, message: Vec<u8>) -> bool {
        lock_mutex(&self.0).has_sent = true;
        match self.get_outbox() {
            Some(outbox) => outbox.send(message.into()).await.is_ok(),
            None => false,
        }
    }

    /// Queues a progress notification, unless `progress` has not increased or the queue is full.
    pub fn send_progress(&self, progress: f64, encode_message: impl FnOnce() -> Vec<u8>) {
        let state = &mut *lock_mutex(&self.0);
        if !progress.is_finite() || state.last_progress.is_some_and(|last| progress <= last) {
            return;
        }
        state.last_progress = Some(progress);
        if let Some(Ok(permit)) = state.outbox.as_ref().map(Outbox::try_reserve) {
            permit.send(encode_message().into());
            state.has_sent = true;
        }
    }
}
