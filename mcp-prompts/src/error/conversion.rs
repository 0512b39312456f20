//! Converts between [`Error`] and other error types without losing its code.
//!
//! `Error` cannot implement `std::error::Error`, because it converts from every type that does. To
//! become an `anyhow::Error` it is wrapped in [`ErrorCarrier`]. The reverse conversion searches the
//! chain of sources for the wrapped error, so it also works under `.context(..)`.

use std::error::Error as StdError;
use std::fmt;

use super::{Cause, Error, ErrorKind};

/// Displays the error's message. anyhow hides the type of its outermost error once it is boxed, so
/// the error itself is the source of this wrapper.
#[derive(Debug)]
struct ErrorCarrier(CarriedError);

/// Displays only the kind, so that a printed chain does not repeat the message.
#[derive(Debug)]
struct CarriedError(Error);

impl fmt::Display for ErrorCarrier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.0.fmt(formatter)
    }
}

impl fmt::Display for CarriedError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.get_kind().as_str())
    }
}

impl StdError for ErrorCarrier {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&self.0)
    }
}

impl StdError for CarriedError {}

impl From<Error> for anyhow::Error {
    fn from(error: Error) -> Self {
        let kind = error.get_kind();
        match error.into_cause() {
            Cause::Internal(source) if kind == ErrorKind::Internal => Self::from_boxed(source),
            cause => Self::new(ErrorCarrier(CarriedError(
                Error::new(cause).with_kind(kind),
            ))),
        }
    }
}

impl<E: Into<Box<dyn StdError + Send + Sync>>> From<E> for Error {
    fn from(error: E) -> Self {
        convert_boxed_error(error.into())
    }
}

fn convert_boxed_error(error: Box<dyn StdError + Send + Sync>) -> Error {
    let carried = iterate_chain(&*error).find_map(|source| source.downcast_ref::<CarriedError>());
    let Some(CarriedError(original)) = carried else {
        return Error::new(Cause::Internal(error));
    };
    let kind = original.get_kind();
    // Context that was added to a client-visible error is dropped, because it may be private.
    let cause = match original.get_cause() {
        Cause::Arguments(errors) => Cause::Arguments(errors.clone()),
        Cause::Refused(message) => Cause::Refused(message.clone()),
        Cause::NotFound(uri) => Cause::NotFound(uri.clone()),
        Cause::Protocol(rpc_error) => Cause::Protocol(rpc_error.clone()),
        _ => Cause::Internal(error),
    };
    Error::new(cause).with_kind(kind)
}

fn iterate_chain<'e>(
    error: &'e (dyn StdError + 'static),
) -> impl Iterator<Item = &'e (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |error| (*error).source())
}

/// Formats `error` and its sources on one line.
pub(crate) fn format_error_chain(error: &(dyn StdError + 'static)) -> String {
    Vec::from_iter(iterate_chain(error).map(ToString::to_string)).join(": ")
}
