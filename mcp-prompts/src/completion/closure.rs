//! Completers of arguments that are declared at run time.

use std::any::Any;
use std::sync::Arc;

use super::completer::{Candidates, get_completion_target};
use super::ranking::{Ranking, get_last_item};
use crate::argument::Argument;
use crate::handler::{BoxFuture, Context, HandlerOutput, Parameters};

impl Argument {
    /// Sets the completer to a closure, which receives the partial value and returns an iterable
    /// of `Display` values or a `Result` of one.
    ///
    /// ```
    /// use mcp_prompts::Argument;
    ///
    /// let region = Argument::new("region").complete_with(|_partial_value, cx| {
    ///     match cx.argument("cloud") {
    ///         Some("aws") => vec!["eu-west-1", "us-east-1"],
    ///         _ => Vec::new(),
    ///     }
    /// });
    /// ```
    pub fn complete_with<F, C, M>(mut self, completer: F) -> Self
    where
        F: Fn(&str, Context<'_>) -> C + Send + Sync + 'static,
        C: Candidates<M>,
    {
        self.completer_closure = Some(Arc::new(completer));
        self.set_completer(|parameters| {
            let call = prepare_call::<F>(parameters)?;
            let candidates = (call.closure)(call.partial_value, call.context);
            Some(HandlerOutput::Ready(candidates.rank_with(call.ranking)))
        })
    }

    /// Like [`complete_with`](Self::complete_with), for a closure that returns a boxed future.
    ///
    /// ```
    /// use mcp_prompts::Argument;
    ///
    /// let branch = Argument::new("branch").complete_with_async(|partial_value, _cx| {
    ///     Box::pin(async move { [format!("{partial_value}-fix")] })
    /// });
    /// ```
    pub fn complete_with_async<F, C, M>(mut self, completer: F) -> Self
    where
        F: for<'a> Fn(&'a str, Context<'a>) -> BoxFuture<'a, C> + Send + Sync + 'static,
        C: Candidates<M> + 'static,
    {
        self.completer_closure = Some(Arc::new(completer));
        self.set_completer(|parameters| {
            if let Some(requirements) = parameters.get_requirements() {
                requirements.is_async = true;
            }
            let call = prepare_call::<F>(parameters)?;
            let candidates = (call.closure)(call.partial_value, call.context);
            let ranking = call.ranking;
            let completion = async move { candidates.await.rank_with(ranking) };
            Some(HandlerOutput::Pending(Box::pin(completion)))
        })
    }
}

struct ClosureCall<'a, F> {
    closure: &'a F,
    partial_value: &'a str,
    context: Context<'a>,
    ranking: Ranking<'a>,
}

/// Returns `None` while the completer is being described.
fn prepare_call<'a, F: Any>(parameters: &mut Parameters<'a>) -> Option<ClosureCall<'a, F>> {
    let context = parameters.require_context()?;
    let (argument, partial_value) = get_completion_target(parameters)?;
    Some(ClosureCall {
        closure: argument.completer_closure.as_ref()?.downcast_ref()?,
        partial_value: get_last_item(argument, partial_value),
        context,
        ranking: Ranking::new(argument, partial_value),
    })
}
