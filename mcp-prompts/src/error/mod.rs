//! The errors of handlers ([`Error`]) and of building a server ([`SetupError`]).

mod conversion;
mod kind;
mod panic;
mod setup;

use std::fmt;

pub(crate) use conversion::format_error_chain;
pub use kind::ErrorKind;
pub(crate) use panic::{catch_panics, convert_panic};
pub use setup::SetupError;

use crate::argument::ArgumentError;
use crate::message_format::truncate_text;
use crate::protocol::RpcError;

/// `Result` with this crate's [`Error`] as the default error type.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The error of a handler. `?` converts any standard error, `anyhow::Error` or string into it.
///
/// A converted error is private: its cause is logged, and the client receives only -32603. The
/// client does see [`invalid_argument`](Self::invalid_argument) and [`refused`](Self::refused).
///
/// `?` also converts it into `anyhow::Error`. It keeps its code and its kind when a handler returns
/// that error, also under `.context(..)`.
///
/// ```
/// use mcp_prompts::{Error, Result, prompt};
///
/// #[prompt]
/// fn style_guide(language: &str) -> Result<String> {
///     if language != "rust" {
///         return Err(Error::invalid_argument("language", "only rust has a guide"));
///     }
///     Ok(std::fs::read_to_string("guides/rust.md")?)
/// }
/// assert!(style_guide("go").is_err());
/// ```
pub struct Error(Box<ErrorDetails>);

struct ErrorDetails {
    kind: ErrorKind,
    cause: Cause,
}

pub(crate) enum Cause {
    Internal(Box<dyn std::error::Error + Send + Sync>),
    Arguments(Vec<ArgumentError>),
    Refused(String),
    /// The URI of a resource that does not exist.
    NotFound(String),
    /// An error that is sent as it is. Unless its code is -32603, it is about the request itself,
    /// and `tools/call` does not convert it to a result.
    Protocol(RpcError),
    /// The handler found that it has too much work to run inline. Dispatch runs it again on the
    /// blocking pool, so only a handler without side effects may return this.
    RequiresBlockingPool,
}

impl Error {
    /// Creates a validation error (-32602) that tells the client why the value of the argument
    /// `name` is invalid.
    pub fn invalid_argument(name: impl Into<String>, reason: impl fmt::Display) -> Self {
        Self::new(Cause::Arguments(vec![ArgumentError::from_reason(
            name.into(),
            &reason,
        )]))
    }

    /// Creates an error (-32602) that tells the client why the whole request is refused.
    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(Cause::Refused(message.into()))
    }

    /// Returns why the request failed, without the values that the message can contain.
    pub fn get_kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn new(cause: Cause) -> Self {
        let kind = match &cause {
            Cause::Arguments(_) | Cause::NotFound(_) => ErrorKind::InvalidArguments,
            Cause::Protocol(error) if error.code != RpcError::INTERNAL => {
                ErrorKind::InvalidArguments
            }
            Cause::Refused(_) => ErrorKind::Refused,
            _ => ErrorKind::Internal,
        };
        Self(Box::new(ErrorDetails { kind, cause }))
    }

    /// Replaces the kind that [`new`](Self::new) derived from the cause.
    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn get_cause(&self) -> &Cause {
        &self.0.cause
    }

    pub(crate) fn get_cause_mut(&mut self) -> &mut Cause {
        &mut self.0.cause
    }

    pub(crate) fn from_rpc_error(error: RpcError) -> Self {
        Self::new(Cause::Protocol(error))
    }

    pub(crate) fn requires_blocking_pool() -> Self {
        Self::new(Cause::RequiresBlockingPool)
    }

    pub(crate) fn is_blocking_pool_required(&self) -> bool {
        matches!(self.0.cause, Cause::RequiresBlockingPool)
    }

    pub(crate) fn into_cause(self) -> Cause {
        self.0.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.cause {
            Cause::Internal(error) => formatter.write_str(&format_error_chain(&**error)),
            Cause::Arguments(errors) => formatter.write_str(&ArgumentError::join_messages(errors)),
            Cause::Refused(message) => formatter.write_str(message),
            Cause::NotFound(uri) => {
                write!(formatter, "Resource not found: {:?}", truncate_text(uri))
            }
            Cause::Protocol(error) => error.fmt(formatter),
            Cause::RequiresBlockingPool => {
                formatter.write_str("the handler requires the blocking pool")
            }
        }
    }
}

/// The same as `Display`, because `main` prints its error to the user with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
