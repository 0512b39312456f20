//! Runs a prompt's handler inside the middleware chain.

use std::pin::pin;
use std::sync::Arc;

use super::execution::{Handler, apply_computed_defaults, run_function};
use super::require_task;
use super::timeout::{TimeoutScope, run_with_timeout};
use crate::content::Reply;
use crate::definition::PromptDefinition;
use crate::elicitation::elicit_missing_arguments;
use crate::error::{Result, catch_panics};
use crate::handler::{BoxFuture, Context};

type RunStage =
    for<'a> fn(Result<&'a Arc<PromptDefinition>>, Context<'a>) -> BoxFuture<'a, Result<Reply>>;

/// The stage that elicits missing arguments and runs middleware. Only the builder methods for those
/// features create it, so the linker omits its code from a program that uses neither.
pub(crate) struct MiddlewareStage(pub(super) RunStage);

impl MiddlewareStage {
    pub fn new() -> Self {
        Self(|prompt, context| Box::pin(run_with_middleware(prompt, context)))
    }
}

/// Elicits missing arguments first, so that middleware sees them too. If `prompt` is an error,
/// middleware receives that error in place of the handler's result.
async fn run_with_middleware(
    mut prompt: Result<&Arc<PromptDefinition>>,
    context: Context<'_>,
) -> Result<Reply> {
    let settings = context.get_settings();
    let handle = require_task(context).await;
    let elicited = match prompt {
        Ok(prompt) if settings.elicitation.elicits_missing_arguments => {
            elicit_missing_arguments(prompt, context).await?
        }
        _ => None,
    };
    let arguments = elicited.as_deref().unwrap_or(context.inner.arguments);
    let timeout = settings.limits.handler_timeout;

    // Middleware must see the defaults that the handler receives. If evaluating one fails,
    // middleware receives that error from `next`, and the handler does not run.
    let evaluation_context = context.inner.with_arguments(arguments);
    let mut with_defaults = None;
    if let Ok(definition) = prompt {
        let evaluation = pin!(apply_computed_defaults(
            definition,
            evaluation_context.as_context()
        ));
        match run_with_timeout(
            TimeoutScope::Handler,
            timeout,
            handle,
            catch_panics(evaluation),
        )
        .await
        {
            Ok(arguments) => with_defaults = arguments,
            Err(error) => prompt = Err(error),
        }
    }
    let arguments = with_defaults.as_deref().unwrap_or(arguments);
    let handler_context = context.inner.with_arguments(arguments);
    let canonical = prompt
        .as_ref()
        .ok()
        .map(|prompt| prompt.canonicalize_arguments(arguments));
    let middleware_context = context
        .inner
        .with_arguments(canonical.as_deref().unwrap_or(arguments));

    // Middleware must observe a panic or a timeout of the handler as an error, and keep running.
    let mut next: BoxFuture<'_, _> = Box::pin(async {
        let handler = pin!(run_function(Handler, prompt?, handler_context.as_context()));
        run_with_timeout(
            TimeoutScope::Handler,
            timeout,
            handle,
            catch_panics(handler),
        )
        .await
    });
    let context = middleware_context.as_context();
    for middleware in settings.middleware.iter().rev() {
        next = Box::pin(async move { middleware(context, next).await });
    }
    next.await
}
