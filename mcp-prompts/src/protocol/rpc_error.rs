//! JSON-RPC errors.

use std::fmt;

use serde_json::{Value, json};

use super::Revision;
use crate::message_format::truncate_text;

/// A JSON-RPC error, as a client receives it.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
/// use mcp_prompts::{RpcError, Server};
///
/// let server = Server::builder("demo", "1.0.0").build()?;
/// let error = server.get("nothing", &[]).await.unwrap_err();
/// assert_eq!(error.code, RpcError::INVALID_PARAMS);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[non_exhaustive]
pub struct RpcError {
    /// The JSON-RPC error code.
    pub code: i32,
    /// A human-readable description.
    pub message: String,
    /// Machine-readable details.
    pub data: Option<Value>,
}

impl RpcError {
    /// The prompt does not exist, its arguments are invalid, or the request was refused.
    pub const INVALID_PARAMS: i32 = -32602;
    /// The handler failed, panicked or timed out.
    pub const INTERNAL: i32 = -32603;

    pub(crate) const PARSE_ERROR: i32 = -32700;
    pub(crate) const INVALID_REQUEST: i32 = -32600;
    pub(crate) const METHOD_NOT_FOUND: i32 = -32601;
    pub(crate) const RESOURCE_NOT_FOUND: i32 = -32002;
    pub(crate) const MISSING_CAPABILITY: i32 = -32021;
    pub(crate) const UNSUPPORTED_VERSION: i32 = -32022;

    pub(crate) fn new(code: i32, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            data: None,
        }
    }

    pub(crate) fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    pub(crate) fn invalid_request(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_REQUEST, message)
    }

    pub(crate) fn invalid_cursor() -> Self {
        Self::invalid_params("Invalid cursor: list again without one")
    }

    /// The error for a request whose `_meta` lacks the member `key`. `advice` is appended.
    pub(crate) fn missing_metadata(key: &str, advice: &str) -> Self {
        Self::invalid_params(format!(
            "params._meta lacks \"io.modelcontextprotocol/{key}\"{advice}"
        ))
    }

    pub(crate) fn unsupported_version(requested: &str) -> Self {
        let requested = truncate_text(requested);
        let supported = Revision::ALL.map(Revision::as_str);
        let message = format!("Unsupported protocol version {requested:?}");
        Self::new(Self::UNSUPPORTED_VERSION, message)
            .with_data(json!({"supported": supported, "requested": requested}))
    }

    pub(crate) fn with_data(self, data: Value) -> Self {
        Self {
            data: Some(data),
            ..self
        }
    }
}

impl fmt::Display for RpcError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for RpcError {}
