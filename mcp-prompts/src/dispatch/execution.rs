//! Runs a handler or a completer inline, in the request's task, or on the blocking pool.

use std::sync::Arc;

use super::blocking::{BlockingCall, run_on_blocking_pool};
use super::require_task;
use crate::argument::{ComputedDefaults, RawArgument};
use crate::definition::Definition;
use crate::error::Result;
use crate::handler::{Context, ExecutionMode, HandlerOutput, LatencyMonitor};

/// A user's function, which belongs to a `Definition<D>`.
pub(super) trait UserFunction<D>: Copy + Send + 'static {
    type Output: Send + 'static;

    fn get_declared_mode(self, definition: &Definition<D>) -> ExecutionMode;
    fn get_monitor(self, definition: &Definition<D>) -> &LatencyMonitor;
    /// Parses the arguments and calls the function. An async function is not polled yet.
    fn start_call<'a>(
        self,
        definition: &'a Definition<D>,
        context: Context<'a>,
    ) -> Result<HandlerOutput<'a, Self::Output>>;

    /// Like [`start_call`](Self::start_call), and records whether the call was slow.
    fn measure_call<'a>(
        self,
        definition: &'a Definition<D>,
        context: Context<'a>,
    ) -> Result<HandlerOutput<'a, Self::Output>> {
        self.get_monitor(definition)
            .measure_call(|| self.start_call(definition, context))
    }

    /// A plain function that has been slow runs as if it were declared `blocking`.
    fn get_mode(self, definition: &Definition<D>) -> ExecutionMode {
        match self.get_declared_mode(definition) {
            ExecutionMode::Inline if self.get_monitor(definition).is_slow() => {
                ExecutionMode::Blocking
            }
            mode => mode,
        }
    }
}

/// The function that produces a prompt's messages or a resource's contents.
#[derive(Clone, Copy)]
pub(super) struct Handler;

impl<D: Send + 'static> UserFunction<D> for Handler {
    type Output = D;

    fn get_declared_mode(self, definition: &Definition<D>) -> ExecutionMode {
        definition.execution_mode
    }

    fn get_monitor(self, definition: &Definition<D>) -> &LatencyMonitor {
        &definition.handler_latency
    }

    fn start_call<'a>(
        self,
        definition: &'a Definition<D>,
        context: Context<'a>,
    ) -> Result<HandlerOutput<'a, D>> {
        definition.start_handler(context)
    }
}

/// The expressions of a function's computed defaults.
#[derive(Clone, Copy)]
struct DefaultEvaluator;

impl<D> UserFunction<D> for DefaultEvaluator {
    type Output = ComputedDefaults;

    fn get_declared_mode(self, definition: &Definition<D>) -> ExecutionMode {
        match definition.execution_mode {
            ExecutionMode::Blocking => ExecutionMode::Blocking,
            ExecutionMode::Inline | ExecutionMode::Async => ExecutionMode::Inline,
        }
    }

    fn get_monitor(self, definition: &Definition<D>) -> &LatencyMonitor {
        &definition.default_latency
    }

    fn start_call<'a>(
        self,
        definition: &'a Definition<D>,
        context: Context<'a>,
    ) -> Result<HandlerOutput<'a, ComputedDefaults>> {
        Ok(HandlerOutput::Ready(Ok(
            definition.compute_defaults(context)
        )))
    }
}

/// Runs `function` in its execution mode. The caller must have called [`require_task`] unless that
/// mode is `Inline`.
pub(super) async fn run_function<D: 'static, F: UserFunction<D>>(
    function: F,
    definition: &Arc<Definition<D>>,
    context: Context<'_>,
) -> Result<F::Output> {
    let handle = context.inner.handle;
    if handle.is_none() || function.get_mode(definition) != ExecutionMode::Blocking {
        let backpressure = handle.map(|handle| &handle.tracker.backpressure);
        if let Some(backpressure) = backpressure {
            backpressure.wait_for_capacity().await;
        }
        match function.measure_call(definition, context)? {
            HandlerOutput::Ready(Err(error)) if error.is_blocking_pool_required() => {}
            HandlerOutput::Ready(result) => return result,
            HandlerOutput::Pending(mut future) => {
                return match backpressure {
                    Some(backpressure) => backpressure.run_with_backpressure(future.as_mut()).await,
                    None => future.await,
                };
            }
        }
    }
    let definition = definition.clone();
    let call: BlockingCall =
        Box::new(
            move |context| match function.measure_call(&definition, context)? {
                HandlerOutput::Ready(result) => Ok(Box::new(result?)),
                HandlerOutput::Pending(_) => Err("an async function cannot be `blocking`".into()),
            },
        );
    let output = run_on_blocking_pool(call, context).await?;
    Ok(*output.downcast().expect("the call boxes an `F::Output`"))
}

/// Returns the request's arguments with their computed defaults, or `None` if none is in effect.
pub(super) async fn apply_computed_defaults<'a, D: 'static>(
    definition: &Arc<Definition<D>>,
    context: Context<'a>,
) -> Result<Option<Vec<RawArgument<'a>>>> {
    let arguments = context.inner.arguments;
    if !definition.needs_computed_defaults(arguments) {
        return Ok(None);
    }
    if DefaultEvaluator.get_mode(definition) != ExecutionMode::Inline {
        require_task(context).await;
    }
    let defaults = Box::pin(run_function(DefaultEvaluator, definition, context)).await?;
    Ok(Some(defaults.merge_with(arguments)))
}
