//! Enforces `handler_timeout`.

use std::time::Duration;

use tokio::time::Instant;

use crate::error::{Error, ErrorKind, Result};
use crate::processor::RequestHandle;
use crate::protocol::RpcError;

/// The shortest interval between checks while the timeout is paused.
const MIN_SLEEP: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub(super) enum TimeoutScope {
    Handler,
    /// The middleware chain times out after 2 × `handler_timeout`; the handler has its own timeout.
    Middleware,
    Unlimited,
}

/// The timeout keeps running while backpressure pauses a handler, so that a client that does not
/// read cannot make a handler hold its locks indefinitely.
pub(super) async fn run_with_timeout<T>(
    scope: TimeoutScope,
    handler_timeout: Duration,
    handle: &RequestHandle,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let (summary, factor) = match scope {
        TimeoutScope::Handler => ("The handler took longer than", 1),
        TimeoutScope::Middleware => ("The middleware and the handler took longer than twice", 2),
        TimeoutScope::Unlimited => return work.await,
    };
    tokio::select! {
        biased;
        result = work => result,
        () = wait_for_timeout(handle, handler_timeout.saturating_mul(factor)) => {
            let congestion = handle.tracker.describe_congestion();
            let message = format!("{summary} {handler_timeout:?} (`handler_timeout`){congestion}");
            handle.handler_cancellation.cancel();
            let error = Error::from_rpc_error(RpcError::new(RpcError::INTERNAL, message));
            Err(error.with_kind(ErrorKind::Timeout))
        }
    }
}

/// Resolves when `timeout` has elapsed, excluding the time spent waiting for the user.
async fn wait_for_timeout(handle: &RequestHandle, timeout: Duration) {
    let start = Instant::now();
    let initial_paused_duration = handle.elicitation.get_paused_duration();
    let mut remaining = timeout;
    while !remaining.is_zero() {
        tokio::time::sleep(remaining).await;
        let paused_duration = handle
            .elicitation
            .get_paused_duration()
            .saturating_sub(initial_paused_duration);
        remaining = timeout.saturating_sub(start.elapsed().saturating_sub(paused_duration));
        if handle.elicitation.is_paused() {
            remaining = remaining.max(MIN_SLEEP);
        }
    }
}
