//! Runs a user's function on tokio's blocking pool.

use std::any::Any;

use tokio::task::JoinHandle;

use super::require_task;
use crate::argument::RawArgument;
use crate::error::{Error, Result, convert_panic};
use crate::handler::{BoxFuture, Context, RequestContext};
use crate::processor::BlockingPermit;

/// The output type is erased, because tokio instantiates its task code for each type.
type BlockingResult = Result<Box<dyn Any + Send>>;
pub(super) type BlockingCall = Box<dyn FnOnce(Context<'_>) -> BlockingResult + Send>;

/// Waits for a thread and for capacity for the response, and then runs `call`.
pub(super) fn run_on_blocking_pool(
    call: BlockingCall,
    context: Context<'_>,
) -> BoxFuture<'_, BlockingResult> {
    Box::pin(async move {
        let tracker = &require_task(context).await.tracker;
        let (permit, _active) = tracker
            .blocking
            .acquire_permit()
            .await
            .map_err(Error::from_rpc_error)?;
        tracker.backpressure.wait_for_capacity().await;
        match spawn_blocking_call(call, context, permit).await {
            Ok((result, _permit)) => result,
            Err(error) => match error.try_into_panic() {
                Ok(payload) => Err(convert_panic(&*payload)),
                Err(error) => Err(error.into()),
            },
        }
    })
}

/// The thread can outlive the request, so it gets a copy of the context. It returns `permit` with
/// its result, so that a result that is not yet encoded still counts toward the limit.
fn spawn_blocking_call(
    call: BlockingCall,
    context: Context<'_>,
    permit: BlockingPermit,
) -> JoinHandle<(BlockingResult, BlockingPermit)> {
    let original = context.inner;
    let server = original.server.clone();
    let peer = original.peer.clone();
    let request = original.request.clone().into_owned();
    let revision = original.revision;
    let handle = original.handle.cloned();
    let prompt = original.prompt.cloned();
    // The request's own arguments are already part of `request`.
    let has_other_arguments = !std::ptr::eq(original.arguments, original.request.get_arguments());
    let other_arguments = has_other_arguments.then(|| {
        Vec::from_iter(
            original
                .arguments
                .iter()
                .cloned()
                .map(RawArgument::into_owned),
        )
    });
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || {
        let _entered = span.enter();
        let copy = RequestContext {
            prompt: prompt.as_ref(),
            arguments: other_arguments
                .as_deref()
                .unwrap_or(request.get_arguments()),
            may_block: true,
            ..RequestContext::new(&server, &peer, &request, revision, handle.as_ref())
        };
        (call(copy.as_context()), permit)
    })
}
