//! Limits the number of concurrent requests and the total size of their messages.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const BYTES_PER_SIZE_UNIT: usize = 64 << 10;

/// Has capacity for a number of requests, and for 64 KiB of message per request.
///
/// Size is counted in a separate semaphore and only in whole units, so a large request waits for
/// other large requests and never delays a small one.
pub(crate) struct ConcurrencyLimiter {
    requests: Arc<Semaphore>,
    size_units: Arc<Semaphore>,
    capacity: usize,
}

/// Returns its capacity to the [`ConcurrencyLimiter`] when dropped.
pub(crate) struct Permit {
    _request: OwnedSemaphorePermit,
    _size_units: Option<OwnedSemaphorePermit>,
}

impl ConcurrencyLimiter {
    pub fn new(capacity: usize) -> Self {
        let capacity = capacity.min(Semaphore::MAX_PERMITS);
        Self {
            requests: Arc::new(Semaphore::new(capacity)),
            size_units: Arc::new(Semaphore::new(capacity)),
            capacity,
        }
    }

    /// The result is at most `capacity`, so that a message of any size can run.
    fn count_size_units(&self, message_size: usize) -> u32 {
        let unit_count = (message_size / BYTES_PER_SIZE_UNIT).min(self.capacity);
        u32::try_from(unit_count).unwrap_or(u32::MAX)
    }

    pub fn try_acquire(&self, message_size: usize) -> Option<Permit> {
        let size_units = match self.count_size_units(message_size) {
            0 => None,
            count => Some(self.size_units.clone().try_acquire_many_owned(count).ok()?),
        };
        Some(Permit {
            _request: self.requests.clone().try_acquire_owned().ok()?,
            _size_units: size_units,
        })
    }

    /// Waits for a permit. The semaphores are never closed, so the result is always `Some`.
    pub async fn acquire_permit(&self, message_size: usize) -> Option<Permit> {
        // Call `try_acquire` first: `acquire_owned` yields when tokio's cooperative budget is
        // exhausted, even if permits are available.
        if let Some(permit) = self.try_acquire(message_size) {
            return Some(permit);
        }
        let size_units = match self.count_size_units(message_size) {
            0 => None,
            count => self.size_units.clone().acquire_many_owned(count).await.ok(),
        };
        Some(Permit {
            _request: self.requests.clone().acquire_owned().await.ok()?,
            _size_units: size_units,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_request_blocks_only_other_large_requests() {
        let limiter = ConcurrencyLimiter::new(2);
        let large = limiter.try_acquire(usize::MAX).unwrap();
        assert!(limiter.try_acquire(BYTES_PER_SIZE_UNIT).is_none());
        let _small = limiter.try_acquire(BYTES_PER_SIZE_UNIT - 1).unwrap();
        assert!(limiter.try_acquire(0).is_none());
        drop(large);
        assert!(limiter.try_acquire(BYTES_PER_SIZE_UNIT).is_some());
    }
}
