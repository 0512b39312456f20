//! Processes one message from bytes to bytes, and tracks the requests in flight. It does no I/O.
//!
//! A transport passes each message to [`MessageProcessor`]. Most requests are answered inline, into
//! the transport's output buffer. A request that must wait is returned as [`DeferredWork`], which
//! takes a permit from the [`RequestTracker`] and runs with a [`RequestHandle`].

mod backpressure;
mod batch;
mod blocking;
mod cancellation;
mod deferred;
mod handle;
mod limiter;
mod message;
mod sender;
mod tracker;

pub(crate) use backpressure::OutgoingMessage;
pub(crate) use blocking::BlockingPermit;
#[cfg(feature = "rmcp")]
pub(crate) use deferred::DeferredRequest;
pub(crate) use deferred::{CompletedWork, DeferredWork, RunningWork, spawn_task};
pub(crate) use handle::RequestHandle;
pub(crate) use limiter::ConcurrencyLimiter;
pub(crate) use message::{MessageProcessor, Outcome};
pub(crate) use sender::{MessageSender, OUTBOX_CAPACITY, Outbox};
pub(crate) use tracker::{RequestKey, RequestTracker};
