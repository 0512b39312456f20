//! A request that outlives the buffer from which it was decoded.

use std::sync::{Arc, OnceLock};

use tracing::Span;

use super::Dispatcher;
use crate::codec::Response;
use crate::handler::{BoxFuture, RequestContext};
use crate::processor::RequestHandle;
use crate::protocol::{Peer, Request, Revision, RpcError};
use crate::server::{Server, Snapshot};

pub(crate) struct OwnedRequest {
    pub server: Server,
    pub snapshot: Arc<Snapshot>,
    pub peer: Peer,
    pub request: Request<'static>,
    pub revision: Revision,
    pub span: Span,
}

/// Tells a blocking handler and spawned tasks that their request was dropped.
struct CancelOnDrop<'a> {
    handle: &'a RequestHandle,
    is_complete: bool,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if !self.is_complete {
            self.handle.cancel();
        }
    }
}

impl OwnedRequest {
    /// Registers the request on its first poll, so a request that never waits is never registered.
    pub async fn wait_for_cancellation(&self, handle: &Arc<RequestHandle>) {
        let _registration = handle
            .tracker
            .register_request(&self.peer, &self.request.id, handle);
        handle.client_cancellation.wait_until_cancelled().await;
    }

    /// Passes the result to `convert_result`. Returns `None` if the client cancels first. Dropping
    /// the future also cancels the request.
    pub async fn run_to_completion<T>(
        &self,
        handle: &Arc<RequestHandle>,
        convert_result: impl FnOnce(Result<Response<'_>, RpcError>) -> T,
    ) -> Option<T> {
        let mut guard = CancelOnDrop {
            handle,
            is_complete: false,
        };
        let merged_snapshot = OnceLock::new();
        let result = tokio::select! {
            biased;
            result = self.dispatch_boxed(handle, &merged_snapshot) => result,
            () = self.wait_for_cancellation(handle) => return None,
        };
        guard.is_complete = true;
        handle.sender.close_outbox();
        (!handle.client_cancellation.is_cancelled()).then(|| convert_result(result))
    }

    /// Boxing compiles this large future once, instead of into each future that awaits it.
    #[inline(never)]
    fn dispatch_boxed<'a>(
        &'a self,
        handle: &'a Arc<RequestHandle>,
        merged_snapshot: &'a OnceLock<Snapshot>,
    ) -> BoxFuture<'a, Result<Response<'a>, RpcError>> {
        Box::pin(async move {
            let dispatcher = Dispatcher {
                request_context: RequestContext::new(
                    &self.server,
                    &self.peer,
                    &self.request,
                    self.revision,
                    Some(handle),
                ),
                snapshot: &self.snapshot,
                merged_snapshot: Some(merged_snapshot),
            };
            dispatcher.respond_in_task(handle, &self.span).await
        })
    }
}
