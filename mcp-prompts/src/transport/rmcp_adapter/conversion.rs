//! Converts the client's identity and errors between the types of `rmcp` and those of this crate.

use http::request::Parts;
use rmcp::ErrorData;
use rmcp::model::{ErrorCode, InitializeRequestParams};

use super::RmcpContext;
use crate::log;
use crate::protocol::{Caller, ClientMetadata, Handshake, JsonObject, Peer, Revision, RpcError};

pub(super) fn get_caller(context: &RmcpContext) -> Option<&Caller> {
    let extensions = &context.extensions;
    extensions
        .get()
        .or_else(|| extensions.get::<Parts>()?.extensions.get())
}

pub(super) fn create_peer(context: &RmcpContext) -> Peer {
    let http_request = context.extensions.get::<Parts>();
    Peer {
        transport: http_request.map(|_| "tcp"),
        handshake: Some(convert_handshake(context.peer.peer_info().as_deref())),
        caller: get_caller(context).cloned(),
        has_credentials: http_request
            .is_some_and(|parts| Peer::carries_credentials(&parts.headers)),
        extensions: http_request
            .map(|parts| parts.extensions.clone())
            .unwrap_or_default(),
        ..Peer::default()
    }
}

/// `params` is `None` if `rmcp` is configured to serve without `initialize`.
fn convert_handshake(params: Option<&InitializeRequestParams>) -> Handshake {
    let revision = params.and_then(|params| Revision::from_name(params.protocol_version.as_str()));
    let mut client = ClientMetadata::default();
    if let Some(params) = params {
        client.info.name = Some(params.client_info.name.as_str().into());
        if let Some(declared) = &params.capabilities.elicitation {
            let elicitation = &mut client.capabilities.elicitation;
            elicitation.form = declared.form.is_some();
            elicitation.url = declared.url.is_some();
            elicitation.mark_present();
        }
    }
    Handshake::new(revision.unwrap_or(Revision::LATEST_WITH_HANDSHAKE), &client)
}

pub(super) fn convert_error(error: RpcError) -> ErrorData {
    ErrorData::new(ErrorCode(error.code), error.message, error.data)
}

/// Logs `cause` and returns an internal error that does not disclose it.
pub(super) fn log_conversion_error(cause: impl ToString) -> ErrorData {
    log::log_failure(
        "cannot convert a message between mcp-prompts and rmcp",
        &cause.to_string(),
    );
    ErrorData::internal_error("Internal error", None)
}
