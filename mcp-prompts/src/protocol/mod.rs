//! The protocol's messages as typed values, in the same form for every version and transport.
//!
//! `revision` has a named predicate for each difference between protocol versions. No other module
//! compares versions.

mod fields;
mod message;
mod metadata;
mod method;
mod negotiation;
mod params;
mod peer;
mod revision;
mod rpc_error;
mod server_info;

pub(crate) use fields::{Field, JsonObject, TextField};
pub(crate) use message::{
    CancelledParams, ClientResponse, IncomingMessage, InvalidField, Notification, Request,
    RequestId,
};
pub(crate) use metadata::{ClientMetadata, RequestMetadata};
pub(crate) use method::{Method, Params};
pub(crate) use negotiation::{ResponseStatus, negotiate_revision};
pub(crate) use params::{
    CompleteParams, Continuation, InitializeParams, InvokeParams, ListParams, ListenParams,
    NoParams, ReadResourceParams, SubscriptionFilter, UriParams,
};
pub use peer::Caller;
pub(crate) use peer::{ElicitationCapabilities, Handshake, Peer};
pub use revision::Revision;
pub use rpc_error::RpcError;
pub use server_info::CacheScope;
pub(crate) use server_info::{CacheHint, SKILLS_EXTENSION_ID, ServerInfo};
