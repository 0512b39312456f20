//! Bounds the responses that are complete but not yet written.
//!
//! A response can have any size, so the only way to bound the total is to pause the handlers.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use super::RequestTracker;
use crate::sync::lock_mutex;

/// A connection's handlers are paused while more than this many bytes are unwritten.
const MAX_UNWRITTEN_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct WriteBackpressure(Mutex<BackpressureState>);

#[derive(Default)]
struct BackpressureState {
    unwritten_bytes: usize,
    paused_tasks: Vec<Waker>,
}

impl WriteBackpressure {
    /// Polls `work` only while the unwritten bytes are within the limit.
    pub fn run_with_backpressure<F: Future + ?Sized>(
        &self,
        mut work: Pin<&mut F>,
    ) -> impl Future<Output = F::Output> {
        poll_fn(move |task| match self.poll_capacity(task.waker()) {
            Poll::Ready(()) => work.as_mut().poll(task),
            Poll::Pending => Poll::Pending,
        })
    }

    pub fn wait_for_capacity(&self) -> impl Future<Output = ()> {
        poll_fn(|task| self.poll_capacity(task.waker()))
    }

    pub fn is_full(&self) -> bool {
        lock_mutex(&self.0).unwritten_bytes > MAX_UNWRITTEN_BYTES
    }

    fn poll_capacity(&self, waker: &Waker) -> Poll<()> {
        let mut state = lock_mutex(&self.0);
        if state.unwritten_bytes <= MAX_UNWRITTEN_BYTES {
            return Poll::Ready(());
        }
        if !state
            .paused_tasks
            .iter()
            .any(|paused| paused.will_wake(waker))
        {
            state.paused_tasks.push(waker.clone());
        }
        Poll::Pending
    }
}

/// One complete JSON message that is queued for a client.
pub(crate) struct OutgoingMessage {
    bytes: Vec<u8>,
    _reservation: Option<ByteReservation>,
}

impl OutgoingMessage {
    /// Creates a message that counts toward the tracker's limit until it is taken or dropped.
    pub fn with_backpressure(bytes: Vec<u8>, tracker: &Arc<RequestTracker>) -> Self {
        lock_mutex(&tracker.backpressure.0).unwritten_bytes += bytes.len();
        let reservation = ByteReservation {
            tracker: tracker.clone(),
            byte_count: bytes.len(),
        };
        Self {
            bytes,
            _reservation: Some(reservation),
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

impl From<Vec<u8>> for OutgoingMessage {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            _reservation: None,
        }
    }
}

struct ByteReservation {
    tracker: Arc<RequestTracker>,
    byte_count: usize,
}

impl Drop for ByteReservation {
    fn drop(&mut self) {
        let mut state = lock_mutex(&self.tracker.backpressure.0);
        state.unwritten_bytes -= self.byte_count;
        if state.unwritten_bytes <= MAX_UNWRITTEN_BYTES {
            let paused_tasks = std::mem::take(&mut state.paused_tasks);
            drop(state);
            paused_tasks.into_iter().for_each(Waker::wake);
        }
    }
}
