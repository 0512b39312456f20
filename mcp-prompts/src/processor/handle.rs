//! The shared state of one deferred request.

use std::sync::{Arc, Mutex};

use super::cancellation::CancellationToken;
use super::limiter::Permit;
use super::{MessageSender, Outbox, RequestTracker};
use crate::elicitation::ElicitationState;
use crate::sync::lock_mutex;

/// Groups the parts through which a handler, the tracker and a transport reach a deferred request.
pub(crate) struct RequestHandle {
    pub tracker: Arc<RequestTracker>,
    /// The size of the request's message, in bytes.
    pub message_size: usize,
    pub sender: MessageSender,
    /// Set when the client cancels or disconnects. The request then gets no response.
    pub client_cancellation: CancellationToken,
    /// Set in those cases and on a timeout. It has its own `Arc` because handlers can keep it.
    pub handler_cancellation: Arc<CancellationToken>,
    pub elicitation: ElicitationState,
    permit: Mutex<Option<Permit>>,
}

impl RequestHandle {
    pub fn new(
        tracker: Arc<RequestTracker>,
        message_size: usize,
        outbox: Option<Outbox>,
    ) -> Arc<Self> {
        Arc::new(Self {
            tracker,
            message_size,
            sender: MessageSender::new(outbox),
            client_cancellation: CancellationToken::default(),
            handler_cancellation: Arc::default(),
            elicitation: ElicitationState::default(),
            permit: Mutex::default(),
        })
    }

    /// Stops the handler, and discards its response and any further messages.
    pub fn cancel(&self) {
        self.sender.close_outbox();
        self.client_cancellation.cancel();
        self.handler_cancellation.cancel();
    }

    /// Releases the permit that the request holds, and holds `permit` instead.
    pub fn replace_permit(&self, permit: Option<Permit>) {
        *lock_mutex(&self.permit) = permit;
    }
}
