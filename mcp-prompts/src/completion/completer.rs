//! The expressions that `#[arg(complete = ..)]` accepts: a list of candidates, or a function that
//! returns one.

use std::any::Any;
use std::fmt::Display;

use super::ranking::get_last_item;
use super::{Completion, Ranking};
use crate::argument::Argument;
use crate::error::Result;
use crate::handler::output::{Fallible, IntoHandlerError, Plain};
use crate::handler::{Context, HandlerOutput, Parameters, State};

/// Marks the [`CompleterOutput`] impl for a synchronous completer.
pub struct Synchronous<M>(M);
/// Marks the [`CompleterOutput`] impl for an async completer.
pub struct Asynchronous<M>(M);

/// Returns the argument that is being completed, which is the only declared one, and its partial
/// value. Returns `None` while the completer is being described.
pub(super) fn get_completion_target<'a>(
    parameters: &Parameters<'a>,
) -> Option<(&'a Argument, &'a str)> {
    let context = parameters.get_context()?;
    let partial_value = context.get_partial_value();
    Some((parameters.get_declared().first()?, partial_value))
}

fn create_ranking<'a>(parameters: &Parameters<'a>) -> Option<Ranking<'a>> {
    let (argument, partial_value) = get_completion_target(parameters)?;
    Some(Ranking::new(argument, partial_value))
}

/// The type of a parameter of a completer.
pub trait CompleterInput<'a>: Sized {
    fn extract_input(parameters: &mut Parameters<'a>) -> Option<Self>;
}

impl<'a> CompleterInput<'a> for &'a str {
    fn extract_input(parameters: &mut Parameters<'a>) -> Option<Self> {
        let (argument, partial_value) = get_completion_target(parameters)?;
        Some(get_last_item(argument, partial_value))
    }
}

impl<'a> CompleterInput<'a> for String {
    fn extract_input(parameters: &mut Parameters<'a>) -> Option<Self> {
        <&str>::extract_input(parameters).map(Into::into)
    }
}

impl<'a, T: Send + Sync + 'static> CompleterInput<'a> for State<T> {
    fn extract_input(parameters: &mut Parameters<'a>) -> Option<Self> {
        parameters.require_state::<T>()?.get()
    }
}

impl<'a> CompleterInput<'a> for Context<'a> {
    fn extract_input(parameters: &mut Parameters<'a>) -> Option<Self> {
        parameters.require_context()
    }
}

/// The `self` of a method if it has type `T`, and otherwise the state of type `T`.
impl<'a, T: Any> CompleterInput<'a> for &'a T {
    fn extract_input(parameters: &mut Parameters<'a>) -> Option<Self> {
        parameters
            .get_receiver()
            .or_else(|| parameters.require_state::<T>()?.borrow_value())
    }
}

/// An iterable of candidates, or a `Result` of one.
pub trait Candidates<M> {
    fn rank_with(self, ranking: Ranking<'_>) -> Result<Completion>;
}

impl<I: IntoIterator<Item: Display>> Candidates<Plain> for I {
    fn rank_with(self, ranking: Ranking<'_>) -> Result<Completion> {
        Ok(ranking.rank_candidates(self))
    }
}

impl<I, N, E> Candidates<Fallible<Plain, N>> for Result<I, E>
where
    I: Candidates<Plain>,
    E: IntoHandlerError<N>,
{
    fn rank_with(self, ranking: Ranking<'_>) -> Result<Completion> {
        self.map_err(E::into_error)?.rank_with(ranking)
    }
}

/// The return type of a completer: [`Candidates`], or a future of them.
pub trait CompleterOutput<'a, M> {
    const IS_ASYNC: bool;

    fn into_output(self, ranking: Ranking<'a>) -> HandlerOutput<'a, Completion>;
}

impl<'a, M, C: Candidates<M>> CompleterOutput<'a, Synchronous<M>> for C {
    const IS_ASYNC: bool = false;

    fn into_output(self, ranking: Ranking<'a>) -> HandlerOutput<'a, Completion> {
        HandlerOutput::Ready(self.rank_with(ranking))
    }
}

impl<'a, M, F> CompleterOutput<'a, Asynchronous<M>> for F
where
    F: Future<Output: Candidates<M>> + Send + 'a,
{
    const IS_ASYNC: bool = true;

    fn into_output(self, ranking: Ranking<'a>) -> HandlerOutput<'a, Completion> {
        HandlerOutput::Pending(Box::pin(async move { self.await.rank_with(ranking) }))
    }
}

/// The value of `#[arg(complete = ..)]`. rustc infers the marker `M`.
#[diagnostic::on_unimplemented(
    message = "this expression is not a completer",
    label = "expected a list of values, or a function that returns one",
    note = "write a list such as `[\"a\", \"b\"]`, or name a function such as `fn(partial_value: &str) -> Vec<String>`",
    note = "the function may be async, may take `State<T>` and `Context<'_>`, and may return a `Result`"
)]
pub trait Completer<'a, M> {
    fn call_with(self, parameters: &mut Parameters<'a>) -> Option<HandlerOutput<'a, Completion>>;
}

#[diagnostic::do_not_recommend]
impl<'a, I: IntoIterator<Item: Display>> Completer<'a, Plain> for I {
    fn call_with(self, parameters: &mut Parameters<'a>) -> Option<HandlerOutput<'a, Completion>> {
        let completion = create_ranking(parameters)?.rank_candidates(self);
        Some(HandlerOutput::Ready(Ok(completion)))
    }
}

macro_rules! impl_completer_for_function {
    ($($input:ident: $Input:ident),*) => {
        #[diagnostic::do_not_recommend]
        impl<'a, F, O, M, $($Input: CompleterInput<'a>),*> Completer<'a, (M, $($Input,)*)> for F
        where
            F: FnOnce($($Input),*) -> O,
            O: CompleterOutput<'a, M>,
        {
            fn call_with(
                self,
                parameters: &mut Parameters<'a>,
            ) -> Option<HandlerOutput<'a, Completion>> {
                if let Some(requirements) = parameters.get_requirements() {
                    requirements.is_async = O::IS_ASYNC;
                }
                // Extract every input before the first `?`, so that each records its requirement.
                $(let $input = $Input::extract_input(parameters);)*
                let ranking = create_ranking(parameters)?;
                Some(self($($input?),*).into_output(ranking))
            }
        }
    };
}
impl_completer_for_function!();
impl_completer_for_function!(a: A);
impl_completer_for_function!(a: A, b: B);
impl_completer_for_function!(a: A, b: B, c: C);
impl_completer_for_function!(a: A, b: B, c: C, d: D);
impl_completer_for_function!(a: A, b: B, c: C, d: D, e: E);

impl<'a> Parameters<'a> {
    /// Runs `completer` and ranks its candidates.
    pub fn run_completer<C: Completer<'a, M>, M>(
        &mut self,
        completer: C,
    ) -> Option<HandlerOutput<'a, Completion>> {
        completer.call_with(self)
    }
}
