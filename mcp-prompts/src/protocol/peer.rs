//! What is known about the client at the other end of a transport.

use super::{ClientMetadata, Revision};
use crate::message_format::truncate_text_to;

/// The elicitation modes that a client supports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ElicitationCapabilities {
    pub form: bool,
    pub url: bool,
}

/// The outcome of `initialize`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Handshake {
    pub revision: Revision,
    pub client_name: Option<String>,
    pub elicitation: ElicitationCapabilities,
}

impl Handshake {
    pub fn new(revision: Revision, client: &ClientMetadata<'_>) -> Self {
        let client_name = client.info.name.as_deref();
        Self {
            revision,
            client_name: client_name.map(|name| truncate_text_to(name, 128).into()),
            elicitation: client.capabilities.elicitation,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Peer {
    /// The value of OpenTelemetry's `network.transport` attribute.
    pub transport: Option<&'static str>,
    pub handshake: Option<Handshake>,
    /// Distinguishes clients that share a transport, so that none can cancel another's request or
    /// respond to its elicitation.
    pub session: Option<String>,
    pub caller: Option<Caller>,
    /// The request carried credentials, which the embedding program may have checked itself.
    pub has_credentials: bool,
    /// Internal errors include their cause. Only the test client sets this.
    pub may_see_causes: bool,
    #[cfg(any(feature = "http", feature = "rmcp"))]
    pub extensions: http::Extensions,
}

impl Peer {
    #[cfg(any(feature = "http", feature = "rmcp"))]
    pub fn carries_credentials(headers: &http::HeaderMap) -> bool {
        headers.contains_key(http::header::AUTHORIZATION)
            || headers.contains_key(http::header::COOKIE)
    }

    pub fn get_caller_id(&self) -> Option<&str> {
        self.caller.as_ref().map(|caller| &*caller.id)
    }

    pub fn get_handshake_revision(&self) -> Option<Revision> {
        self.handshake.as_ref().map(|handshake| handshake.revision)
    }
}

/// The authenticated identity of a request, from a token verifier or from the embedding program's
/// own middleware.
///
/// ```
/// use mcp_prompts::Caller;
///
/// let caller = Caller::new("u-17").scopes(["prompts:read"]).claim("team", "payments");
/// assert!(caller.has_scope("prompts:read"));
/// assert_eq!(caller.claims["team"], "payments");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caller {
    /// A unique identifier, such as a token's subject.
    pub id: String,
    /// The permissions granted to the caller.
    pub scopes: Vec<String>,
    /// Other attributes, for handlers and middleware to read.
    pub claims: serde_json::Map<String, serde_json::Value>,
}

impl Caller {
    /// Creates a caller without scopes.
    pub fn new(id: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            scopes: Vec::new(),
            claims: serde_json::Map::new(),
        }
    }

    /// Adds `scopes`. Scopes have no hierarchy, so also add those that they imply.
    #[must_use]
    pub fn scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.scopes.extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Sets the claim `key` to `value`.
    #[must_use]
    pub fn claim(mut self, key: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
        self.claims.insert(key.into(), value.into());
        self
    }

    /// Returns whether the caller has exactly this `scope`.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.scopes.iter().any(|granted| granted == scope)
    }
}
