//! Converts a file that a template embeds to a content block.

use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::check::source::decode_source;
use crate::content::Content;

const URI_PATH_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A file that a template embeds. All prompts that embed it share `bytes`.
#[derive(Debug)]
pub(super) struct EmbeddedFile {
    pub path: String,
    pub bytes: Arc<[u8]>,
}

impl EmbeddedFile {
    pub fn to_content(&self) -> Content {
        // A `file:` URI would disclose the directory's location on the server.
        let path = utf8_percent_encode(self.path.trim_start_matches("./"), URI_PATH_ESCAPES);
        let uri = format!("prompts:///{path}");
        let guessed_type = mime_guess::from_path(&self.path).first_raw();
        let bytes = &*self.bytes;
        let is_text_type = |mime_type: &&str| {
            mime_type.starts_with("text/")
                || mime_type.ends_with("json")
                || mime_type.ends_with("xml")
        };
        match guessed_type.filter(|mime_type| !is_text_type(mime_type)) {
            Some(mime_type) if mime_type.starts_with("image/") => Content::image(bytes, mime_type),
            Some(mime_type) if mime_type.starts_with("audio/") => Content::audio(bytes, mime_type),
            _ => match decode_source(bytes) {
                // The extension is not enough: the guess for TypeScript's `.ts` is a video type.
                Ok(text) => Content::resource(
                    uri,
                    guessed_type.filter(is_text_type).unwrap_or("text/plain"),
                    text,
                ),
                Err(_) => Content::resource(
                    uri,
                    guessed_type.unwrap_or("application/octet-stream"),
                    bytes,
                ),
            },
        }
    }
}
