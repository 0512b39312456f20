//! The pagination cursor of a merged list.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Result;
use super::conversion::convert_error;
use crate::protocol::RpcError;

/// The cursors of both lists. `None` means that the list has no further page.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct MergedCursor {
    pub wrapped: Option<String>,
    /// The serialized name is fixed, so that a cursor stays valid across a deployment.
    #[serde(rename = "ours")]
    pub native: Option<String>,
    /// The cache scope stays private after the last page of the list that made it private.
    pub is_private: bool,
}

impl MergedCursor {
    pub fn decode_token(token: &str) -> Result<Self> {
        URL_SAFE_NO_PAD
            .decode(token)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok())
            .ok_or_else(|| convert_error(RpcError::invalid_cursor()))
    }

    /// Returns `None` if neither list has a further page.
    pub fn encode_token(&self) -> Option<String> {
        (self.wrapped.is_some() || self.native.is_some())
            .then(|| URL_SAFE_NO_PAD.encode(json!(self).to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cursor_round_trips() {
        for (wrapped, native) in [
            (Some("\"é\""), None),
            (None, Some("")),
            (Some("a"), Some("b")),
        ] {
            let cursor = MergedCursor {
                wrapped: wrapped.map(Into::into),
                native: native.map(Into::into),
                is_private: native.is_some(),
            };
            let token = cursor.encode_token().unwrap();
            assert_eq!(MergedCursor::decode_token(&token).unwrap(), cursor);
        }
    }

    #[test]
    fn last_page_has_no_cursor() {
        let cursor = MergedCursor {
            is_private: true,
            ..MergedCursor::default()
        };
        assert_eq!(cursor.encode_token(), None);
    }

    #[test]
    fn malformed_cursor_is_invalid_params() {
        let encoded =
            ["after a", "{}", r#"{"wrapped":1}"#].map(|text| URL_SAFE_NO_PAD.encode(text));
        for token in encoded.iter().map(String::as_str).chain(["not base64"]) {
            let error = MergedCursor::decode_token(token).unwrap_err();
            assert_eq!(error.code.0, RpcError::INVALID_PARAMS, "{token}");
        }
    }
}
