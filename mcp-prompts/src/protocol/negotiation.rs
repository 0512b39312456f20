//! Determines the protocol version of a request.

use super::{Params, Peer, Request, Revision, RpcError};

/// The class of a response, for a transport that has status codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResponseStatus {
    Ok,
    BadRequest,
    MethodNotFound,
}

impl ResponseStatus {
    /// Classifies the `error` of a well-formed request.
    pub fn for_error(error: &RpcError, revision: Revision) -> Self {
        match error.code {
            _ if revision.has_handshake() => Self::Ok,
            RpcError::METHOD_NOT_FOUND => Self::MethodNotFound,
            RpcError::MISSING_CAPABILITY => Self::BadRequest,
            _ => Self::Ok,
        }
    }
}

/// Returns the version in the request's `_meta`, or else the one from the peer's handshake.
pub(crate) fn negotiate_revision(request: &Request<'_>, peer: &Peer) -> Result<Revision, RpcError> {
    let client = &request.metadata.client;
    let declared = match client.protocol_version.as_deref() {
        Some(name) => {
            Some(Revision::from_name(name).ok_or_else(|| RpcError::unsupported_version(name))?)
        }
        None => None,
    };
    let is_stateless = declared.is_some_and(|revision| !revision.has_handshake());
    if is_stateless && !client.capabilities.is_declared {
        return Err(RpcError::missing_metadata("clientCapabilities", ""));
    }
    match (&request.params, declared, &peer.handshake) {
        (Params::Discover(_), Some(_), _) => Ok(Revision::LATEST),
        (Params::Discover(_), None, _) => Err(RpcError::missing_metadata("protocolVersion", "")),
        (Params::Initialize(params), ..) if !is_stateless => {
            let requested = params.client.protocol_version.as_deref();
            let supported = requested.and_then(Revision::from_name);
            let with_handshake = supported.filter(|revision| revision.has_handshake());
            Ok(with_handshake.unwrap_or(Revision::LATEST_WITH_HANDSHAKE))
        }
        (_, Some(revision), _) => Ok(revision),
        (_, None, Some(handshake)) => Ok(handshake.revision),
        (Params::Ping(_), None, None) => Ok(Revision::LATEST_WITH_HANDSHAKE),
        (_, None, None) => Err(RpcError::missing_metadata(
            "protocolVersion",
            "; add it, or begin with `initialize`",
        )),
    }
}
