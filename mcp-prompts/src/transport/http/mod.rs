//! The Streamable HTTP transport. One endpoint serves the stateless and the handshake protocol
//! versions, and stores no per-client state.

mod accept;
mod auth;
mod body;
mod config;
mod endpoint;
mod event_stream;
mod headers;
mod list_version;
mod listener;
mod origin;
mod rate_limit;
mod request_body;
mod response;
mod response_budget;
mod service;
mod session;

pub use auth::Auth;
pub use body::HttpBody;
pub use config::HttpConfig;
pub use service::HttpService;

type Response = http::Response<HttpBody>;

/// Returns the first value of the header `name`. A non-ASCII value is returned as U+FFFD, so that
/// it fails validation instead of being treated as absent.
fn get_header(headers: &http::HeaderMap, name: impl http::header::AsHeaderName) -> Option<&str> {
    headers
        .get(name)
        .map(|value| value.to_str().unwrap_or("\u{fffd}"))
}
