//! A flag that is set once and can be awaited.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Notify;

#[derive(Default)]
pub(crate) struct CancellationToken {
    is_cancelled: AtomicBool,
    notify: Notify,
}

impl CancellationToken {
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Release);
        self.notify.notify_waiters();
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Acquire)
    }

    pub async fn wait_until_cancelled(&self) {
        // Register before reading the flag, so that a concurrent `cancel` is not missed.
        let notified = self.notify.notified();
        if !self.is_cancelled() {
            notified.await;
        }
    }
}
