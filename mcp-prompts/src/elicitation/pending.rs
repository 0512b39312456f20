//! Elicitation on handshake versions: the handler waits for the client's response.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;

use super::ElicitationSettings;
use crate::codec;
use crate::error::{Error, ErrorKind, Result};
use crate::processor::{ConcurrencyLimiter, Outbox, RequestHandle, RequestKey};
use crate::protocol::{Peer, RequestId, RpcError};
use crate::sync::lock_mutex;

/// The elicitations of one connection or HTTP service that await a response.
pub(crate) struct PendingElicitations {
    /// Each channel takes the JSON of the result, or `None` for an error response.
    senders: Mutex<HashMap<RequestKey, oneshot::Sender<Option<String>>>>,
    limiter: ConcurrencyLimiter,
    timeout: Duration,
}

impl PendingElicitations {
    pub fn new(settings: &ElicitationSettings) -> Self {
        Self {
            senders: Mutex::default(),
            limiter: ConcurrencyLimiter::new(settings.max_pending_requests),
            timeout: settings.timeout,
        }
    }

    /// Passes `result` to the waiting handler. Returns `false` if no elicitation with this `id` is
    /// pending for `peer`.
    pub fn deliver_response(&self, peer: &Peer, id: &RequestId, result: Option<&str>) -> bool {
        let sender = lock_mutex(&self.senders).remove(&RequestKey::new(peer, id));
        sender.is_some_and(|sender| sender.send(result.map(Into::into)).is_ok())
    }
}

/// Measures the time that one request spends waiting for the user.
#[derive(Default)]
pub(super) struct WaitState {
    has_permit: bool,
    pending_count: usize,
    completed_duration: Duration,
    /// The start and the timeout of the current wait.
    current_wait: Option<(Instant, Duration)>,
}

impl WaitState {
    pub fn get_paused_duration(&self) -> Duration {
        // The timeout caps the result, since a handler under backpressure cannot end its wait.
        let current = self
            .current_wait
            .map(|(start, timeout)| start.elapsed().min(timeout));
        self.completed_duration + current.unwrap_or_default()
    }

    pub fn is_paused(&self) -> bool {
        self.current_wait
            .is_some_and(|(start, timeout)| start.elapsed() < timeout)
    }

    fn replace_current_wait(&mut self, next_wait: Option<(Instant, Duration)>) {
        self.completed_duration = self.get_paused_duration();
        self.current_wait = next_wait;
    }
}

/// However a wait ends, this resumes the handler's timeout and cancels an unanswered elicitation.
struct WaitGuard<'a> {
    handle: &'a RequestHandle,
    key: RequestKey,
    id: &'a RequestId,
    /// A copy, because the handle's outbox is closed when the request is cancelled.
    outbox: Option<Outbox>,
}

impl Drop for WaitGuard<'_> {
    fn drop(&mut self) {
        let senders = &self.handle.tracker.elicitations.senders;
        let is_unanswered = lock_mutex(senders).remove(&self.key).is_some();
        if is_unanswered && let Some(outbox) = &self.outbox {
            // This lets the host close its dialog. A client that does not read shows none.
            let cancellation =
                codec::encode_notification("notifications/cancelled", None, |json| {
                    json.write_id("requestId", self.id);
                });
            let _ = outbox.try_send(cancellation.into());
        }
        let mut wait = lock_mutex(&self.handle.elicitation.wait);
        wait.pending_count -= 1;
        if wait.pending_count == 0 {
            wait.replace_current_wait(None);
        }
    }
}

fn create_internal_error(message: &str) -> Error {
    Error::from_rpc_error(RpcError::new(RpcError::INTERNAL, message))
}

pub(super) fn create_failure_error() -> Error {
    create_internal_error("The client did not return a valid response to the elicitation")
}

/// Moves the request from `max_in_flight` to `max_open_questions`, and pauses its timeout.
fn begin_wait(handle: &RequestHandle) -> Result<()> {
    let pending = &handle.tracker.elicitations;
    let mut wait = lock_mutex(&handle.elicitation.wait);
    // The request keeps this permit until it ends. If it queued for `max_in_flight` again, a full
    // connection would stop reading the responses that free its permits.
    if !wait.has_permit {
        let permit = pending
            .limiter
            .try_acquire(handle.message_size)
            .ok_or_else(|| {
                create_internal_error("Too many elicitations are pending (`max_open_questions`)")
            })?;
        handle.replace_permit(Some(permit));
        wait.has_permit = true;
    }
    wait.pending_count += 1;
    wait.replace_current_wait(Some((Instant::now(), pending.timeout)));
    Ok(())
}

/// Sends the encoded `request`, whose ID is `id`, and returns the JSON of the client's result.
pub(super) async fn send_elicitation(
    handle: &RequestHandle,
    peer: &Peer,
    id: &RequestId,
    request: Vec<u8>,
) -> Result<String> {
    let pending = &handle.tracker.elicitations;
    begin_wait(handle)?;
    let key = RequestKey::new(peer, id);
    let (sender, receiver) = oneshot::channel();
    lock_mutex(&pending.senders).insert(key.clone(), sender);
    let _guard = WaitGuard {
        handle,
        key,
        id,
        outbox: handle.sender.get_outbox(),
    };
    let round_trip = async {
        if !handle.sender.send_message(request).await {
            return None;
        }
        receiver.await.ok().flatten()
    };
    tokio::select! {
        biased;
        result = tokio::time::timeout(pending.timeout, round_trip) => match result {
            Ok(result) => result.ok_or_else(create_failure_error),
            Err(_) => {
                let error = create_internal_error("The elicitation timed out (`ask_timeout`)");
                Err(error.with_kind(ErrorKind::Timeout))
            }
        },
        () = handle.tracker.wait_for_shutdown() => Err(create_failure_error()),
    }
}
