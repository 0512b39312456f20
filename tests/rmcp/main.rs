//! Tests the `rmcp` adapter with `rmcp`'s client, over stdio and HTTP, on the stateless and the
//! handshake protocol versions.

mod callers;
mod client;
mod elicitation;
mod forwarding;
mod native;
mod notifications;
mod serving;
mod shadowing;
#[cfg(unix)]
mod stdio;
mod wrapped;
