//! Tests the Streamable HTTP transport over loopback sockets.

mod auth;
mod callers;
mod client;
mod config;
mod elicitation;
mod limits;
#[cfg(target_os = "linux")]
mod load;
mod mounting;
mod origin;
mod protocol;
mod reconnection;
mod response_budget;
mod server;
mod streams;
