//! The types that a generated function can return.

use std::pin::Pin;

use super::{Context, Parameters};
use crate::content::{Reply, ResourceData};
use crate::error::{Error, Result, format_error_chain};

/// A boxed future, as returned by the closures that this crate accepts. Create one with
/// `Box::pin(async move { .. })`.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A generated function: it takes the parameters, then calls the user's function. It returns
/// `None` if `Parameters::prepare_call` does.
pub(crate) type HandlerFn<T> = for<'a> fn(&mut Parameters<'a>) -> Option<HandlerOutput<'a, T>>;

/// Where a function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExecutionMode {
    /// On the thread that read the request.
    Inline,
    /// Inline until its future first returns `Pending`, then as a task.
    Async,
    /// On tokio's blocking pool.
    Blocking,
}

/// The result of a function, or a future of it.
pub enum HandlerOutput<'a, T> {
    /// The result of a synchronous function.
    Ready(Result<T>),
    /// The future of an async function, or of a render on the blocking pool.
    Pending(BoxFuture<'a, Result<T>>),
}

/// Converts a function's return value of type `R` to its output.
pub struct OutputConverter<'a, T, R> {
    context: Context<'a>,
    convert: fn(R, Context<'a>) -> HandlerOutput<'a, T>,
}

impl<'a> Parameters<'a> {
    /// Finishes the validation, and returns `Some` if the function may be called. rustc infers `R`
    /// from the call that follows.
    #[inline]
    pub fn prepare_call<T, R, M>(&mut self) -> Option<OutputConverter<'a, T, R>>
    where
        R: IntoHandlerResult<T, M>,
    {
        if self.finish_validation().is_none() {
            R::register_type();
            return None;
        }
        Some(OutputConverter {
            context: self.get_context()?,
            convert: R::into_output,
        })
    }
}

impl<'a, T: Send + 'a, R> OutputConverter<'a, T, R> {
    /// Converts the return value of a synchronous function.
    #[inline]
    pub fn convert_value(self, value: R) -> Option<HandlerOutput<'a, T>> {
        Some((self.convert)(value, self.context))
    }

    /// Converts the future of an async function.
    pub fn convert_future(
        self,
        future: impl Future<Output = R> + Send + 'a,
    ) -> Option<HandlerOutput<'a, T>>
    where
        R: 'a,
    {
        Some(HandlerOutput::Pending(Box::pin(async move {
            let output = (self.convert)(future.await, self.context);
            match output {
                HandlerOutput::Ready(result) => result,
                HandlerOutput::Pending(conversion) => conversion.await,
            }
        })))
    }
}

/// Marks an impl for a value that is not wrapped.
pub struct Plain;
/// Marks an impl for `Option`.
pub struct Optional;
/// Marks an impl for `Result`, with the markers of its value and of its error.
pub struct Fallible<M, N>(M, N);
/// Marks the [`IntoHandlerError`] impl for errors that are `Send`.
pub struct SendError;
/// Marks the [`IntoHandlerError`] impl for `Box<dyn Error>`, which is not `Send`.
pub struct LocalError;

/// The error type of a `Result` that a function returns.
pub trait IntoHandlerError<M> {
    fn into_error(self) -> Error;
}

impl<E: Into<Error>> IntoHandlerError<SendError> for E {
    fn into_error(self) -> Error {
        self.into()
    }
}

impl IntoHandlerError<LocalError> for Box<dyn std::error::Error> {
    fn into_error(self) -> Error {
        format_error_chain(&*self).into()
    }
}

/// The return type of a function whose result is a `T`. rustc infers the marker `M`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a supported return type",
    label = "cannot be converted to a response",
    note = "a prompt returns a string, a `Message`, a `Vec<Message>`, a `Reply` or a `Template`",
    note = "a resource returns a string or bytes, or an `Option` of them",
    note = "either may be in a `Result` whose error is a std error or `mcp_prompts::Error`"
)]
pub trait IntoHandlerResult<T, M> {
    /// Runs when the function is not called, which includes the run that `build` makes. A typed
    /// template registers itself here, so that its override is loaded before the first request.
    #[inline]
    fn register_type() {}

    /// Converts the return value.
    fn into_output(self, context: Context<'_>) -> HandlerOutput<'_, T>;
}

#[diagnostic::do_not_recommend]
impl<R: Into<Reply>> IntoHandlerResult<Reply, Plain> for R {
    fn into_output(self, _: Context<'_>) -> HandlerOutput<'_, Reply> {
        HandlerOutput::Ready(Ok(self.into()))
    }
}

#[diagnostic::do_not_recommend]
impl<R: Into<ResourceData>> IntoHandlerResult<Option<ResourceData>, Plain> for R {
    fn into_output(self, _: Context<'_>) -> HandlerOutput<'_, Option<ResourceData>> {
        HandlerOutput::Ready(Ok(Some(self.into())))
    }
}

#[diagnostic::do_not_recommend]
impl<R: Into<ResourceData>> IntoHandlerResult<Option<ResourceData>, Optional> for Option<R> {
    fn into_output(self, _: Context<'_>) -> HandlerOutput<'_, Option<ResourceData>> {
        HandlerOutput::Ready(Ok(self.map(Into::into)))
    }
}

#[diagnostic::do_not_recommend]
impl<T, M, N, R, E> IntoHandlerResult<T, Fallible<M, N>> for Result<R, E>
where
    R: IntoHandlerResult<T, M>,
    E: IntoHandlerError<N>,
{
    fn register_type() {
        R::register_type();
    }

    fn into_output(self, context: Context<'_>) -> HandlerOutput<'_, T> {
        match self {
            Ok(value) => value.into_output(context),
            Err(error) => HandlerOutput::Ready(Err(error.into_error())),
        }
    }
}
