//! Moves bytes between clients and the [processor](crate::processor).

mod connection;
#[cfg(feature = "http")]
pub(crate) mod http;
mod lines;
#[cfg(feature = "rmcp")]
pub(crate) mod rmcp_adapter;
mod session;
mod standard_streams;
pub(crate) mod stdio;
pub(crate) mod stream;

pub use session::Session;
