//! Runs the requests that cannot be answered inline.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::batch::BatchResponse;
use super::{Outbox, RequestHandle, RequestTracker};
use crate::codec::{self, Response};
use crate::dispatch::OwnedRequest;
use crate::handler::BoxFuture;
use crate::protocol::{ResponseStatus, RpcError};
use crate::sync::poll_once;

pub(crate) struct DeferredRequest {
    pub request: OwnedRequest,
    pub message_size: usize,
}

pub(crate) enum DeferredWork {
    Single(Box<DeferredRequest>),
    Batch {
        /// Already contains the responses that were answered inline.
        response: Arc<BatchResponse>,
        requests: Vec<DeferredRequest>,
    },
}

pub(crate) struct CompletedWork {
    pub response: Vec<u8>,
    pub status: ResponseStatus,
    /// Earlier messages of the request are in the outbox, so the response must follow them there.
    pub must_use_outbox: bool,
    /// The request counts toward `max_in_flight` until the transport has queued its response.
    _permit: Option<PermitGuard>,
}

/// Resolves to `None` if the request is cancelled.
pub(crate) type RunningWork = BoxFuture<'static, Option<CompletedWork>>;

/// Releases a request's permit when dropped, even if a blocking handler still has the handle.
pub(crate) struct PermitGuard(Arc<RequestHandle>);

impl Drop for PermitGuard {
    fn drop(&mut self) {
        self.0.replace_permit(None);
    }
}

/// tokio instantiates its task code for each type of future, so all tasks share one boxed type.
pub(crate) fn spawn_task(task: BoxFuture<'static, ()>) {
    tokio::spawn(task);
}

impl DeferredWork {
    /// Waits for a permit for each request, and returns the future that completes the work.
    pub async fn start_running(
        self,
        tracker: &Arc<RequestTracker>,
        outbox: Option<&Outbox>,
    ) -> RunningWork {
        let (response, requests) = match self {
            Self::Single(request) => return start_request(request, tracker, outbox).await,
            Self::Batch { response, requests } => (response, requests),
        };
        let mut tasks = JoinSet::new();
        for request in requests {
            let running = start_request(Box::new(request), tracker, outbox).await;
            let response = response.clone();
            let mut task: BoxFuture<'static, ()> = Box::pin(async move {
                if let Some(completed) = running.await {
                    response.add_response(&completed.response);
                }
            });
            if poll_once(task.as_mut()).is_none() {
                tasks.spawn(task);
            }
        }
        Box::pin(async move {
            tasks.join_all().await;
            Some(CompletedWork {
                response: response.finish_array()?,
                status: ResponseStatus::Ok,
                must_use_outbox: true,
                _permit: None,
            })
        })
    }
}

impl DeferredRequest {
    /// Waits until the request may run, or until it is cancelled.
    pub async fn acquire_permit(
        &self,
        tracker: &Arc<RequestTracker>,
        outbox: Option<&Outbox>,
    ) -> PermitGuard {
        let handle = RequestHandle::new(tracker.clone(), self.message_size, outbox.cloned());
        let acquisition = tracker.in_flight.acquire_permit(self.message_size);
        tokio::select! {
            biased;
            permit = acquisition => handle.replace_permit(permit),
            () = self.request.wait_for_cancellation(&handle) => {}
        }
        PermitGuard(handle)
    }

    /// Passes the result to `convert_result`. Returns `None` if the request is cancelled.
    pub async fn run_with_permit<T>(
        &self,
        PermitGuard(handle): &PermitGuard,
        convert_result: impl FnOnce(Result<Response<'_>, RpcError>) -> T,
    ) -> Option<T> {
        if handle.client_cancellation.is_cancelled() {
            return None;
        }
        self.request.run_to_completion(handle, convert_result).await
    }
}

async fn start_request(
    deferred: Box<DeferredRequest>,
    tracker: &Arc<RequestTracker>,
    outbox: Option<&Outbox>,
) -> RunningWork {
    let permit = deferred.acquire_permit(tracker, outbox).await;
    Box::pin(async move {
        let owned = &deferred.request;
        let server_info = &owned.server.get_settings().server_info;
        let mut response = Vec::with_capacity(1024);
        let running = deferred.run_with_permit(&permit, |result| {
            codec::encode_response(
                &mut response,
                &owned.request.id,
                &result,
                server_info,
                owned.revision,
            )
        });
        let status = running.await?;
        Some(CompletedWork {
            response,
            status,
            must_use_outbox: permit.0.sender.has_sent(),
            _permit: Some(permit),
        })
    })
}
