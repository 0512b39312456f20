//! Providers, callers of direct calls, and the errors that middleware can read.

mod errors;
mod notifications;
mod serving;
mod support;
