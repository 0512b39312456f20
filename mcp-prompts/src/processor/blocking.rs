//! Limits the number of handlers on the blocking pool.
//!
//! A blocking handler cannot be interrupted. After its request has timed out or was cancelled, it
//! keeps its [`BlockingPermit`] until it returns, but no longer counts toward `max_in_flight`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::protocol::RpcError;

/// The right of one handler to occupy a thread.
pub(crate) type BlockingPermit = OwnedSemaphorePermit;

pub(crate) struct BlockingLimiter {
    threads: Arc<Semaphore>,
    capacity: usize,
    /// Requests that hold a permit and still await their handler.
    active_count: AtomicUsize,
    /// Requests that wait for a permit.
    queued_count: AtomicUsize,
    /// The most requests that may queue behind abandoned handlers.
    max_stalled_count: usize,
}

/// Decrements a counter when dropped.
pub(crate) struct CountGuard<'a>(&'a AtomicUsize);

impl<'a> CountGuard<'a> {
    fn new(counter: &'a AtomicUsize) -> Self {
        counter.fetch_add(1, Relaxed);
        Self(counter)
    }
}

impl Drop for CountGuard<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl BlockingLimiter {
    pub fn new(capacity: usize, max_in_flight: usize) -> Self {
        let capacity = capacity.min(Semaphore::MAX_PERMITS);
        Self {
            threads: Arc::new(Semaphore::new(capacity)),
            capacity,
            active_count: AtomicUsize::new(0),
            queued_count: AtomicUsize::new(0),
            max_stalled_count: max_in_flight / 2,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.threads.available_permits() == 0
    }

    /// Waits for a permit. The request must hold the guard while it awaits its handler.
    ///
    /// A queued request counts toward `max_in_flight`. So that a queue behind abandoned handlers
    /// cannot starve async prompts, it may take only half of that limit; further requests fail.
    pub async fn acquire_permit(&self) -> Result<(BlockingPermit, CountGuard<'_>), RpcError> {
        let abandoned_count = self
            .capacity
            .saturating_sub(self.active_count.load(Relaxed));
        let is_stalled = self.is_exhausted() && abandoned_count >= self.capacity.div_ceil(2);
        if is_stalled && self.queued_count.load(Relaxed) >= self.max_stalled_count {
            let message = format!(
                "No thread is available: {abandoned_count} blocking handlers are still running \
                 after they timed out (`handler_timeout`) or were cancelled"
            );
            return Err(RpcError::new(RpcError::INTERNAL, message));
        }
        let _queued = CountGuard::new(&self.queued_count);
        let permit = self.threads.clone().acquire_owned().await;
        let permit = permit.expect("the semaphore is never closed");
        Ok((permit, CountGuard::new(&self.active_count)))
    }
}
