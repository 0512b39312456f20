//! Limits and indexes the requests in flight on one connection or one HTTP service.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

use super::backpressure::WriteBackpressure;
use super::blocking::BlockingLimiter;
use super::cancellation::CancellationToken;
use super::limiter::Permit;
use super::{ConcurrencyLimiter, RequestHandle};
use crate::elicitation::PendingElicitations;
use crate::protocol::{Peer, RequestId, RpcError};
use crate::server::{MAX_BLOCKING_HANDLERS_PER_CONNECTION, Settings};
use crate::sync::lock_mutex;

/// A request ID, qualified by the client that uses it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RequestKey {
    session: Option<String>,
    caller_id: Option<String>,
    id: RequestId,
}

impl RequestKey {
    pub fn new(peer: &Peer, id: &RequestId) -> Self {
        Self {
            session: peer.session.clone(),
            caller_id: peer.get_caller_id().map(Into::into),
            id: id.clone(),
        }
    }
}

pub(crate) struct RequestTracker {
    pub in_flight: ConcurrencyLimiter,
    pub blocking: BlockingLimiter,
    pub backpressure: WriteBackpressure,
    pub elicitations: PendingElicitations,
    subscriptions: ConcurrencyLimiter,
    /// The bytes that unfinished batches hold. `None` if clients share the tracker, because one
    /// client must not use up another's limit.
    batch_byte_count: Option<Arc<AtomicUsize>>,
    running: Mutex<HashMap<RequestKey, Arc<RequestHandle>>>,
    shutdown: CancellationToken,
}

impl RequestTracker {
    /// Creates a tracker that any number of clients share.
    pub fn new_shared(settings: &Settings) -> Arc<Self> {
        Self::new(settings, settings.limits.max_in_flight, None)
    }

    pub fn new_for_connection(settings: &Settings) -> Arc<Self> {
        Self::new(
            settings,
            MAX_BLOCKING_HANDLERS_PER_CONNECTION,
            Some(Arc::default()),
        )
    }

    fn new(
        settings: &Settings,
        max_blocking_handlers: usize,
        batch_byte_count: Option<Arc<AtomicUsize>>,
    ) -> Arc<Self> {
        let limits = &settings.limits;
        Arc::new(Self {
            in_flight: ConcurrencyLimiter::new(limits.max_in_flight),
            blocking: BlockingLimiter::new(max_blocking_handlers, limits.max_in_flight),
            backpressure: WriteBackpressure::default(),
            elicitations: PendingElicitations::new(&settings.elicitation),
            subscriptions: ConcurrencyLimiter::new(limits.max_subscriptions),
            batch_byte_count,
            running: Mutex::default(),
            shutdown: CancellationToken::default(),
        })
    }

    /// Returns a clause for a timeout's message that names what may have delayed the handler.
    pub fn describe_congestion(&self) -> &'static str {
        if self.backpressure.is_full() {
            ", as the client does not read its replies fast enough"
        } else if self.blocking.is_exhausted() {
            ", including its queue time behind other blocking handlers"
        } else {
            ""
        }
    }

    /// Returns the counter to which a new batch adds the bytes that it holds.
    pub(super) fn get_batch_byte_count(&self) -> Arc<AtomicUsize> {
        self.batch_byte_count.clone().unwrap_or_default()
    }

    pub fn acquire_subscription(&self, message_size: usize) -> Result<Permit, RpcError> {
        self.subscriptions.try_acquire(message_size).ok_or_else(|| {
            RpcError::invalid_request("Too many subscriptions are open (`max_subscriptions`)")
        })
    }

    /// Makes a request cancellable by `id` until the result is dropped.
    pub fn register_request(
        &self,
        peer: &Peer,
        id: &RequestId,
        handle: &Arc<RequestHandle>,
    ) -> RequestRegistration<'_> {
        let key = RequestKey::new(peer, id);
        lock_mutex(&self.running).insert(key.clone(), handle.clone());
        RequestRegistration {
            tracker: self,
            key,
            handle: handle.clone(),
        }
    }

    pub fn cancel_request(&self, peer: &Peer, id: &RequestId) {
        // Without a session, `id` could belong to any client.
        if peer.session.is_some()
            && let Some(handle) = lock_mutex(&self.running).get(&RequestKey::new(peer, id))
        {
            handle.cancel();
        }
    }

    pub fn cancel_all_requests(&self) {
        self.begin_shutdown();
        for handle in lock_mutex(&self.running).values() {
            handle.cancel();
        }
    }

    /// Ends subscriptions and pending elicitations. Other requests run to completion.
    pub fn begin_shutdown(&self) {
        self.shutdown.cancel();
    }

    pub fn is_shutting_down(&self) -> bool {
        self.shutdown.is_cancelled()
    }

    pub async fn wait_for_shutdown(&self) {
        self.shutdown.wait_until_cancelled().await;
    }
}

pub(crate) struct RequestRegistration<'a> {
    tracker: &'a RequestTracker,
    key: RequestKey,
    handle: Arc<RequestHandle>,
}

impl Drop for RequestRegistration<'_> {
    fn drop(&mut self) {
        let mut running = lock_mutex(&self.tracker.running);
        // The client may have reused the ID for a request that is still running.
        if running
            .get(&self.key)
            .is_some_and(|handle| Arc::ptr_eq(handle, &self.handle))
        {
            running.remove(&self.key);
        }
    }
}
