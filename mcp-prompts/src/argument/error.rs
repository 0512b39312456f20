//! Validation errors, as they appear in the message and in `data.faults` of a -32602 response.

use std::fmt;

use serde::Serialize;

use crate::message_format::{format_suggestion, truncate_text, truncate_text_to};

/// The maximum length of `reason`, in characters. A parser's error often quotes its whole input.
const MAX_REASON_LENGTH: usize = 400;

/// The error is boxed to keep the success path small.
pub(crate) type ParseResult<T> = Result<T, Box<ArgumentError>>;

/// One validation error of one argument.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ArgumentError {
    /// The name of the argument. A parser leaves it empty, and its caller sets it.
    pub(crate) argument: String,
    pub(crate) problem: Problem,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) received: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) expected: Option<String>,
    /// The error message of the author's parser, validator or handler.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) suggestion: Option<String>,
}

/// The category of a validation error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Problem {
    #[default]
    Invalid,
    Missing,
    Unknown,
    Repeated,
}

impl ArgumentError {
    /// Creates an error of the given category without details.
    pub(crate) fn new(argument: &str, problem: Problem) -> Self {
        Self {
            argument: argument.into(),
            problem,
            ..Self::default()
        }
    }

    /// Creates the error for a value that does not match the description `expected`.
    pub(crate) fn from_expected(expected: String) -> Self {
        Self {
            expected: Some(expected),
            ..Self::default()
        }
    }

    /// Creates the error for an `argument` that the request must supply.
    pub(crate) fn create_missing(argument: &str, expected: String) -> Self {
        Self {
            expected: Some(expected),
            ..Self::new(argument, Problem::Missing)
        }
    }

    /// Creates the error for a value that the author's code rejected.
    pub(crate) fn from_reason(argument: String, reason: &dyn fmt::Display) -> Self {
        Self {
            argument,
            reason: Some(truncate_text_to(&reason.to_string(), MAX_REASON_LENGTH).into_owned()),
            ..Self::default()
        }
    }

    /// Sets `received`, unless it already holds something more specific, such as one list item.
    pub(crate) fn set_received(mut self, value: &str) -> Self {
        self.received
            .get_or_insert_with(|| truncate_text(value).into());
        self
    }

    /// Joins the messages of `errors` with semicolons.
    pub(crate) fn join_messages(errors: &[Self]) -> String {
        Vec::from_iter(errors.iter().map(ToString::to_string)).join("; ")
    }
}

impl fmt::Display for ArgumentError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} ", self.argument)?;
        match (self.problem, &self.received) {
            (Problem::Invalid, Some(value)) => write!(formatter, "is {value:?}")?,
            (Problem::Invalid, None) => formatter.write_str("is not valid")?,
            (Problem::Missing, _) => formatter.write_str("is missing")?,
            (Problem::Unknown, _) => formatter.write_str("is not an argument")?,
            (Problem::Repeated, _) => formatter.write_str("is given more than once")?,
        }
        if let Some(expected) = &self.expected {
            write!(formatter, ", expected {expected}")?;
        }
        if let Some(reason) = &self.reason {
            write!(formatter, ": {reason}")?;
        }
        formatter.write_str(&format_suggestion(self.suggestion.as_deref()))
    }
}
