//! Encodes the handshake in `Mcp-Session-Id`, so that any replica can serve a session without
//! storing it.
//!
//! The format is `version.capabilities.client_name.nonce.list_version`. It is not signed, because
//! it contains only what the client declared about itself. The nonce makes it unguessable.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::{HeaderMap, HeaderName, StatusCode};

use super::get_header;
use super::headers::VERSION_HEADER;
use super::response::Rejection;
use crate::protocol::{ElicitationCapabilities, Handshake, Revision};

pub(super) static SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");

const FORM_ELICITATION_BIT: u8 = 1;
const URL_ELICITATION_BIT: u8 = 2;
/// The length of 128 bits in unpadded Base64.
const NONCE_LENGTH: usize = 22;

pub(super) fn encode_session_id(handshake: &Handshake, list_version: &str) -> String {
    let revision = handshake.revision;
    let capability_bits = u8::from(handshake.elicitation.form) * FORM_ELICITATION_BIT
        + u8::from(handshake.elicitation.url) * URL_ELICITATION_BIT;
    let client_name = URL_SAFE_NO_PAD.encode(handshake.client_name.as_deref().unwrap_or_default());
    let nonce = crate::random::generate_token();
    format!("{revision}.{capability_bits}.{client_name}.{nonce}.{list_version}")
}

fn decode_session_id(session_id: &str) -> Option<Handshake> {
    let mut fields = session_id.split('.');
    let revision =
        Revision::from_name(fields.next()?).filter(|revision| revision.has_handshake())?;
    let capability_bits: u8 = fields.next()?.parse().ok()?;
    let client_name = String::from_utf8(URL_SAFE_NO_PAD.decode(fields.next()?).ok()?).ok()?;
    (fields.next()?.len() == NONCE_LENGTH).then(|| Handshake {
        revision,
        client_name: Some(client_name).filter(|name| !name.is_empty()),
        elicitation: ElicitationCapabilities {
            form: capability_bits & FORM_ELICITATION_BIT != 0,
            url: capability_bits & URL_ELICITATION_BIT != 0,
        },
    })
}

/// Returns `None` for a session id that an earlier release issued without a list version.
pub(super) fn get_list_version(session_id: &str) -> Option<&str> {
    session_id.split('.').nth(4)
}

/// Returns the handshake that a request continues and its session id. Both are `None` for a
/// stateless protocol version.
pub(super) fn restore_session(
    headers: &HeaderMap,
) -> Result<(Option<Handshake>, Option<String>), Rejection> {
    // The version header was introduced after 2025-03-26, so clients of that version omit it.
    let revision = get_header(headers, &VERSION_HEADER)
        .map_or(Some(Revision::WITHOUT_VERSION_HEADER), Revision::from_name);
    let Some(revision) = revision.filter(|revision| revision.has_handshake()) else {
        return Ok((None, None));
    };
    let Some(session_id) = get_header(headers, &SESSION_HEADER) else {
        let handshake = Handshake {
            revision,
            client_name: None,
            elicitation: ElicitationCapabilities::default(),
        };
        return Ok((Some(handshake), None));
    };
    match decode_session_id(session_id) {
        Some(handshake) => Ok((Some(handshake), Some(session_id.into()))),
        None => Err(Rejection::new(
            StatusCode::NOT_FOUND,
            "Unknown Mcp-Session-Id: send `initialize` without this header",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NONCE: &str = "AAAAAAAAAAAAAAAAAAAAAA";

    #[test]
    fn session_id_round_trips() {
        for (client_name, form, url) in [
            (None, false, false),
            (Some("dësk. top"), true, false),
            (Some("a"), false, true),
        ] {
            let handshake = Handshake {
                revision: Revision::V2025_11_25,
                client_name: client_name.map(Into::into),
                elicitation: ElicitationCapabilities { form, url },
            };
            let session_id = encode_session_id(&handshake, "v1");
            assert!(session_id.bytes().all(|byte| byte.is_ascii_graphic()));
            assert_ne!(session_id, encode_session_id(&handshake, "v1"));
            assert_eq!(get_list_version(&session_id), Some("v1"));
            let decoded = decode_session_id(&session_id).unwrap();
            assert_eq!(format!("{decoded:?}"), format!("{handshake:?}"));
        }
    }

    #[test]
    fn session_id_without_list_version_is_valid() {
        let session_id = format!("2025-11-25.1.YQ.{NONCE}");
        assert!(decode_session_id(&session_id).is_some());
        assert_eq!(get_list_version(&session_id), None);
    }

    #[test]
    fn malformed_session_id_is_rejected() {
        for session_id in [
            String::new(),
            "2025-11-25.1.YQ".into(),
            "2025-11-25.1.YQ.short".into(),
            format!("2026-07-28.1.YQ.{NONCE}"),
            format!("2025-11-25.x.YQ.{NONCE}"),
            format!("2025-11-25.1._w.{NONCE}"),
        ] {
            assert!(decode_session_id(&session_id).is_none(), "{session_id}");
        }
    }
}
