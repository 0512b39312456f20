//! The classification of errors, for middleware.

/// Why a request failed. See [`Error::get_kind`](super::Error::get_kind).
///
/// Unlike an error's message, its kind never contains an argument's value, so it is safe to log or
/// to use as a metric label.
///
/// ```
/// use mcp_prompts::{ErrorKind, Server};
///
/// Server::builder("demo", "1.0.0")
///     .around(|cx, next| Box::pin(async move {
///         let result = next.await;
///         let prompt = cx.get_prompt_info().map_or("unknown", |info| &info.name);
///         match result.as_ref().map_err(|error| error.get_kind()) {
///             Ok(_) | Err(ErrorKind::InputRequired) => {}
///             Err(kind) => eprintln!("{prompt} failed: {}", kind.as_str()),
///         }
///         result
///     }))
///     .build()?;
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is missing, unknown or invalid.
    InvalidArguments,
    /// A handler or middleware refused the request.
    Refused,
    /// No prompt has the requested name.
    UnknownPrompt,
    /// The prompt is hidden from the caller, who receives the error of an unknown prompt.
    Hidden,
    /// A round of elicitation ended, and the client will retry. This is not a failure.
    InputRequired,
    /// The handler needs elicitation, which the client does not support.
    MissingCapability,
    /// `handler_timeout` or `ask_timeout` expired.
    Timeout,
    /// The handler panicked.
    Panic,
    /// Any other error of a handler or a provider.
    Internal,
}

impl ErrorKind {
    /// Returns the variant's name in snake case, such as `invalid_arguments`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InvalidArguments => "invalid_arguments",
            Self::Refused => "refused",
            Self::UnknownPrompt => "unknown_prompt",
            Self::Hidden => "hidden",
            Self::InputRequired => "input_required",
            Self::MissingCapability => "missing_capability",
            Self::Timeout => "timeout",
            Self::Panic => "panic",
            Self::Internal => "internal",
        }
    }
}
